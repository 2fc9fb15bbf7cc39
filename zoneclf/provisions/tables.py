"""Reads CSV and XLSX tables as people save them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from zoneclf.errors import InputError
from zoneclf.provisions import files
from zoneclf.provisions.language import fold, words
from zoneclf.provisions.records import Row

SUFFIXES = {".csv", ".tsv", ".xlsx", ".xlsm"}
_FIELDS = ("plan", "region", "zone_id", "symbol", "text", "label")
_TITLE_ROWS = 50

Cells = Sequence[str]


class _Header(NamedTuple):
    columns: dict[str, int]
    width: int


# Given a row, says where each field is if that row is the header.
HeaderTest = Callable[[Cells], dict[str, int] | None]


def read_table(path: Path, data: bytes, values: Sequence[str], encoding: str | None) -> list[Row]:
    """Give the rows that hold one of `values` (text, label), from every sheet that has a header."""
    no_header = (
        f"{path} has no header that names a key column (symbol or zone_id) and a {' or '.join(values)} column. "
        "Name the columns so."
    )
    rows: list[Row] = []
    for place, read in read_records(path, data, encoding, partial(_columns, path, values), no_header):
        rows += _rows(path, len(rows), place, read, values)
    return rows


def read_records(
    path: Path, data: bytes, encoding: str | None, as_header: HeaderTest, no_header: str
) -> Iterator[tuple[str, dict[str, str]]]:
    """Give the place and the cells by field of each row below a header. A file with none is refused as `no_header`."""
    is_workbook = data.startswith(b"PK\x03\x04")
    sheets = _sheets(data) if is_workbook else [("", _csv(path, files.decode(path, data, encoding), as_header))]
    has_header = False
    for sheet, cells in sheets:
        numbered = enumerate(cells, 1)
        if header := _find_header((row for _, row in numbered), as_header):
            has_header = True
            for number, row in numbered:
                place = f"{sheet}row {number}"
                if not is_workbook and any(map(str.strip, row[header.width :])):
                    raise InputError(f"{path} {place} has more cells than the header. Put its text in quotation marks.")
                yield place, {field: files.clean(row[at]) for field, at in header.columns.items() if at < len(row)}
    if not has_header:
        raise InputError(no_header)


def _sheets(data: bytes) -> Iterator[tuple[str, Iterable[Cells]]]:
    from openpyxl import load_workbook

    workbook = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # some programs record a wrong size
            cells = (["" if cell is None else str(cell) for cell in row] for row in sheet.iter_rows(values_only=True))
            yield f"sheet {sheet.title}, " if len(workbook.worksheets) > 1 else "", cells


def _csv(path: Path, text: str, as_header: HeaderTest) -> Iterable[Cells]:
    """Split by the delimiter that yields a header: provisions hold too many commas for counting them to tell."""
    csv.field_size_limit(files.MAX_FILE_BYTES)

    def split(delimiter: str, *, strict: bool) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)

    for delimiter in ",;\t|":
        if _find_header(split(delimiter, strict=False), as_header):
            try:
                return list(split(delimiter, strict=True))
            except csv.Error as error:
                if "end of data" in str(error):  # read leniently, one cell would swallow all the rows below it
                    raise InputError(f"{path} has a quotation mark that is never closed. Close or remove it.") from None
            return split(delimiter, strict=False)
    return []


def _find_header(rows: Iterable[Cells], as_header: HeaderTest) -> _Header | None:
    """Read up to the header, and give the position of each field."""
    return next((_Header(found, len(row)) for row in islice(rows, _TITLE_ROWS) if (found := as_header(row))), None)


def _columns(path: Path, values: Sequence[str], row: Cells) -> dict[str, int] | None:
    headers = [" ".join(re.findall(r"\w+", fold(files.clean(cell)).replace("_", " "))) for cell in row]
    found = {field: positions for field in _FIELDS if (positions := _positions(headers, field))}
    if "id" in headers and not found.keys() & {"zone_id", "symbol"}:  # beside a symbol, it may only count the rows
        found["zone_id"] = [headers.index("id")]
    if not (found.keys() & {"zone_id", "symbol"} and found.keys() & values):
        return None
    for field, positions in found.items():
        if len(positions) > 1:
            names = " and ".join(repr(row[position]) for position in positions)
            raise InputError(f"{path} has the columns {names}. Name just one of them {field}.")
    return {field: positions[0] for field, positions in found.items()}


def _positions(headers: Cells, field: str) -> list[int]:
    own = [position for position, header in enumerate(headers) if header.replace(" ", "") == field.replace("_", "")]
    return own or [position for position, header in enumerate(headers) if header in words(f"{field}_column")]


def _rows(path: Path, count: int, place: str, read: dict[str, str], values: Sequence[str]) -> list[Row]:
    """Give a row for each symbol that the cells list."""
    plan, region, zone_id, symbols = (read.get(field) or None for field in _FIELDS[:4])
    text, label = (read.get(field) or None if field in values else None for field in _FIELDS[4:])
    is_header = all(fold(cell).replace(" ", "_") == field for field, cell in read.items())  # tables pasted together
    if is_header or not (text or label):
        return []
    if not (zone_id or symbols):
        raise InputError(f"{path} {place} has no symbol or zone id. Fill it in, also where cells are merged.")
    files.require_within(path, len(text or ""), files.MAX_TEXT_CHARACTERS, f"characters for one zone ({place})")
    listed = [symbols] if zone_id or not symbols else re.split(r" ?[;|] ?", symbols.strip(";| "))
    return [Row(count + n, place, plan, region, zone_id, symbol, text, label) for n, symbol in enumerate(listed)]
