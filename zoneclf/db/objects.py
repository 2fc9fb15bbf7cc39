"""Applies and drops the functions, views and triggers of sql/, and keeps what people have built on them."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psycopg
from psycopg import errors

from zoneclf.db import files
from zoneclf.db.connection import Transaction
from zoneclf.errors import ZoneclfError

log = logging.getLogger(__name__)


def apply(tx: Transaction) -> None:
    """Create or replace them all, and give them their rights."""
    with tx.connection.transaction():
        for source in files.objects().values():
            tx.connection.execute(source)
        tx.run("roles.grant")


def replace(tx: Transaction) -> None:
    """Bring them up to date in place where that is possible, since that disturbs nothing that rests on them."""
    try:
        apply(tx)
    except (errors.InvalidFunctionDefinition, errors.InvalidTableDefinition):
        with made_anew(tx):  # A view's columns or a function's result have changed, which REPLACE cannot do.
            pass


def drop(tx: Transaction) -> None:
    """Drop them all, unless something of the user's rests on one."""
    tx.run("upgrade.list_objects", names=list(files.objects()))
    _drop_listed(tx)


@contextmanager
def made_anew(tx: Transaction) -> Iterator[None]:
    """Take them away while the tables change. They return with their rights, and with the users' views on them."""
    tx.run("upgrade.list_objects", names=list(files.objects()))
    tx.run("upgrade.clear_search_path")
    grants, views = tx.column("upgrade.grants"), tx.rows("upgrade.users_views")
    tx.run("schema.configure")
    for view in reversed(views):
        _run_for(tx, view["name"], view["detach"])
    _drop_listed(tx)
    yield
    apply(tx)
    for grant in grants:
        gone = (errors.UndefinedTable, errors.UndefinedFunction, errors.UndefinedColumn, errors.UndefinedObject)
        with suppress(*gone), tx.connection.transaction():
            tx.connection.execute(grant)
    tx.run("roles.grant")  # Again, since the functions that run as their owner must stay closed to PUBLIC.
    for view in views:
        _run_for(tx, view["name"], view["attach"])
        if view["refresh"]:
            log.info("Refreshing %s, which had to be made anew", view["name"])
            _run_for(tx, view["name"], view["refresh"])


def _run_for(tx: Transaction, view: str, statement: str) -> None:
    try:
        tx.connection.execute(statement)
    except (psycopg.ProgrammingError, psycopg.InternalError, psycopg.DataError) as error:
        raise ZoneclfError(
            f"Your view {view} rests on zoneclf's, and cannot be carried through the upgrade: "
            f"{error.diag.message_primary}. Nothing has changed. "
            "Upgrade as a role that owns it too, or save and drop it and try again."
        ) from None


def _drop_listed(tx: Transaction) -> None:
    try:
        tx.run("upgrade.drop_objects")
    except errors.DependentObjectsStillExist as error:
        raise ZoneclfError(
            "zoneclf's views and functions must be made anew, and objects of yours rest on them. "
            f"Save and drop those, then try again:\n{error.diag.message_detail}"
        ) from None
