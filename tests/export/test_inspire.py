"""The INSPIRE file, read by lxml, GDAL and zoneclf. benchmarks/exports.py validates it against the schemas."""

import geopandas
import pandas as pd
import pytest
import shapely
from lxml import etree
from pyproj import Transformer

from zoneclf import Dataset, InputError
from zoneclf.export import contents
from zoneclf.export.inspire import uses, writer

NAMESPACES = {
    "plu": "http://inspire.ec.europa.eu/schemas/plu/4.0",
    "base": "http://inspire.ec.europa.eu/schemas/base/3.3",
    "base2": "http://inspire.ec.europa.eu/schemas/base2/2.0",
    "gml": "http://www.opengis.net/gml/3.2",
    "xlink": "http://www.w3.org/1999/xlink",
}


def find(element, path):
    return element.xpath(path, namespaces=NAMESPACES)


def codes(element, name):
    return [href.rpartition("/")[2] for href in find(element, f"plu:{name}/@xlink:href")]


@pytest.fixture
def publish(tmp_path):
    return lambda dataset, **options: etree.parse(dataset.export(tmp_path / "x.gml", overwrite=True, **options).path)


def test_the_file_holds_the_plan_its_zones_overlays_and_documents(update, plots, sql, tmp_path):
    (table := tmp_path / "plan text.csv").write_text("symbol,text\n007,Schools & <nurseries>\n")
    well = geopandas.GeoDataFrame({"symbol": ["W"], "text": "Well"}, geometry=plots.centroid[:1])
    town = update(pd.concat([plots, well]), valid_from="2020-02-01", provisions=[table])
    fids = dict(zip(town.zones().zone_id, town.zones().index, strict=True))
    town.review(fids["a"], "forestry")
    town.review_overlay(fids["e"], True)
    sql("UPDATE zoneclf_store.zone SET name = E'a\\x01b' WHERE zone_id = 'd'")
    options = {"namespace": "PL.X", "plan_level": "regional", "document_url": "https://example.org/plans/"}
    result = town.export(tmp_path / "x.gml", **options)
    assert result.unreviewed_share == pytest.approx(0.8, abs=0.001)
    assert "20.0% of the land is written as 6_6_NotKnownUse" in result.notes[0]

    root = etree.parse(result.path)
    (plan,), zones = find(root, "//plu:SpatialPlan"), find(root, "//plu:ZoningElement")
    assert sorted((find(zone, "string(gml:name)"), *codes(zone, "hilucsLandUse")) for zone in zones) == [
        ("007", "3_TertiaryProduction"),
        ("1-2", "1_2_Forestry"),
        ("1.10", "1_2_Forestry"),
        ("1.10", "5_ResidentialUse"),
        ("X", "6_6_NotKnownUse"),
    ]
    extras = find(root, "//plu:SupplementaryRegulation")
    assert sorted(codes(each, "specificSupplementaryRegulation") for each in extras) == [["%3DA1"], ["W"]]
    assert (codes(plan, "levelOfSpatialPlan"), len(codes(plan, "member")), len(codes(plan, "restriction"))) == (
        ["regional"],
        5,
        2,
    )
    assert {*find(root, "//plu:validFrom/text() | //base:namespace/text()")} == {"2020-02-01", "PL.X"}
    ids = find(root, "//@gml:id")
    assert len(set(ids)) == len(ids)
    assert {href[1:] for href in find(root, "//@xlink:href[starts-with(., '#')]")} <= set(ids)
    (school,) = find(root, "//plu:ZoningElement[gml:name='007']")
    assert codes(school, "specificLandUse") == ["007", "services"]
    (document,) = find(root, f"//*[@gml:id='{codes(school, 'officialDocument')[0][1:]}']")
    assert find(document, "string(plu:regulationText)").endswith("Schools & <nurseries>")
    assert find(document, ".//base2:link/text()") == ["https://example.org/plans/plan%20text.csv"]
    assert str(tmp_path) not in result.path.read_text()


@pytest.mark.parametrize(
    ("place", "crs", "code"), [(2180, None, 4258), (2180, 2180, 2180), (2180, 25834, 25834), (32617, None, 4326)]
)
def test_coordinates_are_in_the_axis_order_of_their_system(update, plots, publish, place, crs, code):
    root = publish(update(plots.set_crs(place, allow_override=True)), crs=crs and f"EPSG:{crs}")
    assert set(find(root, "//@srsName")) == {f"http://www.opengis.net/def/crs/EPSG/0/{code}"}
    numbers = list(map(float, find(root, "string(//plu:ZoningElement[gml:name='X']//gml:posList)").split()))
    x, y = Transformer.from_crs(code, place).transform(numbers[::2], numbers[1::2])
    outline = shapely.Polygon(zip(y, x, strict=True) if place == 2180 else zip(x, y, strict=True))
    assert outline.hausdorff_distance(plots.geometry[5]) < 0.001
    assert outline.exterior.is_ccw


@pytest.mark.parametrize("union_vertices", [1000, 10])
def test_it_comes_back_with_the_same_areas(update, plots, tmp_path, monkeypatch, union_vertices):
    monkeypatch.setattr(writer, "UNION_VERTICES", union_vertices)
    hole = plots.centroid[0].buffer(10, cap_style="square")
    plots.loc[0, "geometry"] = plots.geometry[0] - hole | shapely.box(500_000, 400_200, 500_010, 400_210)
    path = (town := update(plots)).export(tmp_path / "x.gml").path
    read = geopandas.read_file(path, layer="ZoningElement", WRITE_GFS="NO").to_crs(2180)
    assert sorted(read.area) == pytest.approx([9_700, *[10_000] * 5])
    (extent,) = geopandas.read_file(path, layer="SpatialPlan", WRITE_GFS="NO").to_crs(2180).geometry
    union = plots.union_all()
    assert extent.area == pytest.approx(union.area if union_vertices > 10 else union.convex_hull.area, rel=0.001)
    (again := Dataset("again")).ingest(path)
    assert sorted(again.zones().area_m2) == pytest.approx(sorted(town.zones().area_m2))


def test_ids_outlast_updates_and_a_rebuild(update, plots, publish):
    def ids(dataset):
        return sorted(find(publish(dataset), "//plu:ZoningElement//base:localId/text() | //plu:plan/@xlink:href"))

    first = ids(update(plots))
    assert ids(update(plots[::-1], "rebuilt")) == first
    plots.loc[5, "geometry"] = plots.geometry[5] | plots.translate(20).geometry[5]
    assert ids(update(plots)) == first
    assert ids(update(plots.assign(zone_id=[*"bcdefa"]))) == first
    twins = ids(update(plots.drop(columns="zone_id").iloc[[0, 0, 2]], "twins"))
    assert len({each for each in twins if each.startswith("zone")}) == len(Dataset("twins").zones())


@pytest.mark.parametrize(
    ("final", "label", "predicted", "worded", "expected"),
    [
        ("housing", None, "housing", ("5_1_Any", "3_1_Any"), ["5_1_PermanentResidentialUse", "3_1_CommercialServices"]),
        ("services", None, "housing", ("5_1_Any", "3_1_Any"), ["3_TertiaryProduction"]),  # a review wins
        ("services", None, "services", ("5_Any", "3_1_Any"), ["3_1_CommercialServices", "5_ResidentialUse"]),
        ("forestry", None, "forestry", ("5_Any",), ["1_2_Forestry"]),  # the model has overruled the wording
        ("agriculture", None, "agriculture", ("1_4_Any",), ["1_4_AquacultureAndFishing"]),
        ("services", "3_3_2_Any", "services", ("3_1_Any",), ["3_3_2_EducationalServices"]),
        (None, None, None, ("5_Any",), ["6_6_NotKnownUse"]),
    ],
)
def test_the_final_class_decides_the_uses(town, database, final, label, predicted, worded, expected):
    with database.transaction() as tx:
        assert uses.Uses(contents.survey(tx, "town")).of(final, label, predicted, worded) == expected


def test_wrong_options_are_refused(town, tmp_path):
    for name, options, message in [
        ("x.gml", {"plan_level": "town"}, "one of infraLocal"),
        ("x.gml", {"namespace": "two words"}, "one word"),
        ("x.gml", {"document_url": "/home/me/plan.pdf"}, "takes an address"),
        ("x.gpkg", {"namespace": "PL"}, "is for INSPIRE"),
    ]:
        with pytest.raises(InputError, match=message):
            town.export(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())
