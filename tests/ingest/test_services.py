"""Web services: MapServer and pygeoapi themselves, where installed, and ArcGIS as its REST reference describes it."""

import hashlib
import json
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import shapely

from zoneclf.errors import InputError

COUNT = 23
ROWS = [(f"{n}MN", f"zabudowa śródmiejska {n}") for n in range(COUNT)]
TOKEN = "t0ps3cret"


def assert_whole(found):
    assert sorted(found.rows) == sorted(ROWS)
    assert found.areas_m2 == pytest.approx([10_014] * COUNT, rel=1e-3)
    assert shapely.get_coordinates(found.shapes).mean(axis=0) == pytest.approx([19.016, 50.567], abs=0.002)


class ArcGis:
    """A feature service with a layer of zones, 3, and one of points."""

    def __init__(self, zones):
        self.features = [
            {
                "attributes": {"OBJECTID": 2 * n + 1, "symbol": zone.symbol, "text": n},
                "geometry": {"rings": [list(zone.geometry.exterior.coords)[::-1]]},
            }
            for n, zone in enumerate(zones.itertuples())
        ]
        codes = [{"code": n, "name": text} for n, text in enumerate(zones.text)]
        self.fields = [
            {"name": "OBJECTID", "type": "esriFieldTypeOID"},
            {"name": "symbol", "type": "esriFieldTypeString"},
            {"name": "text", "type": "esriFieldTypeInteger", "domain": {"type": "codedValue", "codedValues": codes}},
        ]
        self.layer = {"name": "Zoning", "geometryType": "esriGeometryPolygon", "fields": self.fields}
        self.layer |= {"maxRecordCount": 5, "advancedQueryCapabilities": {"supportsPagination": True}}
        self.fault = lambda query, page: page

    def __call__(self, request):
        body = json.dumps(self.answer(urlsplit(request.path).path.partition("Server")[2], request.query)).encode()
        tag = hashlib.sha256(body).hexdigest()
        return (304, {}, b"") if request.headers["If-None-Match"] == tag else (200, {"ETag": tag}, body)

    def answer(self, path, query):
        if query.get("token") != TOKEN:
            return {"error": {"code": 498, "message": f"Invalid token {query.get('token')}", "details": []}}
        if not path:
            labels = {"id": 0, "name": "Labels", "geometryType": "esriGeometryPoint"}
            return {"layers": [labels, {"id": 3, "name": "Zoning", "geometryType": "esriGeometryPolygon"}]}
        if path == "/3":
            return self.layer
        found = self.features if query["where"] == "1=1" else self.features[:7]
        if "returncountonly" in query:
            return {"count": len(found)}
        if "returnidsonly" in query:
            return {"objectIdFieldName": "OBJECTID", "objectIds": [each["attributes"]["OBJECTID"] for each in found]}
        if "resultoffset" in query and "advancedQueryCapabilities" not in self.layer:
            return {"error": {"code": 400, "message": "Pagination is not supported."}}
        if "objectids" in query:
            found = [each for each in found if str(each["attributes"]["OBJECTID"]) in query["objectids"].split(",")]
        found = found[int(query.get("resultoffset", 0)) :]
        page = {"spatialReference": {"wkid": 2180}, "fields": self.fields, "features": found[:5]}
        return self.fault(query, page | ({"exceededTransferLimit": True} if len(found) > 5 else {}))


@pytest.fixture
def arcgis(blocks, serve):
    url, asked = serve(service := ArcGis(blocks(COUNT)))
    return service, f"{url}/arcgis/rest/services/Town/FeatureServer", asked


@pytest.mark.parametrize("can_page", [True, False])
@pytest.mark.parametrize("path", ["?", "/3?", "/3/query?where=1%3D1&outFields=*&resultRecordCount=2&f=geojson&"])
def test_arcgis(read, arcgis, path, can_page):
    service, url, _ = arcgis
    if not can_page:
        del service.layer["advancedQueryCapabilities"]
    assert_whole(read(f"{url}{path}token={TOKEN}"))


def test_arcgis_keeps_the_users_filter_and_hides_the_token(read, arcgis):
    _, url, _ = arcgis
    assert read(f"{url}/3/query?where=OBJECTID<14&token={TOKEN}").rows == ROWS[:7]
    with pytest.raises(InputError, match=r"498 Invalid token \*\*\*"):
        read(f"{url}/3?token=expired")


@pytest.mark.parametrize("has_edit_date", [True, False])
def test_arcgis_is_fetched_again_only_after_an_edit(read, arcgis, has_edit_date):
    service, url, asked = arcgis
    service.layer["editingInfo"] = {"lastEditDate": 1} if has_edit_date else {}
    read(address := f"{url}/3?token={TOKEN}")
    asked.clear()
    assert_whole(read(address))
    assert [bool(each.headers["If-None-Match"]) for each in asked] == [True] * (1 if has_edit_date else 7)
    service.features[-1]["attributes"]["symbol"] = "ZP"
    service.layer["editingInfo"] = {"lastEditDate": 2} if has_edit_date else {}
    assert read(address).rows[-1][0] == "ZP"


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda service, page: page | {"features": []}, "gave 15 of the 23"),
        (lambda service, page: page | {"features": service.features[:5]}, "gave 15 of the 23"),
        (lambda service, page: {"error": {"code": 500, "message": "Error performing query"}}, "500 Error performing"),
    ],
)
def test_a_partial_answer_changes_nothing(dataset, sql, arcgis, fault, message):
    service, url, _ = arcgis
    address = f"{url}?token={TOKEN}"
    assert dataset.ingest(address, layer="zoning").plans[0].zones == COUNT
    service.features[0]["attributes"]["symbol"] = "ZP"
    service.fault = lambda query, page: fault(service, page) if query["resultoffset"] == "15" else page
    with pytest.raises(InputError, match=message):
        dataset.ingest(address, layer="zoning")
    assert sorted(sql("SELECT symbol, text FROM zoneclf.zones")) == sorted(ROWS)


def test_a_next_page_is_asked_of_the_named_host_alone(read, blocks, serve):
    features = json.loads(blocks(COUNT).to_crs(4326).to_json())["features"]
    elsewhere, strays = serve(lambda _: (404, {}, b""))

    def answer(request):
        start = int(request.query.get("after", 0))
        links = [{"rel": "next", "href": f"{elsewhere}/inner?after={start + 10}"}] if start + 10 < COUNT else []
        page = {"type": "FeatureCollection", "features": features[start : start + 10], "links": links}
        return (200, {}, json.dumps(page).encode()) if request.query.get("api_key") == TOKEN else (401, {}, b"")

    url, _ = serve(answer)
    assert_whole(read(f"{url}/zones?api_key={TOKEN}"))
    assert strays == []


MAPFILE = """MAP NAME "town" EXTENT 400000 200000 600000 400000 PROJECTION "init=epsg:2180" END
  WEB METADATA "ows_enable_request" "*" "ows_title" "Town" "ows_srs" "EPSG:{crs}" "wfs_maxfeatures" "5"
    "oga_max_limit" "5" "oga_enable_request" "*" "ows_onlineresource" "{url}/wfs"
    "oga_onlineresource" "{url}/town/ogcapi" END END
  {layers}
END"""
LAYER = """LAYER NAME "{name}" TYPE POLYGON CONNECTIONTYPE OGR CONNECTION "{path}" PROJECTION "init=epsg:2180" END
    TEMPLATE "none" METADATA "gml_include_items" "all" "gml_featureid" "zone_id" "ows_title" "{name}" END END"""


@pytest.fixture
def mapserver(blocks, save, serve, tmp_path):
    """Give a function that starts MapServer with two layers and at most 5 features a page."""
    if not (program := shutil.which("mapserv")):
        pytest.skip("MapServer is not installed; Debian has it as cgi-mapserver")
    (config := tmp_path / "mapserver.conf").write_text(
        f'CONFIG ENV MS_MAP_NO_PATH "1" END MAPS town "{tmp_path}/town.map" END END'
    )

    def run(request):
        parts = urlsplit(request.path)
        query = parts.query + ("&f=json" if "ogcapi" in parts.path else "&map=town")
        environment = {"REQUEST_METHOD": "GET", "QUERY_STRING": query, "MAPSERVER_CONFIG_FILE": str(config)}
        environment |= {"PATH_INFO": parts.path} if "ogcapi" in parts.path else {}
        head, _, body = subprocess.run(program, env=environment, capture_output=True).stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(headers.pop("Status", "200")[:3]), headers, body

    def start(crs=2180):
        url, _ = serve(run)
        paths = {"zones": save(blocks(COUNT), "zones.geojson"), "wards": save(blocks(1), "wards.geojson")}
        layers = "\n".join(LAYER.format(name=name, path=path) for name, path in paths.items())
        (tmp_path / "town.map").write_text(MAPFILE.format(url=url, crs=crs, layers=layers))
        return url

    return start


@pytest.mark.parametrize(("version", "crs"), [("2.0.0", 2180), ("1.1.0", 4326), ("1.0.0", 2180)])
def test_wfs(read, mapserver, version, crs):
    box = "0,0,900000,900000" + (",urn:ogc:def:crs:EPSG::2180" if version > "1.0.0" else "")  # it pins the version
    assert_whole(read(f"{mapserver(crs)}/wfs?service=WFS&version={version}&typeName=zones&bbox={box}"))


def test_a_wfs_with_several_layers(read, mapserver):
    url = mapserver()
    with pytest.raises(InputError, match="--layer: ms:zones, ms:wards"):
        read(f"{url}/maps?SERVICE=WFS&REQUEST=GetCapabilities")
    assert read(f"{url}/wfs", layer="wards").rows == ROWS[:1]


def test_mapservers_ogc_api(read, mapserver):
    assert_whole(read(f"{mapserver()}/town/ogcapi", layer="zones"))


@pytest.fixture
def pygeoapi(blocks, save, serve, tmp_path):
    if not (program := shutil.which("pygeoapi")):
        pytest.skip("pygeoapi is not on the PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, about = f"http://127.0.0.1:{port}", {"title": "Zones", "description": "Zones", "keywords": ["zones"]}
    provider = {"type": "feature", "name": "GeoJSON", "id_field": "zone_id"}
    provider["data"] = str(save(blocks(COUNT).to_crs(4326), "zones.geojson"))
    extents = {"spatial": {"bbox": [18, 50, 20, 51]}}
    config = {
        "server": {"url": url, "language": "en-US", "encoding": "utf-8", "limits": {"max_items": 5}, "map": {}},
        "logging": {"level": "ERROR"},
        "metadata": {"identification": about | {"url": url}},
        "resources": {"zones": {"type": "collection", **about, "extents": extents, "providers": [provider]}},
    }
    (tmp_path / "config.yml").write_text(json.dumps(config))
    (tmp_path / "openapi.yml").write_text("{}")
    files = {"PYGEOAPI_CONFIG": str(tmp_path / "config.yml"), "PYGEOAPI_OPENAPI": str(tmp_path / "openapi.yml")}
    command = [Path(program).with_name("flask"), "--app", "pygeoapi.flask_app:APP", "run", "--port", str(port)]
    with subprocess.Popen(command, env=os.environ | files) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.1)
            yield url
        finally:
            server.terminate()


def test_pygeoapi(read, pygeoapi):
    for path in ("", "/collections", "/collections/zones?f=html", "/collections/zones/items?f=json&limit=4"):
        assert_whole(read(pygeoapi + path))
