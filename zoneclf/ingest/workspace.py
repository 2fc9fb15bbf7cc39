"""Copies a map file to a private folder, in a form that GDAL reads rightly and safely.

GDAL writes beside what it reads (GML schemas, SQLite logs), gives meaning to parts of a path, and follows the links
of some formats. So it only ever sees a checked copy.
"""

import codecs
import csv
import itertools
import re
import shutil
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from zoneclf.errors import InputError
from zoneclf.ingest import limits, sources
from zoneclf.ingest.layers import NoZonesError

GEOMETRY_COLUMNS = ("wkt", "geometry", "geom", "the_geom", "wkb_geometry", "wkt_geom", "geometry_wkt", "shape")
_HEAD_BYTES = 2**16  # GDAL tells formats apart by content, whatever the suffix, and looks no further than this
_LINKS = re.compile(
    rb"<OGRVRTDataSource|<OGRWFSDataSource|WFS_Capabilities|gdal_streamed_alg|<!ENTITY"
    rb"|\\IsSeamless|^\s*Open\s+Table\s+\"|^\s*File\s+\"[^\"]*[/\\]",
    re.IGNORECASE | re.MULTILINE,
)


def prepare(path: Path, folder: Path, encoding: str | None) -> list[Path]:
    """Copy or unpack a file into the folder, and list the map files that result."""
    parts = sources.parts(path)
    if path.suffix.lower() in (".zip", ".kmz", ".shz"):
        _unpack(path, folder)
        copies = [each for each in sources.map_files(folder) if each.suffix.lower() != ".zip"]
    else:
        home = folder / _plain(path.name) if path.is_dir() else folder
        home.mkdir(exist_ok=True)
        for part in parts:
            shutil.copyfile(part, home / _plain(part.name))
        copies = [folder / _plain(path.name)]
    for file in filter(Path.is_file, list(folder.rglob("*"))):
        if file in copies and file.suffix.lower() in (".csv", ".geojson", ".geojsonl", ".json"):
            _rewrite_as_utf8(file, encoding)
        if file in copies or file.parent in copies:
            _refuse_links(file)
    return copies


def _plain(name: str) -> str:
    return re.sub(r"[!?#;:]", "_", name)  # pyogrio reads a path as a URL


def _unpack(path: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            size = sum(member.file_size for member in members)
            allowed = max(limits.SMALL_ARCHIVE_BYTES, path.stat().st_size * limits.COMPRESSION_RATIO)
            if len(members) > limits.ARCHIVE_MEMBERS or size > min(allowed, limits.FILE_BYTES):
                raise InputError(
                    f"The archive unpacks to {len(members):,} files and {size >> 20:,} MiB, which is over the limit. "
                    "Unpack the plan's files yourself and pass those."
                )
            for member in members:
                if Path(member.filename).suffix.lower() not in (".xsd", ".gfs"):  # schemas may include other files
                    member.filename = _plain(member.filename.replace("\\", "/"))
                    archive.extract(member, folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"The archive cannot be unpacked: {error}.") from None


def _refuse_links(file: Path) -> None:
    with file.open("rb") as stream:
        head = stream.read(_HEAD_BYTES)
    if _LINKS.search(head) or (head.startswith(b"SQLite format 3") and _has_virtual_sources(file)):
        raise InputError("The file takes its content from other files or a server. Pass the data itself.")


def _has_virtual_sources(file: Path) -> bool:
    """Look for the virtual tables through which SpatiaLite reads other files."""
    with closing(sqlite3.connect(file)) as database:
        try:
            statements = [str(sql) for (sql,) in database.execute("SELECT sql FROM sqlite_master WHERE rootpage = 0")]
        except sqlite3.DatabaseError as error:
            raise InputError(f"The file is damaged: {error}.") from None
    return any(re.search(r"Virtual(OGR|Shape|Text|Dbf|XL|GeoJSON)", each, re.IGNORECASE) for each in statements)


def _rewrite_as_utf8(file: Path, encoding: str | None) -> None:
    is_csv = file.suffix.lower() == ".csv"
    if not (encoding or is_csv):
        return
    original = file.rename(file.with_name(f".{file.name}"))
    codec = "utf-8-sig" if codecs.lookup(encoding or "utf-8").name == "utf-8" else encoding
    with original.open(encoding=codec) as text, file.open("w", encoding="utf-8", newline="") as copy:
        if is_csv:
            csv.writer(copy).writerows(_table_rows(text))
        else:
            shutil.copyfileobj(text, copy)


def _table_rows(lines: Iterator[str]) -> Iterator[list[str]]:
    """Read a CSV file from its header on: that is the first line to name a geometry column."""
    csv.field_size_limit(2**31 - 1)
    for line in itertools.islice(lines, 100):
        for delimiter in ",;\t|":
            header = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
            if len(header) > 1 and {cell.lower() for cell in header} & set(GEOMETRY_COLUMNS):
                yield header
                yield from _checked_rows(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), len(header))
                return
    raise NoZonesError(
        f"The table has no geometry column. Name it one of {', '.join(GEOMETRY_COLUMNS)}. "
        "A table of texts goes after --provisions."
    )


def _checked_rows(rows: Iterator[list[str]], width: int) -> Iterator[list[str]]:
    for number, row in enumerate(rows, 1):
        if any(map(str.strip, row[width:])):
            raise InputError(f"Row {number} has more cells than the header. Put quotes around geometries and texts.")
        if any(map(str.strip, row)):
            yield [cell.replace("\0", "").strip() for cell in row]
