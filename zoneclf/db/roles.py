"""The four roles. None can log in: people and jobs get logins of their own, which are made members."""

import re

import psycopg

from zoneclf.db import Database, Row
from zoneclf.errors import InputError, ZoneclfError

ROLES = {
    "admin": "owns everything, upgrades, and removes datasets",
    "jobs": "runs the stages, and removes plans",
    "reviewer": "reads, and reviews labels",
    "reader": "reads",
}


def create_roles(database: Database, prefix: str = "zoneclf") -> list[Row]:
    """Create the roles that are missing, and hand the schemas to the admin role. Upgrades then keep the rights."""
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,50}", prefix):
        raise InputError("--prefix takes a lower-case letter, then up to 50 such letters, digits and underscores.")
    try:
        with database.transaction() as tx:
            tx.run("schema.lock")
            tx.run("roles.create", prefix=prefix)
            tx.run("roles.grant")
    except psycopg.errors.InsufficientPrivilege as error:
        raise ZoneclfError(
            f"The roles cannot be set up: {error.diag.message_primary}. "
            + (error.diag.message_hint or "Run this as a superuser, or as the schemas' owner with CREATEROLE.")
        ) from None
    return [{"role": f"{prefix}_{name}", "rights": rights} for name, rights in ROLES.items()]
