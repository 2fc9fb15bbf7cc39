"""Looks into the private copy of a GeoPackage with SQLite itself."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from zoneclf.db import files
from zoneclf.errors import InputError


def has_virtual_sources(copy: Path) -> bool:
    """Look for the virtual tables through which SpatiaLite reads other files."""
    with _opened(copy) as run:
        definitions = "\n".join(sql for (sql,) in run("definitions"))
    return bool(re.search(r"\bVirtual(OGR|Shape|Text|Dbf|XL|GeoJSON)\b", definitions, re.IGNORECASE))


def remove_nuls(copy: Path) -> None:
    """Remove NUL characters, at which GDAL would end a text."""
    with _opened(copy) as run:
        for (trigger,) in run("triggers"):  # they call functions that only GDAL has
            run("drop_trigger", trigger=trigger)
        for table, column in run("text_columns"):
            run("remove_nuls", table=table, column=column)


@contextmanager
def _opened(copy: Path) -> Iterator[Callable[..., list[Any]]]:
    def run(query: str, **names: str) -> list[Any]:
        quoted = {key: '"{}"'.format(name.replace('"', '""')) for key, name in names.items()}
        return connection.execute(files.query(f"geopackage.{query}").format(**quoted)).fetchall()

    try:
        with closing(sqlite3.connect(copy, isolation_level=None)) as connection:
            connection.create_function("without_nuls", 1, lambda text: text.replace(b"\0", b"").decode())
            run("skip_syncing")
            yield run
    except sqlite3.DatabaseError as error:
        raise InputError(f"The file is damaged: {error}.") from None
