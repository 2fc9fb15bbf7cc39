"""`zoneclf job`."""

from typing import Annotated

import typer

from zoneclf.cli import output, run
from zoneclf.cli.app import command
from zoneclf.pipeline.jobs import JobResult, preview_job, run_job
from zoneclf.pipeline.preview import Preview


def _summary(result: JobResult | Preview) -> str:
    if isinstance(result, Preview):
        return run.summary(result)
    return f"{run.summary(result)}\n{output.describe({'scores': result.scores, 'report': result.report})}".strip()


@command(text=_summary)
def job(
    file: Annotated[str, typer.Argument(help="A TOML file that describes the pipeline.")],
    dry_run: run.DryRun = False,
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler's address, in place of the file's.")] = None,
) -> JobResult | Preview:
    """Run the pipeline that a file describes: for cron, systemd and Airflow."""
    return preview_job(file) if dry_run else run_job(file, scheduler=scheduler)
