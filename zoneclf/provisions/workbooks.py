"""Reads the cells of XLSX, XLS and ODS workbooks as a spreadsheet program shows them."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from decimal import ROUND_HALF_UP, Decimal, localcontext
from pathlib import Path
from typing import Any

from zoneclf.errors import InputError, first_line
from zoneclf.provisions import files

MOST_CELLS = 50_000_000  # of one sheet, once repeats are written out
UNCALCULATED = "\0"  # comes before a formula whose value the file does not hold

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_LITERAL = r'"[^"]*"|\\.|[_*].|\[[^]]*\]'
_NUMBER_FORMAT = re.compile(
    rf"((?:{_LITERAL}|[^0#?])*)((?:[0#?,]|(?:\\?[- ]|\\[./]|\"[-./ ]\")(?=0))+)(?:\.([0#?]*))?((?:{_LITERAL}|[^0#?])*)"
)
_GENERAL_FORMAT = re.compile(rf"((?:{_LITERAL})*)General((?:{_LITERAL})*)", re.IGNORECASE)
_DATE_PARTS = {"yyyy": "%Y", "yy": "%y", "mmmm": "%B", "mmm": "%b", "mm": "%m", "dd": "%d"}


@dataclass
class Sheet:
    """A visible sheet. A merge is the first row, the row after the last, and the column, all counted from 0."""

    name: str
    rows: Iterable[list[str]]
    merges: list[tuple[int, int, int]] = field(default_factory=list)

    def shown_rows(self) -> Iterator[list[str]]:
        """Give each row the cells that are merged down into it. One merged across, like a heading, counts once."""
        starts: dict[int, list[tuple[int, int]]] = {}
        for first, end, column in self.merges:
            starts.setdefault(first, []).append((end, column))
        running: list[tuple[int, int, str]] = []
        for number, row in enumerate(self.rows):
            running = [merge for merge in running if number < merge[0]]
            running += [(end, column, row[column]) for end, column in starts.get(number, ()) if column < len(row)]
            for _, column, text in running:
                row += [""] * (column + 1 - len(row))
                row[column] = text
            yield row


def is_workbook(data: bytes) -> bool:
    """Tell a workbook from text by its first bytes, as a file's ending may be wrong."""
    return data.startswith((_ZIP, _OLE))


def sheets(path: Path, data: bytes) -> list[tuple[str, list[list[str]]]]:
    """Give the name and the rows of each visible sheet."""
    try:
        read = _xls if data.startswith(_OLE) else _ods if "content.xml" in _archive(data).namelist() else _xlsx
        return [(sheet.name, list(sheet.shown_rows())) for sheet in read(path, data)]
    except InputError:
        raise
    except Exception as error:  # each library has errors of its own for a damaged file, most of them undocumented
        raise InputError(
            f"{path} cannot be read as a workbook: {first_line(error)}. Check that it opens without a password, "
            "and save it as XLSX or CSV."
        ) from error


def _archive(data: bytes) -> zipfile.ZipFile:
    return zipfile.ZipFile(io.BytesIO(data))


def _xlsx(_path: Path, data: bytes) -> Iterator[Sheet]:
    from openpyxl import load_workbook

    workbook, archive = (
        load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False),
        _archive(data),
    )
    # A program that writes formulas and cannot calculate them stores nothing, or stores 0 and asks Excel to calculate.
    is_stale = b'fullCalcOnLoad="1"' in b"".join(
        archive.read(n) for n in archive.namelist() if n.endswith("workbook.xml")
    )
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # some programs record a wrong size
            rows = [[shown(cell.value, cell.number_format) for cell in row] for row in sheet.iter_rows()]
            merges, uncalculated = _xlsx_marks(archive.read(sheet._worksheet_path), is_stale=is_stale)
            for (row, column), formula in uncalculated.items():
                rows[row][column] = f"{UNCALCULATED}={formula}"
            yield Sheet(sheet.title, rows, merges)


def _xlsx_marks(xml: bytes, *, is_stale: bool) -> tuple[list[tuple[int, int, int]], dict[tuple[int, int], str]]:
    """Find a sheet's merges and its formulas with no value. Where openpyxl streams a sheet, it shows neither."""
    from lxml import etree
    from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

    merges, uncalculated = [], {}
    if re.search(rb"<(\w+:)?(f|mergeCell)[ >]", xml):
        for _, element in etree.iterparse(io.BytesIO(xml), tag=("{*}c", "{*}mergeCell"), resolve_entities=False):
            if area := element.get("ref"):
                column, first, _, last = range_boundaries(area)
                merges.append((first - 1, last, column - 1))
            elif element.find("{*}f") is not None and (place := element.get("r")):
                value = element.findtext("{*}v")
                if (not value and element.get("t") not in ("str", "inlineStr")) or (value == "0" and is_stale):
                    row, column = coordinate_to_tuple(place)
                    uncalculated[row - 1, column - 1] = element.findtext("{*}f")
            element.clear()
    return merges, uncalculated


def _xls(_path: Path, data: bytes) -> Iterator[Sheet]:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())

    def text(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code[cell.value])
        value = xlrd.xldate_as_datetime(cell.value, book.datemode) if cell.ctype == xlrd.XL_CELL_DATE else cell.value
        number_format = book.format_map.get(book.xf_list[cell.xf_index].format_key)
        return shown(
            bool(value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else value, number_format and number_format.format_str
        )

    for sheet in book.sheets():
        if not sheet.visibility:
            merges = [(first, end, column) for first, end, column, _ in sheet.merged_cells]
            yield Sheet(sheet.name, [list(map(text, row)) for row in sheet.get_rows()], merges)


def _ods(path: Path, data: bytes) -> Iterator[Sheet]:
    from odfdo import Document

    document = Document(io.BytesIO(data))
    for number, table in enumerate(document.body.tables):
        if document.get_table_displayed(number):
            yield _ods_sheet(path, table)


def _ods_sheet(path: Path, table: Any) -> Sheet:
    """Write out repeats, but not the empty ones at the end: those reach to the last of a million rows."""
    rows: list[list[str]] = []
    merges, height, size = [], 0, 0
    for row in table.get_elements("descendant::table:table-row"):
        texts: list[str] = []
        width = 0
        for cell in row.children:
            repeats = cell.get_attribute_integer("table:number-columns-repeated") or 1
            paragraphs = [each.inner_text.strip() for each in cell.get_elements("text:p")]
            if text := "\n".join(paragraphs) if paragraphs else _uncalculated(cell):
                files.require_within(path, size + width + repeats, MOST_CELLS, "cells in a sheet")
                texts += [""] * (width - len(texts)) + [text] * repeats
                if (spanned := cell.get_attribute_integer("table:number-rows-spanned") or 1) > 1:
                    merges.append((height, height + spanned, width))
            width += repeats
        repeats = row.repeated or 1
        if texts:
            size += repeats * len(texts) + height - len(rows)
            files.require_within(path, size, MOST_CELLS, "cells in a sheet")
            rows += [*([] for _ in range(height - len(rows))), *(list(texts) for _ in range(repeats))]
        height += repeats
    return Sheet(table.name, rows, merges)


def _uncalculated(cell: Any) -> str:
    formula = None if cell.get_attribute("office:value-type") else cell.get_attribute("table:formula")
    return UNCALCULATED + formula.removeprefix("of:") if formula else ""


def shown(value: Any, number_format: str | None) -> str:
    """Write a value in its number format, so that 7 in `000` is `007`, and 1.1 in `0.00` is `1.10`.

    Thousands are not set apart, as no map writes an id so. A fraction or an exponent is written as a plain number.
    """
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return str(value).upper()
    section = re.match(rf"(?:{_LITERAL}|[^;])*", number_format or "")[0]  # type: ignore[index]
    if isinstance(value, date):
        return _date(value, section)
    if not isinstance(value, int | float):
        return str(value)
    plain = str(value) if isinstance(value, int) else f"{value:.15g}"
    if general := _GENERAL_FORMAT.fullmatch(section):
        return _literal(general[1]) + plain + _literal(general[2])
    if not (found := _NUMBER_FORMAT.fullmatch(section)) or value < 0:
        return plain
    before, digits, decimals, after = found.groups("")
    with localcontext(rounding=ROUND_HALF_UP):
        whole, _, fraction = f"{Decimal(plain) * (100 if '%' in after else 1):.{len(decimals)}f}".partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    return _literal(before) + _spaced(whole, digits) + f".{fraction}" * bool(fraction) + _literal(after)


def _spaced(whole: str, digits: str) -> str:
    """Pad a whole number with zeros, and part it as `00-000` does."""
    left, signs = list(whole.zfill(digits.count("0"))), re.sub(r'[\\,"]', "", digits)
    written = [sign if sign in "-./ " else left.pop() if left else "" for sign in reversed(signs)]
    return "".join([*left, *reversed(written)])


def _date(value: date, section: str) -> str:
    """Write a date by its format. Spreadsheets turn symbols such as `1-2` into dates, and still show them so."""
    if not section or re.search("[hs]", re.sub(_LITERAL, "", section.lower())):
        return str(value)
    parts = {"m": str(value.month), "d": str(value.day)} | {
        key: value.strftime(code) for key, code in _DATE_PARTS.items()
    }
    return re.sub(rf"(?i){_LITERAL}|y+|m+|d+", lambda part: parts.get(part[0].lower()) or _literal(part[0]), section)


def _literal(text: str) -> str:
    """Give what a stretch of a number format prints as it stands."""
    return re.sub(r'"([^"]*)"|\\(.)|[_*].|\[[^]]*\]', lambda part: part[1] or part[2] or "", text)
