"""The choice of fields, the field `label`, and what a plan remembers."""

import json
import random
import shlex
import subprocess
import sys

import geopandas
import pytest
import shapely

from benchmarks.field_tables import example_legend, table
from zoneclf.errors import InputError
from zoneclf.ingest.fields.choice import choose
from zoneclf.ingest.fields.columns import Column, is_code
from zoneclf.ingest.fields.evidence import Evidence, name_hints
from zoneclf.ingest.fields.roles import DEFAULT_FIELDS
from zoneclf.pipeline.ingest import inspect

LEGEND = {
    "R-1": "Single Family Residential",
    "R-3": "Multifamily Residential",
    "C-2": "General Commercial",
    "M-1": "Light Industrial",
    "AG": "Agricultural",
    "OS": "Open Space and Conservation",
}
SYMBOLS = list(LEGEND) * 5
NAMES = [LEGEND[symbol] for symbol in SYMBOLS]
JUNK = {
    "OBJECTID": list(range(30)),
    "ZONE_CODE": [f"https://example.org/code/{symbol}" for symbol in SYMBOLS],
    "EDITED": [f"2021-03-{day + 1:02}" for day in range(30)],
    "WHO": ["Ann Parker", "J. Wood", "Ann Parker", "tfields", "J. Wood"] * 6,
    "popup": [f"<table><tr><td>{name}</td></tr></table>" for name in NAMES],
    "STATE": ["Approved"] * 23 + ["Pending"] * 7,
    "FLOORS": [2, 4, 3, 2, 1, 0] * 5,
}
NAMED = ("symbol", "name")
WORDS = "SELECT symbol, text FROM zoneclf.zones ORDER BY ST_XMin(geom)"
RIGHT = list(zip(SYMBOLS, NAMES, strict=True))


def zones(*, row=0, step=100, **columns):
    count, north = len(next(iter(columns.values()))), 300_000 + 1000 * row
    squares = [shapely.box(500_000 + step * n, north, 500_000 + step * (n + 1), north + 100) for n in range(count)]
    return geopandas.GeoDataFrame(columns, geometry=squares, crs=2180)


def test_fields_are_chosen_by_their_values_and_printed_in_one_line(cli, sql, save):
    path = save(zones(**JUNK, F7=NAMES, F2=SYMBOLS))
    shown = cli("ingest", path, "--dataset", "d").stdout.splitlines()
    assert sum("--symbol-field F2 --name-field F7" in line for line in shown) == 1
    assert sql(WORDS) == RIGHT
    assert sql("SELECT DISTINCT region, label, zone_id FROM zoneclf.zones") == [("plan", None, None)]
    assert cli("inspect", path).stdout.strip().endswith("--symbol-field F2 --name-field F7")


@pytest.mark.parametrize(
    "legend",
    [
        {"MN": "zabudowa mieszkaniowa jednorodzinna", "U": "usługi", "ZL": "lasy", "KDL": "droga lokalna"},
        {"ODT": "Đất ở đô thị", "SKC": "Đất cơ sở sản xuất", "LUA": "Đất trồng lúa", "DGT": "Đất giao thông"},
        {"11": "第一種住居地域", "12": "商業地域", "13": "工業地域", "14": "公園"},
        {
            "Ж-1": "Зона жилой застройки",
            "П": "Производственная зона",
            "СХ": "Сельскохозяйственные угодья",
            "Р": "Парки",
        },
    ],
)
def test_fields_are_chosen_in_any_language(read, save, legend):
    rows = (list(legend.items()) * 8)[:30]
    assert read(save(zones(**JUNK, A=[name for _, name in rows], B=[symbol for symbol, _ in rows])), NAMED).rows == rows


def test_the_order_of_fields_and_rows_does_not_change_the_choice():
    rng, roles = random.Random(5), {"symbol", "name", "text", "region"}
    for _ in range(12):
        made = table(rng, example_legend(rng))
        order = rng.sample(range(len(made.places)), len(made.places))
        shuffled = [Column(each.name, [each.texts[row] for row in order]) for each in reversed(made.columns)]
        chosen = choose(Evidence(made.columns, made.places), roles)
        assert choose(Evidence(shuffled, made.places[order]), roles) == chosen


def test_a_description_follows_the_name_and_symbols_alone_are_found(read, save):
    purposes = [
        f"{name} land, where this use is to be kept and strengthened, with those that go with it" for name in NAMES
    ]
    rows = read(save(zones(PURPOSE=purposes, ZNDESC=NAMES, **JUNK)), ("name", "text")).rows
    assert rows == list(zip(NAMES, purposes, strict=True))
    assert read(save(zones(**JUNK, zon_new=SYMBOLS))).rows == [(symbol, None) for symbol in SYMBOLS]
    assert read(save(zones(F1=[1, 2, 3], F2=NAMES[:3])), NAMED).rows == [(None, name) for name in NAMES[:3]]
    assert read(save(zones(Name=SYMBOLS, WHAT=NAMES))).rows == RIGHT


@pytest.mark.parametrize("copies", [1, 5])
@pytest.mark.parametrize("entries", [slice(2), slice(-2, None), slice(-3, None), slice(None)])
def test_a_small_map_whose_zones_lie_in_blocks(read, save, entries, copies):
    rows = [entry for entry in list(LEGEND.items())[entries] for _ in range(copies)]
    symbols, names = zip(*rows, strict=True)
    assert read(save(zones(F1=range(len(rows)), F2=symbols, F3=names)), NAMED).rows == rows


def test_names_of_sites_do_not_pass_for_the_wording_of_symbols(read, save):
    sites = [
        f"{place} {kind}"
        for place in ("Alder", "Birch", "Cedar", "Elm", "Fir", "Oak")
        for kind in ("Park", "Road", "School", "Hill", "Lane")
    ]
    symbols = ["MN", "MW", "U", "ZP", "KDL", "ZL"] * 5
    assert read(save(zones(F1=sites, F2=symbols)), NAMED).rows == [(symbol, None) for symbol in symbols]


def test_a_text_of_codes_is_joined_by_a_field_that_says_more(read, save):
    assert read(save(zones(text=SYMBOLS, floors=JUNK["FLOORS"]))).rows[0] == ("R-1", "R-1")
    assert read(save(zones(Text=SYMBOLS, Layer=NAMES)), (*NAMED, "text")).rows[0] == ("R-1", NAMES[0], "R-1")
    assert read(save(zones(symbol=SYMBOLS, text=SYMBOLS, use=NAMES)), ("name", "text")).rows[0] == (None, "R-1")


def test_the_default_fields_keep_their_roles_whatever_they_hold(read, save):
    rng = random.Random(13)
    kinds = [SYMBOLS, NAMES, [f"t{n}" for n in range(30)], [f"{n}.125" for n in range(30)], [None] * 29 + ["-"]]
    kinds += [values for values in JUNK.values() if isinstance(values[0], str)]
    for _ in range(30):
        roles = rng.sample(["id", "region", "symbol", "name", "text"], rng.randint(1, 5))
        defaults = {DEFAULT_FIELDS[role]: rng.choice(kinds) for role in roles}
        others = {f"F{n}": rng.choice([SYMBOLS, NAMES, *kinds]) for n in range(rng.randint(0, 2))}
        rows = read(zones(**defaults, **others), roles).rows
        for role, values, held in zip(roles, zip(*rows, strict=True), defaults.values(), strict=True):
            if role == "text" and (others or "name" in roles) and "symbol" not in roles:
                assert all(own in text for own, text in zip(held, values, strict=True) if own)
            else:
                assert list(values) == held


def test_the_municipality_becomes_the_region_and_a_county_does_not(save):
    towns = ["Aldbury"] * 15 + ["Norwick"] * 15
    path = save(zones(step=1000, COUNTY=["Kent"] * 30, MUNICIPALI=towns, Z=SYMBOLS, D=NAMES))
    assert inspect(str(path)).fields == {"region": ["MUNICIPALI"], "symbol": ["Z"], "name": ["D"]}


def test_a_map_with_no_field_of_use_says_so_with_samples(dataset, save, sql):
    path = save(zones(**JUNK))
    [note] = dataset.ingest(path).plans[0].notes
    assert "no field holds" in note and "STATE (Approved | Pending)" in note
    assert set(sql(WORDS)) == {(None, None)}
    assert "STATE (Approved | Pending)" in inspect(str(path)).problem


def test_options_win_and_none_turns_a_field_off(read, save):
    path = save(zones(**JUNK, F7=NAMES, F2=SYMBOLS))
    assert read(path, text_field=["STATE"], symbol_field="F2").rows[0] == ("R-1", "Approved")
    assert read(path, (*NAMED, "text"), text_field=["none"]).rows[0] == ("R-1", None, None)
    assert read(path, NAMED, symbol_field="none").rows[0] == (None, NAMES[0])
    assert read(save(zones(symbol=SYMBOLS, text=NAMES)), symbol_field="none").rows[0] == (None, NAMES[0])


def test_each_file_of_a_folder_has_its_own_choice(dataset, sql, save, tmp_path):
    save(zones(ZONING=SYMBOLS, ZNDESC=NAMES), "maps/a.gpkg")
    save(zones(row=1, ZONING=NAMES, ZNDESC=SYMBOLS), "maps/b.gpkg")
    (tmp_path / "maps/c.geojson").write_text("{")
    found = inspect(str(tmp_path / "maps"))
    assert [each.fields.get("symbol") for each in found.files] == [["ZONING"], ["ZNDESC"], None]
    assert shlex.split(found.command)[2:] == [str(tmp_path / "maps"), "--dataset", "plans"]
    dataset.ingest(tmp_path / "maps")
    assert sorted(sql(WORDS)) == sorted(RIGHT * 2)


def test_documented_fields_need_no_model_and_a_choice_no_encoder(save):
    plain, published = save(zones(symbol=SYMBOLS, text=NAMES, label=list("uv") * 15)), save(zones(D=NAMES), "b.gpkg")
    script = f"""
import sys
from zoneclf.pipeline.ingest import inspect
inspect({str(plain)!r})
from zoneclf.knowledge import weights
assert not weights.shared.cache_info().currsize
assert inspect({str(published)!r}).fields == {{"name": ["D"]}}
assert not sys.modules.keys() & {{"torch", "onnxruntime", "zoneclf.embedding.encoder"}}
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("columns", "role"),
    [
        ({"code": SYMBOLS, "label": NAMES}, "name"),
        ({"text": NAMES, "label": ["yes", "no", "no"] * 10}, "label"),
        ({"symbol": SYMBOLS, "text": NAMES, "label": ["H1", "H2", "S1", "P1", "L1", "L2"] * 5}, "label"),
        ({"text": NAMES, "label": [True, False, False] * 10}, "label"),
        ({"label": SYMBOLS, "descr": NAMES}, "symbol"),
        ({"label": SYMBOLS}, "symbol"),
        ({"text": NAMES, "LABEL": [f"{n}{['MN', 'U', 'ZL'][n % 3]}" for n in range(30)]}, None),
        ({"symbol": SYMBOLS, "text": NAMES, "label": [f"{symbol} zone" for symbol in SYMBOLS]}, None),
        ({"text": NAMES, "label": SYMBOLS}, "symbol"),
        ({"symbol": ["MN", "U", "ZL"] * 10, "label": [f"{n % 6}{['MN', 'U', 'ZL'][n % 3]}" for n in range(30)]}, None),
        ({"code": SYMBOLS, "d": NAMES, "label": ["low", "high", "shops", "works", "farm", "green"] * 5}, "label"),
        ({"LIBELLE": ["UA", "UB", "1AU", "A", "N", "Nh"] * 5, "label": ["U", "U", "AU", "A", "N", "N"] * 5}, "label"),
        ({"d": NAMES, "label": ["Primarily Residential"] * 2 * 5 + ["Nonresidential", "Mixed"] * 10}, "label"),
        (
            {"code": SYMBOLS, "label": ["housing", "forestry", "services", "production", "agriculture", None] * 5},
            "label",
        ),
        ({"symbol": SYMBOLS, "text": NAMES, "label": ["low", "high", "shops", "works", "farm", "green"] * 5}, "label"),
    ],
)
def test_a_field_called_label_is_the_label_only_if_it_holds_classes(save, columns, role):
    fields = inspect(str(save(zones(**columns)))).fields
    assert ("label" in fields) == (role == "label")
    assert role is None or fields[role] == ["label"]


def test_more_labels_than_a_scheme_holds_are_refused(dataset, sql, save, tmp_path):
    captions = [f"{n}MN" for n in range(251)]
    path = save(zones(symbol=captions, label=captions))
    with pytest.raises(InputError, match="251 different labels, and the limit is 250"):
        dataset.ingest(path, label_field="label")
    (tmp_path / "t.csv").write_text("symbol,label\n" + "".join(f"{each},{each}\n" for each in captions))
    with pytest.raises(InputError, match="251 different labels"):
        dataset.ingest(path, labels=[tmp_path / "t.csv"])
    dataset.ingest(path)
    assert sql("SELECT count(*), count(label) FROM zoneclf.zones") == [(251, 0)]


GIVEN = {"id_field": "NR", "region_field": "T", "symbol_field": "S", "text_field": ["X"], "label_field": "K"}
ALL = "SELECT fid, zone_id, region, symbol, text, label FROM zoneclf.zones ORDER BY fid"


def town(**more):
    return zones(NR=[f"z{n}" for n in range(30)], T=["Ay"] * 30, S=SYMBOLS, X=NAMES, K=list("uv") * 15, **more)


def test_a_plan_remembers_its_options_until_they_are_changed(dataset, sql, save):
    dataset.ingest(path := save(town(), "a.shp"), **GIVEN, where="S <> 'AG'", crs="EPSG:2180")
    before = sql(ALL)
    path.with_suffix(".prj").unlink()
    [plan] = dataset.ingest(path).plans
    assert (plan.state, len(before), sql(ALL)) == ("unchanged", 25, before)
    assert "--label-field K" in plan.notes[0] and "--where \"S <> 'AG'\"" in plan.notes[0]
    dataset.ingest(path, where="none", region_field="none", label_field="auto")
    dataset.ingest(path)
    assert sql("SELECT region, label, count(zone_id) FROM zoneclf.zones GROUP BY 1, 2") == [("a", None, 30)]


@pytest.mark.parametrize("given", [GIVEN, {}, "defaults"])
def test_an_export_with_renamed_columns_updates_its_plan(dataset, sql, save, given):
    first = town()
    if given == "defaults":
        first, given = first.set_axis(["zone_id", "region", "symbol", "text", "label", "geometry"], axis=1), {}
    dataset.ingest(save(first), **given)
    before = sql(ALL)
    renamed = first.set_axis(["c1", "c2", "c3", "c4", "c5", "geometry"], axis=1)
    dataset.ingest(save(renamed.iloc[:-1]))
    assert sql(ALL) == before[:-1]
    dataset.ingest(save(renamed))
    assert [row[1:] for row in sql(ALL)] == [row[1:] for row in before]


def test_a_choice_holds_when_a_later_export_adds_a_rival_field_or_layer(dataset, sql, save):
    dataset.ingest(save(zones(F2=SYMBOLS, F7=NAMES), layer="zones"))
    save(zones(F2=SYMBOLS, F7=NAMES, ZONE_NAME=[f"{name} District" for name in NAMES]), layer="zones")
    dataset.ingest(save(zones(row=1, F2=SYMBOLS), layer="wards"))
    assert sql(WORDS) == RIGHT


def test_a_corrected_coordinate_system_is_dropped_once_the_file_states_another(dataset, sql, save):
    right = zones(symbol=SYMBOLS)
    dataset.ingest(path := save(right.set_crs(32633, allow_override=True)), crs="EPSG:2180")
    assert dataset.ingest(path).plans[0].state == "unchanged"
    dataset.ingest(save(right.to_crs(4326)))
    assert sql("SELECT round(min(ST_XMin(geom))::numeric, 3)::float FROM zoneclf.zones") == [(19.0,)]


def test_plans_from_the_layers_and_filters_of_one_file_are_each_read_their_own_way(dataset, sql, save):
    def write(count):
        save(zones(A=SYMBOLS[:count], B=NAMES[:count]), layer="north")
        return save(zones(row=1, symbol=SYMBOLS[:count]), layer="south")

    dataset.ingest(write(24), layer="north", text_field="B", plan="n")
    dataset.ingest(write(24), layer="south", where="symbol = 'AG'", plan="farms")
    dataset.ingest(write(24), layer="south", where="symbol = 'OS'", plan="parks")
    assert {plan.name: plan.zones for plan in dataset.ingest(write(30)).plans} == {"n": 30, "farms": 5, "parks": 5}


def test_a_remembered_filter_that_fails_is_named(dataset, save):
    dataset.ingest(save(town()), where="T = 'Ay'")
    with pytest.raises(InputError, match="remembers --where"):
        dataset.ingest(save(town().drop(columns="T")))


def test_a_plan_stored_with_no_reading_is_read_as_its_run_record_says(dataset, database, sql, save):
    dataset.ingest(path := save(town()), **GIVEN)
    dataset.ingest(save(zones(row=1, symbol=SYMBOLS), "other.gpkg"), label_field="symbol")
    sql("UPDATE zoneclf_store.plan SET reading = NULL, source_fingerprint = NULL RETURNING id")
    before = sql(ALL)
    dataset.ingest(path)
    assert sql(ALL) == before
    [(reading,)] = sql("SELECT reading::text FROM zoneclf_store.plan WHERE name = 'plan'")
    assert json.loads(reading).items() >= GIVEN.items()


def test_codes_and_cut_names():
    assert all(map(is_code, ["R-1", "1AUb", "MUCD", "OS (RCA)", "Zona C", "Ж-1", "T3.2 - 016"]))
    assert not any(map(is_code, ["Park", "RESIDENTIAL", "Đất ở", "ĐẤT Ở ĐÔ THỊ", "公園", "Zona verde"]))
    assert "municipality" in name_hints("NOM_MUNICI") and "wording" in name_hints("DENOMINACI")
    assert not name_hints("Shape_Area")
