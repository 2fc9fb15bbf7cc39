"""Reads one argument of `--provisions` or `--labels`."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from pathlib import Path

from zoneclf import web
from zoneclf.errors import InputError
from zoneclf.named_files import split_owner
from zoneclf.provisions import files, readers, tables
from zoneclf.provisions.records import Line, Row


@dataclass
class Source:
    """A document's lines or a table's rows, and the plan or region (`owner`) that was written before the file."""

    path: Path | str  # an address is a string, without its login and tokens
    kind: str
    owner: str | None
    lines: list[Line] = field(repr=False)
    rows: list[Row] = field(repr=False)
    digest: str
    plan: str | None = None  # the plan that `owner` names, once the plans are known
    region: str | None = None  # the region of that plan that a document in a folder is named after
    rows_by_plan: dict[str | None, list[Row]] = field(default_factory=dict, repr=False)

    @property
    def name(self) -> str:
        """The file's name, for messages."""
        return Path(self.path).name

    def is_for(self, plan: str) -> bool:
        """Tell whether the file may speak of a plan."""
        return self.plan in (None, plan)


def read_source(argument: str, kind: str, encoding: str | None) -> Source:
    """Read FILE or OWNER=FILE, where a file may be an address. A table of provisions may hold labels too."""
    owner, file = split_owner(argument)
    if not web.is_address(file):
        return read_file(Path(file).expanduser(), kind, encoding, owner)
    address = web.public(file)
    try:
        copy = web.download(file, most_bytes=files.MAX_FILE_BYTES)
    except InputError as error:
        raise InputError(f"{address}: {error}") from None
    try:
        return replace(read_file(copy, kind, encoding, owner), path=address)
    except InputError as error:
        raise InputError(str(error).replace(str(copy), address)) from None


def read_file(path: Path, kind: str, encoding: str | None, owner: str | None = None) -> Source:
    """Read a local document or table."""
    lines: list[Line] = []
    rows: list[Row] = []
    try:
        data = files.read_bytes(path)
        if kind == "labels" or path.suffix.lower() in tables.SUFFIXES:
            rows = tables.read_table(path, data, ["label"] if kind == "labels" else ["text", "label"], encoding)
        else:
            lines = readers.read_document(path, data, encoding)
    except InputError:
        raise
    except Exception as error:  # each parser has errors of its own for a damaged file, most of them undocumented
        raise InputError(f"{path} cannot be read: {error}. Check that it opens, and save it again.") from error
    digest = hashlib.sha256(json.dumps([lines, rows]).encode()).hexdigest()
    return Source(path.resolve(), kind, owner, lines, rows, digest)
