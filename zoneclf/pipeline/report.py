"""The page on which planners read and review a dataset."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Annotated, TypedDict, Unpack

from zoneclf.destination import draft_of
from zoneclf.options import checked
from zoneclf.pipeline.context import Context
from zoneclf.pipeline.graph import refresh_graph
from zoneclf.progress import track

SIGNATURE = b" \xc2\xb7 zoneclf</title>"  # near the top of every report


class ReportOptions(TypedDict, total=False):
    """The options of `report`."""

    region: Annotated[Sequence[str], "A region to show. Repeat it for several. Default: all."]
    on_day: Annotated[date, "Show the plans in force then, as YYYY-MM-DD. Default: today, or the nearest day with one."]
    run: Annotated[int, "The evaluation's run_id. Default: the fullest one on the latest data."]
    overwrite: Annotated[bool, "Replace the file even if it is not an earlier report."]


def report(context: Context, out: str | Path, **options: Unpack[ReportOptions]) -> Path:
    """Write one HTML file with hectares by class, a map and legend entries to review, and give its path."""
    from zoneclf.report.contents import load_contents
    from zoneclf.report.html import render
    from zoneclf.report.study import load_study

    options, path = checked(options, ReportOptions), Path(out).expanduser().absolute()
    settings = context.settings()
    with draft_of(path, overwrite=options.get("overwrite", False) or _is_report(path)) as draft:
        refresh_graph(context, settings["tolerance_m"], settings["gap_m"])
        with track("Writing the report"), context.database.transaction(snapshot=True) as tx:
            study = load_study(tx, context.name, options.get("run"))
            contents = load_contents(tx, context.name, options.get("region", ()), options.get("on_day"))
            draft.write_text(render(tx, context.name, contents, study), encoding="utf-8")
    return path


def _is_report(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start = file.read(2000)
    except OSError:
        return False  # draft_of says what is wrong with the path
    return not start or SIGNATURE in start
