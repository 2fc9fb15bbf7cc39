"""PostgreSQL's own clients, pointed at a database: psql, and backups with pg_dump and pg_restore."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from psycopg.conninfo import make_conninfo

from zoneclf.db import Database
from zoneclf.db.binaries import POSTGRESQL_MAJOR, server_prefix
from zoneclf.db.connection import read_url
from zoneclf.db.embedded import EmbeddedServer
from zoneclf.destination import draft_of
from zoneclf.errors import InputError, ZoneclfError

# Newer clients open a script with settings that older servers do not know. Each only restates the default.
_NEWER_SETTING = re.compile(rb"SET transaction_timeout = 0;\s*")
_HEADER_LINES = 30


def client(database: Database, name: str, program: Path | None = None) -> tuple[list[str], dict[str, str]]:
    """Give a client's command and its environment. The password goes in the latter, which others cannot read."""
    options = read_url(database.url)
    password = {"PGPASSWORD": options.pop("password")} if "password" in options else {}
    command = [str(program or _program(database, name)), f"--dbname={make_conninfo('', **options)}"]
    return command, os.environ | password


def backup(database: Database, file: Path, *, overwrite: bool = False) -> None:
    """Dump the whole database. An earlier backup is replaced only once the new one is complete."""
    with database.connect() as connection:
        server_major = connection.info.server_version // 10_000
    program = _program(database, "pg_dump", lambda found: _major(found) >= server_major)
    command, environment = client(database, "pg_dump", program)
    with draft_of(file, overwrite=overwrite or _is_backup(file)) as draft:
        draft.touch(mode=0o600)
        arguments = ["--no-password", "--format=custom", f"--file={draft}"]
        result = subprocess.run([*command, *arguments], env=environment, capture_output=True, check=False)
        if result.returncode:
            raise ZoneclfError(result.stderr.decode(errors="replace").strip() or "pg_dump failed.")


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
    _load(database, file.absolute())
    with database.unchecked_transaction() as tx:
        tx.run("roles.grant")
        tx.run("schema.analyze")


def _is_backup(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return stream.read(5) == b"PGDMP"


def _program(database: Database, name: str, suits: Callable[[Path], bool] = bool) -> Path:
    """Take a client from PATH if it can do the work, else the one that comes with the embedded server."""
    if not database.embedded and (found := shutil.which(name)) and suits(Path(found)):
        return Path(found)
    if sys.platform == "win32":
        raise ZoneclfError(f"No {name} on PATH is new enough. Install the clients of the newest PostgreSQL.")
    if database.embedded and name != "pg_restore":
        return EmbeddedServer().program(name)
    return server_prefix(POSTGRESQL_MAJOR) / "bin" / name


def _major(program: Path) -> int:
    printed = subprocess.run([program, "--version"], capture_output=True, text=True, check=False).stdout
    return int(found[1]) if (found := re.search(r"\) (\d+)", printed)) else 0


def _can_read(program: Path, file: Path) -> bool:
    return subprocess.run([program, "--list", file], capture_output=True, check=False).returncode == 0


def _load(database: Database, file: Path) -> None:
    """Pipe pg_restore's script into psql. The script holds BEGIN and COMMIT, so one that breaks off changes nothing."""
    program = _program(database, "pg_restore", lambda found: _can_read(found, file))
    read = [str(program), "--single-transaction", "--no-owner", "--no-acl", "--file=-", str(file)]
    psql, environment = client(database, "psql", program.with_stem("psql"))
    psql += ["--no-password", "--no-psqlrc", "--set=ON_ERROR_STOP=1"]
    with tempfile.TemporaryFile() as errors:
        with (
            suppress(BrokenPipeError),  # psql has stopped at an error, which is reported below.
            subprocess.Popen(read, stdout=subprocess.PIPE, stderr=errors) as reader,
            subprocess.Popen(
                psql, env=environment, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=errors
            ) as writer,
        ):
            assert reader.stdout and writer.stdin
            header = islice(reader.stdout, _HEADER_LINES)
            writer.stdin.writelines(line for line in header if not _NEWER_SETTING.fullmatch(line))
            shutil.copyfileobj(reader.stdout, writer.stdin)
        if reader.returncode or writer.returncode:
            errors.seek(0)
            raise ZoneclfError(f"Nothing was restored. {errors.read().decode(errors='replace').strip()}")
