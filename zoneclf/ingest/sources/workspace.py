"""Copies or unpacks a map file into a private folder.

GDAL writes beside what it reads (GML schemas, SQLite logs), gives meaning to parts of a path, and follows the links
of some formats. So it only ever sees a checked copy with a plain name.
"""

import shutil
from collections.abc import Iterator
from pathlib import Path

from zoneclf.errors import InputError
from zoneclf.ingest import limits
from zoneclf.ingest.sources import finding, formats
from zoneclf.ingest.sources.archives import Unpacker
from zoneclf.literal_paths import plain_name


def copy_or_unpack(path: Path, folder: Path) -> tuple[list[Path], list[Path]]:
    """Bring a file into the folder. List the map files that result, and an archive's files of unknown kind."""
    parts = finding.parts(path)
    suffix = _format(path)
    if suffix in formats.ARCHIVES:
        found = list(_unpacked(Unpacker(path.stat().st_size), path, suffix, folder, depth=1))
        maps = [_with_plain_sidecars(each) for each in found if formats.is_map(each)]
        return maps, [each for each in found if not formats.is_map(each)]
    copy = folder / plain_name(path.name if suffix == path.suffix.lower() else path.stem + suffix)
    if path.is_dir():
        copy.mkdir()
    for part in parts:
        sidecar = copy if part == path else copy.with_suffix(part.suffix.lower())
        shutil.copyfile(part, copy / plain_name(part.name) if path.is_dir() else sidecar)
    return [copy], []


def _format(path: Path) -> str:
    """Go by the content where the suffix says nothing, or where a server or a user has given the wrong one."""
    if path.is_dir():
        return ".gdb"
    suffix, by_content = path.suffix.lower(), formats.suffix_by_content(path)
    if by_content == ".html":
        raise InputError("It is a web page, not a map. Pass the map file, or the address of its download or service.")
    if suffix in (".xlsx", ".xlsm", ".ods", ".docx", ".odt", *formats.TARS):  # these too are packed
        return suffix
    is_wrongly_packed = by_content and (by_content in formats.ARCHIVES) != (suffix in formats.ARCHIVES)
    return by_content if by_content and (is_wrongly_packed or suffix not in formats.SIDECARS) else suffix


def _unpacked(unpacker: Unpacker, archive: Path, suffix: str, folder: Path, depth: int) -> Iterator[Path]:
    if depth > limits.ARCHIVE_DEPTH:
        raise InputError(f"Archives lie inside each other, over the limit of {limits.ARCHIVE_DEPTH}. Unpack them.")
    folder.mkdir(exist_ok=True)
    unpacker.unpack(archive, suffix, folder)
    if finding.is_geodatabase(folder):
        files = list(folder.iterdir())
        (geodatabase := folder / f"{plain_name(formats.without_suffix(archive.name))}.gdb").mkdir()
        for file in files:
            file.rename(geodatabase / file.name)
    for member in list(finding.map_files(folder)):
        inner = ".gdb" if member.is_dir() else member.suffix.lower()
        if suffix in formats.STREAMS:
            inner = _format(member)
        if inner in formats.ARCHIVES:  # a folder takes its place, so that its layers are named after it
            (holder := folder / f".{depth}").mkdir(exist_ok=True)
            packed = member.rename(holder / member.name)
            yield from _unpacked(unpacker, packed, inner, member, depth + 1)
            packed.unlink()
        else:
            yield member if inner == member.suffix.lower() else member.rename(member.with_name(member.name + inner))


def _with_plain_sidecars(member: Path) -> Path:
    """Give an unpacked file's sidecars its own stem and a suffix in lower case."""
    for sidecar in finding.parts(member)[1:] if member.is_file() and member.stat().st_size else ():
        sidecar.rename(member.with_suffix(sidecar.suffix.lower()))
    return member
