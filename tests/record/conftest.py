"""Small towns of square zones, in a dataset that has classes and needs no model."""

import geopandas
import pandas as pd
import pytest
from shapely import box

from zoneclf import Dataset

CLASSES = ["farms", "homes", "shops", "works"]
NAMES = {"A": "Agricultural", "R": "Residential", "C": "Commercial", "I": "Industrial"}


class Town:
    """The dataset `d`, and maps for it in metres of EPSG:2180."""

    def __init__(self, folder, sql):
        self.folder, self.sql, self.dataset = folder, sql, Dataset("d")
        sql("INSERT INTO zoneclf_store.dataset (name) VALUES ('d')")
        sql("INSERT INTO zoneclf_store.class (dataset, name, position) SELECT 'd', unnest(%s::text[]), 1", CLASSES)

    @staticmethod
    def zones(*zones, **columns):
        """Make a map from (symbol, shape) pairs."""
        symbols, shapes = zip(*zones, strict=True)
        usual = {"symbol": symbols, "name": [NAMES.get(symbol) for symbol in symbols]}
        return geopandas.GeoDataFrame(usual | columns, geometry=list(shapes), crs=2180)

    def row(self, symbols, **columns):
        """Make a row of one-hectare squares, one for each symbol."""
        return self.zones(*((s, box(100 * n, 0, 100 * n + 100, 100)) for n, s in enumerate(symbols)), **columns)

    def save(self, zones, name="town", north=0):
        path = self.folder / f"{name}.gpkg"
        path.parent.mkdir(exist_ok=True)
        path.unlink(missing_ok=True)
        zones.set_geometry(zones.translate(500_000, 400_000 + north)).to_file(path, index=False)
        return path

    def load(self, zones, name="town", north=0, **options):
        [report] = self.dataset.ingest(self.save(zones, name, north), **options).plans
        return report

    def table(self, name="labels.csv", **columns):
        pd.DataFrame(columns).to_csv(self.folder / name, index=False)
        return self.folder / name

    def along(self, column="final_class"):
        """List a column of the zones from west to east."""
        query = (
            f"SELECT {column} FROM zoneclf.zone_predictions ORDER BY round(ST_X(ST_Centroid(geom))::numeric, 5), fid"
        )
        return [value for (value,) in self.sql(query)]

    def review(self, position, label, **options):
        return self.dataset.review(self.along("fid")[position], label, **options)

    def states(self):
        return [state for (state,) in self.sql("SELECT state FROM zoneclf.reviews ORDER BY review_id")]


@pytest.fixture
def town(tmp_path, sql):
    return Town(tmp_path, sql)
