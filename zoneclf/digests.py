"""Tells whether files have changed, by their content. Times and sizes can stay the same across a change."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path


def content_digest(files: Iterable[Path]) -> str:
    """Hash files that belong together. Of their names only the suffixes count, so a move or renaming keeps it."""
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            digest.update(os.fsencode(path.suffix.lower()) + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
