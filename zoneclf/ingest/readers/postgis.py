"""Reads the tables and views of a PostGIS database."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import psycopg
from psycopg import sql
from psycopg.rows import dict_row

from zoneclf.db import Row, Transaction, files
from zoneclf.errors import InputError
from zoneclf.ingest.readers.layers import BATCH_FEATURES, Batch, Layer


@contextmanager
def open_database(conninfo: str) -> Iterator[list[Layer]]:
    """Give each table with a geometry as a layer named schema.table, all in one read-only snapshot."""
    with _as_input_error():
        connection = psycopg.connect(
            conninfo, row_factory=dict_row, prepare_threshold=None, client_encoding="utf8", connect_timeout=20
        )
    with connection:
        connection.read_only = True
        with _as_input_error():
            tx = Transaction(connection)
            tx.run("postgis.find")
            tables = tx.rows("postgis.tables")
        yield [_layer(tx, table) for table in tables]


@contextmanager
def _as_input_error() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        raise InputError(f"The source database reports: {str(error).splitlines()[0]}") from None


def _layer(tx: Transaction, table: Row) -> Layer:
    crs = table["crs"]
    if not crs:  # a column may leave the SRID to its values
        with _as_input_error():
            crs = next(iter(tx.connection.execute(_query("crs", table, None))), {}).get("crs")
    return Layer(
        f"{table['schema']}.{table['name']}", table["type"], crs, table["fields"], partial(_batches, tx, table)
    )


def _query(name: str, table: Row, where: str | None) -> sql.Composed:
    return sql.SQL(files.query(f"postgis.{name}")).format(
        table=sql.Identifier(table["schema"], table["name"]),
        geometry=sql.Identifier(table["geometry"]),
        fields=sql.SQL("").join(sql.Identifier(field) + sql.SQL(", ") for field in table["fields"]),
        where=sql.SQL(where or "true"),  # the caller's own SQL, run with the caller's own login
    )


def _batches(tx: Transaction, table: Row, where: str | None) -> Iterator[Batch]:
    first = 1
    with _as_input_error(), tx.connection.cursor("zoneclf_source") as cursor:
        cursor.execute(_query("rows", table, where))
        while rows := cursor.fetchmany(BATCH_FEATURES):
            columns = {field: [row[field] for row in rows] for field in table["fields"]}
            yield Batch(range(first, first + len(rows)), columns, [row[table["geometry"]] for row in rows])
            first += len(rows)
