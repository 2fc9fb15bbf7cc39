"""PostgreSQL's own clients, pointed at a database: psql, and backups with pg_dump and pg_restore."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from psycopg.conninfo import make_conninfo

from zoneclf.db import Database
from zoneclf.db.connection import read_url
from zoneclf.db.embedded import EmbeddedServer
from zoneclf.errors import InputError, ZoneclfError


def client(database: Database, name: str) -> tuple[list[str], dict[str, str]]:
    """Give a client's command and its environment. The password goes in the latter, which others cannot read."""
    options = read_url(database.url)
    password = {"PGPASSWORD": options.pop("password")} if "password" in options else {}
    program = (not database.embedded and shutil.which(name)) or str(EmbeddedServer().program(name))
    return [program, f"--dbname={make_conninfo('', **options)}"], os.environ | password


def backup(database: Database, file: Path) -> None:
    """Dump the whole database. An earlier backup is replaced only once the new one is complete."""
    if not file.parent.is_dir() or (file.exists() and not _is_backup(file)):
        raise InputError(f"{file} cannot be written. Name a new file in a folder that exists, or an earlier backup.")
    database.connect().close()
    with tempfile.TemporaryDirectory(dir=file.parent) as folder:
        draft = Path(folder, "backup")
        draft.touch(mode=0o600)
        _call(database, "pg_dump", "--format=custom", f"--file={draft}")
        draft.replace(file)


def restore(database: Database, file: Path) -> None:
    """Load a backup into a database that zoneclf has not used yet, all or nothing. It belongs to whoever does so."""
    if not _is_backup(file):
        raise InputError(f"{file} is not a backup. Pass a file from `zoneclf db backup` or pg_dump --format=custom.")
    with database.unchecked_transaction() as tx:
        if tx.value("schema.exists"):
            raise InputError(
                "This database holds zoneclf's tables already. "
                "Restore under a new ZONECLF_HOME, or set ZONECLF_DATABASE_URL to an empty database."
            )
    _call(database, "pg_restore", "--single-transaction", "--no-owner", "--no-acl", str(file.absolute()))
    with database.unchecked_transaction() as tx:
        tx.run("roles.grant")
        tx.run("schema.analyze")


def _is_backup(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return stream.read(5) == b"PGDMP"


def _call(database: Database, name: str, *arguments: str) -> None:
    command, environment = client(database, name)
    result = subprocess.run([*command, "--no-password", *arguments], env=environment, capture_output=True, check=False)
    if result.returncode:
        raise ZoneclfError(result.stderr.decode(errors="replace").strip() or f"{name} failed.")
