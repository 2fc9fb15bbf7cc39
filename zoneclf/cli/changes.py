"""`zoneclf changes`."""

from typing import Unpack

from zoneclf.cli import output
from zoneclf.cli.app import command
from zoneclf.db import Row
from zoneclf.pipeline import Dataset
from zoneclf.pipeline.changes import ChangesOptions


def _table(rows: list[Row]) -> str:
    if not rows:
        return "No ground was rezoned."
    return f"{output.first_rows(rows, _in_words)}\nIn all: {sum(row['hectares'] for row in rows):,.2f} ha"


def _in_words(row: Row) -> Row:
    def side(age: str) -> str:
        zone, use = row[f"{age}_symbol"] or row[f"{age}_name"], row[f"{age}_class"]
        return f"{zone} ({use})" if zone and use else zone or use or "-"

    about = {key: row[key] for key in ("changed_at", "plan", "region")}
    return about | {"from": side("old"), "to": side("new"), "hectares": f"{row['hectares']:,.2f}"}


@command(text=_table)
def changes(dataset: Dataset, **options: Unpack[ChangesOptions]) -> list[Row]:
    """List the ground that updates of the plans have rezoned, from what to what."""
    return output.records(dataset.changes(**options))
