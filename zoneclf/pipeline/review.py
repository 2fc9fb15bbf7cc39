"""The review loop: what to check, and what people decide."""

import getpass
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import psycopg

from zoneclf.db import Row, Transaction
from zoneclf.errors import InputError
from zoneclf.pipeline.context import Context

CANNOT_TELL = "can't tell"


@dataclass(frozen=True)
class Decision:
    """A row of a table of decisions. With `fid`, `zone_id` or a point it is about one zone, else a legend entry.

    `entry` is the views' column of that name, and stands for the plan and the whole wording. Without it, those of
    `plan`, `region`, `symbol`, `name` and `text` that are given must fit. For `label` and `overlay`, None leaves
    things as they are and the empty text withdraws a decision.
    """

    place: str  # how its author finds it: `row 7`
    label: str | None = None
    overlay: bool | Literal[""] | None = None
    entry: str | None = None
    plan: str | None = None
    region: str | None = None
    symbol: str | None = None
    name: str | None = None
    text: str | None = None
    fid: int | None = None
    zone_id: str | None = None
    x: float | None = None  # longitude and latitude of a point on the zone
    y: float | None = None


@dataclass(frozen=True)
class Reviewed:
    """What became of a table's rows. `changed` names those that were left out, as their zones have changed."""

    stored: int = 0
    withdrawn: int = 0
    unchanged: int = 0
    changed: tuple[str, ...] = ()


def queue(context: Context, limit: int = 20) -> list[Row]:
    """List what to check next: a row for each legend entry, with the most hectares in doubt first."""
    context.settings()
    with context.database.transaction() as tx:
        return tx.rows("reviews.queue", dataset=context.name, limit=max(limit, 0))


def review(
    context: Context, fid: int, label: str | None, *, whole_group: bool = False, reviewer: str | None = None
) -> int:
    """Store a person's class, or "can't tell", for a zone or its whole legend entry, and count the zones.

    No label withdraws the review. The reviewer is by default the user of this machine.
    """
    return _store(context, "reviews.store", fid, reviewer, label=label, whole_group=whole_group)


def review_overlay(
    context: Context, fid: int, overlay: bool | None, *, whole_group: bool = False, reviewer: str | None = None
) -> int:
    """Say whether a zone or its whole legend entry is an overlay, and count the zones. None withdraws that."""
    return _store(context, "reviews.store_overlay", fid, reviewer, overlay=overlay, whole_group=whole_group)


def store_decisions(
    context: Context, decisions: Sequence[Decision], *, reviewer: str | None = None, skip_changed: bool = False
) -> Reviewed:
    """Store all decisions or none. Rows whose zones have changed are named, and refused unless `skip_changed`."""
    given = {"decisions": json.dumps(list(map(vars, decisions))), "reviewer": reviewer or getpass.getuser()}
    with _deciding(context) as tx:
        rows = tx.rows("reviews.store_rows", dataset=context.name, skip_changed=skip_changed, **given)
    outcomes = [row["outcome"] for row in rows]
    changed = tuple(row["place"] for row in rows if row["outcome"] == "changed")
    return Reviewed(outcomes.count("stored"), outcomes.count("withdrawn"), outcomes.count("unchanged"), changed)


def _store(context: Context, query: str, fid: int, reviewer: str | None, **decision: Any) -> int:
    with _deciding(context) as tx:
        zones = tx.value(query, dataset=context.name, fid=int(fid), reviewer=reviewer or getpass.getuser(), **decision)
    if zones is None:
        raise InputError(f"The dataset {context.name} has no zone with fid {fid}.")
    return int(zones)


@contextmanager
def _deciding(context: Context) -> Iterator[Transaction]:
    try:
        with context.database.transaction() as tx:
            yield tx
    except psycopg.DataError as error:
        raise InputError(error.diag.message_primary or str(error)) from None
