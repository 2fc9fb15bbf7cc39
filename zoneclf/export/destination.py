"""Puts an export in its place only when it is whole."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from zoneclf.errors import InputError


@contextmanager
def draft_of(path: Path, *, overwrite: bool, folder: bool = False) -> Iterator[Path]:
    """Give a path to write a file or folder to. It becomes `path` unless the block fails."""
    _require_free(path, overwrite, folder)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".zoneclf-", dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        yield draft
        _require_free(path, overwrite, folder)
        if path.is_dir():  # whatever else the user keeps in it stays
            for file in draft.iterdir():
                file.replace(path / file.name)
        else:
            draft.replace(path)


def _require_free(path: Path, overwrite: bool, folder: bool) -> None:
    if path.exists() and path.is_dir() != folder:
        raise InputError(f"{path} is {'no' if folder else 'a'} folder. Pass another --out.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists. Pass --overwrite to replace it.")
    # SQLite would replay the old file's log into the new one.
    if path.with_name(f"{path.name}-wal").exists():
        raise InputError(f"{path} is open in another program, as {path.name}-wal shows. Close it there first.")
