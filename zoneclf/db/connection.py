"""Connections and transactions.

No state outlives a transaction (no prepared statement, session setting or session lock), so a pooler in transaction
mode may stand between zoneclf and the server.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import dict_row

from zoneclf.db import files
from zoneclf.errors import InputError, ZoneclfError

Row = dict[str, Any]

URL_VARIABLE = "ZONECLF_DATABASE_URL"


class Transaction:
    """Runs the named queries of sql/queries, such as `graph.build`, with `%(name)s` parameters."""

    def __init__(self, connection: psycopg.Connection[Row]) -> None:
        self.connection = connection

    def run(self, query: str, /, **parameters: Any) -> psycopg.Cursor[Row]:
        """Run a query and give its cursor."""
        return self.connection.execute(files.query(query), parameters or None)

    def rows(self, query: str, /, **parameters: Any) -> list[Row]:
        """Give all rows."""
        return self.run(query, **parameters).fetchall()

    def row(self, query: str, /, **parameters: Any) -> Row | None:
        """Give the first row, if there is one."""
        return self.run(query, **parameters).fetchone()

    def column(self, query: str, /, **parameters: Any) -> list[Any]:
        """Give the first column."""
        return [next(iter(row.values())) for row in self.run(query, **parameters)]

    def value(self, query: str, /, **parameters: Any) -> Any:
        """Give the first column of the first row, or None."""
        return next(iter(self.column(query, **parameters)), None)

    def binary_rows(self, query: str, /, **parameters: Any) -> list[Row]:
        """Give all rows, sent in binary: large `bytea` values travel at their own size."""
        return self.connection.execute(files.query(query), parameters, binary=True).fetchall()

    def copy(self, query: str, /, **parameters: Any) -> AbstractContextManager[psycopg.Copy]:
        """Start a COPY."""
        return self.connection.cursor().copy(files.query(query), parameters or None)


class Database:
    """A zoneclf database: the one at `url`, else at ZONECLF_DATABASE_URL, else the embedded server's.

    It connects on first use and keeps idle connections for reuse. It can be sent to another process.
    """

    def __init__(self, url: str | None = None) -> None:
        self._url = url or os.environ.get(URL_VARIABLE) or None
        self.embedded = self._url is None
        self._idle: list[psycopg.Connection[Row]] = []
        self._checked = False

    def __repr__(self) -> str:
        return "Database()"  # a URL may hold a password, and schedulers log their tasks' arguments

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_url": self.url, "_idle": []}

    def __del__(self) -> None:
        self.close()

    @property
    def url(self) -> str:
        """The address, as psql and psycopg take it. Reading it starts the embedded server if that is the one in use."""
        if self._url is None:
            from zoneclf.db.embedded import EmbeddedServer

            self._url = EmbeddedServer().start()
        return self._url.replace("postgresql+psycopg://", "postgresql://", 1)

    def connect(self) -> psycopg.Connection[Row]:
        """Open a new connection, outside any transaction, without looking at the schema."""
        try:
            options: Row = {"application_name": "zoneclf", "connect_timeout": 20, **conninfo_to_dict(self.url)}
        except psycopg.ProgrammingError:  # its message quotes the URL, password included
            raise InputError(
                f"The database URL cannot be read. Write {URL_VARIABLE} as postgresql://user:password@host/database, "
                "with special characters percent-encoded."
            ) from None
        if "@" in str(options.get("host", "")).lstrip("@") and not str(options["host"]).startswith("/"):
            raise InputError("The database URL holds two @ signs. Write an @ in the password as %40.")
        options["client_encoding"] = "utf8"
        try:
            return psycopg.connect(autocommit=True, prepare_threshold=None, row_factory=dict_row, **options)
        except psycopg.OperationalError as error:
            raise ZoneclfError(f"Cannot connect to the database: {str(error).splitlines()[0]}") from None

    @contextmanager
    def transaction(self, *, snapshot: bool = False) -> Iterator[Transaction]:
        """Commit on success and roll back on error. With `snapshot`, all queries see the same state of the data."""
        if not self._checked:
            from zoneclf.db.schema import require_current

            require_current(self)
            self._checked = True
        with self.unchecked_transaction(snapshot=snapshot) as tx:
            yield tx

    @contextmanager
    def unchecked_transaction(self, *, snapshot: bool = False) -> Iterator[Transaction]:
        """Open a transaction whatever the schema's version."""
        connection = self._idle.pop() if self._idle else self.connect()
        connection.isolation_level = psycopg.IsolationLevel["REPEATABLE_READ" if snapshot else "READ_COMMITTED"]
        try:
            with connection.transaction():
                tx = Transaction(connection)
                tx.run("schema.configure")
                yield tx
        finally:
            if connection.closed:
                self.close()  # the server went away, and took the idle connections with it
            else:
                self._idle.append(connection)

    def close(self) -> None:
        """Close the idle connections."""
        while self._idle:
            self._idle.pop().close()
