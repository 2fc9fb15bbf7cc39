import json

import pytest
from shapely.geometry import box, mapping

from zoneclf.errors import InputError
from zoneclf.pipeline import Dataset

RESOLUTION = """§ 5.
1MN
Przeznaczenie podstawowe: zabudowa mieszkaniowa jednorodzinna.
§ 6.
2U
Przeznaczenie podstawowe: usługi nieuciążliwe i handel detaliczny.
"""


@pytest.fixture
def texts(sql):
    return lambda column="text": dict(sql(f"SELECT zone_id, {column} FROM zoneclf.zones"))


def test_a_row_by_id_comes_before_a_row_by_symbol_and_that_before_a_document(add_plan, supply, write, texts, sql):
    add_plan("p", ("1", "1MN"), ("2", "1MN"), ("3", "2U"), ("4", "9ZL"))
    table = write("t.csv", "zone_id,symbol,text\n1,,by id\n,1MN,by symbol\n,7KD,nobody's\n")
    report = supply(table, write("resolution.txt", RESOLUTION))
    assert (texts()["1"], texts()["2"], texts()["4"]) == ("by id", "by symbol", None)
    assert "usługi nieuciążliwe" in texts()["3"]
    assert (report.unmatched_symbols, report.unused_rows) == (("9ZL",), ("t.csv row 4 (7KD)",))
    assert sql("SELECT symbol, zones FROM zoneclf.unmatched_symbols") == [("9ZL", 1)]
    sources = dict(sql("SELECT zone_id, document FROM zoneclf.zone_provisions"))
    assert sources == {"1": "t.csv", "2": "t.csv", "3": "resolution.txt"}


def test_the_same_files_twice_write_nothing(add_plan, supply, write, sql):
    add_plan("p", ("1", "1MN"), ("2", "2U"))
    files = write("resolution.txt", RESOLUTION), write("t.csv", "symbol,label\n2U,services\n")
    tables = ("zone", "plan", "passage", "supplied_file", "supplied_row", "label_spelling")
    versions = " UNION ALL ".join(f"SELECT xmin::text FROM zoneclf_store.{table}" for table in tables)
    assert supply(*files).zones_changed == 2
    before = sql(versions)
    assert supply(*files).zones_changed == supply().zones_changed == 0
    assert sql(versions) == before


def test_what_was_supplied_reaches_new_and_renamed_zones_after_the_files_are_gone(add_plan, supply, write, texts, sql):
    add_plan("p", ("1", "1MN"))
    files = write("resolution.txt", RESOLUTION), write("t.csv", "symbol,label\n2U,services\n")
    supply(*files)
    for file in files:
        file.unlink()
    add_plan("p", ("2", "2U"))
    sql("UPDATE zoneclf_store.zone SET symbol = '5R' WHERE zone_id = '1'")
    supply()
    assert texts()["1"] is None
    assert "usługi" in texts()["2"]
    assert texts("label") == {"1": None, "2": "services"}


def test_an_edited_table_replaces_itself_and_another_adds_to_it(add_plan, supply, write, texts):
    add_plan("p", ("1", "A"), ("2", "B"), ("3", "C"))
    supply(write("a.csv", "symbol,text\nA,old\nB,old\n"))
    supply(write("b.csv", "symbol,text\nC,other\nA,other\n"))
    supply(write("a.csv", "symbol,text\nA,new\n"))
    assert texts() == {"1": "new", "2": None, "3": "other"}


def test_the_name_comes_first_and_once(add_plan, supply, write, texts):
    add_plan("p", ("1", "V", "Village"), ("2", "F", "Forest"))
    supply(write("t.csv", "symbol,text\nV,VILLAGE shops and homes\nF,Forestry only\n"))
    assert texts() == {"1": "Village shops and homes", "2": "Forest Forestry only"}


def test_labels_that_differ_in_case_or_spacing_are_one_class(add_plan, supply, write, texts):
    add_plan("p", ("007", "A"), ("12", "B"), ("x1", "C"))
    supply(labels=[write("t.csv", "Zone ID;Label\n7;Natural areas\n12.0;natural  AREAS \n X1 ;housing\n")])
    assert texts("label") == {"007": "Natural areas", "12": "Natural areas", "x1": "housing"}


def test_keys_that_the_map_keeps_apart_stay_apart(add_plan, supply, write, texts):
    add_plan("p", ("012", "Ua"), ("12", "UA"))
    supply(write("t.csv", "symbol,text\nUa,small\nUA,capital\n"), labels=[write("l.csv", "id,label\n012,a\n12,b\n")])
    assert (texts(), texts("label")) == ({"012": "small", "12": "capital"}, {"012": "a", "12": "b"})
    with pytest.raises(InputError, match="row 2: ua may mean UA or Ua"):
        supply(write("t.csv", "symbol,text\nua,which\n"))


def test_conflicting_duplicates_are_named(add_plan, supply, write):
    add_plan("p", ("1", "1MN"))
    with pytest.raises(InputError, match=r"t.csv row 2 and t.csv row 5 give 1 mn different labels"):
        supply(write("t.csv", "symbol,label\n1MN,housing\n1MN,Housing\n\n1 mn,services\n"))


def test_with_several_plans_each_file_or_row_names_its_own(add_plan, supply, write, texts):
    add_plan("north", ("1", "1MN"))
    add_plan("south", ("2", "1MN"))
    document = write("resolution.txt", RESOLUTION)
    for argument in (document, f"east={document}", write("t.csv", "symbol,text\n1MN,whose\n")):
        with pytest.raises(InputError, match="north, south"):
            supply(argument)
    supply(f"south={document}")
    assert texts()["1"] is None
    supply(write("t.csv", "plan,symbol,text\nNorth,1MN,northern\n"), labels=[write("l.csv", "zone_id,label\n2,x\n")])
    assert (texts()["1"], texts("label")) == ("northern", {"1": None, "2": "x"})
    assert "jednorodzinna" in texts()["2"]


def test_an_id_that_two_plans_use_is_refused(add_plan, supply, write):
    add_plan("north", ("1", "1MN"))
    add_plan("south", ("1", "2U"))
    with pytest.raises(InputError, match="row 2 fits zones of both north and south"):
        supply(write("t.csv", "zone_id,label\n1,housing\n"))


def test_one_region_never_gets_the_provisions_of_another(add_plan, supply, write, texts):
    add_plan("county", ("1", "1MN", None, "Aton"), ("2", "1MN", None, "Beton"))
    document = write("resolution.txt", RESOLUTION)
    for argument in (document, f"Ceton={document}", write("t.csv", "symbol,text\n1MN,whose\n")):
        with pytest.raises(InputError, match=r"Aton(,| and) Beton"):
            supply(argument)
    assert supply(f"aton={document}").unmatched_symbols == ("1MN (Beton)",)
    supply(write("t.csv", "region,symbol,text\nBeton,1MN,its own\n"))
    assert "jednorodzinna" in texts()["1"]
    assert texts()["2"] == "its own"


def test_a_region_that_joins_the_plan_later_does_not_inherit(add_plan, supply, write, texts):
    add_plan("county", ("1", "1MN", None, "Aton"))
    supply(write("resolution.txt", RESOLUTION), write("t.csv", "symbol,label\n1MN,housing\n"))
    add_plan("county", ("2", "1MN", None, "Beton"))
    supply()
    assert (texts()["2"], texts("label")) == (None, {"1": "housing", "2": None})


@pytest.fixture
def write_map(write):
    def write_zones(name, *zones, y=50):
        boxes = [mapping(box(19 + n / 100, y, 19.01 + n / 100, y + 0.01)) for n in range(len(zones))]
        features = [{"type": "Feature", "properties": p, "geometry": g} for p, g in zip(zones, boxes, strict=True)]
        return write(name, json.dumps({"type": "FeatureCollection", "features": features}))

    return write_zones


@pytest.mark.parametrize(
    ("options", "start"),
    [
        ([], "Houses On large lots"),
        (["--name-field", "name", "--text-field", "text"], "Houses On large lots"),
        (["--text-field", "text"], "On large lots"),
    ],
)
def test_a_text_is_the_name_then_the_map_s_text_then_the_passage(cli, write, write_map, texts, options, start):
    houses = {"zone_id": "1", "symbol": "1MN", "name": "Houses", "text": "On large lots"}
    plan = write_map("plan.geojson", houses, {"zone_id": "2", "name": "Wood", "text": "wood of oaks"})
    cli("ingest", plan, "--dataset", "d", "--provisions", write("t.csv", "symbol,text\n1MN,with gardens\n"), *options)
    assert texts() == {"1": f"{start} with gardens", "2": "wood of oaks"}


def test_rows_without_a_plan_are_placed_before_any_map_is_written(cli, write, write_map, texts):
    maps = write_map("n.geojson", {"zone_id": "1"}), write_map("s.geojson", {"zone_id": "1"}, {"zone_id": "2"}, y=51)
    with pytest.raises(InputError, match="row 2 fits zones of both n and s"):
        Dataset("d").ingest(maps, labels=write("t.csv", "zone_id,label\n1,housing\n"))
    assert texts() == {}
    table = write("t.csv", "zone_id,label\n2,housing\n9,forest\n")
    for files in (maps, ()):
        summary = cli("ingest", *files, "--dataset", "d", "--labels", table).stdout
        assert "No zone of any plan fits t.csv row 3 (9)." in summary
        assert texts("label") == {"1": None, "2": "housing"}


def test_a_withdrawn_file_leaves_nothing_and_can_be_supplied_again(cli, write, write_map, texts, sql):
    plan = write_map("plan.geojson", {"zone_id": "1", "symbol": "1MN"}, {"zone_id": "2", "symbol": "2U"})
    document, table = write("plan.txt", RESOLUTION), write("t.csv", "symbol,text\n2U,shops\n")
    command = "ingest", plan, "--dataset", "d", "--provisions", document, "--provisions", table
    cli(*command)
    before = texts()
    with pytest.raises(InputError, match=r"other.txt names no stored files.*plan.txt"):
        Dataset("d").withdraw("other.txt")
    cli("withdraw", "plan.txt", "--dataset", "d")
    assert texts() == {"1": None, "2": "shops"}
    cli("withdraw", table, "--dataset", "d")
    assert (texts(), sql("SELECT fid FROM zoneclf.zone_provisions")) == ({"1": None, "2": None}, [])
    cli(*command)
    assert texts() == before


def test_one_command_takes_a_map_and_its_document_to_zones_with_provisions(cli, write, write_map, sql):
    plan = write_map("plan.geojson", {"symbol": "1MN"}, {"symbol": "11MN"})
    assert "11MN" in cli("ingest", plan, "--dataset", "d", "--provisions", write("plan.txt", RESOLUTION)).stdout
    [(symbol, section, text)] = sql("SELECT symbol, section, text FROM zoneclf.zone_provisions")
    assert (symbol, section, text) == ("1MN", "§ 5", " ".join(RESOLUTION.split("\n")[:3]))
    cli("ingest", "--dataset", "d", "--provisions", write("rest.csv", "symbol;text\n11MN;houses\n"))
    cli("ingest", plan, "--dataset", "d")
    assert dict(sql("SELECT symbol, text FROM zoneclf.zones")) == {"1MN": text, "11MN": "houses"}
