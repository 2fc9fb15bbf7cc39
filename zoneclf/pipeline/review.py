"""The review loop: what to check, and the labels that people give."""

import getpass

import psycopg

from zoneclf.db import Row
from zoneclf.errors import InputError
from zoneclf.pipeline.context import Context


def queue(context: Context, limit: int = 20) -> list[Row]:
    """List what to check next: a row for each distinct text in a plan, the most useful first."""
    context.settings()
    with context.database.transaction() as tx:
        return tx.rows("reviews.queue", dataset=context.name, limit=max(limit, 0))


def review(
    context: Context, fid: int, label: str | None, *, whole_group: bool = False, reviewer: str | None = None
) -> int:
    """Store a person's label for a zone, or for all of its plan's zones with its text, and count the zones.

    No label withdraws the review. The reviewer is by default the user of this machine.
    """
    given = {"fid": fid, "label": label, "whole_group": whole_group, "reviewer": reviewer or getpass.getuser()}
    try:
        with context.database.transaction() as tx:
            zones: int | None = tx.value("reviews.store", dataset=context.name, **given)
    except psycopg.errors.InvalidParameterValue as error:
        raise InputError(error.diag.message_primary) from None
    if zones is None:
        raise InputError(f"The dataset {context.name} has no zone with fid {fid}.")
    return zones
