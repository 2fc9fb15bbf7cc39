"""CSV and XLSX, in which a plan's text must never become a formula."""

import codecs
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import shapely
import xlsxwriter
from pyarrow import csv
from xlsxwriter.utility import xl_range_abs

from zoneclf.errors import InputError
from zoneclf.export.tables import Table, Tables, shapes

XLSX_ROWS = 1_048_575  # below the header
XLSX_CHARACTERS = 32_767
OTHER_FORMATS = "Export to .gpkg, .parquet or .csv."
_WIDTHS = {"name": 32, "text": 60, "evidence": 40, "review_reason": 28, "reviewed_label": 28, "final_class": 24}
_NUMBER_FORMATS = {"_m2": "#,##0", "_ha": "#,##0.00", "share": "0.0%", "confidence": "0.00", "_at": "yyyy-mm-dd hh:mm"}


def write_csv(tables: Tables, path: Path) -> None:
    """Write all rows, with the geometry as WKT."""
    table = tables.whole
    names = [name for name in table.schema.names if name != "geometry"]
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8)  # without it, Excel reads the text in the system's code page
        header = as_text(pa.array([*names, *(["wkt"] if table.geometry_type else [])])).to_pylist()
        csv.write_csv(pa.table([pa.array([], pa.string())] * len(header), names=header), file)
        for batch in table.batches():
            columns = [as_text(batch[name]) for name in names]
            if table.geometry_type:
                columns.append(pa.array(shapely.to_wkt(shapes(batch), rounding_precision=-1), pa.string()))
            csv.write_csv(pa.table(columns, names=header), file, csv.WriteOptions(include_header=False))


def write_xlsx(tables: Tables, path: Path) -> None:
    """Write all rows on one sheet. An outline would not fit a cell, so each has a point on it as x and y."""
    table = tables.whole
    if table.rows > XLSX_ROWS:
        raise InputError(f"A sheet holds {XLSX_ROWS:,} rows, and there are {table.rows:,}. {OTHER_FORMATS}")
    settings = {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True, "remove_timezone": True}
    with xlsxwriter.Workbook(path, settings) as book:
        sheet, number = _sheet(book, table.name), 0
        _lay_out(book, sheet, table)
        for batch in table.batches():
            _require_room(batch)
            for row in _rows(batch):
                sheet.write_row(number := number + 1, 0, row)
        if table.choices:
            _offer_choices(book, sheet, table)


def as_text(column: pa.Array) -> pa.Array:
    """Put an apostrophe before what a spreadsheet would run as a formula. A plain number is none."""
    if column.type != pa.string():
        return column
    marked = pc.replace_substring_regex(column, r"^(\s*[=+\-@]|[\t\r])", r"'\1", max_replacements=1)
    return pc.if_else(pc.match_substring_regex(column, r"^[+-]?[\d.,]*$"), column, marked)


def _sheet(book: Any, name: str) -> Any:
    sheet = book.add_worksheet(name)
    sheet.add_write_handler(str, _write_text)
    return sheet


def _lay_out(book: Any, sheet: Any, table: Table) -> None:
    """Write the header. Columns of text have the format Text, so that a code such as 1.10 stays so when edited."""
    columns = [each for each in table.schema if each.name != "geometry"]
    columns += [pa.field(axis, pa.float64()) for axis in "xy" if table.geometry_type]
    for at, column in enumerate(columns):
        number = next((style for end, style in _NUMBER_FORMATS.items() if column.name.endswith(end)), "General")
        style: dict[str, Any] = {"num_format": "@" if column.type == pa.string() else number}
        if column.name in table.choices:
            style |= {"bg_color": "#FFF8DC", "border": 1, "border_color": "#D9D9D9"}
        sheet.set_column(at, at, _WIDTHS.get(column.name, max(14, len(column.name) + 4)), book.add_format(style))
    sheet.write_row(0, 0, [column.name for column in columns], book.add_format({"bold": True}))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, table.rows, len(columns) - 1)


def _offer_choices(book: Any, sheet: Any, table: Table) -> None:
    """Give the columns to fill in a drop-down. Its values stand on a sheet, as a list in the rule holds too few."""
    lists, first = _sheet(book, "choices"), 0
    lists.set_column(0, 0, 50, book.add_format({"num_format": "@"}))
    for name, values in table.choices.items():
        lists.write(first, 0, f"What the column {name} takes:", book.add_format({"bold": True}))
        lists.write_column(first + 1, 0, values)
        source, at = f"=choices!{xl_range_abs(first + 1, 0, first + len(values), 0)}", table.schema.names.index(name)
        rule = {"validate": "list", "source": source, "error_message": "Pick a value from the list."}
        sheet.data_validation(1, at, max(table.rows, 1), at, rule)
        first += len(values) + 2
    lists.write(first, 0, "Sort, filter or delete rows as you like, but keep the columns entry and stamp.")
    lists.write(first + 1, 0, "Then load the file with: zoneclf review --dataset NAME --from FILE")


def _require_room(batch: pa.RecordBatch) -> None:
    for name in (column.name for column in batch.schema if column.type == pa.string()):
        if len(long := batch.filter(pc.greater(pc.utf8_length(batch[name]), XLSX_CHARACTERS))):
            raise InputError(
                f"The row with {batch.column_names[0]} {long[0][0]} has over {XLSX_CHARACTERS:,} characters in {name}, "
                f"which is more than a cell holds. {OTHER_FORMATS}"
            )


def _rows(batch: pa.RecordBatch) -> list[tuple[Any, ...]]:
    columns = [batch[name].to_pylist() for name in batch.column_names if name != "geometry"]
    if "geometry" in batch.column_names:
        points = shapely.point_on_surface(shapes(batch))
        columns += [pa.array(axis(points), from_pandas=True).to_pylist() for axis in (shapely.get_x, shapely.get_y)]
    return list(zip(*columns, strict=True))


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> Any:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text, style)
