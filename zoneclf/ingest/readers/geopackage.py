"""Reads GeoPackage and SpatiaLite files. SQLite itself first checks and mends the private copy."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from zoneclf.db import files
from zoneclf.errors import InputError
from zoneclf.ingest.readers import gdal
from zoneclf.ingest.readers.domains import Domains
from zoneclf.ingest.readers.layers import Layer

_VIRTUAL_SOURCE = re.compile(r"\bVirtual(OGR|Shape|Text|Dbf|XL|GeoJSON)\b", re.IGNORECASE)  # they read other files


def layers(copy: Path, encoding: str | None) -> list[Layer]:
    """Give each table, with the meanings of its coded fields."""
    domains: dict[str, Domains] = defaultdict(Domains)
    with _opened(copy) as run:
        definitions = dict(run("definitions"))
        if any(map(_VIRTUAL_SOURCE.search, definitions.values())):
            raise InputError(gdal.LINKS_REFUSAL)
        if "gpkg_contents" in definitions:
            _remove_nuls(run)
        if {"gpkg_data_columns", "gpkg_data_column_constraints"} <= definitions.keys():
            for table, column, code, meaning in run("coded_values"):
                domains[table].add(column, {code: meaning})
    return [domains[layer.name].applied(layer) for layer in gdal.layers(copy, encoding)]


def _remove_nuls(run: Callable[..., list[Any]]) -> None:
    """Remove NUL characters, at which GDAL would end a text."""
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
            connection.create_function("without_nuls", 1, lambda text: text.replace(b"\0", b""))
            connection.text_factory = lambda text: text.decode(errors="replace")
            run("skip_syncing")
            yield run
    except sqlite3.DatabaseError as error:
        raise InputError(f"The file is damaged: {error}.") from None
