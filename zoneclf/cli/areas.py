"""`zoneclf areas`."""

from pathlib import Path
from typing import Annotated, Unpack

import typer

from zoneclf.cli import output
from zoneclf.cli.app import command
from zoneclf.db import Row
from zoneclf.pipeline import Dataset
from zoneclf.pipeline.areas import AreasOptions


def _table(rows: list[Row]) -> str:
    return output.first_rows(rows, _in_words) or "No plan in force has zones with an area."


def _in_words(row: Row) -> Row:
    """Keep what the row is about (of a feature, its number and first field), and word the rest."""
    keys = list(row)[: list(row).index("final_class")]
    about = {key: row[key] for key in keys if key in (*keys[:2], "region", "plan")}
    if row["overlay"]:
        name = f"overlay: {row['overlay_name'] or 'no name'}"
    else:
        name = "(zones that overlap)" if row["overlap"] else row["final_class"] or "(no class)"
    shares = {"share": row["share"], "needs review": row["needs_review_share"]}
    numbers = {key: "" if share is None else f"{share:.1%}" for key, share in shares.items()}
    return about | {"class": name if row["area_m2"] else "(no zone)", "hectares": f"{row['hectares']:,.2f}", **numbers}


@command(text=_table)
def areas(
    dataset: Dataset,
    within: Annotated[Path | None, typer.Option(help="A map file of polygons, such as parcels, to total each.")] = None,
    **options: Unpack[AreasOptions],
) -> list[Row]:
    """Give the hectares of each class, with the share that still needs review. Overlays are totalled apart."""
    return output.records(dataset.areas(within=within, **options))
