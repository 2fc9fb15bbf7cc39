"""`zoneclf queue` and `review`."""

from pathlib import Path
from typing import Annotated

import typer

from zoneclf.cli.app import command
from zoneclf.db import Row
from zoneclf.errors import InputError
from zoneclf.pipeline import Dataset
from zoneclf.pipeline.decisions import ReviewResult


@command()
def queue(dataset: Dataset, limit: Annotated[int, typer.Option(help="How many rows.")] = 20) -> list[Row]:
    """List the zones to check next."""
    return dataset.queue(limit)


@command(text=lambda result: f"Zones reviewed: {result}" if isinstance(result, int) else str(result))
def review(
    dataset: Dataset,
    fid: Annotated[int | None, typer.Argument(help="The zone's fid, as in the views and the queue.")] = None,
    label: Annotated[str | None, typer.Argument(help='Its class, "can\'t tell", or "" to withdraw a review.')] = None,
    group: Annotated[bool, typer.Option("--group", help="Decide for the zone's whole legend entry.")] = False,
    overlay: Annotated[bool | None, typer.Option("--overlay/--no-overlay", help="Whether it is an overlay.")] = None,
    file: Annotated[
        Path | None,
        typer.Option("--from", help="A filled-in crosswalk or zone export, or the file that the page saved."),
    ] = None,
    skip_changed: Annotated[
        bool, typer.Option("--skip-changed", help="With --from: leave out the rows whose zones have changed since.")
    ] = False,
    encoding: Annotated[str | None, typer.Option(help="With --from: a CSV file's encoding, if not Unicode.")] = None,
    reviewer: Annotated[str | None, typer.Option(help="Who gives it. Default: you.")] = None,
) -> int | ReviewResult:
    """Give zones a class that wins over their prediction and is used by the next training, or mark them as overlays."""
    if file:
        if fid is not None or group or overlay is not None:
            raise InputError("With --from, the file holds the decisions. Leave out the fid, --group and --overlay.")
        return dataset.review_from(file, reviewer=reviewer, skip_changed=skip_changed, encoding=encoding)
    if fid is None or (label is None and overlay is None):
        raise InputError("Give a fid and a class, a fid and --overlay or --no-overlay, or --from FILE.")
    zones = 0 if label is None else dataset.review(fid, label, whole_group=group, reviewer=reviewer)
    return zones if overlay is None else dataset.review_overlay(fid, overlay, whole_group=group, reviewer=reviewer)
