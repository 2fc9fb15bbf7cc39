"""One real server for the whole run, and for each test a database cloned from a template."""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg
import pytest
from hypothesis import HealthCheck, settings
from psycopg.conninfo import make_conninfo

from zoneclf.db import Database
from zoneclf.db.embedded import EmbeddedServer
from zoneclf.db.upgrade import upgrade

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

_numbers = itertools.count()


@pytest.fixture(scope="session", autouse=True)
def private_home():
    """No test may reach the developer's own data."""
    home = Path(tempfile.mkdtemp(prefix="zoneclf-"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ZONECLF_HOME", str(home))
        patch.delenv("ZONECLF_DATABASE_URL", raising=False)
        yield home
    EmbeddedServer(home).stop()
    shutil.rmtree(home)


@pytest.fixture(scope="session")
def server_url(private_home):
    """A superuser's URL: ZONECLF_TEST_SERVER_URL, else an embedded server's."""
    if url := os.environ.get("ZONECLF_TEST_SERVER_URL"):
        return url
    url = EmbeddedServer(private_home).start()
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("ALTER SYSTEM SET fsync = off")
        connection.execute("SELECT pg_reload_conf()")
    return url


@pytest.fixture(scope="session")
def create_database(server_url):
    """Give a function that makes a database from a template and returns its URL."""

    def create(template="template0"):
        name = f"test_{os.getpid()}_{next(_numbers)}"
        with psycopg.connect(server_url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return make_conninfo(server_url, dbname=name)

    return create


@pytest.fixture(scope="session")
def template(create_database):
    """The name of a database that holds the schema and no data."""
    database = Database(create_database())
    upgrade(database)
    with database.connect() as connection:
        return connection.info.dbname


@pytest.fixture
def database(server_url, create_database, template, monkeypatch):
    """A database of the test's own. Commands and child processes find it through ZONECLF_DATABASE_URL."""
    database = Database(create_database(template))
    monkeypatch.setenv("ZONECLF_DATABASE_URL", database.url)
    yield database
    database.close()
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"DROP DATABASE {psycopg.conninfo.conninfo_to_dict(database.url)['dbname']} WITH (FORCE)")


@pytest.fixture
def sql(database):
    """Give a function that runs a statement as an analyst would, and returns its rows as tuples."""
    with psycopg.connect(database.url, autocommit=True) as connection:

        def run(statement, *parameters):
            cursor = connection.execute(statement, parameters or None)
            return cursor.fetchall() if cursor.description else None

        yield run


@pytest.fixture
def cli(database):
    """Give a function that runs the real command on the test's database, and checks its exit status."""

    def run(*arguments, status=0):
        command = [sys.executable, "-m", "zoneclf", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        assert result.returncode == status, result.stderr
        return result

    return run
