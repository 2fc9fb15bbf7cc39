"""What the database holds, what has run, and what is out of date."""

from dataclasses import dataclass

from zoneclf.db import Database, Row
from zoneclf.ingest.storing.edits import edited_names, edits
from zoneclf.pipeline.context import Context


@dataclass(frozen=True)
class Status:
    """Rows of the view zoneclf.status, each with its `edited_files`, and the latest run of each stage."""

    datasets: list[Row]
    runs: list[Row]


def overview(database: Database, dataset: str | None = None) -> Status:
    """Describe all datasets, or one. It reads no zones, fetches no address and waits for no job."""
    with database.transaction(snapshot=True) as tx:
        datasets = tx.rows("status.datasets", dataset=dataset)
        for row in datasets:
            row["edited_files"] = edited_names(edits(tx, row["dataset"]))
            row["out_of_date"] = ["ingest"] * bool(row["edited_files"]) + row["out_of_date"]
        return Status(datasets, tx.rows("status.latest_runs", dataset=dataset))


def status(context: Context) -> Status:
    """Tell the dataset's size, its model, its latest runs and the stages that are out of date."""
    found = overview(context.database, context.name)
    if not found.runs:
        context.settings()
    return found
