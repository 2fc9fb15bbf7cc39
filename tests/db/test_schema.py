import pytest
from alembic import command

from zoneclf.db import Database
from zoneclf.db.upgrade import downgrade, migration, plain_rows, upgrade
from zoneclf.errors import ZoneclfError

TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'zoneclf_store' ORDER BY 1"


def test_migrations_produce_the_declared_tables(database):
    with migration(database) as (config, tx), plain_rows(tx):
        assert command.check(config) is None  # it raises on any difference


def test_downgrade_removes_the_tables_and_upgrade_brings_them_back(database, sql):
    before = sql(TABLES)
    downgrade(database, "base")
    assert sql(TABLES) == [("alembic_version",)]
    assert upgrade(database)
    assert sql(TABLES) == before
    assert sql("SELECT count(*) FROM zoneclf.zones") == [(0,)]
    assert not upgrade(database)


def test_an_empty_database_gets_the_schema_on_first_use(create_database):
    with Database(create_database()).transaction() as tx:
        assert tx.value("schema.exists")


@pytest.mark.parametrize("change", ["alembic_version SET version_num = '9999'", "installation SET release = '99.0.0'"])
def test_a_newer_schema_is_refused(database, sql, change):
    sql(f"UPDATE zoneclf_store.{change}")
    with pytest.raises(ZoneclfError, match=r"newer schema.*Upgrade the program"), database.transaction():
        pass


def test_an_older_schema_on_another_server_waits_for_its_owner(database, sql):
    sql("UPDATE zoneclf_store.installation SET digest = 'older'")
    with pytest.raises(ZoneclfError, match="zoneclf db upgrade"), database.transaction():
        pass


def test_an_upgrade_that_can_replace_everything_leaves_a_users_views(database, sql):
    sql("CREATE VIEW mine AS SELECT fid FROM zoneclf.zones; UPDATE zoneclf_store.installation SET digest = 'older'")
    assert upgrade(database)
    assert sql("SELECT count(*) FROM mine") == [(0,)]
