"""`zoneclf run` and `demo`."""

from typing import Annotated, Unpack

import typer

from zoneclf.cli import ingest, output
from zoneclf.cli.app import command
from zoneclf.pipeline import Dataset
from zoneclf.pipeline.demo import DemoOptions, DemoResult
from zoneclf.pipeline.demo import demo as run_demo
from zoneclf.pipeline.preview import Preview
from zoneclf.pipeline.run import RunOptions, RunResult

DryRun = Annotated[bool, typer.Option("--dry-run", help="Tell what would be done, and write nothing.")]


def summary(result: RunResult | Preview) -> str:
    """Word what each stage did, or would do."""
    if isinstance(result, Preview):
        lines = [*(f"Changed: {file}" for file in result.files), *(f"Would fail: {each}" for each in result.problems)]
        return "\n".join([*lines, f"Would run: {', '.join(result.stages) or 'nothing'}."])
    stages = {"train": result.train, "predict": result.predict}
    return "\n".join([*([ingest.summary(result.ingest)] if result.ingest else []), output.describe(stages)])


@command(text=summary)
def run(
    dataset: Dataset,
    files: Annotated[list[str] | None, typer.Argument(help="Map files or folders of them.")] = None,
    dry_run: DryRun = False,
    **options: Unpack[RunOptions],
) -> RunResult | Preview:
    """Take plans from files to predictions. Only what is out of date is done again."""
    return (dataset.dry_run if dry_run else dataset.run)(files or (), **options)


def _tour(result: DemoResult) -> str:
    scores = [{key: row[key] for key in ("model", "f1_macro", "f1_weighted", "accuracy")} for row in result.scores]
    query = "select final_class, class_source, count(*) from zoneclf.zone_predictions group by 1, 2 order by 1, 2"
    parts = [
        summary(result.run),
        f"Scores in held-out towns. Being synthetic, they say nothing of real plans.\n{output.table(scores)}",
        f'A query to try:\n  zoneclf db psql --command "{query}"',
        f"Open this page to see what the land is for, and to confirm or correct each class:\n  {result.report}",
    ]
    return "\n\n".join(parts)


@command(text=_tour)
def demo(**options: Unpack[DemoOptions]) -> DemoResult:
    """Generate synthetic plans and take them through every stage."""
    return run_demo(**options)
