"""Puts a file in its place only when it is whole, and replaces another only when asked.

Exports, reports and backups are all written through `draft_of`.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from zoneclf.errors import InputError
from zoneclf.literal_paths import plain_folder, plain_name, printable_name


@contextmanager
def draft_of(path: Path, *, overwrite: bool, folder: bool = False) -> Iterator[Path]:
    """Give a path to write a file or folder to. It becomes `path` unless the block fails.

    The draft has a plain name in a plain folder, so no library can take a part of `path` for an address or an archive.
    """
    path = Path(os.path.realpath(path))  # a link stays a link, and the file that it names is written
    try:
        _require_free(path, overwrite, folder)
        path.parent.mkdir(parents=True, exist_ok=True)
        beside = tempfile.TemporaryDirectory(prefix=".zoneclf-", dir=path.parent)
    except OSError as error:
        raise InputError(f"{printable_name(path)} cannot be written: {error.strerror}. Name another file.") from None
    with beside, plain_folder(Path(beside.name)) as scratch:
        draft = scratch / plain_name(path.name)
        yield draft
        whole = Path(beside.name, "whole")
        shutil.move(draft, whole)  # the plain folder may be on another disk, and only a rename is all or nothing
        _require_free(path, overwrite, folder)
        if path.is_dir():  # whatever else the user keeps in it stays
            for file in whole.iterdir():
                file.replace(path / file.name)
        else:
            whole.replace(path)


def _require_free(path: Path, overwrite: bool, folder: bool) -> None:
    if not path.exists():
        if os.path.exists(f"{path}-wal"):  # noqa: PTH110 (the longer name may be too long, which Path would raise)
            raise InputError(f"{printable_name(path)}-wal is left from an earlier file of that name. Remove it first.")
        return
    name = printable_name(path)
    if not (path.is_dir() if folder else path.is_file()):
        raise InputError(f"{name} is no {'folder' if folder else 'file that can be replaced'}. Name another.")
    if not overwrite:
        raise InputError(f"{name} exists. Pass --overwrite to replace it.")
    if os.path.exists(f"{path}-wal"):  # noqa: PTH110 (SQLite would replay the old file's log into the new one)
        raise InputError(f"{name} is open in another program, as the file ending in -wal shows. Close it there first.")
