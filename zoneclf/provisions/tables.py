"""Reads CSV and XLSX tables as people save them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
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


def read_table(path: Path, data: bytes, values: Sequence[str], encoding: str | None) -> list[Row]:
    """Give the rows that hold one of `values` (text, label), from every sheet that has a header."""
    is_workbook = data.startswith(b"PK\x03\x04")
    sheets = _sheets(data) if is_workbook else [("", _csv(path, files.decode(path, data, encoding), values))]
    rows: list[Row] = []
    has_header = False
    for sheet, cells in sheets:
        numbered = enumerate(cells, 1)
        if header := _find_header(path, (row for _, row in numbered), values):
            has_header = True
            for number, row in numbered:
                place = f"{sheet}row {number}"
                if not is_workbook and any(map(str.strip, row[header.width :])):
                    raise InputError(f"{path} {place} has more cells than the header. Put its text in quotation marks.")
                rows += _rows(path, len(rows), place, row, header.columns, values)
    if not has_header:
        raise InputError(
            f"{path} has no header that names a key column (symbol or zone_id) and a {' or '.join(values)} column. "
            "Name the columns so."
        )
    return rows


def _sheets(data: bytes) -> Iterator[tuple[str, Iterable[Cells]]]:
    from openpyxl import load_workbook

    workbook = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # some programs record a wrong size
            cells = (["" if cell is None else str(cell) for cell in row] for row in sheet.iter_rows(values_only=True))
            yield f"sheet {sheet.title}, " if len(workbook.worksheets) > 1 else "", cells


def _csv(path: Path, text: str, values: Sequence[str]) -> Iterable[Cells]:
    """Split by the delimiter that yields a header: provisions hold too many commas for counting them to tell."""
    csv.field_size_limit(files.MAX_FILE_BYTES)

    def split(delimiter: str, *, strict: bool) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)

    for delimiter in ",;\t|":
        if _find_header(path, split(delimiter, strict=False), values):
            try:
                return list(split(delimiter, strict=True))
            except csv.Error as error:
                if "end of data" in str(error):  # read leniently, one cell would swallow all the rows below it
                    raise InputError(f"{path} has a quotation mark that is never closed. Close or remove it.") from None
            return split(delimiter, strict=False)
    return []


def _find_header(path: Path, rows: Iterable[Cells], values: Sequence[str]) -> _Header | None:
    """Read up to the header, and give the position of each field."""
    for row in islice(rows, _TITLE_ROWS):
        headers = [" ".join(re.findall(r"\w+", fold(files.clean(cell)).replace("_", " "))) for cell in row]
        found = {field: positions for field in _FIELDS if (positions := _positions(headers, field))}
        if "id" in headers and not found.keys() & {"zone_id", "symbol"}:  # beside a symbol, it may only count the rows
            found["zone_id"] = [headers.index("id")]
        if found.keys() & {"zone_id", "symbol"} and found.keys() & values:
            for field, positions in found.items():
                if len(positions) > 1:
                    names = " and ".join(repr(row[position]) for position in positions)
                    raise InputError(f"{path} has the columns {names}. Name just one of them {field}.")
            return _Header({field: positions[0] for field, positions in found.items()}, len(row))
    return None


def _positions(headers: Cells, field: str) -> list[int]:
    own = [position for position, header in enumerate(headers) if header.replace(" ", "") == field.replace("_", "")]
    return own or [position for position, header in enumerate(headers) if header in words(f"{field}_column")]


def _rows(
    path: Path, count: int, place: str, cells: Cells, columns: dict[str, int], values: Sequence[str]
) -> list[Row]:
    """Give a row for each symbol that the cells list."""
    read = {field: files.clean(cells[position]) for field, position in columns.items() if position < len(cells)}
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
