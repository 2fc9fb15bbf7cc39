"""`zoneclf queue` and `review`."""

from typing import Annotated

import typer

from zoneclf.cli.app import command
from zoneclf.db import Row
from zoneclf.pipeline import Dataset


@command()
def queue(dataset: Dataset, limit: Annotated[int, typer.Option(help="How many rows.")] = 20) -> list[Row]:
    """List the zones to check next."""
    return dataset.queue(limit)


@command(text="Zones reviewed: {}".format)
def review(
    dataset: Dataset,
    fid: Annotated[int, typer.Argument(help="The zone's fid, as in the views and the queue.")],
    label: Annotated[str, typer.Argument(help='Its class, or "" to withdraw a review.')],
    group: Annotated[bool, typer.Option("--group", help="Also label the plan's other zones with this text.")] = False,
    reviewer: Annotated[str | None, typer.Option(help="Who gives it. Default: you.")] = None,
) -> int:
    """Give a zone a label that wins over its prediction and is used by the next training."""
    return dataset.review(fid, label, whole_group=group, reviewer=reviewer)
