"""Reads MapInfo files, whose shapes and fields lie in separate files that may be out of step."""

import re
import struct
from pathlib import Path

from zoneclf.errors import InputError
from zoneclf.ingest.readers import gdal
from zoneclf.ingest.readers.layers import Layer, NoZonesError

_OBJECT = re.compile(rb"\s*(none|point|line|pline|region|arc|text|rect|roundrect|ellipse|multipoint)\b", re.IGNORECASE)


def layers(copy: Path, encoding: str | None) -> list[Layer]:
    """Give the file's one layer."""
    if copy.suffix.lower() == ".mif":
        _require_a_row_for_each_shape(copy)
    else:
        with copy.open("rb") as file:
            if re.search(rb'Type\s+"RASTER"', file.read(2**12), re.IGNORECASE):
                raise NoZonesError("It places a picture, and holds no shapes.")
        _require_whole_table(copy)
    return gdal.layers(copy, encoding)


def _require_whole_table(copy: Path) -> None:
    """Compare the rows that the table's header counts with its size, and with the index, which has 4 bytes for each."""
    table, index = copy.with_suffix(".dat"), copy.with_suffix(".id")
    if table.exists() and index.exists():
        with table.open("rb") as file:
            rows, header_bytes, row_bytes = struct.unpack("<4xIHH", file.read(12).ljust(12, b"\xff"))
        if table.stat().st_size < header_bytes + rows * row_bytes or index.stat().st_size < 4 * rows:
            raise InputError(f"The .dat or .id of {copy.name} is cut short or damaged. Copy or export it again.")


def _require_a_row_for_each_shape(copy: Path) -> None:
    if not (table := copy.with_suffix(".mid")).exists():
        raise InputError(f"{copy.name} has no .mid beside it, which holds its fields. Copy both files.")
    shapes, is_data = 0, False
    with copy.open("rb") as file:
        for line in file:
            if line.lstrip()[:10].lower() == b"collection":  # its parts look like shapes of their own
                return
            shapes += is_data and bool(_OBJECT.match(line))
            is_data = is_data or line.strip().lower() == b"data"
    lines = rows = filled_rows = 0
    is_quoted = False
    with table.open("rb") as file:
        for line in file:
            is_quoted ^= line.count(b'"') % 2 == 1
            lines += 1
            rows += not is_quoted
            filled_rows += not is_quoted and bool(line.strip(b" \r\n\x1a"))
    if is_quoted:  # the table is cut short, or a stray quotation mark hides where its rows end
        rows, filled_rows = lines, 0
    if is_data and rows and not filled_rows <= shapes <= rows:
        raise InputError(f"{copy.name} has {shapes:,} shapes and its .mid {rows:,} rows. Export the map again.")
