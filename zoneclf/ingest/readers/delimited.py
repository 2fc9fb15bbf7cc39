"""Reads CSV files as people save them: with any separator, a title above the header, and geometry in any column."""

import csv
import itertools
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TextIO

from zoneclf.errors import InputError
from zoneclf.ingest.readers import gdal, text
from zoneclf.ingest.readers.layers import Layer, NoZonesError

_TITLE_LINES = 100
_SAMPLE_ROWS = 100
_USUAL_NAMES = ("wkt", "geometry", "geom", "the_geom", "wkb_geometry", "wkt_geom", "geometry_wkt")
_GEOMETRY_COLUMN = "zoneclf_geometry"
_COORDINATES = re.compile(r"(POINT|STRING|POLYGON)[ ZM]*\([ (]*-?[\d.]+ -?\d|\b010[1-7]0[03]00[0-9A-F]{34}")
# How points, lines and areas start, as WKT, as GeoJSON and as hexadecimal WKB.
_STARTS = [
    re.compile(
        rf"""(SRID=\d+;)?(MULTI)?({words})\s*Z?M?\s*(\(\s*[-(\dA-Z]|EMPTY)|\{{.{{0,40}}"(Multi)?({words})"
        |010[{codes}]0[03]00[028A]0[0-9A-F]{{8}}""",
        re.IGNORECASE | re.VERBOSE,
    )
    for words, codes in (
        ("POINT", "14"),
        ("LINESTRING|CURVE|COMPOUNDCURVE|CIRCULARSTRING", "25"),
        ("POLYGON|SURFACE|CURVEPOLYGON|GEOMETRYCOLLECTION", "367"),
    )
]


def layers(copy: Path, encoding: str | None) -> list[Layer]:
    """Give the file's one layer."""
    csv.field_size_limit(2**31 - 1)
    with copy.open(encoding=text.file_encoding(copy, None), errors="replace") as lines:
        _header(lines)  # first, so that no fault in a table without geometry keeps a map beside it from being read
    notes = text.rewrite_as_utf8(copy, encoding)
    original, table = copy.rename(copy.with_name(f".{copy.name}")), copy.with_name(f"{copy.name}.csv")
    for sidecar in filter(Path.exists, map(copy.with_suffix, (".prj", ".csvt"))):
        table.with_suffix(sidecar.suffix).write_bytes(sidecar.read_bytes())
    with original.open(encoding="utf-8") as lines, table.open("w", encoding="utf-8", newline="") as rewritten:
        header, geometry, rows = _header(lines)
        header[geometry] = _GEOMETRY_COLUMN
        first = next(rows := _checked_rows(rows, len(header), geometry, _ends_its_line(original)), [])
        csv.writer(rewritten).writerows(itertools.chain([header, first], rows))
    layer = gdal.parsed_layer(
        table, copy.stem, GEOM_POSSIBLE_NAMES=_GEOMETRY_COLUMN, KEEP_GEOM_COLUMNS="NO", HEADERS="YES", SEPARATOR="COMMA"
    )
    return [replace(layer, crs=layer.crs or _stated_crs("".join(first[geometry : geometry + 1])), notes=notes)]


def _stated_crs(geometry: str) -> str | None:
    """Give the coordinate system of EWKT, or that which GeoJSON has by its standard."""
    stated = re.match(r"SRID=(\d+);", geometry, re.IGNORECASE)
    return f"EPSG:{stated[1]}" if stated else "EPSG:4326" if geometry.startswith("{") else None


def _header(lines: TextIO) -> tuple[list[str], int, Iterator[list[str]]]:
    """Find the header, the column of geometries and the rows below. Of several such columns, areas come first."""
    head = list(itertools.islice(lines, _TITLE_LINES + _SAMPLE_ROWS))
    found = []
    for delimiter in ",;\t|":
        read = partial(csv.reader, delimiter=delimiter, skipinitialspace=True)
        rows = [[cell.strip() for cell in row] for row in read(each.replace("\0", "") for each in head)]
        if place := _place(rows):
            found.append((place, read, rows))
    if not found:
        raise NoZonesError(
            "The table has no column of geometries, as WKT, GeoJSON or hexadecimal WKB, below a header. "
            "A table of texts goes after --provisions."
        )
    (_, start, column), read, rows = max(found, key=lambda each: each[0][0])
    return rows[start], column, itertools.islice(read(itertools.chain(head, lines)), start + 1, None)


def _place(rows: list[list[str]]) -> tuple[int, int, int] | None:
    """Give how many cells the header names, its row, and the column of geometries."""
    cells = [
        (-dimension, number, column)
        for number, row in enumerate(rows)
        for column, cell in enumerate(row)
        for dimension, start in enumerate(_STARTS)
        if start.match(cell)
    ]
    named = [(n, c) for n, row in enumerate(rows) for c, cell in enumerate(row) if cell.lower() in _USUAL_NAMES]
    if not cells:  # an export with no rows
        return next(
            ((len(rows[n]), n, c) for n, c in named if len(rows[n]) > 1 and not any(map(any, rows[n + 1 :]))), None
        )
    _, first_row, column = min(cells)
    first_row = min(number for _, number, _ in cells)
    above = [number for number in range(first_row) if len(rows[number]) > max(column, 1) and rows[number][column]]
    by_name = [number for number, other in named if other == column and number in above]
    widest = by_name or sorted(above, key=lambda number: -sum(map(bool, rows[number])))
    return (sum(map(bool, rows[widest[0]])), widest[0], column) if widest else None


def _ends_its_line(file: Path) -> bool:
    """Tell a whole file, whose last geometry is merely faulty, from one that breaks off."""
    with file.open("rb") as opened:
        opened.seek(-1, os.SEEK_END)
        return opened.read() in (b"\n", b"\r")


def _checked_rows(rows: Iterator[list[str]], width: int, geometry: int, is_whole: bool) -> Iterator[list[str]]:
    row: list[str] = []
    for number, row in enumerate(rows, 1):
        if any(map(str.strip, row[width:])):
            raise InputError(f"Row {number} has more cells than the header. Put quotes around geometries and texts.")
        texts = (cell for column, cell in enumerate(row) if column != geometry and "\n" in cell)
        if any(_holds_rows(cell) for cell in texts):
            raise InputError(f"Row {number} has a quotation mark that is never closed. Close or remove it.")
        if any(map(str.strip, row)):
            yield [cell.replace("\0", "").strip() for cell in row]
    if not is_whole and (last := "".join(row[geometry : geometry + 1])).count("(") > last.count(")"):
        raise InputError("The file is cut short in the middle of a geometry. Copy or export it again.")


def _holds_rows(cell: str) -> bool:
    """Tell a cell that has swallowed the rows below it, by a geometry with coordinates in its later lines."""
    return bool(_COORDINATES.search(cell.partition("\n")[2]))
