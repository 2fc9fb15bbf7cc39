"""Backups between releases of PostgreSQL, and backups that break off."""

import os

import pytest

from zoneclf import ZoneclfError
from zoneclf.db import Database, clients


def put_on_path(folder, monkeypatch, name, script):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)


def datasets(database):
    with database.transaction() as tx:
        return tx.column("datasets.names")


@pytest.fixture
def dump(database, sql, tmp_path, monkeypatch):
    sql("INSERT INTO zoneclf_store.dataset (name) VALUES ('SET transaction_timeout = 0;')")
    put_on_path(tmp_path, monkeypatch, "pg_dump", '[ "$1" = --version ] && echo "pg_dump (PostgreSQL) 14.9"')
    clients.backup(database, tmp_path / "backup.dump")
    return tmp_path / "backup.dump"


def test_clients_on_path_that_are_too_old_are_passed_over(dump, create_database, tmp_path, monkeypatch):
    put_on_path(tmp_path, monkeypatch, "pg_restore", "exit 1")
    clients.restore(target := Database(create_database()), dump)
    assert datasets(target) == ["SET transaction_timeout = 0;"]


def test_a_backup_that_is_cut_short_restores_nothing(dump, create_database):
    dump.write_bytes(dump.read_bytes()[:-200])
    with pytest.raises(ZoneclfError, match="Nothing was restored"):
        clients.restore(target := Database(create_database()), dump)
    with target.unchecked_transaction() as tx:
        assert not tx.value("schema.exists")


def test_an_error_on_the_server_restores_nothing(dump, create_database):
    with (target := Database(create_database())).connect() as connection:
        connection.execute("CREATE SCHEMA zoneclf_store")
    with pytest.raises(ZoneclfError, match=r'Nothing was restored.*"zoneclf_store" already exists'):
        clients.restore(target, dump)
