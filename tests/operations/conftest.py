import os
import shutil
import tempfile
from pathlib import Path

import pytest

from tests.operations.support import Job
from zoneclf.db import Database, clients
from zoneclf.db.embedded import EmbeddedServer


@pytest.fixture(scope="session")
def town_folder(town_files):
    return town_files[0].parent


@pytest.fixture
def folder(town_folder, tmp_path):
    """A copy of the towns' files that the test may change."""
    return Path(shutil.copytree(town_folder, tmp_path / "plans"))


@pytest.fixture
def predicted(towns):
    """The dataset `towns` with a model and its predictions."""
    towns.run(model="linear")
    return towns


@pytest.fixture
def start():
    """Give a function that starts a process, which does not outlive the test."""
    started = []

    def start(*arguments, **options):
        started.append(Job(*arguments, **options))
        return started[-1]

    yield start
    for job in started:
        job.kill()


@pytest.fixture(scope="session")
def second_server():
    """A server that tests may crash."""
    server = EmbeddedServer(Path(tempfile.mkdtemp(prefix="zoneclf-")))
    with Database(server.start()).connect() as connection:  # its processes are killed, never its machine
        connection.execute("ALTER SYSTEM SET fsync = off")
        connection.execute("SELECT pg_reload_conf()")
    yield server
    server.stop()
    shutil.rmtree(server.home)


@pytest.fixture
def restored(predicted, second_server, tmp_path, monkeypatch):
    """The URL of that dataset's database after pg_dump, and pg_restore into an empty one on the second server."""
    monkeypatch.setenv("PATH", str(second_server.program("pg_dump").parent), prepend=os.pathsep)
    with Database(second_server.start()).connect() as connection:
        connection.execute(f'CREATE DATABASE "{tmp_path.name}"')
    clients.backup(predicted.database, tmp_path / "backup.dump")
    clients.restore(Database(url := second_server.url(tmp_path.name)), tmp_path / "backup.dump")
    return url
