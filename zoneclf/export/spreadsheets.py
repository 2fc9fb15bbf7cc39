"""CSV and XLSX, in which a plan's text must never become a formula."""

import codecs
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import shapely
import xlsxwriter
from pyarrow import csv

from zoneclf.errors import InputError
from zoneclf.export.batches import batches, schema, shapes
from zoneclf.export.contents import Contents

XLSX_ROWS = 1_048_575  # below the header
XLSX_CHARACTERS = 32_767
OTHER_FORMATS = "Export to .gpkg, .parquet or .csv."


def write_csv(contents: Contents, path: Path) -> None:
    """Write all zones, with the geometry as WKT."""
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8)  # without it, Excel reads the text in the system's code page
        for number, batch in enumerate(batches(contents, contents.layers)):
            columns = {name: _as_text(batch[name]) for name in batch.column_names[:-1]}
            columns["wkt"] = pa.array(shapely.to_wkt(shapes(batch), rounding_precision=-1), pa.string())
            csv.write_csv(pa.table(columns), file, csv.WriteOptions(include_header=number == 0))


def write_xlsx(contents: Contents, path: Path) -> None:
    """Write all zones on one sheet. An outline would not fit a cell, so each has a point on it as x and y."""
    _require_room(contents)
    header = [*schema(contents.layers).names[:-1], "x", "y"]
    with xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}) as book:
        sheet = book.add_worksheet("zones")
        sheet.add_write_handler(str, _write_text)
        sheet.set_column(0, len(header) - 1, 16)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, contents.zones, len(header) - 1)
        sheet.write_row(0, 0, header, book.add_format({"bold": True}))
        for number, row in enumerate(chain.from_iterable(map(_rows, batches(contents, contents.layers))), 1):
            sheet.write_row(number, 0, row)


def _require_room(contents: Contents) -> None:
    if contents.zones > XLSX_ROWS:
        raise InputError(f"A sheet holds {XLSX_ROWS:,} zones, and there are {contents.zones:,}. {OTHER_FORMATS}")
    if fid := contents.tx.value("export.too_long", dataset=contents.dataset, characters=XLSX_CHARACTERS):
        raise InputError(
            f"The zone with fid {fid} has a text of over {XLSX_CHARACTERS:,} characters, "
            f"which is more than a cell holds. {OTHER_FORMATS}"
        )


def _as_text(column: pa.Array) -> pa.Array:
    """Put an apostrophe before what a spreadsheet would run as a formula. A plain number is none."""
    if column.type != pa.string():
        return column
    marked = pc.replace_substring_regex(column, r"^(\s*[=+\-@]|[\t\r])", r"'\1", max_replacements=1)
    return pc.if_else(pc.match_substring_regex(column, r"^[+-]?[\d.,]*$"), column, marked)


def _rows(batch: pa.RecordBatch) -> list[tuple[Any, ...]]:
    points = shapely.get_coordinates(shapely.point_on_surface(shapes(batch)))
    return list(zip(*(column.to_pylist() for column in batch.columns[:-1]), *points.T.tolist(), strict=True))


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> Any:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text, style)
