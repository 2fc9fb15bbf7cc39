import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from shapely.geometry import box, mapping

from zoneclf.errors import InputError
from zoneclf.pipeline import Dataset
from zoneclf.provisions.pairing import Plan, pair


def plan(file, *regions):
    return Plan(Path(file).stem, Path(file), regions or [Path(file).stem])


@pytest.mark.parametrize(
    ("plans", "expected"),
    [
        ([plan("m/north.shp"), plan("m/north_end.shp")], {"d/North.pdf": "north", "d/NorthEnd 2020.pdf": "north_end"}),
        (
            [plan("m/panton_zoning.shp"), plan("m/dover_zoning.shp")],
            {"m/panton_bylaw.pdf": "panton_zoning", "m/x.pdf": None},
        ),
        ([plan("a/one.shp"), plan("b/two.shp")], {"a/bylaw.pdf": "one", "b/text/code.docx": "two", "b/note.txt": None}),
        ([plan("a/one.shp")], {"a/bylaw.pdf": None, "a/report.pdf": None}),
        ([plan("a/one.shp")], {"a/one.md": "one", "a/report.pdf": None}),
        ([plan("m/plan1.shp"), plan("m/plan12.shp")], {"m/plan12.pdf": "plan12", "m/plan123.pdf": None}),
        (
            [plan("county.gpkg", "New Haven", "Haven", "Łąki")],
            {"County_NewHaven_Text.pdf": "New Haven", "laki.pdf": "Łąki", "county_report.pdf": None},
        ),
    ],
)
def test_pairs(plans, expected):
    pairs = pair(list(map(Path, expected)), plans, is_asked_for=False)
    assert dict.fromkeys(expected) | {each.document.as_posix(): each.region or each.plan for each in pairs} == expected


def write_map(path, left, regions=(None,)):
    features = [
        {
            "type": "Feature",
            "properties": {"symbol": "R-1"} | ({"region": region} if region else {}),
            "geometry": mapping(box(left + n, 50, left + n + 0.01, 50.01)),
        }
        for n, region in enumerate(regions)
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return path


def bylaw(use):
    return f"<h2>Section 1 R-1 District</h2><p>The purpose of this district is to provide for {use}."


@pytest.fixture
def uses(sql):
    query = "SELECT region, text FROM zoneclf.zones"
    return lambda: {region: text and text.split()[-1] for region, text in sql(query)}


def test_a_folder_of_maps_brings_its_documents_and_a_damaged_one_stops_nothing(database, tmp_path, write, uses):
    (tmp_path / "plans").mkdir()
    for n, name in enumerate(["north", "south", "west"]):
        write_map(tmp_path / f"plans/{name}.geojson", 10 + n)
    write("plans/north.html", bylaw("houses"))
    write("plans/south_bylaw.html", bylaw("flats"))
    write("plans/west.pdf", "damaged")
    result = Dataset("d").ingest(tmp_path / "plans")
    assert uses() == {"north": "houses.", "south": "flats.", "west": None}
    assert result.pairs == ("Paired north.html with north.", "Paired south_bylaw.html with south.")
    assert [Path(failure.file).name for failure in result.failures] == ["west.pdf"]


def test_an_unrelated_document_beside_a_map_is_named_and_not_used(database, tmp_path, write, uses):
    write_map(tmp_path / "north.geojson", 10)
    write(
        "minutes.html", "<h1>Minutes</h1><p>The board met on Monday. A resident of the R-1 district asked about snow."
    )
    result = Dataset("d").ingest(tmp_path)
    assert (uses(), result.exit_status) == ({"north": None}, 0)
    assert result.pairs[0].startswith("Left out: minutes.html defines few or none")


def test_none_leaves_the_documents_in_a_folder_alone(database, tmp_path, write, uses):
    write_map(tmp_path / "north.geojson", 10)
    write("north.html", bylaw("houses"))
    Dataset("d").ingest(tmp_path, provisions=["none"])
    assert uses() == {"north": None}


def test_each_region_gets_the_document_named_after_it(database, tmp_path, write, uses):
    Dataset("d").ingest(write_map(tmp_path / "county.geojson", 10, ["New Haven", "Panton", "Dover"]))
    (tmp_path / "texts").mkdir()
    for name, use in [("NewHaven_2024", "houses"), ("panton", "flats"), ("Reading", "farms")]:
        write(f"texts/{name}.html", bylaw(use))
    result = Dataset("d").ingest(provisions=[tmp_path / "texts"])
    assert uses() == {"New Haven": "houses.", "Panton": "flats.", "Dover": None}
    assert "Paired with no plan: Reading.html" in result.pairs[-1]


def test_of_two_named_documents_the_readable_one_is_used(database, tmp_path, write, uses):
    damaged, plan = write("old.pdf", "damaged"), write_map(tmp_path / "north.geojson", 10)
    with pytest.raises(InputError, match=r"old\.pdf cannot be read"):
        Dataset("d").ingest(plan, provisions=[damaged])
    result = Dataset("d").ingest(plan, provisions=[damaged, write("new.html", bylaw("houses"))])
    assert (uses(), result.exit_status) == ({"north": "houses."}, 2)


def test_a_document_from_an_address_is_stored_without_its_token(database, tmp_path, write, uses, sql):
    write("bylaw.html", bylaw("houses"))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/bylaw.html"
        try:
            Dataset("d").ingest(write_map(tmp_path / "north.geojson", 10), provisions=[f"{address}?token=secret"])
        finally:
            server.shutdown()
    assert uses() == {"north": "houses."}
    assert sql("SELECT path FROM zoneclf_store.supplied_file") == [(address,)]
    assert "secret" not in str(sql("SELECT * FROM zoneclf_store.run"))
    Dataset("d").withdraw(address)
    assert uses() == {"north": None}
