"""The weighted graph, beside libpysal and a plain spatial join. Our time includes the lines that the map views show."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import geopandas
import shapely
from libpysal.graph import Graph

from benchmarks.harness import REAL_SETS, Comparison, Timing, main, measure, scratch_database, scratch_folder
from zoneclf.db import Database
from zoneclf.pipeline import Dataset
from zoneclf.synthetic import Recipe, write_file

Lengths = dict[tuple[int, int], float]

# The peers get the zones ready in one metric system, indexed and analysed, none of which is timed.
PREPARE = """
    CREATE TABLE plain AS SELECT fid, ST_MakeValid(ST_Transform(geom, {srid})) AS geom FROM zoneclf.zones;
    CREATE INDEX ON plain USING gist (geom);
    ANALYZE;
    SET jit = off;
"""
PLAIN_JOIN = """
    CREATE TABLE plain_edge AS
    SELECT a.fid AS a, b.fid AS b, ST_Length(ST_Intersection(a.geom, b.geom)) AS length_m
    FROM plain a JOIN plain b ON a.fid < b.fid AND ST_Touches(a.geom, b.geom)
"""
FORGET = "TRUNCATE zoneclf_store.edge, zoneclf_store.edge_line, zoneclf_store.progress"
OURS = "SELECT zone_fid, neighbour_fid, shared_length_m FROM zoneclf.zone_neighbours WHERE zone_fid < neighbour_fid"


def run(data: Path) -> Iterator[Comparison]:
    """Time the default rule on synthetic coverages, on one huge road, and on the real sets."""
    for zones in (200, 4_000, 40_000):
        path = write_file(scratch_folder() / f"graph-{zones}.gpkg", Recipe(zones, vertices=64, words=3))
        yield from _compare(f"{zones:,} synthetic zones", path, libpysal=True)
    yield from _compare("a road of 100,000 vertices with 2,000 neighbours", _road(), repeats=1)
    for name, file in REAL_SETS.items():
        yield from _compare(name, data / file)


def _road() -> Path:
    plots = [shapely.box(10 * n, 0, 10 * n + 10, 30) for n in range(2000)]
    road = shapely.Polygon([*((x / 5, -12) for x in range(98_000)), *((10 * n, 0) for n in range(2000, -1, -1))])
    path = scratch_folder() / "graph-road.gpkg"
    geopandas.GeoSeries([road, *plots], crs=2180).translate(500_000, 400_000).to_file(path)
    return path


def _compare(name: str, path: Path, *, repeats: int = 2, libpysal: bool = False) -> Iterator[Comparison]:
    with scratch_database() as database, database.connect() as connection:
        dataset = Dataset("benchmark", database.url)
        dataset.ingest(path)
        srid = geopandas.read_file(path, rows=100).estimate_utm_crs().to_epsg()
        connection.execute(PREPARE.format(srid=srid))
        _, ours = measure(dataset.graph, repeats, before=partial(connection.execute, FORGET))
        found = _lengths(database, OURS)
        forget = partial(connection.execute, "DROP TABLE IF EXISTS plain_edge")
        _, theirs = measure(partial(connection.execute, PLAIN_JOIN), repeats, before=forget)
        exact = _lengths(database, "SELECT * FROM plain_edge WHERE length_m > 0")
        yield Comparison("graph", name, "plain join", theirs, ours, _agreement(found, exact))
        if libpysal:
            exact, theirs = _libpysal(database)
            yield Comparison("graph", name, "libpysal", theirs, ours, _agreement(found, exact))


def _libpysal(database: Database) -> tuple[Lengths, Timing]:
    """Give the result of the faster of its two builders."""
    with database.connect() as connection:
        rows = connection.execute("SELECT fid, ST_AsBinary(geom) AS wkb FROM plain").fetchall()
    zones = geopandas.GeoSeries.from_wkb([row["wkb"] for row in rows], index=[row["fid"] for row in rows])
    builds = [measure(partial(Graph.build_contiguity, zones, by_perimeter=True, strict=each)) for each in (True, False)]
    graph, timing = min(builds, key=lambda build: build[1].seconds)
    return {(a, b): length for (a, b), length in graph.adjacency.items() if a < b and length > 0}, timing


def _lengths(database: Database, query: str) -> Lengths:
    with database.connect() as connection:
        return {(a, b): length for a, b, length in map(dict.values, connection.execute(query))}


def _agreement(ours: Lengths, theirs: Lengths) -> str:
    both = ours.keys() & theirs.keys()
    equal = sum(abs(ours[pair] / theirs[pair] - 1) < 0.005 for pair in both)
    return f"{len(both):,} of its {len(theirs):,} pairs, {equal:,} within 0.5%, and {len(ours) - len(both):,} more"


if __name__ == "__main__":
    main(run)
