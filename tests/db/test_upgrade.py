"""What people have built on zoneclf's views comes through an upgrade that has to make those anew."""

import uuid

import pytest

from zoneclf import ZoneclfError
from zoneclf.db import schema
from zoneclf.db.upgrade import upgrade

DESCRIPTION = """
SELECT relname, relowner, relacl::text, reloptions, relispopulated, pg_get_viewdef(oid),
       obj_description(oid, 'pg_class'),
       ARRAY(SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = c.oid),
       ARRAY(SELECT concat(attname, attacl, col_description(attrelid, attnum)) FROM pg_attribute
             WHERE attrelid = c.oid AND attnum > 0 ORDER BY attnum)
FROM pg_class c WHERE relkind IN ('v', 'm') AND (relname ~* '^mine' OR relname = 'zones') ORDER BY 1
"""


@pytest.fixture
def outdated(sql):
    sql("DROP VIEW zoneclf.status; CREATE VIEW zoneclf.status AS SELECT 1 AS former")
    sql("UPDATE zoneclf_store.installation SET digest = 'older'")


@pytest.mark.usefixtures("outdated")
def test_users_views_and_grants_are_kept(database, sql):
    role = f"analyst_{uuid.uuid4().hex}"
    sql(f"""
        CREATE ROLE {role}; GRANT USAGE ON SCHEMA zoneclf TO {role}; GRANT SELECT ON zoneclf.zones TO {role};
        CREATE TABLE public.zone AS SELECT 7 AS n;
        CREATE VIEW zoneclf.mine WITH (security_barrier) AS SELECT fid, symbol COLLATE "C", geom FROM zoneclf.zones;
        CREATE VIEW "Mine 100%" AS SELECT n, (SELECT count(*) FROM zoneclf.similar_zones(1)) FROM public.zone;
        CREATE MATERIALIZED VIEW mine_counted AS SELECT count(*) + 3 AS n FROM zoneclf.zones;
        CREATE UNIQUE INDEX ON mine_counted (n); ALTER MATERIALIZED VIEW mine_counted OWNER TO {role};
        COMMENT ON MATERIALIZED VIEW mine_counted IS 'it''s mine'; COMMENT ON COLUMN mine_counted.n IS 'zones';
        GRANT SELECT (n) ON mine_counted TO PUBLIC; COMMENT ON VIEW zoneclf.mine IS 'plain';
        CREATE VIEW mine_doubled AS SELECT 2 * n AS n FROM mine_counted;
        CREATE MATERIALIZED VIEW mine_also AS SELECT n + (SELECT count(*) FROM zoneclf.zones) AS n FROM mine_doubled;
        CREATE MATERIALIZED VIEW mine_drawn AS SELECT random() FROM mine_doubled;
    """)
    before, drawn = sql(DESCRIPTION), sql("TABLE mine_drawn")
    assert upgrade(database)
    assert sql("SELECT out_of_date FROM zoneclf.status") == []
    assert sql(DESCRIPTION) == before
    assert (sql("TABLE mine_also"), sql("TABLE mine_drawn")) == ([(6,)], drawn)


@pytest.mark.usefixtures("outdated")
@pytest.mark.parametrize(
    ("mine", "message"),
    [
        ("VIEW mine AS SELECT former FROM zoneclf.status", 'view public.mine .* column "?(status.)?former'),
        ("FUNCTION mine() RETURNS SETOF zoneclf.zones LANGUAGE sql AS 'TABLE zoneclf.zones'", r"mine\(\) depends on"),
    ],
)
def test_what_cannot_be_kept_stops_the_upgrade(database, sql, mine, message):
    sql(f"CREATE {mine}")
    with pytest.raises(ZoneclfError, match=message):
        upgrade(database)
    assert sql("SELECT former FROM zoneclf.status") == [(1,)]


@pytest.mark.parametrize(
    ("written_by", "ours", "refused"),
    [
        ("0.2.0rc1", "0.2.0", False),
        ("0.2.0", "0.2.0rc1", True),
        ("0.2.0rc1", "0.2.0rc1", False),
        ("0.10.dev3+local", "0.9.0", True),
    ],
)
def test_releases_are_compared_as_pip_does(database, sql, monkeypatch, written_by, ours, refused):
    sql("UPDATE zoneclf_store.installation SET release = %s", written_by)
    monkeypatch.setattr(schema, "__version__", ours)
    with database.unchecked_transaction() as tx:
        if refused:
            with pytest.raises(ZoneclfError, match="newer schema"):
                schema.schema_state(tx)
        else:
            assert schema.schema_state(tx) == "current"
