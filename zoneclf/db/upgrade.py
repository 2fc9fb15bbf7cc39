"""Upgrades and downgrades: Alembic for the tables, then the functions, views and triggers of sql/, applied whole."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

import psycopg
import sqlalchemy
from alembic import command
from alembic.config import Config
from psycopg.rows import tuple_row

from zoneclf import __version__
from zoneclf.db import files, objects
from zoneclf.db.connection import Connections, Transaction
from zoneclf.db.schema import schema_state
from zoneclf.errors import ZoneclfError

OLDEST = {"PostgreSQL": (15, 0), "PostGIS": (3, 3), "pgvector": (0, 7)}


def upgrade(database: Connections) -> bool:
    """Bring the schema up to date in one transaction, and tell whether anything had to change."""
    with migration(database) as (config, tx):
        if (state := schema_state(tx)) == "current":
            return False
        _create_extensions(tx)
        _require_versions(tx)
        tx.run("schema.create")
        tx.run("schema.configure")  # again, now that the extensions' schemas are known
        if state == "missing":
            _migrate(config, tx)
            objects.apply(tx)
        elif tx.value("schema.installed") == files.revisions()[-1]:
            objects.replace(tx)
        else:
            with objects.made_anew(tx):  # A migration cannot alter a column that a view reads.
                _migrate(config, tx)
        tx.run("schema.record", release=__version__, digest=files.objects_digest())
    return True


def downgrade(database: Connections, revision: str) -> None:
    """Go back to an earlier revision, or to `base`, which removes every table. `upgrade` restores the views."""
    with migration(database) as (config, tx):
        objects.drop(tx)
        with plain_rows(tx):
            command.downgrade(config, revision)


@contextmanager
def migration(database: Connections) -> Iterator[tuple[Config, Transaction]]:
    """Open the transaction that Alembic works in. Only one is open at a time in a database."""
    raw = database.connect()
    raw.autocommit = False
    engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=lambda: raw, poolclass=sqlalchemy.NullPool)
    tx = Transaction(raw)
    with plain_rows(tx):
        connection = engine.connect()
    with connection, connection.begin():
        tx.run("schema.lock")
        tx.run("schema.configure")
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(files.MIGRATIONS).replace("%", "%%"))
        yield config, tx


@contextmanager
def plain_rows(tx: Transaction) -> Iterator[None]:
    """Read rows as tuples for a while, as SQLAlchemy does on the shared connection."""
    usual, tx.connection.row_factory = tx.connection.row_factory, cast(Any, tuple_row)
    try:
        yield
    finally:
        tx.connection.row_factory = usual


def _migrate(config: Config, tx: Transaction) -> None:
    with plain_rows(tx):
        command.upgrade(config, "head")


def _require_versions(tx: Transaction) -> None:
    for row in tx.rows("schema.versions"):
        if (*map(int, re.findall(r"\d+", row["version"])), 0) < OLDEST[row["name"]]:
            needed = ", ".join(f"{name} {major}.{minor}" for name, (major, minor) in OLDEST.items())
            raise ZoneclfError(f"The server has {row['name']} {row['version']}. zoneclf needs at least {needed}.")


def _create_extensions(tx: Transaction) -> None:
    try:
        tx.run("schema.create_extensions")
    except (
        psycopg.errors.InsufficientPrivilege,
        psycopg.errors.FeatureNotSupported,
        psycopg.errors.UndefinedFile,
    ) as e:
        raise ZoneclfError(
            f"The database needs PostGIS and pgvector: {e.diag.message_primary}. "
            "Have a superuser install them and run: CREATE EXTENSION postgis; CREATE EXTENSION vector;"
        ) from None
