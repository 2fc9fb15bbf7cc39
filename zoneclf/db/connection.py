"""Connections and transactions.

No state outlives a transaction (no prepared statement, session setting or session lock), so a pooler in transaction
mode may stand between zoneclf and the server.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import dict_row

from zoneclf.db import files
from zoneclf.errors import InputError, ZoneclfError

if TYPE_CHECKING:
    from zoneclf.db.embedded import EmbeddedServer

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


class UnreachableError(ZoneclfError):
    """The server cannot be reached, or refuses the login."""


class Connections:
    """Connects to `url`, else to ZONECLF_DATABASE_URL, else to the embedded server, whatever the schema there.

    It connects on first use and keeps idle connections for reuse. Threads may share it, and it can be sent to another
    process.
    """

    def __init__(self, url: str | None = None) -> None:
        self._url = url or os.environ.get(URL_VARIABLE) or None
        self.embedded = self._url is None
        self._server: EmbeddedServer | None = None
        self._idle: list[psycopg.Connection[Row]] = []

    def __repr__(self) -> str:
        return "Database()"  # a URL may hold a password, and schedulers log their tasks' arguments

    def __getstate__(self) -> dict[str, Any]:
        """Have the other process start no server."""
        return {**self.__dict__, "_url": self.url, "_server": None, "_idle": []}

    def __del__(self) -> None:
        self.close()

    @property
    def url(self) -> str:
        """The address, as psql and psycopg take it. Reading it starts the embedded server if that is the one in use."""
        if self._url is None:
            from zoneclf.db.embedded import EmbeddedServer

            self._server = EmbeddedServer()
            self._url = self._server.start()
        return self._url.replace("postgresql+psycopg://", "postgresql://", 1)

    def connect(self) -> psycopg.Connection[Row]:
        """Open a new connection, outside any transaction, without looking at the schema."""
        options = {"application_name": "zoneclf", "connect_timeout": 20, **read_url(self.url)}
        options["client_encoding"] = "utf8"
        try:
            return psycopg.connect(autocommit=True, prepare_threshold=None, row_factory=dict_row, **options)
        except psycopg.OperationalError as error:
            if self._server and self._may_restart_server() and not self._server.running():
                self._server.start()
                return self.connect()
            raise UnreachableError(f"Cannot connect to the database: {str(error).splitlines()[0]}") from None

    @contextmanager
    def unchecked_transaction(self, *, snapshot: bool = False) -> Iterator[Transaction]:
        """Open a transaction whatever the schema's version and the lease."""
        connection = self._working_connection()
        connection.isolation_level = psycopg.IsolationLevel["REPEATABLE_READ" if snapshot else "READ_COMMITTED"]
        try:
            with connection.transaction():
                tx = Transaction(connection)
                tx.run("schema.configure")
                yield tx
        finally:
            if not connection.closed:
                self._idle.append(connection)

    def close(self) -> None:
        """Close the idle connections."""
        while self._idle:
            self._idle.pop().close()

    def _may_restart_server(self) -> bool:
        return True

    def _working_connection(self) -> psycopg.Connection[Row]:
        """Reuse an idle connection, unless a restart or a timeout has ended it."""
        while True:
            try:
                connection = self._idle.pop()
                connection.execute("")
            except IndexError:
                return self.connect()
            except psycopg.Error:
                connection.close()
            else:
                return connection


def read_url(url: str) -> Row:
    """Split a URL into libpq's options. Refuse one in which part of the password would pass for something else."""
    try:
        options: Row = conninfo_to_dict(url)
    except psycopg.ProgrammingError:  # its message quotes the URL, password included
        options = {"port": "unreadable"}
    host = options.get("host", "").lstrip("@")
    stray_at = "@" in options.get("dbname", "") or ("@" in host and not host.startswith("/"))
    if stray_at or not re.fullmatch(r"[\d,]*", options.get("port", "")):
        raise InputError(
            f"The database URL cannot be read. Write {URL_VARIABLE} as postgresql://user:password@host/database, "
            "with special characters percent-encoded: an @ as %40, a / as %2F."
        )
    return options
