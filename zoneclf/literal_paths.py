"""Makes GDAL take any file name literally.

pyogrio reads a path as a URL, so `!town.gpkg` means `town.gpkg`, and `a;b` means `a`. GDAL itself takes only names in
UTF-8, and adds to them for its side files. So it is only ever given a plain name in a plain folder, and Python copies
the file from or to its real place.
"""

import hashlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_SPECIAL = re.compile("[!?#;:\x00-\x1f\x7f\ud800-\udfff]")
_STEM_BYTES = 200  # file systems allow 255, and suffixes such as .gpkg-journal need room


def plain_name(name: str) -> str:
    """Give a name that means nothing special to GDAL. Files that shared a stem still share one."""
    name = name if sys.getfilesystemencoding() == "utf-8" else name.encode("ascii", "replace").decode()
    stem, suffix = os.path.splitext(_SPECIAL.sub("_", name))  # noqa: PTH122
    if len(stem.encode()) > _STEM_BYTES:
        stem = f"{stem[:40]}-{hashlib.sha256(stem.encode()).hexdigest()[:12]}"
    return stem + suffix[:40]


@contextmanager
def plain_folder(near: Path | None = None) -> Iterator[Path]:
    """Give a temporary folder whose whole path is plain: in `near` if that is plain, else in the system's."""
    places = [*([near.absolute()] if near else []), Path(tempfile.gettempdir()), Path("/tmp")]
    place = next(each for each in places if not _SPECIAL.search(str(each).removeprefix(each.drive)))
    with tempfile.TemporaryDirectory(prefix=".zoneclf-", dir=place) as folder:
        yield Path(folder)


@contextmanager
def written_plainly(path: Path) -> Iterator[Path]:
    """Give a plain path for GDAL to write to. What it wrote then becomes `path`, and its side files lie beside that."""
    with plain_folder(path.parent) as folder:
        draft = folder / plain_name(path.name)
        yield draft
        for file in folder.iterdir():
            name = path.name if file == draft else path.stem + file.name.removeprefix(draft.stem)
            shutil.move(file, path.with_name(name))


def printable_name(name: str | os.PathLike[str]) -> str:
    r"""Write a file's name or path as text that can be stored and shown. A byte that is not UTF-8 becomes `\xe9`."""
    return os.fsencode(name).decode(errors="backslashreplace")
