"""What GIS clients rely on."""

import re
from pathlib import Path

import psycopg
import pytest
from shapely import LineString, Point, box

from zoneclf import Dataset
from zoneclf.db.roles import create_roles

DOCS = Path(__file__).parents[2] / "docs"
SPATIAL_VIEWS = (
    "SELECT f_table_name, f_geometry_column, type, srid FROM geometry_columns WHERE f_table_schema = 'zoneclf'"
)


@pytest.fixture
def mixed(add_plan):
    shapes = box(0, 0, 9, 9), LineString([(0, 0), (9, 9)]), Point(3, 3)
    add_plan("p", [*(("farm", shape) for shape in shapes), ("homes", box(9, 0, 20, 9))])


def test_every_public_object_has_a_comment_and_a_line_in_the_reference(sql):
    public = sql("""
        SELECT relname, obj_description(oid, 'pg_class') FROM pg_class WHERE relnamespace = 'zoneclf'::regnamespace
        UNION ALL
        SELECT proname, obj_description(oid, 'pg_proc') FROM pg_proc WHERE pronamespace = 'zoneclf'::regnamespace
    """)
    assert [name for name, comment in public if not comment] == []
    first_cells = " ".join(re.findall(r"^\| (.*?) \|", (DOCS / "sql.md").read_text(), re.MULTILINE))
    assert set(re.findall(r"`(\w+)[`(]", first_cells)) == {name for name, _ in public}


def test_every_spatial_view_is_typed_and_keyed_and_uses_an_index(towns, sql):
    towns.train(model="linear")
    towns.predict()
    sql(
        "INSERT INTO zoneclf_store.zone_change (plan_id, region, reworded, area_m2, geom)"
        " SELECT plan_id, region, false, area_m2, geom FROM zoneclf_store.zone"
    )
    sql("ANALYZE; SET enable_seqscan = off")
    views = sql(SPATIAL_VIEWS)
    assert {"zones", "zone_predictions", "line_predictions", "disagreements"} <= {row[0] for row in views}
    for view, column, kind, srid in views:
        assert (column, srid) == ("geom", 4326)
        assert re.fullmatch("(MULTI)?(POLYGON|LINESTRING|POINT)", kind), view
        keys = [fid for (fid,) in sql(f"SELECT fid FROM zoneclf.{view}")]
        assert len({fid for fid in keys if isinstance(fid, int)}) == len(keys), view
        plan = sql(f"EXPLAIN SELECT * FROM zoneclf.{view} WHERE geom && ST_MakeEnvelope(0, 0, 1, 1, 4326)")
        assert re.search(r"Index Cond: .*&&", "\n".join(line for (line,) in plan)), view


@pytest.mark.parametrize("view", ["zone_predictions", "line_predictions", "point_predictions"])
def test_an_update_stores_and_withdraws_a_review(mixed, database, sql, view):
    create_roles(database, "analysis")
    sql("SET ROLE analysis_reviewer; SET search_path = ''")
    update = f"UPDATE zoneclf.{view} SET reviewed_label = %s WHERE label = 'farm' RETURNING final_class, class_source"
    assert sql(update, " HOMES") == [("homes", "review")]
    first = sql("SELECT label, reviewed_by, review_id FROM zoneclf.reviews")
    assert first == [("homes", "analysis_reviewer", 1)]
    sql(update, "homes")
    assert sql("SELECT review_id FROM zoneclf.reviews") == [(1,)]
    assert sql(update, None) == [("farm", "label")]
    assert sql("SELECT count(*) FROM zoneclf.reviews") == [(0,)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("reviewed_label = 'homse'", "not a class"),
        ("reviewed_label = 'homes', label = 'homes'", "Only reviewed_label"),
        ("geom = ST_Translate(geom, 1e-12, 0)", "Only reviewed_label"),
    ],
)
def test_no_other_edit_is_taken_or_silently_lost(mixed, sql, change, message):
    with pytest.raises(psycopg.Error, match=message):
        sql(f"UPDATE zoneclf.zone_predictions SET {change}")
    assert Dataset("d").view("reviews").empty
