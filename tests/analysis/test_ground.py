"""Areas, borders and overlaps, against plane geometry in the plans' own coordinates."""

import random
from collections import Counter

import geopandas
import psycopg
import pytest
from shapely import LineString, Point, box

from zoneclf import Dataset, InputError

SCALE = 0.9993  # of EPSG:2180 on its central meridian
AREAS = "SELECT CASE WHEN overlap THEN 'overlap' ELSE final_class END, area_m2 FROM zoneclf.area_by_class({})"


def on_ground(areas):
    return pytest.approx({name: area / SCALE**2 for name, area in areas.items()}, rel=2e-4, abs=0.5)


@pytest.mark.parametrize("seed", range(4))
def test_areas_equal_a_count_of_cells(add_plan, analyst, seed):
    chance, claims = random.Random(seed), {}
    for number, year in enumerate([2001, 2005, 2005, 2010, None]):
        zones = []
        for _ in range(4):
            label, x, y, size = chance.choice("abc"), chance.randrange(12), chance.randrange(12), chance.randint(2, 6)
            zones.append((label, box(10 * x, 10 * y, 10 * (x + size), 10 * (y + size))))
            for cell in [(x + i, y + j) for i in range(size) for j in range(size)]:
                claims.setdefault(cell, []).append((year, label))
        add_plan(f"p{number}", zones, valid_from=year and f"{year}-01-01")

    def counted(cells):
        areas = Counter()
        for zones in map(claims.get, cells):
            newest = max(year or 0 for year, _ in zones)
            standing = [label for year, label in zones if year in (None, newest)]
            areas[standing[0] if len(standing) == 1 else "overlap"] += 100
        return on_ground(areas)

    assert dict(analyst(AREAS.format("'d'"))) == counted(claims)
    window = "'d', polygon => public.ST_MakeEnvelope(500030, 400030, 500100, 400100, 2180)"
    assert dict(analyst(AREAS.format(window))) == counted(cell for cell in claims if min(cell) >= 3 and max(cell) < 10)
    by_region = Counter()
    for number in range(5):
        by_region.update(dict(analyst(AREAS.format(f"'d', 'p{number}'"))))
    assert by_region == counted(claims)


def test_only_plans_in_force_count(add_plan, analyst):
    add_plan("base", [("farm", box(0, 0, 100, 100))], valid_from="2000-01-01")
    add_plan("expired", [("mine", box(0, 0, 50, 100))], valid_from="2005-01-01", valid_to="2009-12-31")
    add_plan("future", [("homes", box(0, 0, 10, 100))], valid_from="2999-01-01")
    assert dict(analyst(AREAS.format("'d'"))) == on_ground({"farm": 10_000})
    assert dict(analyst(AREAS.format("'d', on_day => '2009-12-31'"))) == on_ground({"farm": 5000, "mine": 5000})
    assert dict(analyst(AREAS.format("'d', on_day => '2999-01-01'"))) == on_ground({"farm": 9000, "homes": 1000})


def test_a_clean_map_has_no_overlap_after_reprojection(add_plan, analyst):
    add_plan("south", [("road", box(0, 0, 1000, 10))])
    add_plan("north", [("homes", box(x, y, x + 100, y + 50)) for x in range(0, 1000, 100) for y in (-50, 10)])
    assert dict(analyst(AREAS.format("'d'"))) == on_ground({"road": 10_000, "homes": 100_000})
    assert analyst("SELECT * FROM zoneclf.plan_overlaps('d')") == []


def test_a_polygon_keeps_its_straight_edges_in_any_system(add_plan):
    add_plan("p", [("farm", box(0, 0, 100, 100)), (None, box(100, 0, 200, 100)), ("well", Point(5, 5))])
    wide = geopandas.GeoSeries([box(400_000, 399_000, 600_000, 400_040)], crs=2180)
    for polygon in (wide, wide.to_crs("+proj=tmerc +lon_0=19 +ellps=GRS80")):
        areas = Dataset("d").area_by_class(polygon=polygon).fillna({"final_class": "none"})
        assert dict(zip(areas.final_class, areas.area_m2, strict=True)) == on_ground({"farm": 4000, "none": 4000})
        assert list(areas.share) == pytest.approx([0.5, 0.5], abs=1e-3)
    with pytest.raises(InputError, match="needs a coordinate system"):
        Dataset("d").area_by_class(polygon=wide[0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("'e'", "no dataset 'e'"),
        ("'d', 'q'", "no region 'q'"),
        ("'d', polygon => 'POLYGON((0 0, 1 0, 1 1, 0 0))'", "no SRID"),
        ("'d', polygon => 'SRID=4326;POINT(19 52)'", "no area"),
    ],
)
def test_a_mistake_is_no_empty_answer(add_plan, analyst, arguments, message):
    add_plan("p", [("farm", box(0, 0, 100, 100))])
    with pytest.raises(psycopg.errors.InvalidParameterValue, match=message):
        analyst(AREAS.format(arguments))


def test_plan_overlaps_name_the_newer_plan(add_plan):
    add_plan("a", [("farm", box(0, 0, 50, 100)), ("farm", box(50, 0, 100, 100))], valid_from="2000-01-01")
    add_plan("b", [("homes", box(40, 0, 60, 10))], valid_from="2010-01-01", valid_to="2011-01-01")
    add_plan("c", [("mine", box(90, 90, 150, 150))])
    found = Dataset("d").plan_overlaps().fillna({"newer_plan": ""})
    assert found[["plan", "other_plan", "newer_plan", "both_in_force"]].values.tolist() == [
        ["a", "b", "b", False],
        ["a", "c", "", True],
    ]
    assert dict(enumerate(found.area_m2)) == on_ground({0: 200, 1: 100})
    assert list(found.to_crs(2180).area) == pytest.approx([200, 100], abs=0.1)


def test_borders_count_each_metre_once_and_follow_reviews(add_plan, analyst, sql):
    row = [("homes", box(0, 0, 100, 70)), ("homes", box(100, 0, 200, 70)), ("works", box(200, 0, 300, 40))]
    add_plan("p", [*row, ("homes", LineString([(0, 0), (9, 9)])), ("works", LineString([(9, 9), (20, 9)]))])
    add_plan("gone", [("mine", box(0, 70, 100, 90))], valid_to="2001-01-01")
    Dataset("d").graph()
    borders = "SELECT final_class, neighbour_class, round(length_m) FROM zoneclf.class_borders ORDER BY 1, 2"
    assert analyst(borders) == [("homes", "homes", 70), ("homes", "works", 40), ("works", "homes", 40)]
    sql("UPDATE zoneclf.zone_predictions SET reviewed_label = 'homes' WHERE label = 'works'")
    assert analyst(borders) == [("homes", "homes", 110)]
