"""Finds the map files that a call names. Nothing here needs GDAL or NumPy."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import parse_qsl, quote, urlencode

from zoneclf.db.connection import read_url
from zoneclf.errors import InputError
from zoneclf.ingest import limits

Files = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

ARCHIVES = (".zip", ".kmz", ".shz")
# The formats that are looked for in a folder or an archive, each with the files that belong to it.
SIDECARS = {
    ".shp": (".shx", ".dbf", ".prj", ".cpg"),
    ".tab": (".dat", ".dbf", ".map", ".id", ".ind"),
    ".mif": (".mid",),
    ".csv": (".prj", ".csvt"),
    ".gpkg": (".gpkg-wal", ".gpkg-journal"),
    ".sqlite": (".sqlite-wal", ".sqlite-journal"),
    **dict.fromkeys((".geojson", ".geojsonl", ".json", ".gml", ".xml", ".kml"), ()),
    **dict.fromkeys((".fgb", ".parquet", ".geoparquet", ".gdb", *ARCHIVES), ()),
}
_POSTGIS = re.compile(r"postgres(ql)?(\+\w+)?://|PG:", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    """A map file or a PostGIS table."""

    location: str  # a resolved path, or a URL without its password
    name: str  # for a plan that has no other
    in_folder: bool = False  # found by looking, so it may well be something other than a plan
    conninfo: str | None = field(default=None, repr=False)
    table: str | None = None

    @property
    def path(self) -> Path:
        return Path(self.location)


def arguments(files: Files) -> list[str]:
    """List one path or several."""
    return [os.fspath(each) for each in ([files] if isinstance(files, str | os.PathLike) else files)]


def find(files: Files, *, ignore: Iterable[Path] = ()) -> list[Source]:
    """List the sources that files, folders and PostGIS URLs stand for, each once."""
    ignored = {str(path.resolve()) for path in ignore}
    found = {source.location: source for argument in arguments(files) for source in _expand(argument)}
    kept = [source for source in found.values() if not (source.in_folder and source.location in ignored)]
    names = Counter(source.name for source in kept)
    return [
        replace(each, name=f"{each.path.parent.name}/{each.name}") if names[each.name] > 1 else each for each in kept
    ]


def _expand(argument: str) -> list[Source]:
    if _POSTGIS.match(argument):
        return [_table(argument)]
    if re.match(r"\w{2,}://|/vsi", argument):
        raise InputError("zoneclf reads local files and PostGIS tables, not web addresses. Download the file first.")
    path = Path(argument).expanduser().resolve()
    if not is_folder(path):
        return [Source(str(path), _without_suffix(Path(path.name)))]
    if not (members := list(map_files(path))):
        raise InputError(f"{argument} holds no map file. Looked for: {', '.join(SIDECARS)}.")
    return [Source(str(each.resolve()), _without_suffix(each.relative_to(path)), in_folder=True) for each in members]


def is_folder(path: Path) -> bool:
    """Tell a folder of files from a file geodatabase."""
    return path.is_dir() and path.suffix.lower() != ".gdb"


def map_files(folder: Path) -> Iterator[Path]:
    """List the map files at any depth, without hidden ones and what archivers and editors leave behind."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$", "__MACOSX")):
            continue
        if not is_folder(path):
            if path.suffix.lower() in SIDECARS and not path.name.lower().endswith((".shp.xml", ".aux.xml")):
                yield path
        elif not path.is_symlink():
            yield from map_files(path)


def _without_suffix(path: Path) -> str:
    bare = path.with_suffix("")
    return (bare.with_suffix("") if bare.suffix.lower() in SIDECARS else bare).as_posix()


def _table(url: str) -> Source:
    address, _, query = _POSTGIS.sub(
        lambda found: "" if found[0].upper() == "PG:" else "postgresql://", url, 1
    ).partition("?")
    settings = dict(parse_qsl(query))
    table = settings.pop("table", None)
    conninfo = f"{address}?{urlencode(settings, quote_via=quote)}" if settings else address
    try:
        parts = read_url(conninfo)
    except InputError:  # its message speaks of zoneclf's own database
        parts = {}
    if not parts:
        raise InputError(
            "A source URL cannot be read. Write it as postgresql://user:password@host/database?table=schema.table, "
            "with special characters percent-encoded."
        )
    port = f":{parts['port']}" if parts.get("port") else ""
    server = quote(parts.get("host") or parts.get("service", ""), safe="") + port
    location = f"postgresql://{server}/{parts.get('dbname', '')}" + (f"?table={table}" if table else "")
    return Source(location, table or parts.get("dbname", "postgis"), conninfo=conninfo, table=table)


def parts(path: Path) -> list[Path]:
    """List a map file and its sidecars, or the files of a geodatabase. Refuse what is missing, empty or too large."""
    if path.is_dir():
        found = sorted(each for each in path.iterdir() if each.is_file() and each.suffix != ".lock")
    elif path.is_file():
        suffixes = [cased for each in SIDECARS.get(path.suffix.lower(), ()) for cased in (each, each.upper())]
        found = [path, *filter(Path.is_file, map(path.with_suffix, suffixes))]
    else:
        raise InputError("There is no such file or folder.")
    if not found or not (path.is_dir() or path.stat().st_size):
        raise InputError("The file is empty.")
    if sum(each.stat().st_size for each in found) > limits.FILE_BYTES:
        raise InputError(f"The file is over the limit of {limits.FILE_BYTES >> 30} GiB. Split it by plan or region.")
    return found
