"""Copies a map file to a private folder, and checks that it points to nothing outside.

GDAL writes beside what it reads (GML schemas, SQLite logs), gives meaning to parts of a path, and follows the links
of some formats. So it only ever sees a checked copy.
"""

import re
import shutil
import zipfile
import zlib
from pathlib import Path

from zoneclf.errors import InputError
from zoneclf.ingest import limits, sources
from zoneclf.ingest.readers import geopackage

_HEAD_BYTES = 2**16  # GDAL tells formats apart by content, whatever the suffix, and looks no further than this
_LINKS = re.compile(
    rb"<OGRVRTDataSource|<OGRWFSDataSource|WFS_Capabilities|gdal_streamed_alg|<!ENTITY"
    rb"|\\IsSeamless|^[ \t]*Open[ \t]+Table[ \t]+\"|^[ \t]*File[ \t]+\"[^\"]*[/\\]",  # MapInfo's
    re.IGNORECASE | re.MULTILINE,
)


def copy_or_unpack(path: Path, folder: Path) -> list[Path]:
    """Bring a file into the folder, and list the map files that result."""
    parts = sources.parts(path)
    if path.suffix.lower() in sources.ARCHIVES:
        _unpack(path, folder)
        return [each for each in sources.map_files(folder) if each.suffix.lower() not in sources.ARCHIVES]
    copy = folder / _plain(path.name)
    if path.is_dir():
        copy.mkdir()
    for part in parts:
        shutil.copyfile(part, (copy if path.is_dir() else folder) / _plain(part.name))
    return [copy]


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


def refuse_links(copy: Path) -> None:
    """Refuse a file that would make GDAL open another, or a server."""
    for file in filter(Path.is_file, copy.iterdir() if copy.is_dir() else [copy]):
        with file.open("rb") as stream:
            head = stream.read(_HEAD_BYTES)
        if _LINKS.search(head) or (head.startswith(b"SQLite format 3") and geopackage.has_virtual_sources(file)):
            raise InputError("The file takes its content from other files or a server. Pass the data itself.")
