"""The ground that updates of a dataset's plans have rezoned."""

from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypedDict, Unpack

from zoneclf.errors import InputError
from zoneclf.options import checked
from zoneclf.pipeline import export
from zoneclf.pipeline.context import Context
from zoneclf.pipeline.frames import read_frame, reading

if TYPE_CHECKING:
    from geopandas import GeoDataFrame


class ChangesOptions(TypedDict, total=False):
    """The options of `changes`."""

    since: Annotated[str | datetime | date, "Only what was ingested on or after this day (YYYY-MM-DD) or time."]
    out: Annotated[str | Path, "Also write them, with their outlines, as a map or a spreadsheet."]
    overwrite: Annotated[bool, "Replace that file if it exists."]


def changes(context: Context, **options: Unpack[ChangesOptions]) -> "GeoDataFrame":
    """Give each piece of ground that an update rezoned, from what to what, the latest first."""
    options = checked(options, ChangesOptions)
    destination = export.target(options["out"], export.TABLE_WRITERS) if "out" in options else None
    since = _time(options["since"]) if "since" in options else None
    with reading(context) as tx:
        found = read_frame(tx, "export.changes", dataset=context.name, since=since)
    if destination:
        export.write_frame(found, "changes", *destination, overwrite=options.get("overwrite", False))
    return found


def _time(since: str | date) -> datetime:
    """Read a day or a time. One that names no time zone is in this machine's, in which times are also printed."""
    try:
        return datetime.fromisoformat(str(since).strip()).astimezone()
    except (ValueError, OverflowError):
        raise InputError(f"--since is {since!r}. Write it as YYYY-MM-DD, or as YYYY-MM-DD HH:MM.") from None
