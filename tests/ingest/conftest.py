"""Small maps, made on the spot."""

import threading
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import geopandas
import pytest
import shapely

from zoneclf import web
from zoneclf.ingest import layout, sources
from zoneclf.ingest.readers import geometry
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


@dataclass
class Reading:
    """What an ingest would store, read without a database."""

    rows: list  # each zone's symbol and text
    areas_m2: list
    attributes: list
    notes: str
    shapes: list


@pytest.fixture
def read():
    """Give a function that reads the zones of one source as an ingest does."""

    def zones(file, roles=("symbol", "text"), **options):
        [source] = sources.find(file, layer=options.get("layer"))
        found = Reading([], [], [], "", [])
        with layout.open_source(source, options) as layers:
            for layer in layout.zone_layers(source, layers, options):
                for batch in layer.batches():
                    shapes = geometry.clean(batch.wkb, layer.projection)
                    found.rows += zip(*(layer.fields.read(role, batch) for role in roles), strict=True)
                    found.areas_m2 += shapes.area_m2.tolist()
                    found.attributes += layer.fields.attributes(batch)
                    found.shapes += list(shapely.from_wkb(shapes.ewkb))
                found.notes += " ".join(layer.notes())
        return found

    return zones


@pytest.fixture
def serve(monkeypatch, tmp_path):
    """Give a function that starts a server on loopback, and gives its address and the requests that reach it.

    `answer(request)` gives the status, the headers and the body.
    """
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(web, "PAUSES_S", (0.01, 0.02))
    monkeypatch.setenv("ZONECLF_HOME", str(tmp_path / "home"))

    def start(answer):
        requests = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.query = {key.lower(): value for key, value in parse_qsl(urlsplit(self.path).query)}
                requests.append(self)
                status, headers, body = answer(self)
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                with suppress(ConnectionError):
                    self.wfile.write(body)

            def log_message(self, *_):
                pass

        server = servers.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        servers.callback(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}", requests

    with ExitStack() as servers:
        yield start
