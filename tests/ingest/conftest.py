"""Small maps, made on the spot."""

import geopandas
import pytest
import shapely

from zoneclf.pipeline import Dataset

EAST, NORTH = 500_000, 300_000  # in EPSG:2180, near Gliwice


@pytest.fixture
def dataset(database):
    return Dataset("test", database.url)


@pytest.fixture
def blocks():
    """Give a function that makes a row of squares of 100 m, each with an id, a symbol and a text."""

    def make(count=4, *, row=0, **columns):
        north = NORTH + 1000 * row
        squares = [shapely.box(EAST + 100 * n, north, EAST + 100 * (n + 1), north + 100) for n in range(count)]
        usual = {
            "zone_id": [f"{n:03}" for n in range(count)],
            "symbol": [f"{n}MN" for n in range(count)],
            "text": [f"zabudowa śródmiejska {n}" for n in range(count)],
        }
        return geopandas.GeoDataFrame({**usual, **columns}, geometry=squares, crs=2180)

    return make


@pytest.fixture
def save(tmp_path):
    """Give a function that writes zones to a file under the test's folder."""

    def write(zones, name="plan.gpkg", **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if "layer" not in options:
            path.unlink(missing_ok=True)
        if path.suffix == ".parquet":
            zones.to_parquet(path, **options)
        else:
            zones.to_file(path, **options)
        return path

    return write
