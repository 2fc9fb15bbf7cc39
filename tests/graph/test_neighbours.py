"""The graph against answers from Shapely, libpysal and pyproj, on maps drawn in metres and stored in degrees."""

import itertools
import json
import math
from concurrent.futures import ThreadPoolExecutor

import geopandas
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import shapely
from libpysal.graph import Graph
from pyproj import Geod, Transformer
from shapely import LineString, Point, Polygon, box
from shapely.affinity import rotate, scale, translate

from zoneclf.errors import InputError
from zoneclf.graph import build
from zoneclf.pipeline import Dataset
from zoneclf.pipeline.graph import refresh_graph, refresh_shapes

GEOD = Geod(ellps="WGS84")


class Map:
    """A dataset whose zones are drawn in metres around a place, and named by their numbers."""

    def __init__(self, sql, name="d", place=(19, 52)):
        self.sql, self.name, self.dataset = sql, name, Dataset(name)
        self.degrees = Transformer.from_crs(f"+proj=tmerc +lon_0={place[0]} +lat_0={place[1]}", 4326, always_xy=True)
        sql("INSERT INTO zoneclf_store.dataset (name) VALUES (%s)", name)

    def columns(self, shape):
        geom = shapely.transform(shape, self.degrees.transform, interleaved=False)
        dimension = shapely.get_dimensions(geom)
        area = abs(GEOD.geometry_area_perimeter(geom)[0]) if dimension == 2 else 0
        length = GEOD.geometry_length(geom.boundary if dimension == 2 else geom)
        wkb = shapely.to_wkb(shapely.set_srid(geom, 4326), hex=True, include_srid=True)
        return area, length, *(wkb if dimension == each else None for each in (2, 1, 0))

    def add(self, shapes, plan="p"):
        self.sql(
            "INSERT INTO zoneclf_store.plan (dataset, name) VALUES (%s, %s) ON CONFLICT DO NOTHING", self.name, plan
        )
        for number, shape in shapes.items() if isinstance(shapes, dict) else enumerate(shapes):
            self.sql(
                """INSERT INTO zoneclf_store.zone
                   (plan_id, dataset, plan, region, zone_id, area_m2, perimeter_m, geom, line_geom, point_geom)
                   SELECT id, dataset, name, name, %s, %s, %s, ST_Multi(%s), ST_Multi(%s), ST_Multi(%s)
                   FROM zoneclf_store.plan WHERE (dataset, name) = (%s, %s)""",
                *(str(number), *self.columns(shape), self.name, plan),
            )
        return self

    def redraw(self, number, shape):
        self.sql(
            """UPDATE zoneclf_store.zone SET (area_m2, perimeter_m, geom, line_geom, point_geom)
               = (%s, %s, ST_Multi(%s), ST_Multi(%s), ST_Multi(%s)) WHERE (dataset, zone_id) = (%s, %s)""",
            *(*self.columns(shape), self.name, str(number)),
        )

    def delete(self, number):
        self.sql("DELETE FROM zoneclf_store.zone WHERE (dataset, zone_id) = (%s, %s)", self.name, str(number))

    def read(self, column, view="zone_neighbours"):
        rows = self.sql(
            f"""SELECT a.zone_id::int, b.zone_id::int, {column} FROM zoneclf.{view} e
                LEFT JOIN zoneclf_store.zone a ON a.fid = zone_fid
                LEFT JOIN zoneclf_store.zone b ON b.fid = neighbour_fid
                WHERE e.dataset = %s""",
            self.name,
        )
        return {(a, b): value for a, b, value in rows}

    def lengths(self, **options):
        self.dataset.graph(**options)
        found = self.read("shared_length_m")
        assert found == {(b, a): length for (a, b), length in found.items()}
        return {(a, b): length for (a, b), length in found.items() if a < b}


def voronoi(count=120, size_m=600):
    points = shapely.multipoints(np.random.default_rng(1).uniform(0, size_m, (count, 2)))
    cells = shapely.get_parts(shapely.voronoi_polygons(points))
    return list(shapely.intersection(cells, box(0, 0, size_m, size_m), grid_size=1e-6))


def bricks():
    """Every corner is a T-junction."""
    return [
        box(300 * x + 110 * (y % 2), 80 * y, 300 * (x + 1) + 110 * (y % 2), 80 * (y + 1)) for x, y in np.ndindex(4, 4)
    ]


def squares(side=8, size_m=40):
    return [box(size_m * x, size_m * y, size_m * (x + 1), size_m * (y + 1)) for x, y in np.ndindex(side, side)]


def libpysal_lengths(shapes):
    found = Graph.build_contiguity(geopandas.GeoSeries(shapes), rook=True, strict=True, by_perimeter=True).adjacency
    return {(a, b): length for (a, b), length in found.items() if a < b and length > 0}


@pytest.mark.parametrize("tolerance", [0, 0.5])
@pytest.mark.parametrize("coverage", [voronoi, bricks, squares])
def test_a_reprojected_coverage_agrees_with_libpysal(sql, coverage, tolerance):
    found = Map(sql).add(coverage()).lengths(tolerance=tolerance)
    assert found == pytest.approx(libpysal_lengths(coverage()), rel=2e-4, abs=1e-5)


@pytest.mark.parametrize("coverage", [voronoi, bricks, squares])
def test_the_default_survives_jitter(sql, coverage):
    chance, true = np.random.default_rng(2), libpysal_lengths(coverage())
    found = Map(sql).add([translate(each, *chance.uniform(-0.15, 0.15, 2)) for each in coverage()]).lengths()
    assert {pair for pair, length in true.items() if length > 2} <= found.keys() <= true.keys()
    assert np.median([abs(length / true[pair] - 1) for pair, length in found.items()]) < 0.02


@pytest.mark.parametrize("place", [(0, 0), (-122, 38), (151, -34), (16, 78), (179, -85)])
@pytest.mark.parametrize("shift_m", [0, 0.2])
def test_lengths_are_true_metres_anywhere(sql, place, shift_m):
    pair = [rotate(each, 35, (0, 0)) for each in (box(-50, 0, 0, 3000), box(shift_m, 0, 150, 3000))]
    drawn = Map(sql, place=place).add(pair)
    assert drawn.lengths() == pytest.approx({(0, 1): 3000}, rel=1e-3)
    assert drawn.read("weight") == pytest.approx({(0, 1): 3000 / 6100, (1, 0): 3000 / 6300}, rel=1e-3)


CASES = {
    "enclave": ([box(0, 0, 90, 90) - box(30, 30, 60, 60), box(30, 30, 60, 60), box(500, 0, 510, 10)], {(0, 1): 120}),
    "multipolygon": ([box(0, 0, 10, 10) | box(20, 0, 30, 10), box(10, 0, 20, 10)], {(0, 1): 20}),
    "on top": ([box(0, 0, 90, 90), box(30, 30, 60, 60), box(0, 0, 90, 90), box(0.1, 0.1, 20, 20)], {}),
    "clockwise": ([box(0, 0, 10, 10, ccw=False), box(10, 0, 20, 10)], {(0, 1): 10}),
    "sliver between": ([box(0, 0, 10, 50), box(10, 0, 10.2, 50), box(10.2, 0, 20, 50)], {(0, 1): 50, (1, 2): 50}),
    "wedge between": (
        [
            Polygon([(0, 0), (50, 0), (100, 0), (100, -20), (0, -20)]),
            Polygon([(50, 0), (100, 0), (100, 1)]),
            Polygon([(0, 0), (50, 0), (100, 1), (100, 20), (0, 20)]),
        ],
        {(0, 1): 50, (0, 2): 50, (1, 2): 50.01},
    ),
    "too far": ([box(0, 0, 10, 10), box(10.6, 0, 20, 10)], {}),
    "widening gap": ([box(0, -9, 100, 0), Polygon([(0, 0), (100, 1), (100, 9), (0, 9)])], {(0, 1): 50}),
    "shifted copy": ([box(0, 0, 10, 10), box(10, 0, 20, 10), box(10.1, 0, 20, 10)], {(0, 1): 10, (0, 2): 10}),
    "shifted copy beside a zone stored twice": (
        [box(0, 0, 10, 10), box(10, 0, 20, 10), box(10, 0, 20, 10), box(10.1, 0, 20, 10)],
        {(0, 1): 10, (0, 2): 10, (0, 3): 10},
    ),
    "thin spike along the boundary": (
        [
            Polygon([(0, 0), (10, 0), (10, 10), (0, 10)]),
            Polygon([(10, 0), (20, 0), (20, 10), (10.3, 10), (10.3, 1), (10.2, 1), (10.2, 10), (10, 10)]),
        ],
        {(0, 1): 10},
    ),
    "repeated corner": ([Polygon([(0, 0), (9, 0), (9, 9), (9, 9)]), Polygon([(9, 9), (9, 9), (20, 9), (20, 20)])], {}),
}


@pytest.mark.parametrize("case", CASES)
def test_awkward_polygons(sql, case):
    shapes, expected = CASES[case]
    assert Map(sql).add(shapes).lengths() == pytest.approx(expected, rel=2e-3)


def wavy_strips(chance, vertices=700):
    """Give strips between wavy lines, and the lines. Each strip has its own copy of some vertices, up to 5 cm off."""
    x = np.arange(vertices) * 6.0
    lines = [np.c_[x, 1500 * n + 40 * np.sin(x / chance.uniform(50, 200))] for n in range(5)]
    rings = [np.r_[lower, upper[::-1]] for lower, upper in itertools.pairwise(lines)]
    for ring in rings:
        moved = chance.random(len(ring)) < 0.05
        ring[moved, 1] += chance.uniform(-0.05, 0.05, moved.sum())
    return [Polygon(np.roll(ring, chance.integers(len(ring)), axis=0)) for ring in rings], lines


@pytest.mark.parametrize("seed", range(2))
def test_long_boundaries_that_agree_in_places_count_once_in_any_chunks(sql, monkeypatch, seed):
    strips, lines = wavy_strips(np.random.default_rng(seed))
    monkeypatch.setattr(build, "CHUNK_VERTICES", 10**6)
    together = Map(sql).add(strips).lengths()
    assert together == pytest.approx({(n, n + 1): LineString(lines[n + 1]).length for n in range(3)}, rel=5e-4)
    monkeypatch.setattr(build, "CHUNK_VERTICES", 400)
    apart = Map(sql, "apart").add(strips)
    assert apart.lengths() == together
    assert apart.read("ST_Length(e.geom::geography)", "shared_boundaries") == pytest.approx(together, rel=5e-4)


def test_tolerance_zero_links_neither_across_a_gap_nor_an_overlap(sql):
    hook = box(100, 0, 200, 100) | box(90, 80, 100, 90)
    assert Map(sql).add([box(0, 0, 100, 100), hook, box(-50, 0, -0.01, 100)]).lengths(tolerance=0) == {}


def test_other_plans_are_neighbours_and_other_datasets_are_not(sql):
    Map(sql, "other").add({9: box(0, 10, 10, 20)})
    drawn = Map(sql).add([box(0, 0, 10, 10)])
    assert drawn.lengths() == {}
    assert drawn.add({1: box(10, 0, 20, 10)}, "q").lengths() == pytest.approx({(0, 1): 10}, rel=1e-3)


def test_a_gap_links_across_unzoned_ground_only(sql):
    row = [box(0, 0, 50, 40), box(62, 10, 100, 60), box(103, 20, 105, 50), box(108, 20, 150, 50), box(200, 0, 250, 50)]
    drawn = Map(sql).add(row)
    assert drawn.lengths() == {}
    assert drawn.lengths(gap=20) == pytest.approx({(0, 1): 30, (1, 2): 30, (2, 3): 30}, rel=1e-3)


def test_a_huge_zone_and_a_road_with_many_neighbours(sql):
    plots = [box(10 * n, 0, 10 * n + 9, 20) for n in range(200)]
    road = box(0, -10, 2000, -0.1).segmentize(0.2)
    found = Map(sql).add([road, *plots]).lengths()
    assert found == pytest.approx({(0, n): 9 for n in range(1, 201)}, rel=1e-3)


def test_a_long_zigzag_that_cannot_be_simplified(sql):
    zigzag = [(20 * n, 30 * (n % 2)) for n in range(598)]  # both rings are then cut at the same vertices
    sides = [Polygon([*zigzag, (zigzag[-1][0], y), (0, y)]) for y in (-100, 100)]
    assert Map(sql).add(sides).lengths() == pytest.approx({(0, 1): (len(zigzag) - 1) * math.hypot(20, 30)}, rel=1e-4)


def test_a_zone_with_hundreds_of_enclaves(sql):
    holes = [each.buffer(-15, join_style="mitre") for each in squares(15)]
    found = Map(sql).add([box(0, 0, 600, 600) - shapely.union_all(holes), *holes]).lengths()
    assert found == pytest.approx({(0, n): 40 for n in range(1, 226)}, rel=1e-3)


def test_points_form_the_gabriel_graph(sql):
    points = np.random.default_rng(3).uniform(0, 9000, (70, 2)).round()
    expected = {}
    for a, b in itertools.permutations(range(len(points)), 2):
        to_a, to_b = (points[end] - np.delete(points, [a, b], axis=0) for end in (a, b))
        cosines = (to_a * to_b).sum(axis=1) / np.hypot(*to_a.T) / np.hypot(*to_b.T)
        if (distance := math.dist(points[a], points[b])) <= 2000 and cosines.min() > math.cos(math.radians(89)):
            expected[a, b] = 1 / distance
    totals = {a: sum(value for (zone, _), value in expected.items() if zone == a) for a, _ in expected}
    drawn = Map(sql).add(shapely.points(points))
    drawn.lengths()
    assert drawn.read("weight") == pytest.approx({(a, b): v / totals[a] for (a, b), v in expected.items()}, rel=2e-3)


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        ([(0, 0)], set()),
        ([(0, 0), (0, 10), (0, 30)], {(0, 1), (1, 2)}),
        ([(0, 0), (0, 0), (50, 0)], {(0, 1), (0, 2), (1, 2)}),
        ([(0, 0), (0, 10), (10, 10), (10, 0)], {(0, 1), (1, 2), (2, 3), (0, 3)}),
    ],
)
def test_degenerate_points(sql, points, expected):
    assert Map(sql).add(shapely.points(points)).lengths().keys() == expected


def test_lines_meet_at_nodes_and_not_at_bridges(sql):
    main, onward, side = [(0, 0), (20, 0), (100, 0)], [(100, 0), (200, 0)], [(50, 0.3), (50, 80)]
    crossing, bridge = [(20, -9), (20, 0), (20, 9)], [(80, -9), (80, 9)]
    drawn = Map(sql).add([LineString(each) for each in (main, onward, side, crossing, bridge)])
    assert drawn.lengths().keys() == {(0, 1), (0, 2), (0, 3)}
    assert drawn.read("weight") == pytest.approx({(0, n): 1 / 3 for n in (1, 2, 3)} | {(n, 0): 1 for n in (1, 2, 3)})


def random_shape(chance):
    x, y = chance.integers(4, size=2) * 10
    width, height = chance.choice([0.3, 10, 10, 10, 20], 2)
    shift = chance.choice([0, 0, 0.2])
    polygon = box(x + shift, y, x + width, y + height).segmentize(10)
    line = LineString([(x + shift, y), (x + width, y + 10 * chance.integers(2))])
    return [polygon, polygon, line, Point(x * 90, y * 70)][chance.integers(4)]


@pytest.mark.parametrize(("seed", "rule"), list(enumerate([{}, {}, {"tolerance": 0}, {"gap": 15}])))
def test_any_history_ends_like_a_build_from_nothing(sql, monkeypatch, seed, rule):
    chance, edited = np.random.default_rng(seed), Map(sql)
    shapes = {number: random_shape(chance) for number in range(40)}
    edited.add(shapes)
    for step in range(6):
        with monkeypatch.context() as patch:
            patch.setattr(build, "CHUNK_VERTICES", 400)
            gone, redrawn = chance.choice(list(shapes), 2, replace=False).tolist()
            edited.dataset.graph(**rule)
            del shapes[gone]
            edited.delete(gone)
            shapes |= {redrawn: random_shape(chance), 100 + step: random_shape(chance)}
            edited.redraw(redrawn, shapes[redrawn])
            edited.add({100 + step: shapes[100 + step]}, f"plan {step % 2}").lengths()
        fresh = Map(sql, f"fresh {step}").add(dict(reversed(shapes.items())))
        assert fresh.lengths(**rule)
        assert edited.read("ARRAY[shared_length_m, weight]") == fresh.read("ARRAY[shared_length_m, weight]")
        assert set(map(frozenset, edited.read(1, "graph_lines"))) == set(map(frozenset, fresh.read(1)))


def test_only_changed_edges_are_written_and_outdate_predictions(sql):
    drawn = Map(sql).add([box(10 * n, 0, 10 * n + 10, 10) for n in range(30)])
    drawn.lengths()
    sql(
        """INSERT INTO zoneclf_store.prediction (fid, run_id, zone_revision, model_id, confidence, uncertainty,
                                                 needs_review, unfamiliar, calibrated, predicted, probabilities)
           SELECT fid, 1, revision, 1, 1, 0, false, false, false, 'a', '{1}' FROM zoneclf_store.zone"""
    )
    drawn.redraw(0, box(-20, 0, 10, 10))
    assert sql("SELECT plans_to_graph FROM zoneclf.status") == [(1,)]
    result = drawn.dataset.graph()
    assert (result.zones_checked, result.edges_changed) == (2, 1)
    assert drawn.read("weight")[0, 1] == pytest.approx(10 / 80, rel=1e-3)
    outdated = "SELECT zone_id FROM zoneclf_store.prediction JOIN zoneclf_store.zone USING (fid) WHERE outdated"
    assert sql(outdated) == [("0",)]
    assert sql("SELECT 'graph' = ANY (out_of_date) FROM zoneclf.status") == [(False,)]


def test_removing_a_plan_relinks_the_points_of_another(sql):
    drawn = Map(sql).add([Point(0, 0), Point(100, 0)]).add({2: Point(50, 1)}, "q")
    assert drawn.lengths().keys() == {(0, 2), (1, 2)}
    sql("DELETE FROM zoneclf_store.plan WHERE name = 'q'")
    refresh_graph(drawn.dataset, 0.5, 0)
    assert drawn.read("weight") == {(0, 1): 1, (1, 0): 1}
    sql("DELETE FROM zoneclf_store.dataset")
    for table in ("edge", "edge_line", "vacated"):
        assert sql(f"SELECT * FROM zoneclf_store.{table}") == []


def test_another_rule_changes_no_setting_and_is_dropped_when_unused(sql):
    drawn = Map(sql).add([box(0, 0, 10, 10), box(11, 0, 20, 10)])
    assert drawn.lengths() == {}
    assert refresh_graph(drawn.dataset, 2, 0) == refresh_graph(drawn.dataset, 2, 0)
    assert sql("SELECT count(*) FROM zoneclf.runs") == [(2,)]
    assert sql("SELECT count(*) FROM zoneclf_store.edge") == [(2,)]
    assert drawn.lengths() == {}
    assert sql("SELECT count(*) FROM zoneclf_store.edge") == [(0,)]


def test_shapes(sql):
    shapes = [box(0, 0, 50, 50), rotate(box(0, 0, 100, 25), 30), LineString([(0, 0), (0, 9)]), Point(0, 0)]
    drawn = Map(sql).add(shapes)
    refresh_shapes(drawn.dataset)
    measures = "SELECT compactness, elongation FROM zoneclf_store.shape ORDER BY fid"
    expected = [(math.pi / 4, 0), (4 * math.pi * 2500 / 250**2, 0.75), (0, 1), (0, 0)]
    assert np.array(sql(measures)) == pytest.approx(np.array(expected), abs=1e-3)
    drawn.redraw(0, box(0, 0, 50, 25))
    refresh_shapes(drawn.dataset)
    assert sql(measures)[0][1] == pytest.approx(0.5, abs=1e-3)


def test_a_dense_outline_keeps_its_elongation(sql):
    oval = rotate(scale(box(0, 0, 300, 60).buffer(20, 500), 1, 0.5), 20)
    refresh_shapes(Map(sql).add([oval]).dataset)
    assert sql("SELECT elongation FROM zoneclf_store.shape") == [(pytest.approx(1 - 50 / 340, abs=1e-3),)]


def test_a_second_thread_builds_under_the_lock_that_the_first_holds(sql):
    drawn = Map(sql).add(squares())
    with drawn.dataset.locked(), ThreadPoolExecutor(1) as thread, drawn.dataset.recorded("embed", {}):
        assert thread.submit(drawn.dataset.graph).result(60).edges_changed == 2 * 2 * 8 * 7
        thread.submit(refresh_shapes, drawn.dataset).result(60)
    assert sql("SELECT count(*) FROM zoneclf_store.shape") == [(64,)]


def test_exports_name_each_zones_plan_and_region(towns, sql, tmp_path):
    names = {fid: (plan, region) for fid, plan, region in sql("SELECT fid, plan, region FROM zoneclf.zones")}
    for graph in (towns.to_networkx(), nx.read_graphml(towns.export(tmp_path / "x.graphml").path, int)):
        assert {fid: (node["plan"], node["region"]) for fid, node in graph.nodes(data=True)} == names
    nodes = pd.read_parquet(towns.export(tmp_path / "x.graph").path / "nodes.parquet")
    assert {node.fid: (node.plan, node.region) for node in nodes.itertuples()} == names


@pytest.mark.parametrize(("view", "kind"), [("graph_lines", "LINESTRING"), ("shared_boundaries", "MULTILINESTRING")])
def test_line_views_are_typed_and_indexed(sql, view, kind):
    drawn = Map(sql).add([box(0, 0, 10, 30), box(10, 0, 50, 30), box(0, 30.2, 10, 60)])
    drawn.lengths()
    expected = {(0, 1): 25, (0, 2): 30.1} if view == "graph_lines" else {(0, 1): 30, (0, 2): 10}
    assert drawn.read("ST_Length(e.geom::geography)", view) == pytest.approx(expected, rel=1e-3)
    assert sql("SELECT type, srid FROM geometry_columns WHERE f_table_name = %s", view) == [(kind, 4326)]
    sql("SET enable_seqscan = off")
    plan = sql(f"EXPLAIN SELECT fid FROM zoneclf.{view} WHERE geom && ST_MakeEnvelope(0, 0, 1, 1, 4326)")
    assert any("Index Cond" in line and "&&" in line for (line,) in plan)


def test_the_command_remembers_its_rule_and_refuses_a_bad_one(sql, cli):
    drawn = Map(sql).add([box(0, 0, 10, 10), box(11, 0, 20, 10)])
    assert json.loads(cli("graph", "--dataset", "d", "--tolerance", "2", "--json").stdout)["edges_changed"] == 2
    assert drawn.lengths() == pytest.approx({(0, 1): 10}, rel=1e-3)
    for wrong in (-1, math.nan, 1000):
        with pytest.raises(InputError, match="from 0 to 50"):
            drawn.dataset.graph(tolerance=wrong)
