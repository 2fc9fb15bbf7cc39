"""Takes back a table with `reviewed_label` filled in: the crosswalk, the zone export, or what the page saved.

An exported row that had a review also has a stamp: its dataset, and that review. By it, a cell that someone changed or
emptied is told from one that nobody touched. Only the first kind is a decision, so a table that has lain in a mailbox
for a month undoes nothing that was decided meanwhile. In another dataset, every filled cell is a decision.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from zoneclf.db import Transaction
from zoneclf.errors import InputError, first_line, some
from zoneclf.pipeline.context import Context
from zoneclf.pipeline.export import SHEET_WRITERS, TABLE_WRITERS
from zoneclf.pipeline.review import Decision, store_decisions
from zoneclf.spelling import loose

_WORDING = ("plan", "region", "symbol", "name", "text")
_ANSWERS = {"label": "reviewed_label", "overlay": "reviewed_overlay"}
_COLUMNS = (*_WORDING, *_ANSWERS.values(), "entry", "fid", "zone_id", "point", "zones", "stamp")
_WITHDRAW = loose("(no review)")
_YES_OR_NO = dict.fromkeys(("yes", "y", "true", "t", "1"), True) | dict.fromkeys(("no", "n", "false", "f", "0"), False)
_POINT = re.compile(r"POINT ?\((-?\d+\.?\d*(?:e-\d+)?) (-?\d+\.?\d*(?:e-\d+)?)\)", re.IGNORECASE)
_TEXT_MARK = re.compile(r"^'(?= ?[=+\-@])")  # what the export put before a text that looks like a formula


@dataclass(frozen=True)
class ReviewResult:
    """What became of a file's rows."""

    stored: int
    withdrawn: int
    unchanged: int
    changed: list[str]  # the rows that were skipped, as their zone or legend entry now reads otherwise
    outdated: list[str]  # the rows that nobody touched, and whose review has since been replaced

    def __str__(self) -> str:
        lines = [f"Decisions stored: {self.stored:,}, withdrawn: {self.withdrawn:,}, unchanged: {self.unchanged:,}"]
        if self.changed:
            lines.append(f"Skipped, as their zones have changed since the file was made: {some(self.changed)}")
        if self.outdated:
            lines.append(f"Not edited in the file, and newer in the database, which holds: {some(self.outdated)}")
        if not (self.stored or self.withdrawn or self.unchanged or self.changed or self.outdated):
            lines.append("The column reviewed_label is empty. Classes in other columns are not read.")
        return "\n".join(lines)


def review_from(
    context: Context,
    file: str | Path,
    *,
    reviewer: str | None = None,
    skip_changed: bool = False,
    encoding: str | None = None,
) -> ReviewResult:
    """Store the decisions of a table, all or none.

    A row whose zone or legend entry has changed since stops them all, unless `skip_changed`.
    """
    context.settings()
    path = Path(file).expanduser()
    rows = _read(path, encoding)
    with context.database.transaction() as tx:
        _require_rows_whole(tx, context.name, path, rows)
        origin = tx.value("export.origin", dataset=context.name)
        parts = [_sort_out(path, place, cells, origin) for place, cells in rows]
        untouched = [kept for edited, kept in parts if kept and not edited]
        outdated = _outdated(tx, context.name, untouched)
    try:
        done = store_decisions(context, [x for x, _ in parts if x], reviewer=reviewer, skip_changed=skip_changed)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    unchanged = done.unchanged + len(untouched) - len(outdated)
    return ReviewResult(done.stored, done.withdrawn, unchanged, list(done.changed), outdated)


def has_reviews(path: Path, encoding: str | None = None) -> bool:
    """Tell whether a supplied file is a table that `review_from` has something to take from."""
    from zoneclf.provisions import tables

    try:
        return path.suffix.lower() in tables.SUFFIXES and any(_read(path, encoding))
    except InputError:  # it is some other table, whose own reader says what is wrong with it
        return False


def _read(path: Path, encoding: str | None) -> list[tuple[str, dict[str, str]]]:
    """Give the rows that have or had a review."""
    from zoneclf.provisions import files, tables

    if not path.is_file():
        raise InputError(f"There is no file {path}. Name a filled-in crosswalk, or the file that the page saved.")
    if path.suffix.lower() in TABLE_WRITERS.keys() - SHEET_WRITERS.keys():
        raise InputError(f"{path} is a map, and reviews are read from tables. Save its attributes as CSV or XLSX.")
    no_header = (
        f"{path} has no header with the column reviewed_label and one of entry, fid, zone_id or symbol. "
        "Fill in a table from `zoneclf export --crosswalk`."
    )
    try:
        data, as_header = files.read_bytes(path), partial(_columns, path)
        rows = list(tables.read_records(path, data, encoding, as_header, no_header, literal=_WORDING))
    except InputError:
        raise
    except Exception as error:  # a damaged workbook raises whatever its parser meets first
        raise InputError(
            f"{path} cannot be read: {first_line(error)}. Check that it opens, and save it again."
        ) from error
    return [
        (place, {name: _TEXT_MARK.sub("", cell) for name, cell in cells.items()})
        for place, cells in rows
        if any(cells.get(name) for name in (*_ANSWERS.values(), "stamp"))
        and _key(cells.get("reviewed_label", "")) != _key("reviewed_label")  # the header of a table pasted below
    ]


def _key(header: str) -> str:
    return re.sub(r"[\W_]", "", loose(header))


def _columns(path: Path, row: Sequence[str]) -> dict[str, int] | None:
    headers = list(map(_key, row))
    found = {name: headers.index(_key(name)) for name in _COLUMNS if _key(name) in headers}
    if not (found.keys() & _ANSWERS.values() and found.keys() & {"entry", "fid", "zone_id", "symbol", "name", "text"}):
        return None
    if twice := [name for name in found if headers.count(_key(name)) > 1]:
        raise InputError(f"{path} has the column {twice[0]} twice. Rename or delete one.")
    return found


def _require_rows_whole(tx: Transaction, dataset: str, path: Path, rows: list[tuple[str, dict[str, str]]]) -> None:
    """Refuse a table in which only some columns were sorted, so that one entry's wording stands beside another's id."""
    from zoneclf.provisions.files import clean

    def wording(row: Mapping[str, Any]) -> tuple[str, ...]:
        # Spreadsheets rewrite symbols, so these count only where there are no words.
        symbol = None if row["name"] or row["text"] else row["symbol"]
        return tuple(loose(clean(x or ""))[:100] for x in (row["region"], row["text"] or row["name"], symbol))

    if not (worded := [(place, cells) for place, cells in rows if cells.keys() >= {"entry", *_WORDING[1:]}]):
        return
    stored = {row["entry"]: wording(row) for row in tx.rows("export.wordings", dataset=dataset)}
    known = set(stored.values())
    for place, cells in worded:
        if (shown := wording(cells)) in known and shown != stored.get(cells["entry"], shown):
            raise InputError(
                f"{path} {place} shows one legend entry, and its column entry names another. Were only some columns "
                "sorted or pasted? Undo that, or delete the columns entry and stamp. Nothing was stored."
            )


def _sort_out(path: Path, place: str, cells: dict[str, str], origin: str) -> tuple[Decision | None, Decision | None]:
    """Split a row into what someone has decided in it, and the review that it still has from the export."""
    made_in, overlay, label = [*cells.get("stamp", "").split("|", 2), "", ""][:3]
    edited: dict[str, Any] = {}
    kept: dict[str, Any] = {}
    for key, exported in (("label", label.strip()), ("overlay", overlay)):
        if (cell := cells.get(_ANSWERS[key])) is None or not (cell or exported):
            continue
        answer: str | bool | None = "" if loose(cell) == _WITHDRAW else cell
        if key == "overlay" and answer and (answer := _YES_OR_NO.get(loose(cell))) is None:
            raise InputError(f"{path} {place}: reviewed_overlay is yes, no or empty, not {cell!r}.")
        (kept if made_in == origin and loose(cell) == loose(exported) else edited)[key] = answer
    subject = _subject(path, place, cells) if edited or kept else {}
    return (Decision(**subject, **edited) if edited else None), (Decision(**subject, **kept) if kept else None)


def _subject(path: Path, place: str, cells: dict[str, str]) -> dict[str, Any]:
    """Say which legend entry or zone a row is about. Spreadsheets turn symbols into dates, so `entry` goes first."""
    about = " ".join(filter(None, [cells.get("region"), cells.get("symbol") or cells.get("name", "")[:40]]))
    subject: dict[str, Any] = {"place": f"{place} ({about})" if about else place}
    if cells.get("entry"):
        subject["entry"] = cells["entry"]
    else:
        subject |= {name: cells[name] for name in _WORDING if name in cells and (cells[name] or name in _WORDING[2:])}
    if "zones" not in cells:  # in the view crosswalk, the fid is only one of the entry's zones
        if fid := cells.get("fid"):
            if not (digits := re.fullmatch(r"(\d{1,18})(?:[.,]0{1,2})?", fid)):
                raise InputError(f"{path} {place}: {fid!r} is no fid. Format the column as a plain whole number.")
            subject["fid"] = int(digits[1])
        if cells.get("zone_id"):
            subject["zone_id"] = cells["zone_id"]
        if point := _POINT.fullmatch(cells.get("point", "")):
            subject["x"], subject["y"] = map(float, point.groups())
    if not any(subject.get(key) for key in ("entry", "fid", "zone_id", "x", "symbol", "name", "text")):
        raise InputError(f"{path} {place} has a decision, but names no zone or legend entry. Fill in its entry.")
    return subject


def _outdated(tx: Transaction, dataset: str, untouched: list[Decision]) -> list[str]:
    if not untouched:
        return []
    fids = [row.fid for row in untouched if row.fid]
    found = tx.rows("export.reviews_now", dataset=dataset, fids=fids, of_entries=len(fids) < len(untouched))
    now = {(row["entry"], row["fid"]): row for row in found}

    def holds(row: Decision) -> bool:
        stored = now.get((row.entry, row.fid), {})
        same_label = row.label is None or loose(row.label) == loose(stored.get("label") or "")
        return same_label and row.overlay in (None, stored.get("overlay"))

    return [row.place for row in untouched if row.entry and not holds(row)]
