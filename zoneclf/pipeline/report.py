"""The HTML report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, TypedDict, Unpack

from zoneclf.errors import InputError
from zoneclf.knowledge.schemes import Scheme
from zoneclf.options import checked
from zoneclf.pipeline import inputs
from zoneclf.pipeline.context import Context
from zoneclf.progress import track

SIGNATURE = b" \xc2\xb7 zoneclf</title>"  # near the top of every report


class ReportOptions(TypedDict, total=False):
    """The options of `report`."""

    run: Annotated[int, "The evaluation's run_id. Default: the fullest one on the latest data."]
    region: Annotated[Sequence[str], "A region for the map. Repeat it for several. Default: all, up to 40,000 zones."]
    overwrite: Annotated[bool, "Replace the file even if it is not an earlier report."]


def report(context: Context, out: str | Path, **options: Unpack[ReportOptions]) -> Path:
    """Write one HTML file with a map of the predictions and the figures of an evaluation, and give its path."""
    from zoneclf.report.html import render
    from zoneclf.report.study import load_study
    from zoneclf.report.zones import load_zones

    options, path = checked(options, ReportOptions), Path(out).expanduser().absolute()
    context.settings()
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path} cannot be written. Name a file, such as report.html, in a folder that exists.")
    if path.exists() and not options.get("overwrite") and not _is_report(path):
        raise InputError(f"{path} exists and is not a report. Choose another name, or pass --overwrite.")
    with context.database.transaction() as tx:
        model = tx.row("report.model", dataset=context.name)
    source = inputs.refresh(context, model or inputs.dataset_inputs(context))
    scheme = Scheme.from_definition(model["scheme"]) if model else inputs.choose_scheme(context, None)
    with track("Writing the report"), context.database.transaction(snapshot=True) as tx:
        study = load_study(tx, context.name, options.get("run"))
        page = render(tx, context.name, scheme, model, study, load_zones(tx, source, scheme, options.get("region", ())))
    path.write_text(page, encoding="utf-8")
    return path


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(2000)
    return not start or SIGNATURE in start
