"""Loads what the page shows of a dataset: its legend entries, zones, rezonings and classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from zoneclf.db import Row, Transaction
from zoneclf.errors import InputError, some
from zoneclf.knowledge.schemes import scheme_for_labels

MOST_ZONES = 40_000  # above this, zones are dissolved by legend entry
MOST_ENTRIES = 200_000
MOST_CHARACTERS = 20_000  # of an entry's text


@dataclass(frozen=True)
class PageContents:
    """`entries` are in review order, and `zones` in drawing order. Hectares are those in force on `day`."""

    day: date
    plans: list[Row]
    classes: list[Row]
    entries: list[Row]
    zones: list[Row]
    changes: list[Row]
    dissolved: bool
    zone_count: int
    dataset_zone_count: int


def load_contents(tx: Transaction, dataset: str, regions: Sequence[str], day: date | None) -> PageContents:
    """Load the given regions, else all."""
    sizes = {row["region"]: row for row in tx.rows("report.regions", dataset=dataset)}
    if not sizes:
        raise InputError(f"The dataset {dataset} has no zones. Ingest a plan into it first.")
    if unknown := sorted(set(regions) - sizes.keys()):
        raise InputError(f"There is no region {unknown[0]!r}. The regions are: {some([*sizes])}.")
    chosen = sorted(set(regions or sizes))
    zone_count, entry_count = (sum(sizes[region][size] for region in chosen) for size in ("zones", "entries"))
    if entry_count > MOST_ENTRIES:
        raise InputError(
            f"A page holds up to {MOST_ENTRIES:,} legend entries, and this one would have {entry_count:,}. "
            f"Choose with --region among: {some(chosen)}."
        )
    scope = {"dataset": dataset, "regions": chosen}
    day = day or tx.value("report.day", **scope)
    plans = tx.rows("report.plans", **scope, day=day)
    if not any(plan["in_force"] for plan in plans):
        raise InputError(f"No plan is in force on {day}. The view zoneclf.plans gives their dates.")
    dissolved = zone_count > MOST_ZONES
    detail = {"tolerance_m": 2, "width_share": 1 / 40} if dissolved else {"tolerance_m": 0.3, "width_share": 1 / 300}
    zones = tx.rows("report.zones", **scope, **detail, day=day, dissolve=dissolved)
    changes = tx.rows("report.changes", **scope, **detail)
    return PageContents(
        day=day,
        plans=plans,
        classes=_classes(tx, dataset, zones, changes),
        entries=tx.rows("report.entries", **scope, characters=MOST_CHARACTERS),
        zones=zones,
        changes=changes,
        dissolved=dissolved,
        zone_count=zone_count,
        dataset_zone_count=sum(size["zones"] for size in sizes.values()),
    )


def _classes(tx: Transaction, dataset: str, zones: list[Row], changes: list[Row]) -> list[Row]:
    """Colour the classes that a review may choose, and after them any other that a zone or rezoning names."""
    choices = {row["name"]: row["colour"] for row in tx.rows("report.choices", dataset=dataset)}
    named = {zone[key] for zone in zones for key in ("final_class", "predicted")}
    named |= {change[key] for change in changes for key in ("old_class", "new_class")}
    names = [*choices, *sorted(named - {None, *choices})]
    spare = scheme_for_labels([name for name in names if not choices.get(name)])
    return [
        {
            "name": name,
            "colour": choices.get(name) or spare.colour(spare.translate(name) or name),
            "is_choice": name in choices,
        }
        for name in names
    ]
