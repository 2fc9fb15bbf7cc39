"""The cookbook's queries against pandas and Shapely, and the Python page against the API."""

import inspect
import re
from collections import Counter
from pathlib import Path

import geopandas
import pytest
import shapely

from zoneclf import Dataset

DOCS = Path(__file__).parents[2] / "docs"
PLACE = shapely.Point(430400, 380400)


def test_the_python_page_lists_every_method():
    cells = " ".join(re.findall(r"^\| (.*?) \|", (DOCS / "python.md").read_text(), re.MULTILINE))
    methods = {name for name, _ in inspect.getmembers(Dataset, inspect.isfunction) if not name.startswith("_")}
    assert set(re.findall(r"`(\w+)\(", cells)) == methods


def test_every_query_of_the_cookbook(towns, sql, tmp_path):
    page = (DOCS / "cookbook.md").read_text().replace("'demo'", "'towns'")
    queries = dict(re.findall(r"^## (.+?)\n.*?```sql\n(.*?)```", page, re.MULTILINE | re.DOTALL))
    assert len(queries) == page.count("```sql") >= 12

    def ask(title):
        return sql(queries.pop(title))

    towns.run(model="linear")
    zones = towns.predictions().to_crs(2180)

    def areas(shapes):
        return pytest.approx(dict(shapes.area.groupby(zones.final_class).sum()[lambda area: area > 0]), rel=0.002)

    found = {name: hectares * 10_000 for name, _, hectares, _ in ask("Area by class in a region")}
    assert found == areas(zones[zones.region == "town-1"])
    found = {name: area for name, _, area in ask("Area by class within 300 m of a point")}
    assert found == areas(zones.intersection(PLACE.buffer(300, quad_segs=8)))

    parcels = ask("Hectares of each class in each parcel")
    found = {name: hectares * 10_000 for parcel, name, hectares, _ in parcels if parcel == "east"}
    assert found == areas(zones.intersection(shapely.Point(430600, 380400).buffer(100, quad_segs=8)))
    sizes = zones.fillna({"symbol": ""}).groupby(["region", "symbol", "text"], dropna=False).size()
    first_entries = ask("The legend entries to check first")
    assert len(first_entries) == 10
    assert all(count in list(sizes[region][symbol or ""]) for region, symbol, count, *_ in first_entries)

    works = zones[zones.final_class == "production"].union_all().buffer(0.01)
    metres = zones[zones.final_class == "housing"].boundary.intersection(works).length.groupby(zones.region).sum()
    assert dict(ask("Where housing borders production")) == pytest.approx(dict(metres[metres > 1]), rel=0.005)
    assert [row[0] for row in ask("The class at a place")] == [zones.contains(PLACE).idxmax()]

    wrong = ask("Labels that may be wrong")
    assert wrong
    assert all(zones.label[fid] == label != predicted for fid, label, predicted, *_ in wrong)
    classes, regions = ask("The model's weakest classes"), ask("The model's weakest regions")
    assert {name: count for name, count, _ in classes} == dict(zones.label.value_counts())
    assert sum(f1 for *_, f1 in classes) / len(classes) == pytest.approx(towns.models()[0]["held_out_f1_macro"])
    assert sum(count * (1 - accuracy) for _, count, accuracy in regions) == pytest.approx(
        len(towns.view("disagreements"))
    )

    least_sure = zones.loc[zones.confidence.idxmin()]
    reasons = ask("Why the least certain zone got its class")
    assert [row[:2] for row in reasons[:2]] == [
        ("predicted", least_sure.predicted),
        ("runner-up", least_sure.runner_up),
    ]
    first = zones.symbol.first_valid_index()
    vectors = dict(towns.to_networkx().nodes(data="embedding"))
    similar = {fid: similarity for fid, similarity, *_ in ask("Zones that read like this one")}
    assert len(similar) == 5
    assert similar == pytest.approx({fid: vectors[fid] @ vectors[first] for fid in similar}, abs=1e-3)

    assert ask("Correct a label") == [(zones.predicted[zones.zone_id == "1-1"].item(), "services", "review")]
    towns.run(model="linear", words=1, retrain="on-change", promote="always")
    pairs = Counter(
        pair for pair in zip(zones.predicted, towns.predictions().predicted, strict=True) if pair[0] != pair[1]
    )
    assert {(a, b): count for a, b, count in ask("What the latest prediction run changed")} == pairs != {}

    geopandas.GeoDataFrame({"text": ["park"]}, geometry=[PLACE.buffer(20)], crs=2180).to_file(tmp_path / "new.gpkg")
    towns.ingest(tmp_path / "new.gpkg", plan="amendment")
    assert sum(row[3] for row in ask("Where plans overlap")) == pytest.approx(PLACE.buffer(20).area, rel=0.002)
    rezoned = geopandas.GeoDataFrame({"text": ["mine"], "label": "housing"}, geometry=[PLACE.buffer(20)], crs=2180)
    rezoned.to_file(tmp_path / "newer.gpkg")
    towns.ingest(tmp_path / "newer.gpkg", plan="amendment")
    assert ask("Hectares rezoned in the last year") == [(None, "housing", pytest.approx(0.1256, rel=0.005))]
    assert not queries
