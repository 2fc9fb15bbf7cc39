"""The standards need no options. The files here are the least that each needs, written by hand."""

from datetime import date

import pytest

from zoneclf.errors import InputError

ZONES = """SELECT plan, zone_id, symbol, text, label, round(ST_X(ST_Centroid(geom))), round(ST_Y(ST_Centroid(geom)))
           FROM zoneclf.zones ORDER BY zone_id, symbol"""


@pytest.fixture
def gml(tmp_path):
    def write(*features):
        members = "".join(f"<gml:featureMember>{feature}</gml:featureMember>" for feature in features)
        (path := tmp_path / "plan.gml").write_text(
            '<?xml version="1.0" encoding="UTF-8"?><gml:FeatureCollection xmlns="urn:example" '
            f'xmlns:gml="http://www.opengis.net/gml/3.2" xmlns:xlink="http://www.w3.org/1999/xlink">{members}'
            "</gml:FeatureCollection>",
            encoding="utf-8",
        )
        return path

    return write


def feature(layer, identifier, *others, **fields):
    elements = "".join(f"<{name}>{value}</{name}>" for name, value in fields.items())
    return f'<{layer} gml:id="{identifier}">{elements}{"".join(others)}</{layer}>'


def link(name, address, title=None):
    return f'<{name} xlink:href="{address}"' + (f' xlink:title="{title}"/>' if title else "/>")


def triangle(crs, first, second, size=50):
    corners = f"{first} {second} {first + size} {second} {first} {second + size} {first} {second}"
    ring = f"<gml:exterior><gml:LinearRing><gml:posList>{corners}</gml:posList></gml:LinearRing></gml:exterior>"
    return f'<shape><gml:Polygon srsName="{crs}">{ring}</gml:Polygon></shape>'


def test_polish_app(dataset, sql, gml):
    shape = triangle("http://www.opengis.net/def/crs/EPSG/0/2180", 486_000, 637_000)
    uses = [
        link("profilPodstawowy", f"https://example.org/{n}", use) for n, use in enumerate(["teren lasu", "teren wód"])
    ]
    fields = {"przestrzenNazw": "PL.1/POG", "lokalnyId": "1.10", "oznaczenie": "1SO", "obowiazujeOd": "2025-03-01"}
    dataset.ingest(
        gml(feature("StrefaPlanistyczna", "a", shape, link("nazwa", "x", "strefa otwarta"), *uses, **fields))
    )
    assert sql(ZONES) == [("PL.1/POG", "1.10", "1SO", "strefa otwarta teren lasu, teren wód", None, 21, 52)]
    assert sql("SELECT valid_from FROM zoneclf.plans") == [(date(2025, 3, 1),)]
    with pytest.raises(InputError, match="holds no zones"):
        dataset.ingest(gml(feature("AktPlanowaniaPrzestrzennego", "a", shape)))


def test_inspire(dataset, sql, gml):
    def zone(name, latitude, *uses):
        shape = triangle("http://www.opengis.net/def/crs/EPSG/0/4258", latitude, 10, 0.001)
        codes = [link("hilucsLandUse", f"http://example.org/HILUCSValue/{use}") for use in uses]
        return feature("ZoningElement", name, shape, link("plan", f"#plan_{name}"), *codes, localId=name)

    plans = [feature("SpatialPlan", f"plan_{name}", officialTitle=name.upper()) for name in "ab"]
    path = gml(
        *plans, zone("a", 53, "1_2_Forestry", "3_4_4_OpenAirRecreationalAreas"), zone("b", 54, "5_ResidentialUse")
    )
    dataset.ingest(path)
    assert sql(ZONES) == [
        ("A", "a", None, "Forestry, Open Air Recreational Areas", None, 10, 53),
        ("B", "b", None, "Residential Use", None, 10, 54),
    ]
    dataset.ingest(path, label_field="hilucsLandUse")
    assert [zone[3:5] for zone in sql(ZONES)] == [(None, "1_2_Forestry"), (None, "5_ResidentialUse")]


def test_xplan(dataset, sql, gml, tmp_path):
    shape = triangle("EPSG:25832", 565_000, 5_936_000)
    (tmp_path / "other.gml").write_text(feature("BP_TextAbschnitt", "far", text="private"))
    sections = [link("refTextInhalt", address) for address in ("#t2", "other.gml#far", "#t1")]
    path = gml(
        feature("BP_Plan", "p", shape, name="Nr. 5", ags="02000000"),
        feature(
            "BP_BaugebietsTeilFlaeche", "a", shape, *sections, flaechenschluss="true", besondereArtDerBaulNutzung=1200
        ),
        feature("BP_GruenFlaeche", "b", shape, flaechenschluss="1", zweckbestimmung=26000),
        feature("BP_Wegerecht", "c", shape, flaechenschluss="false"),
        feature("BP_TextAbschnitt", "t1", text="Läden sind zulässig."),
        feature("BP_TextAbschnitt", "t2", text="Keine Tankstellen."),
    )
    dataset.ingest(path)
    assert sql(ZONES) == [
        ("Nr. 5", "a", "WA", "Allgemeines Wohngebiet Keine Tankstellen. Läden sind zulässig.", None, 10, 54),
        ("Nr. 5", "b", None, "Grünfläche Friedhof", None, 10, 54),
    ]
    assert sql("SELECT attributes ->> 'zweckbestimmung' FROM zoneclf.zones WHERE zone_id = 'b'") == [("26000",)]


def test_imro(dataset, sql, gml):
    shape = triangle("urn:ogc:def:crs:EPSG::28992", 155_000, 463_000)
    zone = feature(
        "Enkelbestemming", "a", shape, link("plangebied", "#NL.IMRO.1"), lokaalID="1", naam="Wonen", tekst="W"
    )
    dataset.ingest(gml(zone, feature("Bouwvlak", "b", shape, naam="bouwvlak")))
    assert sql(ZONES) == [("NL.IMRO.1", "1", "W", "Wonen", None, 5, 52)]


def test_cnig(dataset, sql, blocks, save):
    zones = blocks(1, LIBELLE="Ua", LIBELONG="Cœur de ville", TYPEZONE="U", IDURBA="1_PLU", DATVALID="20171013")
    dataset.ingest(save(zones.drop(columns=["zone_id", "symbol", "text"]), "ZONE_URBA.shp"))
    assert sql(ZONES) == [("1_PLU", None, "Ua", "Cœur de ville Zone urbaine", None, 19, 51)]
    assert sql("SELECT valid_from FROM zoneclf.plans") == [(date(2017, 10, 13),)]


def test_a_profile_of_the_users_own(dataset, sql, blocks, save, tmp_path):
    path = save(blocks(3, use=[10, 20, 99]))
    (profile := tmp_path / "town.toml").write_text(
        'where = "use < 50"\nfields.text = "use"\nwords.use = {10 = "Parks"}'
    )
    dataset.ingest(path, profile=profile)
    assert [zone[3] for zone in sql(ZONES)] == ["Parks", None]
    profile.write_text('fields.colour = "use"')
    with pytest.raises(InputError, match=r"fields\.colour"):
        dataset.ingest(path, profile=profile)


def test_xplan_purposes(read, gml):
    def area(layer, purposes="", **fields):
        shape = triangle("EPSG:25832", 565_000, 5_936_000)
        return feature(layer, f"{layer}{len(purposes)}", shape, purposes, flaechenschluss="true", **fields)

    def nested(name, content):
        return f"<{name}><Komplex>{content}</Komplex></{name}>"

    cemetery, retail = "<allgemein>2600</allgemein>", "<allgemein>16001</allgemein><nutzungText>Möbel</nutzungText>"
    found = read(
        gml(
            area(
                "BP_GruenFlaeche",
                nested("zweckbestimmung", cemetery) + nested("zweckbestimmung", "<allgemein>1000</allgemein>"),
            ),
            area("FP_BebauungsFlaeche", nested("sondernutzung", retail), allgArtDerBaulNutzung=4000),
            area("BP_BaugebietsTeilFlaeche", besondereArtDerBaulNutzung=2100, sondernutzung=1800),
            area("BP_BesondererNutzungszweckFlaeche", zweckbestimmung="Kiosk/Imbiss"),
            area("BP_WohngebaeudeFlaeche"),
            area("BP_VerkehrsflaecheBesondererZweckbestimmung", zweckbestimmung=9999),
        )
    )
    assert found.rows == [
        (None, "Grünfläche Friedhof, Parkanlage"),
        ("S", "Sonderbaufläche Einkaufszentrum Möbel"),
        ("SO", "Sonstiges Sondergebiet Hafengebiet"),
        (None, "Kiosk/Imbiss"),
        (None, "Fläche für Wohngebäude"),
        (None, "Verkehrsfläche besonderer Zweckbestimmung"),
    ]


@pytest.mark.parametrize(
    ("fields", "texts"),
    [
        (
            {"TYPEZONE": ["N", "U"], "FORMDOMI": [None, "0602"]},
            ["Zone naturelle et forestière", "Infrastructure ferroviaire"],
        ),
        ({"typezone": ["AUc", "N"], "destdomi": [0, 10]}, ["Zone à urbaniser", "Carrière"]),
        ({"TYPESECT": ["02", "03"], "LIBELONG": [None, "Terres"]}, ["Secteur réservé aux activités", "Terres"]),
    ],
)
def test_cnig_uses(read, blocks, save, fields, texts):
    zones = blocks(2, LIBELLE=["a", "b"], **fields).drop(columns=["symbol", "text"])
    assert read(save(zones)).rows == list(zip("ab", texts, strict=True))


@pytest.mark.parametrize(
    ("first", "second", "plan"),
    [
        ("44712_PLU_20190312", "44712_PLU_20240625", "44712_PLU"),
        ("200046977_PLUi_20190312_A", "200046977_PLUi_20240625_A", "200046977_PLUi_A"),
        ("4471220190312", "4471220240625", "44712"),
    ],
)
def test_a_cnig_amendment_succeeds_its_plan(dataset, sql, blocks, save, first, second, plan):
    for name in (first, second):
        zones = blocks(2, LIBELLE="U", TYPEZONE="U", IDURBA=name, DATVALID=["20070506", "20110101"])
        dataset.ingest(save(zones, f"{name}/ZONE_URBA.shp"))
    assert sql("SELECT plan, valid_from FROM zoneclf.plans") == [(plan, date(2024, 6, 25))]


def test_a_standards_overlay_layer_is_an_overlay(dataset, sql, gml):
    shape, plan = triangle("urn:ogc:def:crs:EPSG::28992", 155_000, 463_000), link("plangebied", "#NL.IMRO.1")
    path = gml(
        feature("Enkelbestemming", "a", shape, plan, naam="Erf", bestemmingshoofdgroep="wonen"),
        feature("Dubbelbestemming", "b", triangle("EPSG:28992", 155_000, 463_000, 20), plan, naam="Leiding"),
    )
    dataset.ingest(path)
    dataset.ingest(path, layer="Dubbelbestemming")
    assert sql("SELECT text, overlay FROM zoneclf.zones ORDER BY 1") == [("Erf wonen", False), ("Leiding", True)]
