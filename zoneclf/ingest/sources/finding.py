"""Finds the maps that a call names. Nothing here needs GDAL or NumPy."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import parse_qsl, quote, urlencode

from zoneclf import web
from zoneclf.db.connection import read_url
from zoneclf.errors import InputError, some
from zoneclf.ingest import limits
from zoneclf.ingest.sources import formats
from zoneclf.ingest.sources.remote import Remote
from zoneclf.literal_paths import printable_name

_POSTGIS = re.compile(r"postgres(ql)?(\+\w+)?://|PG:", re.IGNORECASE)
_FRAME = "GeoDataFrame"


class Frame(Protocol):
    """A GeoDataFrame, told without importing GeoPandas."""

    @property
    def columns(self) -> Any: ...


Files = str | os.PathLike[str] | Frame | Sequence[str | os.PathLike[str] | Frame]


@dataclass(frozen=True)
class Source:
    """A map file, a web address, a PostGIS table or a GeoDataFrame."""

    location: str  # a resolved path, or a URL without its password and tokens
    name: str  # for a plan that has no other
    in_folder: bool = False  # found by looking, so it may well be something other than a plan
    conninfo: str | None = field(default=None, repr=False)
    table: str | None = None
    remote: Remote | None = field(default=None, repr=False, compare=False)
    frame: Frame | None = field(default=None, repr=False, compare=False)

    @property
    def is_local(self) -> bool:
        return local_path(self.location) is not None

    @property
    def path(self) -> Path:
        return local_path(self.location) or Path(self.location)

    def file(self) -> Path | None:
        """Give the file to read, if the source is one. An address is fetched on the first call."""
        return self.remote.fetched() if self.remote else local_path(self.location)

    def parts(self) -> list[Path]:
        """List the files whose content is the source's. A table and a GeoDataFrame have none."""
        return parts(file) if (file := self.file()) else []


def arguments(files: Files) -> list[Any]:
    """List one source or several: each as text, or as the GeoDataFrame that it is."""
    listed = [files] if isinstance(files, str | os.PathLike) or hasattr(files, "columns") else files
    if not isinstance(listed, Iterable):
        raise InputError(f"A map is a path, an address or a GeoDataFrame, not a {type(files).__name__}.")
    return [os.fspath(each) if isinstance(each, os.PathLike) else each for each in listed]


def local_paths(files: Files) -> tuple[Path, ...]:
    """Give the files and folders among the sources of a call."""
    return tuple(filter(None, map(_named_path, arguments(files))))


def local_path(location: str) -> Path | None:
    """Give the path that a source's location stands for, or None if it is no local file."""
    if not Path(location).is_absolute():
        return None
    unescaped = re.sub(rb"\\x([89a-f][0-9a-f])", lambda byte: bytes.fromhex(byte[1].decode()), location.encode())
    return Path(location if _exists(location) else os.fsdecode(unescaped))


def find(files: Files, *, ignore: Iterable[Path] = (), layer: str | None = None) -> list[Source]:
    """List the sources that the arguments stand for, each once. `layer` chooses among those of a web service."""
    ignored = {printable_name(path.resolve()) for path in ignore}
    found: dict[str, Source] = {}
    for source in (each for argument in arguments(files) for each in _expand(argument, layer)):
        other = found.get(source.location, source)
        if other.frame is not source.frame or other.remote != source.remote:
            raise InputError(f"Two sources are both {source.location}. Ingest them one at a time, each with --plan.")
        found[source.location] = source
    kept = [source for source in found.values() if not (source.in_folder and source.location in ignored)]
    names = Counter(source.name for source in kept)
    return [
        replace(each, name=f"{printable_name(each.path.parent.name)}/{each.name}")
        if names[each.name] > 1 and each.is_local
        else each
        for each in kept
    ]


def _named_path(argument: Any) -> Path | None:
    """Take an argument as a path, unless it looks like a URL and no file has that very name."""
    if not isinstance(argument, str):
        return None
    if "\0" in argument or not argument:
        raise InputError(f"{argument!r} is no file name.")
    if _exists(argument):
        return Path(argument).resolve()
    is_url = _POSTGIS.match(argument) or re.match(r"[\w+]{2,}://|/vsi", argument)
    return None if is_url else Path(os.path.realpath(os.path.expanduser(argument)))  # noqa: PTH111


def _expand(argument: Any, layer: str | None) -> list[Source]:
    if path := _named_path(argument):
        if not is_folder(path):
            return [Source(printable_name(path), printable_name(formats.without_suffix(path.name)))]
        members = list(map_files(path))
        if not any(formats.is_map(each) or each.is_dir() for each in members):
            others = f" These are not read: {some([each.name for each in members])}." if members else ""
            raise InputError(f"{argument} holds no map file. Looked for: {', '.join(formats.SIDECARS)}.{others}")
        names = (formats.without_suffix(str(each.relative_to(path))) for each in members)
        return [
            Source(printable_name(each.resolve()), printable_name(name), in_folder=True)
            for each, name in zip(members, names, strict=True)
        ]
    if not isinstance(argument, str):
        if not hasattr(argument, "active_geometry_name"):
            raise InputError(f"A map is a path, an address or a GeoDataFrame, not a {type(argument).__name__}.")
        return [Source(_FRAME, _FRAME, frame=argument)]
    if web.is_address(argument):
        remote = Remote(argument.strip(), layer)
        return [Source(remote.location, remote.name, remote=remote)]
    if _POSTGIS.match(argument):
        return [_table(argument)]
    raise InputError("zoneclf reads files, http and https addresses, and PostGIS tables. Download the file first.")


def _exists(path: str | Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110  # unlike pathlib, this also answers for a name that is too long


def is_folder(path: Path) -> bool:
    """Tell a folder of files from a file geodatabase, whatever that is called."""
    return _exists(path) and path.is_dir() and path.suffix.lower() != ".gdb" and not is_geodatabase(path)


def is_geodatabase(path: Path) -> bool:
    """Look for the catalogue that every file geodatabase has."""
    return _exists(path / "a00000001.gdbtable")


def map_files(folder: Path) -> Iterator[Path]:
    """List, at any depth, the map files and those of unknown kind. Hidden files, sidecars and documents stay out."""
    paths = [path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "~$", "__MACOSX"))]
    sidecars = {
        f"{path.stem}{each}".lower() for path in paths for each in formats.SIDECARS.get(path.suffix.lower(), ())
    }
    for path in paths:
        if is_folder(path):
            yield from () if path.is_symlink() else map_files(path)
        elif not (formats.is_known_to_be_no_map(path) or path.name.lower() in sidecars):
            yield path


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
    if not _exists(path) or not (path.is_dir() or path.is_file()):
        raise InputError("There is no such file or folder.")
    if path.is_dir():
        found = sorted(each for each in path.iterdir() if each.is_file() and each.suffix != ".lock")
    else:
        found = [path, *_sidecars(path)]
    if not found or not (path.is_dir() or path.stat().st_size):
        raise InputError("The file is empty.")
    if sum(each.stat().st_size for each in found) > limits.FILE_BYTES:
        raise InputError(f"The file is over the limit of {limits.FILE_BYTES >> 30} GiB. Split it by plan or region.")
    return found


def _sidecars(path: Path) -> Iterator[Path]:
    """Find each sidecar in the letter cases that files from Windows come in."""
    stems = dict.fromkeys((path.stem, path.stem.lower(), path.stem.upper(), path.stem.capitalize()))
    for suffix in formats.SIDECARS.get(path.suffix.lower(), ()):
        spellings = (path.with_name(stem + each) for stem in stems for each in (suffix, suffix.upper(), suffix.title()))
        # A stem in another case counts only where it is not that of another map.
        own = (each for each in spellings if each.stem == path.stem or not _exists(each.with_suffix(path.suffix)))
        yield from list(filter(os.path.isfile, own))[:1]
