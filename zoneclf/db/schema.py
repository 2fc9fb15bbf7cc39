"""Compares a database's schema with the one that this release needs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from zoneclf import __version__
from zoneclf.db import files
from zoneclf.errors import ZoneclfError

if TYPE_CHECKING:
    from zoneclf.db.connection import Database, Transaction


def schema_state(tx: Transaction) -> Literal["missing", "older", "current"]:
    """Tell how the schema stands, and refuse one that a later release wrote."""
    installed = tx.row("schema.installed") if tx.value("schema.exists") else None
    if installed is None:
        return "missing"
    if installed["revision"] not in files.revisions() or _numbers(installed["release"]) > _numbers(__version__):
        raise ZoneclfError(
            f"The database has a newer schema (revision {installed['revision']}, written by zoneclf "
            f"{installed['release']}) than this zoneclf {__version__} knows. Upgrade the program."
        )
    current = installed["revision"] == files.revisions()[-1] and installed["digest"] == files.objects_digest()
    return "current" if current else "older"


def require_current(database: Database) -> None:
    """Install the schema in an empty database. An older one is upgraded unasked only on the embedded server."""
    with database.unchecked_transaction() as tx:
        state = schema_state(tx)
    if state == "older" and not database.embedded:
        raise ZoneclfError("The database has an older schema. Run `zoneclf db upgrade` as its owner.")
    if state != "current":
        from zoneclf.db.upgrade import upgrade

        upgrade(database)


def _numbers(release: str) -> list[int]:
    return [int(part) for part in release.split(".")[:3]]
