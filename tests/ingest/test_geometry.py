"""Coordinates, repairs and measures, against PostGIS."""

import geopandas
import numpy as np
import pytest
import shapely

from zoneclf.errors import InputError


@pytest.fixture
def ingest_wkt(dataset, tmp_path):
    def run(shapes, **options):
        rows = "".join(f'{n},"{shape}"\n' for n, shape in enumerate(shapes))
        (path := tmp_path / "plan.csv").write_text(f"zone_id,WKT\n{rows}")
        return dataset.ingest(path, **{"crs": "EPSG:3857", **options}).plans[0]

    return run


def test_faulty_geometry_is_repaired_or_recorded(ingest_wkt, sql):
    report = ingest_wkt(
        [
            "POLYGON ZM ((0 0 1 2, 100 0 1 2, 100 100 1 2, 0 100 1 2, 0 0 1 2))",
            "POLYGON ((0 0, 100 100, 100 0, 0 100, 0 0))",
            "GEOMETRYCOLLECTION (POINT (500 0), POLYGON ((0 0, 100 0, 0 100, 0 0)), LINESTRING (0 0, -50 -50))",
            "CURVEPOLYGON (CIRCULARSTRING (0 0, 200 0, 0 0))",
            "POLYGON ((0 0, 100 0, 100 100, 0 100))",
            "POLYGON ((0 0, 100 0, 0 0, 0 0))",
            "POLYGON EMPTY",
            "",
            "POLYGON ((0 0, 1e30 0, 0 1e30, 0 0))",
            "POLYGON ((0 0, 100",
        ]
    )
    areas = sql("SELECT ST_Area(ST_Transform(geom, 3857)) FROM zoneclf.zones WHERE ST_IsValid(geom) ORDER BY zone_id")
    assert [area for (area,) in areas] == pytest.approx([10_000, 5000, 5000, np.pi * 100**2, 10_000], rel=2e-3)
    assert sql("SELECT feature_number, zone_id, reason FROM zoneclf.rejected_features ORDER BY 1") == [
        (6, "5", "the geometry has no area or length"),
        (7, "6", "the geometry is missing or cannot be read"),
        (8, "7", "the geometry is missing or cannot be read"),
        (9, "8", "the coordinates cannot lie in EPSG:3857"),
        (10, "9", "the geometry is missing or cannot be read"),
    ]
    assert (report.zones, report.repaired, report.rejected) == (5, 3, 5)


def test_points_and_lines(ingest_wkt, sql):
    ingest_wkt(["POINT Z (10 20 5)", "LINESTRING (0 0, 300 0)", "MULTIPOINT (0 0, 5 5)"])
    assert sql("SELECT zone_id, ST_NumGeometries(geom) FROM zoneclf.point_zones ORDER BY 1") == [("0", 1), ("2", 2)]
    assert sql("SELECT zone_id, length_m FROM zoneclf.line_zones") == [("1", pytest.approx(300))]
    fids = sql("SELECT fid FROM zoneclf_store.zone ORDER BY zone_id")
    ingest_wkt(["POINT (10.5 20)", "LINESTRING (0 0, 150 0.3, 300 0)", "MULTIPOINT (0 0, 5 5)"])
    assert sql("SELECT fid FROM zoneclf_store.zone ORDER BY zone_id") == fids


def test_measures_are_geodesic(dataset, sql, save):
    random = np.random.default_rng(0)
    shapes = []
    for size in 10 ** random.uniform(-3, 0.7, 1500):  # more than a batch, from a field to a province
        corners = random.uniform((-170, -75), (170, 75)) + random.uniform(0, size, (5, 2))
        hull = shapely.convex_hull(shapely.multipoints(corners))
        shapes += [
            hull.difference(hull.centroid.buffer(size / 100)).segmentize(size / 20),
            shapely.LineString(corners[:2]),
        ]
    dataset.ingest(save(geopandas.GeoDataFrame(geometry=shapes, crs=4326)))
    [errors] = sql(
        """SELECT count(*), max(abs(area_m2 / ST_Area(geom::geography) - 1)),
                  max(abs(perimeter_m / coalesce(ST_Perimeter(geom::geography), ST_Length(line_geom::geography)) - 1))
           FROM zoneclf_store.zone"""
    )
    assert errors == (3000, pytest.approx(0, abs=1e-3), pytest.approx(0, abs=1e-3))


@pytest.mark.parametrize("crs", [4326, 3857, 2177, 25834, "+proj=tmerc +lon_0=19 +datum=WGS84 +units=us-ft"])
def test_any_coordinate_system_gives_the_same_place(dataset, sql, blocks, save, crs):
    dataset.ingest(save(blocks(1).to_crs(crs)))
    [(off_m,)] = sql(
        "SELECT ST_Centroid(ST_Transform(geom, 2180)) <-> ST_Point(500050, 300050, 2180) FROM zoneclf.zones"
    )
    assert off_m < 0.01


def swapped(zones):
    return zones.set_geometry(zones.transform(lambda points: points[:, ::-1]))


@pytest.mark.parametrize(("crs", "options"), [(2177, {}), (4258, {}), (2180, {"swap_axes": True})])
def test_swapped_axes(dataset, sql, blocks, save, crs, options):
    [report] = dataset.ingest(save(swapped(blocks(1).to_crs(crs))), **options).plans
    assert sql("SELECT round(ST_XMin(ST_Transform(geom, 2180))) FROM zoneclf.zones") == [(500_000,)]
    assert bool(report.notes) != bool(options)


@pytest.mark.parametrize(("true", "declared"), [(2180, 4326), (4326, 2180), (4326, 3857), (2177, 2180)])
def test_coordinates_that_cannot_lie_in_the_declared_system(dataset, sql, blocks, save, true, declared):
    path = save(blocks().to_crs(true).set_crs(declared, allow_override=True))
    with pytest.raises(InputError, match=f"cannot lie in EPSG:{declared}"):
        dataset.ingest(path)
    dataset.ingest(path, crs=f"EPSG:{true}")
    assert sql("SELECT round(min(ST_XMin(ST_Transform(geom, 2180)))) FROM zoneclf.zones") == [(500_000,)]
