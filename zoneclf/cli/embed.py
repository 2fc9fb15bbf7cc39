"""`zoneclf embed`."""

from typing import Unpack

from zoneclf.cli.app import command
from zoneclf.pipeline import Dataset
from zoneclf.pipeline.embed import Embedded, EmbedOptions


@command()
def embed(dataset: Dataset, **options: Unpack[EmbedOptions]) -> Embedded:
    """Encode each distinct text that has no vector yet."""
    return dataset.embed(**options)
