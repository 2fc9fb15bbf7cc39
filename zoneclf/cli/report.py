"""`zoneclf report`."""

from pathlib import Path
from typing import Annotated, Unpack

import typer

from zoneclf.cli.app import command
from zoneclf.pipeline import Dataset
from zoneclf.pipeline.report import ReportOptions


@command()
def report(
    dataset: Dataset, out: Annotated[Path, typer.Option(help="The HTML file.")], **options: Unpack[ReportOptions]
) -> Path:
    """Write a page with hectares by class, a map, and legend entries to confirm or correct, as one HTML file."""
    return dataset.report(out, **options)
