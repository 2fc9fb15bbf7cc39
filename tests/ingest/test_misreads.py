"""Files whose zones, shapes or meanings GDAL alone would get wrong without a word."""

import json
import math
import random
import sqlite3
import struct
from contextlib import closing

import geopandas
import pandas as pd
import pytest
import shapely
from lxml import etree

from zoneclf.errors import InputError
from zoneclf.ingest.readers import geodatabase, places

HECTARE = pytest.approx(10_014, rel=1e-3)  # a square of 100 m in EPSG:2180, whose scale is 0.9993 there
SQUARE = [(500_000, 300_000), (500_000, 300_100), (500_100, 300_100), (500_100, 300_000), (500_000, 300_000)]


@pytest.fixture
def write(tmp_path):
    def file(name, content):
        (path := tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return path

    return file


@pytest.mark.parametrize(
    "sign",
    [
        {"exceededTransferLimit": True},
        {"properties": {"exceededTransferLimit": True}},
        {"numberMatched": 9, "numberReturned": 4},
        {"totalFeatures": 9},
        {"links": [{"rel": "next", "href": "items?offset=4"}]},
    ],
)
def test_a_saved_page_of_a_service_is_refused(read, blocks, write, sign):
    whole = json.loads(blocks().to_crs(4326).to_json())
    assert len(read(write("whole.geojson", whole | {"numberMatched": 4, "exceededTransferLimit": False})).rows) == 4
    with pytest.raises(InputError, match="only part"):
        read(write("query", whole | sign))


def test_a_broken_line_among_features_is_refused(read, blocks, save):
    lines = (path := save(blocks().to_crs(4326), "plan.geojsonl")).read_text().splitlines()
    assert len(read(path).rows) == 4
    path.write_text("\n".join([*lines[:2], lines[2][:-30], lines[3]]))
    with pytest.raises(InputError, match=r"Line 3 .* damaged|cannot be read"):
        read(path)


@pytest.mark.parametrize("rows", [3, 5])
def test_a_table_out_of_step_with_its_shapes_is_refused(read, blocks, save, rows):
    for name, table in (("plan.shp", ".dbf"), ("plan.mif", ".mid")):
        path = save(blocks(text="a").to_crs(4326), name)
        save(blocks(rows, text="a"), f"other/{name}").with_suffix(table).replace(path.with_suffix(table))
        with pytest.raises(InputError, match=f"4 shapes and its {table} {rows} rows"):
            read(path)


@pytest.mark.parametrize(("name", "part"), [("plan.gdb", "*9.gdbtable"), ("plan.tab", "*.dat"), ("plan.tab", "*.id")])
def test_a_part_that_is_cut_short(read, blocks, save, tmp_path, name, part):
    path = save(blocks(300, text="a").to_crs(4326), name, driver="OpenFileGDB" if "gdb" in name else "MapInfo File")
    [cut] = tmp_path.rglob(part)
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size * 3 // 4])
    with pytest.raises(InputError, match=r"cut short|cannot be read"):
        read(path)


def test_a_shapefile_without_its_index_or_with_a_deleted_row(read, blocks, save):
    (path := save(blocks(), "plan.shp")).with_suffix(".shx").unlink()
    table = bytearray(path.with_suffix(".dbf").read_bytes())
    table[struct.unpack_from("<H", table, 8)[0]] = ord("*")
    path.with_suffix(".dbf").write_bytes(table)
    assert [symbol for symbol, _ in read(path).rows] == ["1MN", "2MN", "3MN"]


def gml(*features, attributes=""):
    members = "".join(f"<gml:featureMember><Zone>{each}</Zone></gml:featureMember>" for each in features)
    namespace = 'xmlns:gml="http://www.opengis.net/gml/3.2"'
    return f"<gml:FeatureCollection {namespace} {attributes}>{members}</gml:FeatureCollection>"


def surface(points, attributes="", name="area"):
    numbers = " ".join(str(number) for point in points for number in point)
    ring = f"<gml:exterior><gml:LinearRing><gml:posList>{numbers}</gml:posList></gml:LinearRing></gml:exterior>"
    return f'<{name}><gml:Polygon srsName="EPSG:2180" {attributes}>{ring}</gml:Polygon></{name}>'


def test_gml_gives_the_area_among_a_features_geometries(read, write):
    label = '<label><at><gml:Point srsName="EPSG:2180"><gml:pos>500050 300050</gml:pos></gml:Point></at></label>'
    area, apart = surface(SQUARE), surface([(x + 200, y) for x, y in SQUARE])
    found = read(write("plan.gml", gml(area + label, label + area, label + area + label, area + apart)))
    assert found.areas_m2 == pytest.approx([10_014, 10_014, 10_014, 20_028], rel=1e-3)


def test_gml_with_heights_whatever_it_states(read, write):
    generator, features, areas = random.Random(0), [], []
    for _ in range(60):
        corners = generator.randint(3, 9)
        ring = shapely.Point(500_000, 300_000).buffer(generator.uniform(5, 3000), quad_segs=corners).exterior.coords
        has_heights = generator.random() < 0.5
        points = [(*point, generator.uniform(0, 900)) if has_heights else point for point in ring]
        features.append(surface(points, generator.choice(["", 'srsDimension="2"', 'srsDimension="3"'])))
        areas.append(shapely.Polygon(ring).area / 0.9993**2)
    assert read(write("plan.gml", gml(*features))).areas_m2 == pytest.approx(areas, rel=1e-3)


@pytest.mark.parametrize("sign", ['numberMatched="2"', 'numberMatched="unknown" next="wfs?startIndex=1"'])
def test_a_saved_page_of_a_wfs_is_refused(read, write, sign):
    with pytest.raises(InputError, match="only part"):
        read(write("wfs.xml", gml(surface(SQUARE), attributes=sign)))


def test_other_formats_with_a_label_point_beside_the_area(read, blocks, save, write):
    zones = blocks(2)
    zones.insert(0, "label_at", zones.centroid)
    table = zones.to_wkt().rename(columns={"label_at": "geometry", "geometry": "Umriß"})
    hexadecimal = table.assign(
        **{"Umriß": shapely.to_wkb(shapely.set_srid(zones.geometry, 2180), True, include_srid=True)}
    )
    as_json = table.assign(**{"Umriß": shapely.to_geojson(zones.geometry)})
    files = [
        write(f"{n}.csv", each.to_csv(sep=";", index=False)) for n, each in enumerate([table, hexadecimal, as_json])
    ]
    for path in [save(zones.set_geometry("label_at"), "plan.parquet"), *files]:
        assert read(path, crs="EPSG:2180").areas_m2 == [HECTARE] * 2, path


def test_a_field_with_the_name_of_the_geometry(read, blocks, save):
    found = read(save(blocks(1, wkb_geometry="a"), "plan.geojson"))
    assert (found.areas_m2, found.attributes) == ([HECTARE], [{"wkb_geometry": "a"}])


def test_a_drawing(read, write):
    def polyline(layer, points, is_closed):
        corners = [each for x, y in points for each in (10, x, 20, y)]
        return [0, "LWPOLYLINE", 8, layer, 90, len(points), 70, int(is_closed), *corners]

    east = [(x + 100, y) for x, y in SQUARE]
    caption = [0, "TEXT", 8, "captions", 10, 500_150, 20, 300_050, 40, 2, 1, "Usługi i łąki leśne"]
    entities = [
        *polyline("MN", SQUARE[:4], True),
        *polyline("MN", SQUARE, False),
        *polyline("U", east, False),
        *caption,
    ]
    content = "\n".join(map(str, [0, "SECTION", 2, "ENTITIES", *entities, 0, "ENDSEC", 0, "EOF", ""]))
    found = read(write("plan.dxf", content), crs="EPSG:2180", symbol_field="Layer")
    assert (found.rows, found.areas_m2) == ([("MN", None), ("U", "Usługi i łąki leśne")], [HECTARE] * 2)
    with pytest.raises(InputError, match="cut short"):
        read(write("cut.dxf", content[:-60]), crs="EPSG:2180")


def test_a_microstation_drawing_and_topojson(read, blocks, save, write):
    drawing = save(blocks(2)[["geometry"]], "plan.dgn", driver="DGN")
    assert read(drawing, crs="EPSG:2180").areas_m2 == [HECTARE] * 2
    zone = {"type": "Polygon", "arcs": [[0]], "properties": {"symbol": "A"}}
    topology = {"type": "Topology", "objects": {"zones": {"type": "GeometryCollection", "geometries": [zone]}}}
    ring = shapely.get_coordinates(blocks(1).to_crs(4326).geometry).tolist()
    assert read(write("plan.json", topology | {"arcs": [ring]})).areas_m2 == [HECTARE]


def test_a_layer_of_closed_lines_holds_areas(read, blocks, save):
    zones = blocks(2)
    zones.loc[1, "geometry"] -= zones.centroid[1].buffer(25, cap_style="square")
    found = read(save(zones.set_geometry(zones.boundary), "plan.shp"))
    assert found.areas_m2 == [HECTARE, pytest.approx(7_510, rel=1e-3)]
    assert "closed lines" in found.notes
    roads = zones.set_geometry([shapely.LineString(SQUARE), shapely.LineString(SQUARE[:3])], crs=2180)
    assert read(save(roads, "roads.shp")).areas_m2 == [0, 0]


X, Y = SQUARE[0]


@pytest.mark.parametrize(
    ("ring", "area"),
    [
        ([[X, Y], {"c": [[X + 100, Y], [X + 50, Y + 50]]}, [X, Y]], math.pi * 50**2 / 2),
        ([[X, Y], {"c": [[X, Y], [X + 100, Y]]}], math.pi * 50**2),
        ([[X + 50, Y], {"a": [[X + 50, Y], [X, Y], 0, 1]}], math.pi * 50**2),
        ([[X, Y + 80], {"a": [[X, Y - 80], [X, Y], 0, 1, math.pi / 2, 80, 0.5]}, [X, Y + 80]], math.pi * 80 * 40 / 2),
        ([[X, Y], {"b": [[X + 100, Y], [X, Y + 100], [X + 100, Y + 100]]}, [X, Y]], 6_000),
    ],
)
def test_esri_curves(read, write, ring, area):
    feature = {"attributes": {"symbol": "A"}, "geometry": {"curveRings": [ring]}}
    found = read(write("plan.json", {"spatialReference": {"wkid": 2180}, "features": [feature]}))
    assert found.areas_m2 == [pytest.approx(area / 0.9993**2, rel=3e-3)]
    assert found.rows == [("A", None)]


@pytest.mark.parametrize("codes", [[10, 20, 99], ["R", "C", "X"]])
def test_coded_values_in_a_geopackage(read, blocks, save, codes):
    with closing(sqlite3.connect(path := save(blocks(3, use=codes)))) as file, file:
        file.executescript(
            """CREATE TABLE gpkg_data_columns
                (table_name, column_name, name, title, description, mime_type, constraint_name);
            INSERT INTO gpkg_data_columns (table_name, column_name, constraint_name) VALUES ('plan', 'use', 'uses');
            CREATE TABLE gpkg_data_column_constraints
                (constraint_name, constraint_type, value, min, min_is_inclusive, max, max_is_inclusive, description)"""
        )
        meanings = zip(map(str, codes), ["Homes", "Shops"], strict=False)
        file.executemany("INSERT INTO gpkg_data_column_constraints VALUES ('uses', 'enum', ?, 0, 0, 0, 0, ?)", meanings)
    found = read(path, symbol_field="use", text_field=["use"])
    assert found.rows == list(zip(map(str, codes), ["Homes", "Shops", str(codes[2])], strict=True))


def test_subtypes_and_domains_in_a_geodatabase(read, blocks, save, monkeypatch):
    """No library at hand writes domains, so the catalogue's definitions are given as ArcGIS writes them."""

    def domain(name, meaning):
        value = f"<CodedValue><Name>{meaning}</Name><Code>a</Code></CodedValue>"
        return f"<Domain><DomainName>{name}</DomainName><CodedValues>{value}</CodedValues></Domain>"

    definition = """<Class><Name>plan</Name><SubtypeFieldName>KIND</SubtypeFieldName>
        <GPFieldInfoExs><GPFieldInfoEx><Name>use</Name><DomainName>usual</DomainName></GPFieldInfoEx></GPFieldInfoExs>
        <Subtypes><Subtype><SubtypeName>Rural</SubtypeName><SubtypeCode>2</SubtypeCode><FieldInfos><SubtypeFieldInfo>
        <FieldName>use</FieldName><DomainName>rural</DomainName></SubtypeFieldInfo>
        </FieldInfos></Subtype></Subtypes></Class>"""
    items = [*map(etree.fromstring, [definition, domain("usual", "Apartments"), domain("rural", "Arable land")])]
    catalogue = geodatabase._catalogue
    monkeypatch.setattr(geodatabase, "_catalogue", lambda copy: [*catalogue(copy), *items])
    path = save(blocks(2, kind=[1, 2], use="a"), "plan.gdb", driver="OpenFileGDB")
    found = read(path, text_field=["kind", "use"])
    assert [text for _, text in found.rows] == ["1 Apartments", "Rural Arable land"]


def test_kml_folders_and_descriptions(read, write):
    def placemark(description, shape=None):
        ring = "<LinearRing><coordinates>9,50 9,50.001 9.001,50 9,50</coordinates></LinearRing>"
        shape = shape or f"<Polygon><outerBoundaryIs>{ring}</outerBoundaryIs></Polygon>"
        return f"<Placemark><description><![CDATA[{description}]]></description>{shape}</Placemark>"

    down = "<tr><td>Код</td><td>R</td></tr><tr><td>Use</td><td>Homes &amp; flats</td></tr>"
    down += "<tr><td>a</td><td>&lt;Null&gt;</td></tr>"
    folders = {
        "North": placemark(f"<html><body><table><tr><td><table>{down}</table></td></tr></table></body></html>")
        + placemark("<table><tr><th>Код</th><th>USE</th></tr><tr><td>C</td><td>Shops</td></tr></table>"),
        "South": placemark("<b>Код:</b> A<br><b>Use:</b> Farms<p>Kept <i>open</i>.</p><script>a()</script>"),
        "Labels": placemark("R", "<Point><coordinates>9,50</coordinates></Point>"),
    }
    body = "".join(f"<Folder><name>{name}</name>{content}</Folder>" for name, content in folders.items())
    path = write("plan.kml", f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document a:b="">{body}</Document></kml>')
    options = {"symbol_field": "код", "text_field": ["use"]}
    found = read(path, **options)
    assert found.rows == [("R", "Homes & flats"), ("C", "Shops"), ("A", "Farms")]
    described = ["R\nHomes & flats", "C\nShops", "A\nFarms\nKept open."]
    assert [text for _, text in read(path, text_field=["description"]).rows] == described
    assert [each["folder"] for each in found.attributes] == ["North", "North", "South"]
    assert "left out: Labels" in found.notes
    assert read(path, layer="south", **options).rows == found.rows[2:]


def test_a_geodataframe(dataset, sql, blocks):
    zones = blocks(3, symbol=[1, "2a", None], kind=pd.Categorical(["a", "b", "a"]), height=[9.5, None, 7])
    zones = zones.set_index("zone_id").rename_geometry("outline")
    dataset.ingest(zones, plan="town", where="kind = 'a'")
    assert sql("SELECT plan, zone_id, symbol, attributes FROM zoneclf.zones ORDER BY 2") == [
        ("town", "000", "1", {"kind": "a", "height": 9.5}),
        ("town", "002", None, {"kind": "a", "height": 7}),
    ]
    wrong = [(pd.DataFrame(zones), "not a DataFrame"), (zones.set_crs(None, allow_override=True), "no coordinate")]
    for frame, message in [*wrong, ([zones, blocks()], "one at a time"), (geopandas.GeoDataFrame(), "geometry")]:
        with pytest.raises(InputError, match=message):
            dataset.ingest(frame)


def test_an_ingest_says_where_a_plan_landed(cli, blocks, save):
    assert "plan: it lies at 50.57°N 19.00°E" in cli("ingest", save(blocks()), "--dataset", "test").stdout
    assert places.describe(-58.45, -36.4) == "36.40°S 58.45°W, 200 km south of Buenos Aires (AR)"


def test_kml_with_outer_folders_plain_lines_and_a_wrong_schema(read, write):
    ring = "<LinearRing><coordinates>9,50 9,50.001 9.001,50 9,50</coordinates></LinearRing>"
    body = "".join(
        f"<Folder><name>{use}</name><Folder><name>Polygons</name><Placemark><description>Zone = {use[0]}\nFloors = 2"
        f'</description><ExtendedData><SchemaData schemaUrl="#s"><SimpleData name="symbol">{symbol}</SimpleData>'
        f"</SchemaData></ExtendedData><Polygon><outerBoundaryIs>{ring}</outerBoundaryIs></Polygon></Placemark>"
        "</Folder></Folder>"
        for symbol, use in (("1", "Housing"), ("2a", "Industry"))
    )
    schema = '<Schema id="s"><SimpleField name="symbol" type="int"/></Schema>'
    path = write("plan.kml", f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{schema}{body}</Document></kml>')
    assert read(path, text_field=["Zone", "outer_folder"]).rows == [("1", "H Housing"), ("2a", "I Industry")]


def test_a_table_that_has_lost_rows_is_refused(read, write, blocks, save):
    rows = [f"{shape.wkt};plot {number}\n" for number, shape in enumerate(blocks().geometry)]
    table = "".join(["wkt;text\n", *rows])
    with pytest.raises(InputError, match="Row 2 has a quotation mark"):
        read(write("open.csv", table.replace("plot 1", '"plot 1')), crs="EPSG:2180")
    with pytest.raises(InputError, match="cut short"):
        read(write("cut.csv", table[:-30]), crs="EPSG:2180")
    fields = save(blocks(text="homes"), "plan.mif", driver="MapInfo File").with_suffix(".mid")
    fields.write_bytes(b"".join(fields.read_bytes().splitlines(keepends=True)[:3])[:-4])
    with pytest.raises(InputError, match=r"4 shapes and its \.mid 3 rows"):
        read(fields.with_suffix(".mif"))


def test_geojson_in_a_table_is_in_degrees(read, write, blocks):
    zones = blocks(1).to_crs(4326)
    table = pd.DataFrame({"Geo Shape": shapely.to_geojson(zones.geometry.to_numpy()), "text": "homes"})
    assert read(write("plan.csv", table.to_csv(sep=";", index=False))).areas_m2 == [HECTARE]


def test_fields_that_are_called_like_parts_of_geojson_are_only_fields(read, write, blocks):
    zones = json.loads(blocks().to_crs(4326).to_json())
    for feature in zones["features"]:
        feature["properties"] |= {"totalFeatures": 99, "geometry": {"type": "parcel"}}
    assert read(write("plan.geojson", zones)).areas_m2 == [HECTARE] * 4


def test_gml_with_an_extent_before_its_geometry(read, write):
    def polygon(name, corners):
        ring = f"<g:LinearRing><g:posList>{' '.join(f'{x} {y}' for x, y in corners)}</g:posList></g:LinearRing>"
        return f'<{name}><g:Polygon srsName="EPSG:2180"><g:exterior>{ring}</g:exterior></g:Polygon></{name}>'

    around = shapely.box(499_000, 299_000, 501_000, 301_000).exterior.coords
    member = f"<g:featureMember><Zone>{polygon('extent', around)}{polygon('geometry', SQUARE)}</Zone></g:featureMember>"
    path = write(
        "plan.gml", f'<g:FeatureCollection xmlns:g="http://www.opengis.net/gml">{member}</g:FeatureCollection>'
    )
    assert read(path).areas_m2 == [HECTARE]
