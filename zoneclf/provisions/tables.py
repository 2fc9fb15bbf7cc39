"""Reads CSV files and workbooks as people save them."""

import csv
import io
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from zoneclf.errors import InputError, some
from zoneclf.knowledge.schemes.limit import require_few
from zoneclf.provisions import files, workbooks
from zoneclf.provisions.language import fold, words
from zoneclf.provisions.records import Row

SUFFIXES = {".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods"}
_FIELDS = ("plan", "region", "zone_id", "symbol", "text", "label")
_TITLE_ROWS = 50
_ERROR_VALUE = re.compile(r"#(N/[AD]|N/?V|[¡¿]?[^\W\d]{3,12}(/0)?[!?])|Err:\d{3}")  # #N/A and #REF!, in any language

log = logging.getLogger(__name__)

Cells = Sequence[str]


class _Header(NamedTuple):
    columns: dict[str, int]
    cells: Cells


# Given a row, says where each field is if that row is the header.
HeaderTest = Callable[[Cells], dict[str, int] | None]


def read_table(path: Path, data: bytes, values: Sequence[str], encoding: str | None) -> list[Row]:
    """Give the rows that hold one of `values` (text, label), from every sheet that has a header."""
    no_header = (
        f"{path} has no header that names a key column (symbol or zone_id) and a {' or '.join(values)} column. "
        "Name the columns so."
    )
    rows: list[Row] = []
    errors = []
    for place, read in read_records(path, data, encoding, partial(_columns, path, values), no_header):
        for field in [field for field, cell in read.items() if _ERROR_VALUE.fullmatch(cell)]:
            if field not in _FIELDS[4:] and any(
                read.get(each) and not _ERROR_VALUE.fullmatch(read[each]) for each in values
            ):
                raise InputError(f"{path} {place} has the error {read[field]} as its {field}. Correct the cell.")
            errors.append(f"{place} ({read.pop(field)})")
        rows += _rows(path, len(rows), place, read, values)
    if errors:
        log.warning("%s has error cells, which count as empty: %s.", path, some(errors, 10))
    require_few({row.label for row in rows}, str(path), "A label is a class; name a column of wordings text.")
    return rows


def read_records(
    path: Path, data: bytes, encoding: str | None, as_header: HeaderTest, no_header: str, literal: Sequence[str] = ()
) -> Iterator[tuple[str, dict[str, str]]]:
    """Give the place and the cells by field of each row below a header. A file with none is refused as `no_header`.

    A formula with no stored value is refused, but in the `literal` fields it is text that begins with `=`.
    """
    is_workbook = workbooks.is_workbook(data)
    sheets: Sequence[tuple[str, Iterable[Cells]]] = (
        workbooks.sheets(path, data)
        if is_workbook
        else [("", _csv(path, files.decode(path, data, encoding), as_header))]
    )
    has_header = False
    for sheet, cells in sheets:
        numbered = enumerate(cells, 1)
        if header := _find_header((row for _, row in numbered), as_header):
            has_header = True
            for number, row in numbered:
                place = f"sheet {sheet}, row {number}" if len(sheets) > 1 else f"row {number}"
                if not is_workbook and any(map(str.strip, row[len(header.cells) :])):
                    raise InputError(f"{path} {place} has more cells than the header. Put its text in quotation marks.")
                blanks = [""] * len(header.cells) if is_workbook and row else []  # a sheet stores no empty cells
                full = [*row, *blanks]
                read = {field: full[at] for field, at in header.columns.items() if at < len(full)}
                _require_calculated(path, place, number, {key: read[key] for key in read if key not in literal}, header)
                if any(read.get(field) != header.cells[at] for field, at in header.columns.items()):
                    yield place, {field: files.clean(cell) for field, cell in read.items()}
    if not has_header:
        raise InputError(no_header)


def _require_calculated(path: Path, place: str, number: int, read: dict[str, str], header: _Header) -> None:
    for field, cell in read.items():
        if cell.startswith(workbooks.UNCALCULATED):
            from openpyxl.utils import get_column_letter

            raise InputError(
                f"{path} {place}: the cell {get_column_letter(header.columns[field] + 1)}{number} is a formula with "
                "no stored value. Open the file in a spreadsheet program and save it, so that it is calculated."
            )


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
    return next((_Header(found, row) for row in islice(rows, _TITLE_ROWS) if (found := as_header(row))), None)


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
