import pytest

from zoneclf.provisions.supply import Supplies, stored_zones


@pytest.fixture
def add_plan(sql):
    """Give a function that stores a plan of (zone_id, symbol, name, region) zones, or adds them to a stored one."""

    def add(plan, *zones):
        sql("INSERT INTO zoneclf_store.dataset (name) VALUES ('d') ON CONFLICT DO NOTHING")
        sql("INSERT INTO zoneclf_store.plan (dataset, name) VALUES ('d', %s) ON CONFLICT DO NOTHING", plan)
        for zone in zones:
            zone_id, symbol, name, region = (*zone, None, None)[:4]
            sql(
                "INSERT INTO zoneclf_store.zone"
                " (plan_id, dataset, plan, region, zone_id, symbol, name, map_text, area_m2, perimeter_m, geom)"
                " SELECT id, dataset, name, %s, %s, %s, %s, %s, 1, 4, ST_Multi(ST_MakeEnvelope(0, 0, 1, 1, 4326))"
                " FROM zoneclf_store.plan WHERE name = %s",
                *(region or plan, zone_id, symbol, name, name, plan),
            )

    return add


@pytest.fixture
def write(tmp_path):
    """Give a function that writes a text file and returns its path."""

    def write_file(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write_file


@pytest.fixture
def supply(database, sql):
    """Give a function that supplies files to all stored plans, as ingest does, and returns the last report."""

    def run(*provisions, labels=()):
        plans = dict(sql("SELECT name, id FROM zoneclf_store.plan ORDER BY name"))
        supplies = Supplies.read(provisions, labels)
        with database.transaction() as tx:
            supplies.check(list(plans), ((name, stored_zones(tx, plan_id)) for name, plan_id in plans.items()))
            return [supplies.apply(tx, plan_id) for plan_id in plans.values()][-1]

    return run
