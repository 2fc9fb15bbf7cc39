"""Every format, and files as people save them, give the same zones."""

import shlex
import shutil
import zipfile
from urllib.parse import urlencode

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from zoneclf.errors import InputError

ZONES = "SELECT zone_id, symbol, text, round(ST_X(ST_Centroid(ST_Transform(geom, 2180)))) FROM zoneclf.zones ORDER BY 1"
EXPECTED = [(f"{n:03}", f"{n}MN", f"zabudowa śródmiejska {n}", 500_050 + 100 * n) for n in range(4)]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((f"plan.{suffix}", {}) for suffix in ("gpkg", "shp", "shp.zip", "geojson", "fgb", "parquet", "gml")),
        ("plan.gdb", {"driver": "OpenFileGDB"}),
        ("plan.parquet", {"write_covering_bbox": True}),
        ("plan.parquet", {"geometry_encoding": "geoarrow"}),
        ("plan.tab", {"driver": "MapInfo File", "encoding": "UTF-8", "layer_options": {"ENCODING": "CP1250"}}),
    ],
)
def test_formats(dataset, sql, blocks, save, tmp_path, name, options):
    path = save(blocks().to_crs(4326) if name.endswith("tab") else blocks(), name, **options)
    before = sorted(tmp_path.rglob("*"))
    dataset.ingest(path, where="symbol <> 'none'")
    assert sql(ZONES) == EXPECTED
    assert sql("SELECT DISTINCT plan, region, attributes - 'gml_id' = '{}' IS NOT false FROM zoneclf.zones") == [
        ("plan", "plan", True)
    ]
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    ("separator", "encoding", "title"),
    [(",", "utf-8", ""), (";", "utf-8-sig", "Plan, 2024\n\n"), ("\t", "utf-16", ""), (";", "windows-1250", "sep=;\n")],
)
def test_csv(dataset, sql, blocks, tmp_path, separator, encoding, title):
    table = (
        blocks().to_wkt().rename(columns=lambda name: name.replace("_", " ").upper()).to_csv(sep=separator, index=False)
    )
    (path := tmp_path / "plan.csv").write_text(f"{title}{table}{separator * 3}\n", encoding=encoding)
    dataset.ingest(path, crs="EPSG:2180", encoding=None if "8" in encoding else encoding)
    assert sql(ZONES) == EXPECTED
    assert sql("SELECT * FROM zoneclf.rejected_features") == []


def test_a_shapefile_that_does_not_state_its_encoding(dataset, sql, blocks, save):
    path = save(blocks(), "plan.shp", encoding="windows-1250")
    path.with_suffix(".cpg").unlink()
    assert "its text was read as cp1250" in " ".join(dataset.ingest(path).plans[0].notes)
    assert sql(ZONES) == EXPECTED
    dataset.ingest(path, encoding="windows-1252")
    assert sql(ZONES)[0][2] == "zabudowa œródmiejska 0"


def test_utf8_in_a_shapefile_that_is_marked_latin1(dataset, sql, blocks, save):
    path = save(blocks(), "plan.shp")
    path.with_suffix(".cpg").unlink()
    with path.with_suffix(".dbf").open("r+b") as table:
        table.seek(29)
        table.write(b"\x57")
    dataset.ingest(path)
    assert sql(ZONES) == EXPECTED


def test_an_archive_with_folders_and_other_files(dataset, sql, blocks, save, tmp_path):
    save(blocks(), "export/maps/plan.shp")
    for name in ("readme.txt", "metadata.xml", "maps/._plan.shp", "legend.csv"):
        (tmp_path / "export" / name).write_text("<notes>a,b</notes>")
    dataset.ingest(shutil.make_archive(tmp_path / "plan", "zip", tmp_path / "export"))
    assert sql(ZONES) == EXPECTED


def test_two_layers_of_one_name_in_an_archive_are_ambiguous(dataset, sql, blocks, save, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "both.zip", "w") as archive:
        archive.write(save(blocks()), "a/plan.gpkg")
        archive.write(save(blocks(2)), "b/plan.gpkg")
    with pytest.raises(InputError, match=r"--layer: a/plan.gpkg/plan, b/plan.gpkg/plan"):
        dataset.ingest(path)
    dataset.ingest(path, layer="a/plan.gpkg/plan")
    assert sql(ZONES) == EXPECTED


def test_odd_file_names(dataset, sql, blocks, save):
    path = save(blocks())
    dataset.ingest(path.rename(path.with_name("new! #2; żółć?.GPKG")))
    assert sql(ZONES) == EXPECTED


def test_layers_are_plans_of_their_own(dataset, blocks, save):
    save(blocks(), layer="north")
    path = save(blocks(2, row=1), layer="south")
    with pytest.raises(InputError, match="--layer: north, south"):
        dataset.ingest(path)
    reports = [dataset.ingest(path, layer=layer).plans[0] for layer in ("NORTH", "south")]
    assert [(each.name, each.zones) for each in reports] == [("plan/north", 4), ("plan/south", 2)]


def test_a_postgis_table(dataset, database, sql, create_database, cli):
    source = create_database()
    with psycopg.connect(source, autocommit=True) as connection:
        connection.execute(
            """CREATE SCHEMA gis; CREATE EXTENSION postgis SCHEMA gis;
            CREATE TABLE "Odd ""name" AS
            SELECT '00' || n AS zone_id, n || 'MN' AS symbol, 'zabudowa śródmiejska ' || n AS text, 1.50 AS "100%",
                   gis.ST_MakeEnvelope(500000 + 100 * n, 300000, 500100 + 100 * n, 300100, 2180) AS shape
            FROM generate_series(0, 9) n"""
        )
    login = {"password": "s3cret", **conninfo_to_dict(source), "table": 'Odd "name'}
    url = f"postgresql:///?{urlencode(login)}"
    outputs = [
        cli("ingest", url, "--dataset", "test", "--where", "symbol LIKE '%MN' AND zone_id < '004'"),
        cli("inspect", url),
    ]
    assert sql(ZONES) == EXPECTED
    assert sql("SELECT DISTINCT attributes FROM zoneclf.zones") == [({"100%": 1.5},)]
    outputs.append(cli("ingest", url, "--dataset", "test", "--where", "nonsense", status=2))
    assert "nonsense" in outputs[-1].stderr
    stored = sql("SELECT r::text FROM zoneclf.runs r UNION ALL SELECT p::text FROM zoneclf.plans p")
    assert login["password"] not in f"{[(each.stdout, each.stderr) for each in outputs]}{stored}"


def test_fields(dataset, sql, blocks, save):
    zones = blocks(
        3, NAME=["Old Town", None, "Mill"], nr=[12.0, 7.5, None], use=["a\r\nb", "\xa0", "c"], height=[9, 8, 7]
    )
    zones["Label"] = ["single  family", "Single Family", "Single Family"]
    dataset.ingest(save(zones.drop(columns="text")), id_field="NR", text_field=["use", "symbol"])
    assert sql("SELECT zone_id, text, label, attributes FROM zoneclf.zones ORDER BY symbol") == [
        ("12", "a\nb 0MN", "Single Family", {"zone_id": "000", "nr": 12.0, "height": 9}),
        ("7.5", "1MN", "Single Family", {"zone_id": "001", "nr": 7.5, "height": 8}),
        (None, "c 2MN", "Single Family", {"zone_id": "002", "height": 7}),
    ]
    dataset.ingest(save(zones.drop(columns="text")), id_field="NR", text_field="auto")
    assert sql("SELECT text FROM zoneclf.zones ORDER BY symbol") == [("Old Town",), (None,), ("Mill",)]


@pytest.mark.parametrize("suffix", ["geojson", "parquet", "gpkg"])
def test_nul_characters(dataset, sql, blocks, save, suffix):
    nul = "\0" if suffix == "parquet" else "@@@@@@" if suffix == "geojson" else "@"
    path = save(blocks(1, text=[f"park{nul}side"], note=[r"C:\u0000"]), f"plan.{suffix}")
    path.write_bytes(path.read_bytes().replace(b"@@@@@@s", rb"\u0000s").replace(b"park@s", b"park\0s"))
    dataset.ingest(path)
    assert sql("SELECT text, attributes FROM zoneclf.zones") == [("parkside", {"note": r"C:\u0000"})]


@pytest.mark.parametrize("suffix", ["geojson", "shp"])
def test_an_encoding_that_is_meant_for_a_table_leaves_a_utf8_map_alone(dataset, sql, blocks, save, suffix):
    dataset.ingest(save(blocks(), f"plan.{suffix}"), encoding="windows-1250")
    assert sql(ZONES) == EXPECTED


def test_the_suggested_command_works(cli, sql, blocks, save):
    path = save(blocks().rename(columns={"symbol": "Zone Code", "text": "Description"}), "my plan.gpkg")
    shown = cli("inspect", path).stdout
    assert all(each in shown for each in ("4 features", "EPSG:2180", "0MN | 1MN | 2MN"))
    cli(*shlex.split(shown.splitlines()[-1])[1:])
    assert sql(ZONES) == EXPECTED


def test_a_zipped_shapefile_in_a_folder_is_found_by_either_ending(dataset, sql, blocks, save, tmp_path):
    path = save(blocks(), "plans/plan.shp.zip")
    path.rename(path.with_name("plan.shz"))
    dataset.ingest(tmp_path / "plans")
    assert sql(ZONES) == EXPECTED
