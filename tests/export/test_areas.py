"""`areas` and `changes`, on plots of one hectare. EPSG:2180 shrinks them by 0.14% here."""

import json
from datetime import date, timedelta

import geopandas
import pandas as pd
import pytest
import shapely

from zoneclf import InputError


def hectares(frame, *keys):
    return pytest.approx(dict(frame.fillna({"final_class": "-"}).set_index(list(keys)).hectares), rel=0.002)


def test_areas_by_region_reach_the_terminal_and_a_sheet(update, plots, cli, tmp_path):
    town = update(plots.assign(region=[*"NSSSSS"]))
    town.review_overlay(town.zones().query("zone_id == 'f'").index[0], True)
    printed = cli("areas", "--dataset", "town", "--by", "region", "--out", tmp_path / "x.xlsx").stdout
    assert ["S", "forestry", "1.00", "25.0%", "0.0%"] in [line.split() for line in printed.splitlines()]
    found = pd.read_excel(tmp_path / "x.xlsx")
    south = {("S", name): 1 for name in ("housing", "services", "forestry", "agriculture", "-")}
    assert hectares(found, "region", "final_class") == {("N", "housing"): 1, **south}
    assert list(found.overlay_name.dropna()) == ["X"]
    with pytest.raises(InputError, match="no outlines"):
        town.areas(out=tmp_path / "x.gpkg")
    with pytest.raises(InputError, match="--on-day"):
        town.areas(on_day="01/02/2024")


def test_each_parcel_has_its_rows_and_its_fields(town, cli, tmp_path):
    shapes = [shapely.box(500_150, 400_000, 500_225, 400_200), shapely.box(500_000, 0, 500_010, 10), None]
    fields = {"number": ["007", "=1", "lost"], "share": pd.array([1, None, 3])}
    parcels = geopandas.GeoDataFrame(fields, geometry=shapes, crs=2180).to_crs(3857)
    parcels.to_file(tmp_path / "parcels.gpkg")
    file = (tmp_path / "parcels.gpkg").rename(tmp_path / "!parcels.gpkg")
    expected = {("007", "housing"): 0.5, ("007", "services"): 0.25, ("=1", "-"): 0, ("lost", "-"): 0}
    assert hectares(town.areas(within=parcels), "number", "final_class") == expected
    rows = json.loads(cli("areas", "--dataset", "town", "--within", file, "--json").stdout)
    assert hectares(pd.DataFrame(rows), "number", "final_class") == expected
    assert [(row["feature"], row["feature_share"]) for row in rows] == [(1, 1), (1, 1), (2, None), (3, 3)]
    for name in ("x.gpkg", "x.shp.zip", "x.geojson"):
        town.areas(within=file, out=tmp_path / name)
        found = geopandas.read_file(tmp_path / name)
        assert list(found.to_crs(2180).area[:3]) == pytest.approx([15_000, 15_000, 100], rel=0.01)
    with pytest.raises(InputError, match="no polygons"):
        town.areas(within=parcels.centroid)


@pytest.mark.parametrize("suffix", ["gpkg", "fgb", "parquet", "shp.zip", "csv", "xlsx"])
def test_changes_are_written_with_their_ground(town, plots, update, tmp_path, suffix):
    assert town.changes(out=tmp_path / f"none.{suffix}").empty
    rezoned = plots.replace({"1-2": "P", "Woods": "Factories", "forestry": "services"})
    update(rezoned).changes(since=date.today(), out=(path := tmp_path / f"x.{suffix}"))
    readers = {"csv": pd.read_csv, "xlsx": pd.read_excel, "parquet": geopandas.read_parquet}
    (row,) = (found := readers.get(suffix, geopandas.read_file)(path)).itertuples()
    assert (row.old_symbol, row.new_symbol, row.old_class, row.new_class) == ("1-2", "P", "forestry", "services")
    assert row.hectares == pytest.approx(1, rel=0.002)
    if suffix not in ("csv", "xlsx"):
        assert found.to_crs(2180).geometry[0].hausdorff_distance(plots.geometry[3]) < 0.01


def test_changes_since_a_day(town, plots, update, cli):
    update(plots.replace({"1-2": "P", "Woods": "Factories", "forestry": "services"}))
    assert "1-2 (forestry)  P (services)      1.00" in cli("changes", "--dataset", "town").stdout
    assert town.changes(since=date.today() + timedelta(1)).empty
    with pytest.raises(InputError, match="YYYY-MM-DD"):
        town.changes(since="01/02/2024")
