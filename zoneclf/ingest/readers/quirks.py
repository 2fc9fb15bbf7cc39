"""Readies the private copy of a file for GDAL, which would silently misread some files as people save them."""

import codecs
import csv
import itertools
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO
from xml.parsers import expat

from zoneclf.errors import InputError
from zoneclf.ingest.readers import geopackage
from zoneclf.ingest.readers.layers import NoZonesError

_GEOMETRY_COLUMNS = ("wkt", "geometry", "geom", "the_geom", "wkb_geometry", "wkt_geom", "geometry_wkt", "shape")
_TITLE_LINES = 100
_ESCAPED_NUL = re.compile(r"(\\\\)|\\u0000")  # or an escaped backslash, which stays
_GEOMETRY = re.compile(r'"geometry"\s*:\s*\{\s*"(?:type|coordinates)"')
_FEATURE = re.compile(r'"type"\s*:\s*"Feature"')


def ready(copy: Path, encoding: str | None) -> dict[str, str | None]:
    """Check or mend a file, and give the options to open it with. Valid UTF-8 is UTF-8, whatever else is said."""
    match copy.suffix.lower():
        case ".shp":
            return {"encoding": _ready_shapefile(copy, encoding)}
        case ".csv":
            with _rewriting(copy, encoding) as (lines, rewritten):
                csv.writer(rewritten).writerows(_table_rows(lines))
            return {"GEOM_POSSIBLE_NAMES": ",".join(_GEOMETRY_COLUMNS), "KEEP_GEOM_COLUMNS": "NO", "HEADERS": "YES"}
        case ".geojson" | ".geojsonl" | ".json":
            _ready_json(copy, encoding)
        case ".gpkg":
            geopackage.remove_nuls(copy)
        case ".gml" | ".xml" | ".kml":
            _require_whole_xml(copy)
    return {}


def _is_utf8(file: Path, start: int = 0) -> bool:
    with file.open("rb") as stream:
        stream.seek(start)
        try:
            return all(codecs.iterdecode(iter(partial(stream.read, 2**20), b""), "utf-8"))
        except UnicodeDecodeError:
            return False


def _ready_shapefile(copy: Path, encoding: str | None) -> str | None:
    """Refuse one that is cut short, and give its encoding: many programs mark UTF-8 as Latin-1, or not at all."""
    table = next(filter(Path.exists, map(copy.with_suffix, (".dbf", ".DBF"))), None)
    if not table:
        raise InputError(f"{copy.name} has no .dbf beside it, which holds its fields. Copy all of its files.")
    with copy.open("rb") as shapes, table.open("rb") as fields:
        [words] = struct.unpack(">24xI", shapes.read(28).ljust(28, b"\xff"))
        records, header_bytes, record_bytes = struct.unpack("<4xIHH", fields.read(12).ljust(12, b"\xff"))
    if copy.stat().st_size < 2 * words or table.stat().st_size < header_bytes + records * record_bytes:
        raise InputError(f"{copy.name} or its .dbf is cut short or damaged. Copy or export it again.")
    return "UTF-8" if _is_utf8(table, header_bytes) else encoding


def _require_whole_xml(copy: Path) -> None:
    try:
        with copy.open("rb") as stream:
            expat.ParserCreate().ParseFile(stream)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(f"{copy.name} is cut short or damaged: {error}.") from None


def _ready_json(copy: Path, encoding: str | None) -> None:
    """GDAL ends a text at an escaped NUL, and passes over features with no type without a word."""
    geometries = features = 0
    with _rewriting(copy, encoding) as (text, rewritten):
        for piece in _pieces(text):
            rewritten.write(_ESCAPED_NUL.sub(r"\1", piece) if r"\u0000" in piece else piece)
            geometries += len(_GEOMETRY.findall(piece))
            features += len(_FEATURE.findall(piece))
    if geometries > features:
        raise InputError(
            f'Only {features:,} of its {geometries:,} features say "type": "Feature", as GeoJSON requires.'
        )


def _pieces(text: TextIO) -> Iterator[str]:
    """Read JSON, which may be one long line, in pieces that end at a brace."""
    rest = ""
    while block := text.read(2**22):
        piece, brace, rest = (rest + block).rpartition("}")
        yield piece + brace
    yield rest


@contextmanager
def _rewriting(copy: Path, encoding: str | None) -> Iterator[tuple[TextIO, TextIO]]:
    original = copy.rename(copy.with_name(f".{copy.name}"))
    codec = encoding if encoding and not _is_utf8(original) else "utf-8-sig"
    with original.open(encoding=codec) as text, copy.open("w", encoding="utf-8", newline="") as rewritten:
        yield text, rewritten


def _table_rows(lines: TextIO) -> Iterator[list[str]]:
    """Read a CSV file from its header on: that is the first line to name a geometry column."""
    csv.field_size_limit(2**31 - 1)
    for line, delimiter in ((line, each) for line in itertools.islice(lines, _TITLE_LINES) for each in ",;\t|"):
        read = partial(csv.reader, delimiter=delimiter, skipinitialspace=True)
        header = [cell.strip() for cell in next(read([line]), [])]
        if len(header) > 1 and {cell.lower() for cell in header} & set(_GEOMETRY_COLUMNS):
            yield header
            yield from _checked_rows(read(lines), len(header))
            return
    raise NoZonesError(
        f"The table has no geometry column. Name it one of {', '.join(_GEOMETRY_COLUMNS)}. "
        "A table of texts goes after --provisions."
    )


def _checked_rows(rows: Iterator[list[str]], width: int) -> Iterator[list[str]]:
    for number, row in enumerate(rows, 1):
        if any(map(str.strip, row[width:])):
            raise InputError(f"Row {number} has more cells than the header. Put quotes around geometries and texts.")
        if any(map(str.strip, row)):
            yield [cell.replace("\0", "").strip() for cell in row]
