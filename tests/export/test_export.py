"""Every format is read back by another library, and compared with the file that was ingested."""

import csv
import io
import os
import zipfile

import geopandas
import networkx as nx
import openpyxl
import pandas as pd
import pyogrio
import pytest
import shapely
from lxml import etree
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from zoneclf import Dataset, InputError
from zoneclf.export import shapefile, spreadsheets, tables

NAME = """Łódź's "plans" <&>"""
TEXTS = ["=1+1", "@SUM(A1)", "- domy, żółte", "<r><t>x</t></r>", "[1]", "{=A1}", "https://example.org"]
HILUCS = ["5_ResidentialUse", "1_2_Forestry", None, *["3_TertiaryProduction"] * 4]


@pytest.fixture
def source():
    shapes = [shapely.box(x, 0, x + 50, 40) for x in range(0, 250, 50)]
    shapes += [shapely.LineString([(0, 0), (30, 40)]), shapely.Point(7, 7)]
    labels = ["housing", "forestry", None, *["services"] * 4]
    plan = geopandas.GeoDataFrame({"zone_id": ["007", "-5", *"cdefg"], "text": TEXTS, "label": labels}, geometry=shapes)
    return plan.set_geometry(plan.translate(500_000, 400_000), crs=2180).assign(storeys=3)


@pytest.fixture
def dataset(database, source, tmp_path_factory, monkeypatch):
    monkeypatch.setattr(tables, "BATCH_ROWS", 2)
    source.to_file(file := tmp_path_factory.mktemp("source") / "plan.gpkg")
    Dataset("other").ingest(file)
    (dataset := Dataset(NAME)).ingest(file, text_field="text")
    return dataset


def read_map(path):
    if path.suffix == ".gpkg":
        return pd.concat(geopandas.read_file(path, layer=name) for name in ("zones", "lines", "points"))
    if path.suffix == ".zip":
        layers = pd.concat(geopandas.read_file(path, layer=name) for name in ("zones", "lines", "points"))
        return layers.rename(columns={"class": "final_class"})
    return geopandas.read_parquet(path) if path.suffix == ".parquet" else geopandas.read_file(path)


def values(column):
    return [None if pd.isna(value) else value for value in column]


@pytest.mark.parametrize("suffix", ["gpkg", "parquet", "geojson", "fgb", "shp.zip"])
@pytest.mark.parametrize("crs", [None, "EPSG:2180"])
def test_a_map_holds_the_zones_with_their_codes(dataset, source, tmp_path, suffix, crs):
    assert dataset.export(tmp_path / f"x.{suffix}", crs=crs).zones == 7
    found = read_map(tmp_path / f"x.{suffix}").set_index("zone_id").loc[source.zone_id]
    assert found.crs.to_epsg() == (2180 if crs else 4326)
    assert (values(found.text), values(found.final_class), values(found.hilucs)) == (
        TEXTS,
        values(source.label),
        HILUCS,
    )
    assert found.to_crs(2180).hausdorff_distance(source, align=False).max() < 0.001
    assert [path.name for path in tmp_path.iterdir()] == [f"x.{suffix}"]


@pytest.mark.parametrize("suffix", ["gpkg", "FGB", "geojson", "shp.zip", "parquet", "xlsx", "csv", "gml", "qgz"])
def test_any_file_name_is_taken_literally(dataset, tmp_path, suffix):
    (neighbour := tmp_path / f"town.{suffix}").write_text("mine")
    names = [f"!town.{suffix}", f"a!b;c?/town.{suffix}", os.fsdecode(b"\xe9%20.") + suffix, f"{'n' * 247}.{suffix}"]
    for name in names:
        assert dataset.export(tmp_path / name).path.stat().st_size > 1000
    assert neighbour.read_text() == "mine"
    assert {x for x in tmp_path.rglob("*") if not x.is_dir()} == {neighbour, *(tmp_path / name for name in names)}


def test_a_shapefile_cuts_no_value_silently(dataset, sql, tmp_path, monkeypatch):
    text = "żółć " * 100 + "koniec"
    sql("UPDATE zoneclf_store.zone SET map_text = %s WHERE zone_id = '007'", text)
    result = dataset.export(tmp_path / "x.shp.zip")
    (zone,) = read_map(result.path).query("zone_id == '007'").itertuples()
    assert zone.text[-1] == "…"
    assert text.startswith(zone.text[:-1])
    assert 250 < len(zone.text.encode()) <= 254
    with zipfile.ZipFile(result.path) as archive:
        whole = pd.read_csv(io.BytesIO(archive.read("long_values.csv")))
        names = dict(line.split() for line in archive.read("fields.txt").decode().splitlines())
    assert whole.to_numpy().tolist() == [[zone.fid, "text", text]]
    assert (names["to_review"], "long_values.csv" in result.notes[0]) == ("needs_review", True)
    assert set(pyogrio.read_info(result.path, layer="zones")["fields"]) == names.keys() - {"length_m"}
    monkeypatch.setattr(shapefile, "FILE_BYTES", 1000)
    with pytest.raises(InputError, match="more than the 2 GB"):
        dataset.export(tmp_path / "y.zip")


def test_a_geopackage_has_a_typed_and_styled_layer_for_each_geometry_type(dataset, tmp_path):
    path = dataset.export(tmp_path / "x.gpkg").path
    kinds = {"zones": "MultiPolygon", "lines": "MultiLineString", "points": "MultiPoint", "layer_styles": None}
    assert dict(pyogrio.list_layers(path)) == kinds
    points = geopandas.read_file(path, layer="points", fid_as_index=True)
    assert dict(points.zone_id) == dict(dataset.zones().query("zone_id == 'g'").zone_id)
    style = etree.fromstring(geopandas.read_file(path, layer="layer_styles").styleQML[0])
    (symbol,) = style.xpath("//category[@value='forestry']/@symbol")
    assert style.xpath("//symbol[@name=$name]//Option[@name='color']/@value", name=symbol) == ["#14573A"]


def test_text_stays_text_in_csv(dataset, source, tmp_path):
    with dataset.export(tmp_path / "x.csv", crs="EPSG:2180").path.open(encoding="utf-8-sig", newline="") as file:
        by_id = {row["zone_id"]: row for row in csv.DictReader(file)}
    rows = [by_id[zone_id] for zone_id in source.zone_id]
    assert [row["text"] for row in rows] == ["'" + text for text in TEXTS[:3]] + TEXTS[3:]
    assert shapely.hausdorff_distance(shapely.from_wkt([row["wkt"] for row in rows]), source.geometry).max() < 0.001


def test_text_stays_text_in_xlsx(dataset, source, tmp_path):
    header, *cells = openpyxl.load_workbook(dataset.export(tmp_path / "x.xlsx", crs="EPSG:2180").path).active
    rows = [{name.value: cell for name, cell in zip(header, row, strict=True)} for row in cells]
    rows = [next(row for row in rows if row["zone_id"].value == zone_id) for zone_id in source.zone_id]
    assert [(row["text"].value, row["text"].data_type) for row in rows] == [(text, "s") for text in TEXTS]
    assert (
        source.distance(geopandas.GeoSeries([shapely.Point(r["x"].value, r["y"].value) for r in rows], crs=2180)).max()
        < 0.001
    )
    assert rows[0]["area_m2"].value == pytest.approx(2000, rel=0.002)


def test_what_a_sheet_cannot_hold_is_refused_and_the_old_file_stays(dataset, sql, tmp_path, monkeypatch):
    (path := tmp_path / "x.xlsx").write_text("old")
    sql("UPDATE zoneclf_store.zone SET map_text = repeat('a', 32768) WHERE zone_id = 'g'")
    with pytest.raises(InputError, match="over 32,767 characters"):
        dataset.export(path, overwrite=True)
    monkeypatch.setattr(spreadsheets, "XLSX_ROWS", 6)
    with pytest.raises(InputError, match="holds 6 rows, and there are 7"):
        dataset.export(path, overwrite=True)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("name", "crs", "message"),
    [
        ("x.dxf", None, "End it in one of"),
        ("x.shp", None, "End the name in .shp.zip"),
        ("x.gml", "+proj=tmerc +lon_0=19.5", "by its EPSG code"),
        ("x.gpkg", "EPSG:0", "no coordinate system for a map"),
        ("x.gpkg", "EPSG:4978", "no coordinate system for a map"),
        ("x.gpkg", "+proj=ortho +lat_0=-50 +lon_0=-160", "lie outside"),
        ("x.geojson", "+proj=tmerc +lon_0=19.5", "by its code"),
        ("x.graphml", "EPSG:2180", "without coordinates"),
    ],
)
def test_a_wrong_call_leaves_nothing(dataset, tmp_path, name, crs, message):
    with pytest.raises(InputError, match=message):
        dataset.export(tmp_path / name, crs=crs)
    assert not list(tmp_path.iterdir())


def test_a_file_is_replaced_only_when_asked_and_not_while_open(dataset, cli, tmp_path):
    (path := tmp_path / "x.gpkg").write_text("old")
    assert "--overwrite" in cli("export", "--dataset", NAME, "--out", path, status=2).stderr
    (log := tmp_path / "x.gpkg-wal").touch()
    with pytest.raises(InputError, match="open in another program"):
        dataset.export(path, overwrite=True)
    assert path.read_text() == "old"
    log.unlink()
    assert "7 zones" in cli("export", "--dataset", NAME, "--out", path, "--overwrite").stdout
    assert len(read_map(path)) == 7


def test_a_project_reads_its_own_dataset_and_holds_no_password(dataset, database, sql, tmp_path):
    password = conninfo_to_dict(database.url).get("password", "s3cret")
    path = Dataset(NAME, make_conninfo(database.url, password=password)).export(tmp_path / "x.qgz").path
    project = etree.fromstring(zipfile.ZipFile(path).read("x.qgs"))
    assert "password" not in etree.tostring(project, encoding="unicode")
    address, rest = project.xpath("string(//maplayer[layername='Predictions']/datasource)").split(" key=")
    assert conninfo_to_dict(address).items() >= {"dbname": conninfo_to_dict(database.url)["dbname"]}.items()
    assert sql(f"SELECT count(*) FROM zoneclf.zone_predictions WHERE {rest.partition('sql=')[2]}") == [(5,)]
    choices = project.xpath("//maplayer[layername='To review']//field[@name='reviewed_label']//Option[@value]/@name")
    assert choices == ["(no review)", "forestry", "housing", "services", "can't tell"]


def test_a_project_shows_overlays_apart_and_only_the_plans_in_force(dataset, source, sql, tmp_path):
    source[:2].assign(zone_id=["x", "y"], label="forestry").to_file(tmp_path / "old.gpkg")
    dataset.ingest(tmp_path / "old.gpkg", valid_from="1995-01-01", valid_to="2019-12-31", new_plan=True)
    dataset.review_overlay(dataset.zones().query("zone_id == 'e'").index[0], True)
    sql("UPDATE zoneclf_store.zone SET map_label = E'a\\x01b' WHERE zone_id = 'd'")
    project = etree.fromstring(zipfile.ZipFile(dataset.export(tmp_path / "x.qgz").path).read("x.qgs"))
    sources = {each.findtext("layername"): each.findtext("datasource") for each in project.iter("maplayer")}

    def shown(layer):
        condition = sources[layer].partition("sql=")[2]
        return {row[0] for row in sql(f"SELECT zone_id FROM zoneclf.zone_predictions WHERE {condition}")}

    assert [shown(x) for x in ("Predictions", "Overlays", "Not in force")] == [{"007", "-5", *"cd"}, {"e"}, {*"xy"}]
    query = sources["Hectares by class"].partition('table="')[2][:-1].replace('\\"', '"')
    totals = sql(f"SELECT hectares, percent FROM {query} totals WHERE class = 'forestry'")
    assert totals == [(0.2, 25)]


def test_frames_hold_all_geometry_types(dataset, source):
    zones = dataset.predictions().set_index("zone_id").loc[source.zone_id]
    assert (values(zones.text), values(zones.final_class)) == (TEXTS, values(source.label))
    assert list(zones.attributes) == [{"storeys": 3}] * 7
    assert zones.to_crs(2180).hausdorff_distance(source, align=False).max() < 0.001
    assert dataset.neighbours().empty
    dataset.graph()
    edges, zones = dataset.neighbours(), dataset.zones()
    assert list(edges.shared_length_m) == pytest.approx([40] * 8, rel=0.002)
    assert shapely.contains(zones.geometry[edges.zone_fid].array, shapely.get_point(edges.geometry.array, 0)).all()
    with pytest.raises(InputError, match=r"no view 'zone'.*zone_predictions"):
        dataset.view("zone")


def test_the_graph_is_the_same_in_every_form(towns, sql, tmp_path):
    edges = pytest.approx(
        {(a, b): w for a, b, w in sql("SELECT zone_fid, neighbour_fid, weight FROM zoneclf.zone_neighbours")}
    )
    assert nx.get_edge_attributes(towns.to_networkx(), "weight") == edges
    assert nx.get_edge_attributes(nx.read_graphml(towns.export(tmp_path / "x.graphml").path, int), "weight") == edges
    (towns.export(tmp_path / "x.graph").path / "notes.txt").write_text("mine")
    folder = towns.export(tmp_path / "x.graph", overwrite=True).path
    assert dict(pd.read_parquet(folder / "edges.parquet").set_index(["source", "target"]).weight) == edges
    assert (folder / "notes.txt").read_text() == "mine"
