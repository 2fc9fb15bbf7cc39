"""`zoneclf graph`."""

from typing import Unpack

from zoneclf.cli.app import command
from zoneclf.pipeline import Dataset
from zoneclf.pipeline.graph import GraphOptions, GraphResult


@command()
def graph(dataset: Dataset, **options: Unpack[GraphOptions]) -> GraphResult:
    """Find each zone's neighbours and the length of boundary that they share."""
    return dataset.graph(**options)
