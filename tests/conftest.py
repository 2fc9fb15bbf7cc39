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

from zoneclf import Dataset
from zoneclf.db import Database
from zoneclf.db.embedded import EmbeddedServer
from zoneclf.db.upgrade import upgrade
from zoneclf.synthetic import Recipe, write_plans

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

SMALL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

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


@pytest.fixture(scope="session")
def town_files(tmp_path_factory):
    """Eight synthetic plans of 99 zones that border each other."""
    return write_plans(tmp_path_factory.mktemp("towns"), Recipe(792, plan_zones=99, words=12, texts=160))


@pytest.fixture(scope="session")
def towns_template(create_database, template, town_files):
    """The name of a database with those plans, their graph and their embeddings."""
    towns = Dataset("towns", create_database(template))
    towns.ingest(town_files)
    towns.graph()
    towns.embed(encoder=SMALL_ENCODER)
    towns.database.close()
    return psycopg.conninfo.conninfo_to_dict(towns.database.url)["dbname"]


@pytest.fixture
def towns(database):
    """The dataset `towns`, ready to train on. A test that asks for it gets it in its `database`."""
    return Dataset("towns", database.url)


@pytest.fixture
def database(request, server_url, create_database, monkeypatch):
    """A database of the test's own. Commands and child processes find it through ZONECLF_DATABASE_URL."""
    template = request.getfixturevalue("towns_template" if "towns" in request.fixturenames else "template")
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
