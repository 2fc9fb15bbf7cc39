"""`zoneclf export`."""

from pathlib import Path
from typing import Annotated, Unpack

import typer

from zoneclf.cli.app import command
from zoneclf.pipeline import Dataset
from zoneclf.pipeline.export import WRITERS, ExportOptions, ExportResult


@command(text="Exported {0.zones:,} zones to {0.path}".format)
def export(
    dataset: Dataset,
    out: Annotated[Path, typer.Option(help=f"Where to write. Its suffix names the format: {', '.join(WRITERS)}.")],
    **options: Unpack[ExportOptions],
) -> ExportResult:
    """Write the zones with their classes as a map, a spreadsheet or a QGIS project, or write the graph."""
    return dataset.export(out, **options)
