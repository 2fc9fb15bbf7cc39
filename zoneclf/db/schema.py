"""Compares a database's schema with the one that this release needs."""

from typing import Literal

from zoneclf import __version__
from zoneclf.db import files
from zoneclf.db.connection import Transaction
from zoneclf.errors import ZoneclfError


def schema_state(tx: Transaction) -> Literal["missing", "older", "current"]:
    """Tell how the schema stands, and refuse one that a later release wrote."""
    installed = tx.row("schema.installed") if tx.value("schema.exists") else None
    if installed is None:
        return "missing"
    if installed["revision"] not in files.revisions() or _is_later(installed["release"]):
        raise ZoneclfError(
            f"The database has a newer schema (revision {installed['revision']}, written by zoneclf "
            f"{installed['release']}) than this zoneclf {__version__} knows. Upgrade the program."
        )
    current = installed["revision"] == files.revisions()[-1] and installed["digest"] == files.objects_digest()
    return "current" if current else "older"


def _is_later(release: str) -> bool:
    if release == __version__:
        return False
    from packaging.version import Version

    return Version(release) > Version(__version__)
