"""`zoneclf db`: the server and its schema."""

from zoneclf.cli.app import command, group
from zoneclf.db import Database
from zoneclf.db.embedded import EmbeddedServer

db = group("db", "Start, stop and upgrade the database.")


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
    with database.transaction():  # so that the views are there for whoever connects
        return database.url


@command(db)
def upgrade() -> str:
    """Install the tables, functions and views, or bring them up to date."""
    from zoneclf.db.upgrade import upgrade

    return "The schema is now up to date." if upgrade(Database()) else "The schema was already up to date."
