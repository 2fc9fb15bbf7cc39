"""`zoneclf queue` and `review`."""

from typing import Annotated

import typer

from zoneclf.cli.app import command
from zoneclf.db import Row
from zoneclf.errors import InputError
from zoneclf.pipeline import Dataset


@command()
def queue(dataset: Dataset, limit: Annotated[int, typer.Option(help="How many rows.")] = 20) -> list[Row]:
    """List the zones to check next."""
    return dataset.queue(limit)


@command(text="Zones reviewed: {}".format)
def review(
    dataset: Dataset,
    fid: Annotated[int, typer.Argument(help="The zone's fid, as in the views and the queue.")],
    label: Annotated[str | None, typer.Argument(help='Its class, "can\'t tell", or "" to withdraw a review.')] = None,
    group: Annotated[bool, typer.Option("--group", help="Decide for the zone's whole legend entry.")] = False,
    overlay: Annotated[bool | None, typer.Option("--overlay/--no-overlay", help="Whether it is an overlay.")] = None,
    reviewer: Annotated[str | None, typer.Option(help="Who gives it. Default: you.")] = None,
) -> int:
    """Give a zone a class that wins over its prediction and is used by the next training, or mark it as an overlay."""
    if label is None and overlay is None:
        raise InputError("Give a class after the fid, or --overlay or --no-overlay.")
    zones = 0 if label is None else dataset.review(fid, label, whole_group=group, reviewer=reviewer)
    return zones if overlay is None else dataset.review_overlay(fid, overlay, whole_group=group, reviewer=reviewer)
