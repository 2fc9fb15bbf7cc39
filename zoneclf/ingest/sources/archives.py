"""Unpacks zip, 7z and tar archives and compressed files, within the limits and under plain names."""

import bz2
import copy
import gzip
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import IO, Any

from zoneclf.errors import InputError
from zoneclf.ingest import limits
from zoneclf.ingest.sources import formats
from zoneclf.literal_paths import plain_name

_DEFLATE64 = 9  # the method with which Windows packs large files, and which zipfile lacks
_DECOMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    RuntimeError,
    ValueError,
    OSError,
)


class Unpacker:
    """Unpacks an archive and those inside it, which share one allowance of files and bytes."""

    def __init__(self, packed_bytes: int) -> None:
        by_ratio = max(limits.SMALL_ARCHIVE_BYTES, packed_bytes * limits.COMPRESSION_RATIO)
        self._bytes_left, self._files_left = min(by_ratio, limits.FILE_BYTES), limits.ARCHIVE_MEMBERS

    def unpack(self, archive: Path, suffix: str, folder: Path) -> None:
        """Write the files of an archive in the format of `suffix` into a folder. Links are left out."""
        try:
            if suffix in formats.ZIPS:
                self._zip(archive, folder)
            elif suffix == ".7z":
                self._seven_zip(archive, folder)
            elif suffix in formats.TARS:
                self._tar(archive, folder)
            else:
                with _DECOMPRESSORS[suffix](archive) as stream:
                    self.write(self.new_file(folder, archive.stem), _blocks(stream))
        except PermissionError:
            raise
        except _DAMAGE as error:
            cause = "it needs a password" if "password" in str(error).lower() else str(error) or "it is damaged"
            raise InputError(f"The archive {plain_name(archive.name)} cannot be unpacked: {cause}.") from None

    def new_file(self, folder: Path, name: str) -> Path:
        """Make an empty file for a member. One whose name is taken goes into a numbered folder."""
        self._require_room(files=1)
        self._files_left -= 1
        steps = [plain_name(step) for step in name.replace("\\", "/").split("/") if step.strip(".")] or ["unnamed"]
        places = (Path(folder, str(number) if number > 1 else "", *steps) for number in count(1))
        (path := next(each for each in places if not each.exists())).parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        return path

    def write(self, path: Path, blocks: Iterable[bytes]) -> None:
        """Add to a member. Bytes are counted as they come, since an archive may state a false size."""
        with path.open("ab") as file:
            for block in blocks:
                self._require_room(size=len(block))
                self._bytes_left -= file.write(block)

    def _require_room(self, files: int = 0, size: int = 0) -> None:
        if files > self._files_left or size > self._bytes_left:
            raise InputError(
                f"The archive unpacks to more {'files' if files > self._files_left else 'bytes'} than is allowed, so "
                "it is over the limit. Unpack the plan's files yourself and pass those."
            )

    def _zip(self, path: Path, folder: Path) -> None:
        with zipfile.ZipFile(path) as archive:
            members = [each for each in archive.infolist() if not each.filename.endswith(("/", "\\"))]
            self._require_room(len(members), sum(member.file_size for member in members))
            for member in members:
                if not formats.is_never_read(member.filename):
                    self.write(self.new_file(folder, member.filename), _zip_member(archive, member))

    def _tar(self, path: Path, folder: Path) -> None:
        with tarfile.open(path) as archive:
            for member in archive:
                if member.isfile() and not formats.is_never_read(member.name) and (data := archive.extractfile(member)):
                    self.write(self.new_file(folder, member.name), _blocks(data))

    def _seven_zip(self, path: Path, folder: Path) -> None:
        import py7zr

        try:
            with path.open("rb") as file, py7zr.SevenZipFile(file) as archive:
                members = [each for each in archive.list() if not each.is_directory]
                self._require_room(len(members), sum(member.uncompressed for member in members))
                wanted = [each.filename for each in members if not formats.is_never_read(each.filename)]
                factory: Any = _SevenZipFiles(self, folder)
                archive.extract(targets=wanted, factory=factory)
        except (py7zr.exceptions.ArchiveError, py7zr.exceptions.PasswordRequired) as error:
            raise RuntimeError(error.args[-1] if error.args and isinstance(error.args[-1], str) else "") from None


class _SevenZipFiles:
    """Takes the members that py7zr unpacks, so that py7zr itself chooses no path and makes no link."""

    def __init__(self, unpacker: Unpacker, folder: Path, path: Path = Path()) -> None:
        self._unpacker, self._folder, self._path = unpacker, folder, path

    def create(self, filename: str) -> "_SevenZipFiles":
        return _SevenZipFiles(self._unpacker, self._folder, self._unpacker.new_file(self._folder, filename))

    def write(self, block: bytes) -> int:
        self._unpacker.write(self._path, [block])
        return len(block)

    def seekable(self) -> bool:
        return False

    def close(self) -> None:
        """Do nothing, as each block is written whole."""


def _blocks(stream: IO[bytes], size: int = 2**20) -> Iterator[bytes]:
    return iter(partial(stream.read, size), b"")


def _zip_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    if member.compress_type != _DEFLATE64:
        with archive.open(member) as stream:
            yield from _blocks(stream)
        return
    from inflate64 import Inflater

    packed = copy.copy(member)  # read as if it were stored, which gives the packed bytes
    packed.compress_type, packed.file_size = zipfile.ZIP_STORED, member.compress_size
    del packed.CRC
    inflater, checksum = Inflater(), 0
    with archive.open(packed) as stream:
        for block in map(inflater.inflate, _blocks(stream, 2**12)):  # small, as a block may grow 30,000 times
            checksum = zlib.crc32(block, checksum)
            yield block
    if checksum != member.CRC:
        raise zipfile.BadZipFile(f"{member.filename} is damaged")
