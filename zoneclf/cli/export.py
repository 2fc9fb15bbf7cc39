"""`zoneclf export`."""

from pathlib import Path
from typing import Annotated, Unpack

import typer

from zoneclf.cli.app import command
from zoneclf.literal_paths import printable_name
from zoneclf.pipeline import Dataset
from zoneclf.pipeline.export import FORMATS, ExportOptions, ExportResult


def _summary(result: ExportResult) -> str:
    what = f"{result.zones:,} zones" if result.entries is None else f"{result.entries:,} legend entries"
    lines = [f"Exported {what} to {printable_name(result.path)}"]
    if result.entries is not None:
        lines.append("Fill in the column reviewed_label, then load the file with `zoneclf review --from`.")
    if result.unreviewed_share is not None:
        unreviewed, doubtful = result.unreviewed_share, result.needs_review_share
        lines.append(f"{unreviewed:.1%} of the land is unreviewed, and {doubtful:.1%} needs review.")
    return "\n".join([*lines, *result.notes])


@command(text=_summary)
def export(
    dataset: Dataset,
    out: Annotated[Path, typer.Option(help=f"Where to write. Its suffix names the format: {', '.join(FORMATS)}.")],
    **options: Unpack[ExportOptions],
) -> ExportResult:
    """Write the zones as a map, a spreadsheet, INSPIRE or a QGIS project; or write the crosswalk or the graph."""
    return dataset.export(out, **options)
