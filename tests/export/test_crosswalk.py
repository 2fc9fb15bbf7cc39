"""Tables go out, are edited as a colleague would, and come back."""

import csv
import random
import shutil
import subprocess

import openpyxl
import pytest

from zoneclf import InputError
from zoneclf.pipeline.decisions import has_reviews

HEADERS = (
    "dataset plan region symbol name text zones area_m2 final_class class_source confidence needs_review review_reason "
    "reviewed_label"
)


def read(path):
    if path.suffix == ".xlsx":
        header, *rows = openpyxl.load_workbook(path).worksheets[0].values
        return [dict(zip(header, row, strict=True)) for row in rows]
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(path, rows, encoding="utf-8", **dialect):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in [list(rows[0]), *(list(row.values()) for row in rows)]:
            book.active.append(row)
        book.save(path)
    else:
        with path.open("w", encoding=encoding, newline="") as file:
            csv.writer(file, **dialect).writerows([list(rows[0]), *(row.values() for row in rows)])
    return path


def fill(path, answers, by="text", column="reviewed_label"):
    return save(path, [row | {column: answers.get(row[by], row[column])} for row in read(path)])


def reviews(dataset):
    return dict(dataset.predictions().dropna(subset="reviewed_label").set_index("zone_id").reviewed_label)


def fid(dataset, zone_id):
    return dataset.zones().query(f"zone_id == '{zone_id}'").index[0]


def test_the_crosswalk_is_in_review_order_with_codes_as_text_and_a_drop_down(town, sql, tmp_path):
    assert town.export(tmp_path / "x.xlsx", crosswalk=True).entries == 5
    book, rows = openpyxl.load_workbook(tmp_path / "x.xlsx"), read(tmp_path / "x.xlsx")
    assert list(rows[0])[:14] == HEADERS.split()
    assert [(x["symbol"], x["zones"]) for x in rows] == sql("SELECT symbol, zones FROM zoneclf.crosswalk ORDER BY rank")
    assert {(cell.data_type, cell.number_format) for cell in book.active["D"][1:]} == {("s", "@")}
    rule = next(each for each in book.active.data_validations.dataValidation if each.sqref == "N2:N6")
    sheet, cells = rule.formula1.split("!")
    choices = [cell.value for (cell,) in book[sheet][cells.replace("$", "")]]
    assert choices == ["agriculture", "forestry", "housing", "services", "can't tell", "(no review)"]
    with pytest.raises(InputError, match=r"End it in one of: \.csv, \.xlsx\."):
        town.export(tmp_path / "x.gpkg", crosswalk=True)


@pytest.mark.parametrize("seed", range(4))
def test_a_sorted_filtered_and_mangled_crosswalk_reaches_the_right_zones(town, plots, tmp_path, seed):
    chance, path = random.Random(seed), tmp_path / f"x.{['csv', 'xlsx'][seed % 2]}"
    rows = chance.sample(read(town.export(path, crosswalk=True).path), 4)
    answers = {row["text"].lstrip("'"): chance.choice(["housing", "forestry", "can't tell"]) for row in rows}
    for row in rows:
        row |= {
            "symbol": chance.choice(["1.1", "02-Jan"]),
            "reviewed_label": f" {answers[row['text'].lstrip(chr(39))].upper()}",
        }
    columns = chance.sample(list(rows[0]), len(rows[0]))
    save(path, [{key.title(): row[key] for key in columns} for row in rows], "cp1250", delimiter=";")
    assert town.review_from(path).stored == 4
    assert reviews(town) == {x.zone_id: answers[x.text] for x in plots.itertuples() if x.text in answers}
    assert town.review_from(path).unchanged == 4


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize(("out", "back"), [("xlsx", "xlsx"), ("csv", "xlsx")])
def test_the_crosswalk_comes_back_from_libreoffice(town, tmp_path, out, back):
    path = fill(town.export(tmp_path / f"x.{out}", crosswalk=True).path, {"Houses": "services", "Woods": "housing"})
    profile, folder = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", tmp_path / "saved"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", back, "--outdir", folder, path], check=True)
    town.review_from(folder / f"x.{back}")
    assert reviews(town) == {"a": "services", "b": "services", "d": "housing"}


def test_one_wrong_row_stores_nothing(town, cli, tmp_path):
    path = fill(town.export(tmp_path / "x.csv", crosswalk=True).path, {"Houses": "services", "Woods": "housng"})
    row = 2 + [each["text"] for each in read(path)].index("Woods")
    message = cli("review", "--dataset", "town", "--from", path, status=2).stderr
    assert f"row {row} (plan 1-2): 'housng' is not a class" in message
    assert reviews(town) == {}


def test_sorting_only_some_columns_misplaces_no_decision(town, tmp_path):
    rows = read(path := town.export(tmp_path / "x.xlsx", crosswalk=True).path)
    moved = zip(rows, rows[1:] + rows[:1], strict=True)
    save(path, [row | {"reviewed_label": "housing", "entry": other["entry"]} for row, other in moved])
    with pytest.raises(InputError, match="row 2 shows one legend entry, and its column entry names another"):
        town.review_from(path)


def test_rows_whose_entry_has_changed_are_named(town, plots, update, tmp_path):
    path = fill(town.export(tmp_path / "x.xlsx", crosswalk=True).path, {"Houses": "services", "Woods": "housing"})
    update(plots.replace({"1-2": "P", "Woods": "Factories"}))
    with pytest.raises(InputError, match=r"have changed.*row \d \(plan 1-2\)"):
        town.review_from(path)
    assert reviews(town) == {}
    assert [place[-10:] for place in town.review_from(path, skip_changed=True).changed] == ["(plan 1-2)"]
    assert reviews(town) == {"a": "services", "b": "services"}


@pytest.mark.parametrize("crosswalk", [True, False])
def test_an_old_table_undoes_no_newer_decision(town, plots, update, tmp_path, crosswalk):
    for zone_id in "cdef":
        town.review(fid(town, zone_id), "housing", whole_group=crosswalk)
    path = town.export(tmp_path / "x.xlsx", crosswalk=crosswalk).path
    town.review(fid(town, "c"), "forestry", whole_group=crosswalk)
    town.review(fid(town, "e"), None, whole_group=crosswalk)
    result = town.review_from(fill(path, {"Woods": None, "Houses": "services"}))
    assert reviews(town) == {"a": "services", "b": "services", "c": "forestry", "f": "housing"}
    assert (result.withdrawn, result.unchanged, len(result.outdated)) == (1, 1, 2)
    # In a dataset that is built again, the fids are others, and the table restores all that it holds.
    (rebuilt := update(plots[::-1], "rebuilt")).review_from(path)
    assert reviews(rebuilt) == {"a": "services", "b": "services", "c": "housing", "e": "housing", "f": "housing"}


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_row_of_the_zone_export_reviews_one_zone(town, tmp_path, suffix):
    path = town.export(tmp_path / f"x.{suffix}", crs="EPSG:2180").path
    assert not has_reviews(path)
    assert has_reviews(fill(path, {"b": "forestry"}, by="zone_id"))
    town.review_from(path, reviewer="colleague")
    assert (reviews(town), list(town.view("reviews").reviewed_by)) == ({"b": "forestry"}, ["colleague"])


def test_one_file_decides_on_entries_zones_and_overlays(town, tmp_path):
    entry = dict(town.predictions().set_index("zone_id").entry)
    town.review(fid(town, "d"), "housing", whole_group=True)
    rows = [
        (entry["a"], "", "services", ""),
        (entry["b"], fid(town, "b"), "forestry", ""),
        (entry["d"], "", "(no review)", ""),
        (entry["f"], "", "", "Yes"),
    ]
    columns = ("entry", "fid", "reviewed_label", "reviewed_overlay")
    town.review_from(save(tmp_path / "x.csv", [dict(zip(columns, row, strict=True)) for row in rows]))
    assert reviews(town) == {"a": "services", "b": "forestry"}
    assert list(town.zones().query("overlay").zone_id) == ["f"]


def test_a_table_typed_by_hand_needs_only_symbols(town, tmp_path):
    (path := tmp_path / "x.csv").write_text("Our decisions\n\nSymbol;Reviewed label\n1.10;services\n'=A1;forestry\n;\n")
    town.review_from(path)
    assert reviews(town) == {"a": "services", "b": "services", "e": "forestry"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("symbol,label\nX,housing", "no header with the column reviewed_label"),
        ("symbol,reviewed_label,Reviewed Label\nX,housing,", "reviewed_label twice"),
        ("symbol,reviewed_label\n,housing", "row 2 has a decision, but names no zone"),
        ("fid,reviewed_label\n1.2E+07,housing", "is no fid"),
        ("symbol,reviewed_overlay\nX,maybe", "yes, no or empty"),
        ("symbol,reviewed_label\nX,housing\nX,services", "decide differently"),
    ],
)
def test_a_table_that_cannot_be_understood_says_why(town, tmp_path, text, message):
    (path := tmp_path / "x.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        town.review_from(path)


def test_a_file_that_is_no_table_says_so(town, tmp_path):
    with pytest.raises(InputError, match="is a map, and reviews are read from tables"):
        town.review_from(town.export(tmp_path / "x.gpkg").path)
    with pytest.raises(InputError, match="There is no file"):
        town.review_from(path := tmp_path / "x.xlsx")
    path.write_bytes(town.export(path).path.read_bytes()[:3000])
    with pytest.raises(InputError, match=r"x\.xlsx"):
        town.review_from(path)
