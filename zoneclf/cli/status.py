"""`zoneclf status` and `remove`."""

from typing import Annotated, Unpack

import typer

from zoneclf.cli import output
from zoneclf.cli.app import command
from zoneclf.db import Database
from zoneclf.pipeline import Dataset
from zoneclf.pipeline.remove import Removed, RemoveOptions
from zoneclf.pipeline.status import Status, overview

_RUN_COLUMNS = ("run_id", "dataset", "stage", "state", "started_at", "duration_s", "error")


def _tables(found: Status) -> str:
    datasets = [
        {key: row[key] for key in ("dataset", "plans", "zones", "model", "model_id")}
        | {"out of date": row["out_of_date"] or "nothing"}
        for row in found.datasets
    ]
    runs = [{key: row[key] for key in _RUN_COLUMNS} for row in found.runs]
    empty = "There are no datasets. Start with `zoneclf demo` or `zoneclf run`."
    edited = "".join(f"\nEdited since its ingest: {file}" for row in found.datasets for file in row["edited_files"])
    return f"{output.table(datasets) or empty}{edited}\n\n{output.table(runs)}".strip()


@command(text=_tables)
def status(dataset: Annotated[str | None, typer.Option(help="Show only this dataset.")] = None) -> Status:
    """Show the datasets, their latest runs, and what is out of date."""
    return overview(Database()) if dataset is None else Dataset(dataset).status()


def _removal(result: Removed) -> str:
    size = f"plans: {result.plans:,}, zones: {result.zones:,}"
    if not result.dataset_removed:
        return f"Removed {size}. `zoneclf run` updates their neighbours."
    kept = f" Other datasets use these models, which stay: {output.describe(result.models_kept)}."
    return f"Removed the dataset ({size}).{kept if result.models_kept else ''}"


@command(text=_removal)
def remove(dataset: Dataset, **options: Unpack[RemoveOptions]) -> Removed:
    """Remove plans, or a whole dataset."""
    return dataset.remove(**options)
