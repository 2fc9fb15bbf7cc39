"""Wrong input gets a message that names the cause, and changes nothing."""

import json
import sqlite3
import threading
import zipfile
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from zoneclf.errors import InputError
from zoneclf.ingest import limits


@pytest.fixture
def refused(dataset, sql):
    def check(path, message, **options):
        with pytest.raises(InputError, match=message):
            dataset.ingest(path, **options)
        assert sql("SELECT * FROM zoneclf_store.dataset") == []

    return check


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text_field": "opis"}, "no field 'opis'. The fields are: zone_id, symbol, text"),
        ({"layer": "other"}, "The layers are: plan"),
        ({"where": "nonsense ="}, "--where nonsense = cannot be applied"),
        ({"where": "symbol = 'x'"}, "leaves nothing"),
        ({"crs": "EPSG:1"}, "EPSG:1 is unknown"),
        ({"encoding": "klingon"}, "no encoding"),
        ({"profile": "xplan"}, "No layer fits"),
        ({"valid_from": "01/02/2024"}, "YYYY-MM-DD"),
        ({"valid_from": "2024-02-01", "valid_to": "2024-01-01"}, "before it starts"),
    ],
)
def test_wrong_options(refused, blocks, save, options, message):
    refused(save(blocks()), message, **options)


@pytest.mark.parametrize(("sidecar", "message"), [(".prj", "no coordinate system.*--crs"), (".dbf", "no .dbf")])
def test_a_missing_sidecar(refused, blocks, save, sidecar, message):
    (path := save(blocks(), "plan.shp")).with_suffix(sidecar).unlink()
    refused(path, message)


@pytest.mark.parametrize("name", ["gpkg", "geojson", "gml", "fgb", "parquet", "shp.zip", "shp", "dbf"])
def test_a_truncated_file(refused, blocks, save, name):
    path = save(blocks(3000), f"plan.{name.replace('dbf', 'shp')}")
    cut = path.with_name(f"plan.{name}")
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size * 2 // 3])
    refused(path, "cannot be|damaged|cut short")


def test_a_geojson_feature_without_its_type_is_not_dropped(refused, blocks, save):
    path = save(blocks(), "plan.geojson")
    path.write_text(path.read_text().replace('"type": "Feature",', "", 1))
    refused(path, "Only 3 of its 4 features")


def test_a_missing_file(cli, tmp_path):
    assert "no such file" in cli("ingest", tmp_path / "plan.shp", "--dataset", "test", status=2).stderr


@pytest.mark.parametrize("limit", ["FILE_BYTES", "ZONE_VERTICES", "TEXT_CHARACTERS", "ARCHIVE_MEMBERS"])
def test_limits(refused, blocks, save, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 3)
    refused(save(blocks(), "plan.shp.zip"), "limit")


def test_an_archive_that_unpacks_to_far_too_much(refused, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SMALL_ARCHIVE_BYTES", 1000)
    with zipfile.ZipFile(path := tmp_path / "plan.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("plan.shp", bytes(10**6))
    refused(path, "over the limit")


@pytest.mark.parametrize("name", ["link.vrt", "link.geojson", "link.gml", "link.gpkg"])
def test_a_file_that_points_to_another(refused, blocks, save, tmp_path, name):
    layer = f'<OGRVRTLayer name="plan"><SrcDataSource>{save(blocks())}</SrcDataSource></OGRVRTLayer>'
    (path := tmp_path / name).write_text(f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>")
    refused(path, "other files")
    with zipfile.ZipFile(packed := tmp_path / "link.zip", "w") as archive:
        archive.write(path, "plan.shp")
    refused(packed, "other files")


def test_a_geopackage_with_a_table_from_another_file(refused, blocks, save):
    with closing(sqlite3.connect(path := save(blocks()))) as file:
        file.executescript(
            """PRAGMA writable_schema = ON; INSERT INTO sqlite_master
            VALUES ('table', 'v', 'v', 0, 'CREATE VIRTUAL TABLE v USING VirtualOGR(a.shp)');"""
        )
    refused(path, "other files")


@pytest.fixture
def web(monkeypatch):
    """A server of the test's own, and the requests that reach it."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def test_links_to_the_network_are_not_followed(dataset, refused, sql, blocks, save, web):
    url, requests = web
    refused(f"/vsicurl/{url}/plan.geojson", "Download")
    geojson = save(blocks().to_crs(4326), "a.geojson")
    geojson.write_text(
        json.dumps(
            {**json.loads(geojson.read_text()), "crs": {"type": "link", "properties": {"href": url, "url": url}}}
        )
    )
    gml = save(blocks(row=1), "b.gml")
    schema = f"{url}/wfs?SERVICE=WFS&amp;REQUEST=DescribeFeatureType&amp;TYPENAME=b"
    link = f'<ogr:more xmlns:xlink="http://www.w3.org/1999/xlink" xlink:href="{url}/more.gml#a"/><ogr:text>'
    gml.write_text(gml.read_text().replace("b.xsd", schema).replace("<ogr:text>", link))
    assert len(dataset.ingest([geojson, gml]).plans) == 2
    assert requests == []


def test_xml_entities(refused, blocks, save, tmp_path):
    (other := tmp_path / "other.txt").write_text("private")
    declaration, rest = (path := save(blocks(), "plan.gml")).read_text().split("\n", 1)
    entity = f'<!DOCTYPE a [<!ENTITY other SYSTEM "{other.as_uri()}">]>'
    path.write_text(declaration + entity + rest.replace("zabudowa", "&other;"))
    refused(path, "other files")
