"""Other people's servers: roles, an owner who is no superuser, and a pooler."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from uuid import uuid4

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from tests.conftest import SMALL_ENCODER
from tests.operations.support import amend, assert_as_built_anew, edit, query, wait_until
from zoneclf import Dataset, ZoneclfError
from zoneclf.db import Database
from zoneclf.db.roles import ROLES, create_roles
from zoneclf.db.upgrade import downgrade, upgrade

PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")

# Each statement, with the roles that may run it.
RIGHTS = {
    "SELECT FROM zoneclf.zone_predictions, zoneclf.status": "admin jobs reviewer reader",
    "SELECT FROM zoneclf.similar_zones(1)": "admin jobs reviewer reader",
    "SELECT zoneclf.review(1, 'housing')": "admin reviewer",
    "UPDATE zoneclf.zone_predictions SET reviewed_label = 'housing' WHERE fid = 1": "admin reviewer",
    "SELECT zoneclf_store.index_embeddings(1)": "admin jobs",
    "UPDATE zoneclf_store.zone SET map_label = 'forestry' WHERE fid = 1": "admin jobs",
    "UPDATE zoneclf.zones SET symbol = 'X' WHERE fid = 1": "admin",
    "DELETE FROM zoneclf_store.plan WHERE name = 'town-1'": "admin jobs",
    "DELETE FROM zoneclf_store.dataset": "admin",
    "DELETE FROM zoneclf_store.model": "admin",
    "DELETE FROM zoneclf_store.review": "admin",
    "UPDATE zoneclf_store.review SET label = 'forestry'": "admin",
    "UPDATE zoneclf_store.installation SET digest = ''": "admin",
    "TRUNCATE zoneclf_store.edge": "admin",
    "ALTER TABLE zoneclf_store.zone ADD note text": "admin",
    "DROP VIEW zoneclf.status": "admin",
    "CREATE TABLE zoneclf.mine ()": "admin",
    "SELECT zoneclf_store.grant_rights()": "admin",
    "CREATE ROLE another": "",
    "SELECT pg_read_file('PG_VERSION')": "",
}


def new_login(url, options=""):
    name, password = f"login_{uuid4().hex}", uuid4().hex
    query(url, f"CREATE ROLE {name} LOGIN PASSWORD '{password}' {options}")
    return make_conninfo(url, user=name, password=password)


def allowed(url, statement):
    with psycopg.connect(url) as connection, connection.transaction(force_rollback=True):
        try:
            connection.execute(statement)
        except psycopg.errors.InsufficientPrivilege:
            return False
        return True


def logins_with_roles(owner_url, superuser_url):
    prefix = f"test_{uuid4().hex}"
    create_roles(Database(owner_url), prefix)
    members = {role: new_login(superuser_url, f"IN ROLE {prefix}_{role}") for role in ROLES}
    return members | {"stranger": new_login(superuser_url)}


@pytest.fixture
def logins(database):
    return logins_with_roles(database.url, database.url)


def assert_rights(logins):
    found = {each: " ".join(role for role, url in logins.items() if allowed(url, each)) for each in RIGHTS}
    assert found == RIGHTS


def test_each_role_can_do_its_work_and_no_more(predicted, logins):
    assert_rights(logins)
    for (view,) in query(logins["admin"], "SELECT viewname FROM pg_views WHERE schemaname = 'zoneclf'"):
        assert allowed(logins["reader"], f"SELECT * FROM zoneclf.{view}"), view


def test_an_upgrade_by_any_admin_keeps_the_rights(towns, logins, sql):
    admin = Database(logins["admin"])
    downgrade(admin, "0001")  # drops every view and function, and their grants with them
    assert upgrade(admin)
    assert_rights(logins)
    owners = "SELECT DISTINCT proowner::regrole::text FROM pg_proc WHERE pronamespace::regnamespace::text ~ '^zoneclf'"
    assert [owner.endswith("_admin") for (owner,) in sql(owners)] == [True]


def test_functions_that_run_as_their_owner_are_not_public_and_pin_their_path(sql):
    found = sql(
        "SELECT has_function_privilege('public', oid, 'EXECUTE'), "
        "EXISTS (SELECT FROM unnest(proconfig) each WHERE each ~ '^search_path=zoneclf_store, .*pg_temp$') "
        "FROM pg_proc WHERE prosecdef AND pronamespace::regnamespace::text ~ '^zoneclf'"
    )
    assert set(found) == {(False, True)}


def test_a_reviewers_own_table_does_not_stand_in_for_the_stored_one(towns, logins, sql):
    query(logins["reviewer"], "CREATE TEMP TABLE review (fid bigint); SELECT zoneclf.review(1, 'housing')")
    reviewer = conninfo_to_dict(logins["reviewer"])["user"]
    assert sql("SELECT label, database_role FROM zoneclf_store.review") == [("housing", reviewer)]


def test_roles_are_refused_where_anyone_may_create_functions_beside_the_extensions(database, sql):
    sql("GRANT CREATE ON SCHEMA public TO PUBLIC")
    with pytest.raises(ZoneclfError, match="REVOKE CREATE ON SCHEMA public FROM PUBLIC"):
        create_roles(database, f"test_{uuid4().hex}")


def work_through(url, folder):
    """Run every stage, then again after a change."""
    for file in sorted(folder.iterdir())[3:]:
        file.unlink()
    dataset = Dataset("region", url)
    dataset.run(folder, encoder=SMALL_ENCODER, words=3, model="linear")
    edit(folder / "town-1.gpkg", amend)
    dataset.remove(plan="town-2")
    dataset.run(folder, retrain="on-change")
    assert dataset.evaluate(model="linear")[0]["accuracy"] > 1 / 8
    assert len(dataset.search("forest", limit=3)) == 3
    dataset.prune(0)


def test_jobs_work_under_an_owner_who_is_no_superuser_with_the_extensions_elsewhere(create_database, folder):
    url = create_database()
    owner = new_login(url, "CREATEROLE")
    query(url, "ALTER DATABASE {dbname} OWNER TO {user}".format(**conninfo_to_dict(owner)))
    with pytest.raises(ZoneclfError, match="Have a superuser install them"):
        upgrade(Database(owner))
    query(
        url,
        'CREATE SCHEMA "Geo Data"; CREATE SCHEMA vectors; GRANT USAGE ON SCHEMA "Geo Data", vectors TO PUBLIC;'
        'CREATE EXTENSION postgis SCHEMA "Geo Data"; CREATE EXTENSION vector SCHEMA vectors; DROP SCHEMA public',
    )
    logins = logins_with_roles(owner, url)
    work_through(logins["jobs"], folder)
    assert_as_built_anew(Dataset("region", owner), folder)
    assert query(logins["reader"], "SELECT count(*) FROM zoneclf.similar_zones(1)")[0][0] > 0


@pytest.fixture
def pooled(database):
    """The database's URL through PgBouncer in transaction mode, on a private socket."""
    target, home = conninfo_to_dict(database.url), Path(tempfile.mkdtemp(prefix="zoneclf-"))
    process = {}
    if os.geteuid() == 0:  # PgBouncer refuses root, so it runs as the server does, from the server's own folder
        process = {"user": "nobody"}
        if target["host"].startswith("/"):
            process = {"user": Path(target["host"]).owner(), "cwd": target["host"]}
            target["host"] = "/proc/self/cwd"
        shutil.chown(home, process["user"])
    (home / "pool.ini").write_text(
        f"[databases]\npooled = {make_conninfo(**target)}\n[pgbouncer]\npool_mode = transaction\nauth_type = any\n"
        f"unix_socket_dir = {home}\nserver_round_robin = 1\nserver_reset_query_always = 1\n"
    )
    with subprocess.Popen([PGBOUNCER, home / "pool.ini"], **process) as pooler:
        wait_until((home / ".s.PGSQL.6432").exists, pooler)
        yield f"host={home} port=6432 dbname=pooled"
        pooler.kill()
    shutil.rmtree(home)


@pytest.mark.skipif(not PGBOUNCER or sys.platform != "linux", reason="PgBouncer is not installed")
def test_everything_works_through_a_pooler_in_transaction_mode(database, pooled, folder):
    downgrade(Database(pooled), "base")
    assert upgrade(Database(pooled))
    work_through(pooled, folder)
    assert_as_built_anew(Dataset("region", database.url), folder)
