"""File to indexed PostGIS table, in EPSG:4326 with valid geometry: zoneclf, GeoPandas and ogr2ogr.

zoneclf and GeoPandas run in this process with their libraries loaded. ogr2ogr is a command, so its time includes its
start. Only zoneclf also measures zones, hashes them for later stages, and fingerprints the file.
"""

import os
import threading
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from unittest import mock

import geopandas
import psycopg
import sqlalchemy

from benchmarks.harness import REAL_SETS, Comparison, Timing, call, main, measure, scratch_database, scratch_folder
from zoneclf.db import Database
from zoneclf.db.binaries import install
from zoneclf.ingest.sources import Files
from zoneclf.pipeline import Dataset
from zoneclf.synthetic import Recipe, write_file

SYNTHETIC_ZONES = (200, 2_000, 20_000, 200_000)
TOTALS = "SELECT count(*), sum(ST_Area(geom)) FROM {} WHERE ST_Area(geom) > 0"

Loader = Callable[[Path, Database], None]


def with_zoneclf(file: Files, database: Database) -> None:
    Dataset("benchmark", database.url).ingest(file)


def with_geopandas(file: Path, database: Database) -> None:
    zones = geopandas.read_file(file, use_arrow=True).to_crs(4326).rename_geometry("geom")
    if zones.has_z.any():
        zones["geom"] = zones.force_2d()
    invalid = ~zones.is_valid
    zones.loc[invalid, "geom"] = zones[invalid].make_valid(method="structure", keep_collapsed=False)
    engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=partial(psycopg.connect, database.url))
    zones.to_postgis("peer", engine, schema="public")
    engine.dispose()


def with_ogr2ogr(prefix: Path, file: Path, database: Database) -> None:
    options = "-f PostgreSQL -nln public.peer -lco GEOMETRY_NAME=geom -nlt GEOMETRY -dim XY -makevalid -t_srs EPSG:4326"
    settings = {
        "PG_USE_COPY": "YES",
        "PROJ_DATA": prefix / "share/proj",
        "GDAL_DRIVER_PATH": prefix / "lib/gdalplugins",
    }
    command = [prefix / "bin/ogr2ogr", *options.split(), "-gt", "unlimited", f"PG:{database.url}", file]
    call(command, **{name: str(value) for name, value in settings.items()})


def time_load(load: Loader, file: Files, table: str, repeats: int) -> tuple[Timing, int, float]:
    """Give the best time of a load into an empty database, with the zones' number and area."""
    timings = []
    for _ in range(repeats):
        with scratch_database() as database, database.connect() as connection:
            timings.append(measure(partial(load, file, database))[1])
            [totals] = connection.execute(TOTALS.format(table))
    return min(timings, key=lambda timing: timing.seconds), totals["count"], totals["sum"]


def compare(name: str, file: Path, repeats: int, source: Files | None = None) -> Iterator[Comparison]:
    """Time the peers on a file, and zoneclf on that or on another source of the same zones."""
    ogr2ogr = partial(with_ogr2ogr, install("gdal-3.12", ("libgdal-core 3.12.*", "libgdal-pg 3.12.*")))
    ours, zones, area = time_load(with_zoneclf, file if source is None else source, "zoneclf.zones", repeats)
    peers = {"GeoPandas to_postgis": with_geopandas} if source is None else {}
    for peer, load in (peers | {"ogr2ogr": ogr2ogr}).items():
        theirs, their_zones, their_area = time_load(load, file, "public.peer", repeats)
        agreement = f"{zones:,} and {their_zones:,} zones; areas differ by {abs(area / their_area - 1):.3%}"
        yield Comparison("Ingest", name, peer, theirs, ours, agreement)


def other_sources(file: Path, zones: int) -> Iterator[Comparison]:
    """Time the same zones in other formats, as a GeoDataFrame, and at an address on loopback."""
    frame = geopandas.read_file(file)
    for suffix, driver in ((".geojson", "GeoJSON"), (".gml", "GML"), (".kml", "LIBKML")):
        frame.to_file(other := file.with_suffix(suffix), driver=driver)
        yield from compare(f"{driver.removeprefix('LIB')}, {zones:,} zones", other, 1, other)
    yield from compare(f"GeoDataFrame, {zones:,} zones", file, 1, frame)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=file.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with mock.patch.dict(os.environ, ZONECLF_HOME=str(scratch_folder()), no_proxy="127.0.0.1"):
            yield from compare(
                f"address, {zones:,} zones", file, 1, f"http://127.0.0.1:{server.server_port}/{file.name}"
            )
        server.shutdown()


def unpacked(file: Path) -> Path:
    """Unpack a zipped GeoPackage, which would slow the peers down far more than it does zoneclf."""
    if file.suffix != ".zip":
        return file
    with zipfile.ZipFile(file) as archive:
        return Path(archive.extract(archive.namelist()[0], scratch_folder()))


def run(data: Path) -> Iterator[Comparison]:
    for name, file in REAL_SETS.items():
        yield from compare(name, unpacked(data / file), repeats=2)
    for zones in SYNTHETIC_ZONES:
        write_file(file := scratch_folder() / f"synthetic-{zones}.gpkg", Recipe(zones=zones))
        yield from compare(f"synthetic, {zones:,} zones", file, repeats=2 if zones < 100_000 else 1)
        yield from other_sources(file, zones) if zones <= 20_000 else ()
        file.unlink()


if __name__ == "__main__":
    main(run)
