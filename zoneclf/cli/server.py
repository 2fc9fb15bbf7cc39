"""`zoneclf db`: the server and its schema."""

import os
from pathlib import Path
from typing import Annotated

import typer

from zoneclf.cli import logs
from zoneclf.cli.app import command, exit_status, group
from zoneclf.db import Database, Row, clients
from zoneclf.db.embedded import EmbeddedServer
from zoneclf.db.roles import create_roles

db = group("db", "Start, stop, upgrade and back up the database.")


@command(db)
def start() -> str:
    """Start the embedded server, and install it first if need be."""
    database = Database()
    with database.transaction():
        return "The embedded server is running." if database.embedded else "The server at ZONECLF_DATABASE_URL answers."


@command(db)
def stop() -> str:
    """Stop the embedded server."""
    return "The embedded server has stopped." if EmbeddedServer().stop() else "The embedded server was not running."


@command(db)
def url() -> str:
    """Print the database's address, for psql, psycopg and GIS clients."""
    database = Database()
    if not database.embedded:
        return database.url
    with database.transaction():  # This installs the schema, so that whoever connects finds the views.
        return database.url


@command(db)
def upgrade() -> str:
    """Install the tables, functions and views, or bring them up to date."""
    from zoneclf.db.upgrade import upgrade

    return "The schema is now up to date." if upgrade(Database()) else "The schema was already up to date."


@command(db)
def roles(prefix: Annotated[str, typer.Option(help="The start of the roles' names.")] = "zoneclf") -> list[Row]:
    """Create the roles admin, jobs, reviewer and reader, and give them their rights."""
    return create_roles(Database(), prefix)


@command(db)
def backup(
    file: Path,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a file that is no backup.")] = False,
) -> str:
    """Write the whole database to a file, with pg_dump. Jobs and readers go on meanwhile."""
    clients.backup(Database(), file, overwrite=overwrite)
    return f"The backup is in {file}."


@command(db)
def restore(file: Path) -> str:
    """Load a backup into an empty database, with pg_restore."""
    clients.restore(Database(), file)
    return "The backup is restored."


@db.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def psql(call: typer.Context) -> None:
    """Open psql on the database. Further arguments go to psql."""
    with logs.to_standard_error("text"), exit_status():
        database = Database()
        with database.transaction():  # This installs the schema if it is missing.
            arguments, environment = clients.client(database, "psql")
        os.execve(arguments[0], [*arguments, *call.args], environment)
