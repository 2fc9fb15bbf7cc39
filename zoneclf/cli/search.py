"""`zoneclf search`."""

from typing import Annotated, Unpack

import typer

from zoneclf.cli.app import command
from zoneclf.db import Database
from zoneclf.pipeline import Dataset
from zoneclf.pipeline.search import Match, SearchOptions, search_everywhere


@command()
def search(
    text: Annotated[str, typer.Argument(help="What to look for, in any language.")],
    dataset: Annotated[str | None, typer.Option(help="The dataset's name. By default all that are embedded.")] = None,
    **options: Unpack[SearchOptions],
) -> list[Match]:
    """Find zones by the meaning of their text."""
    if dataset is None:
        return search_everywhere(Database(), text, **options)
    return Dataset(dataset).search(text, **options)
