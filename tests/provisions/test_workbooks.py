"""Cells are read as they are shown, in XLSX, XLS and ODS."""

import shutil
import subprocess
from datetime import datetime

import openpyxl
import pytest
import xlsxwriter

from zoneclf.errors import InputError
from zoneclf.provisions.tables import read_records, read_table
from zoneclf.provisions.workbooks import shown

SHOWN = [("R-1", "housing"), ("R-2", "housing"), ("007", "housing"), ("1.10", "services"), ("3-4", "forestry")]


def labels(path):
    return [(row.symbol, row.label) for row in read_table(path, path.read_bytes(), ["label"], None)]


def written(path, *rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    workbook.save(path)
    return path


@pytest.fixture(scope="module")
def workbook(tmp_path_factory):
    path = tmp_path_factory.mktemp("workbooks") / "classes.xlsx"
    with xlsxwriter.Workbook(path) as book:
        sheet, hidden = book.add_worksheet("classes"), book.add_worksheet("old")
        sheet.merge_range("A1:B1", "Our classes")
        sheet.merge_range("A3:A4", "Zone code")
        sheet.merge_range("B3:B4", "Label")
        sheet.merge_range("A5:B5", "Residential zones")
        sheet.write_column("A6", ["R-1", "R-2"])
        sheet.merge_range("B6:B8", "housing")
        for cell, value, code in (("A8", 7, "000"), ("A12", datetime(2024, 3, 4), "m\\-d")):
            sheet.write(cell, value, book.add_format({"num_format": code}))
        sheet.write_formula("A9", "=1+0.1", book.add_format({"num_format": "0.00"}), 1.1)
        sheet.write("B9", "services")
        sheet.write("A10", "C-2")
        sheet.write_formula("B10", "=NA()", None, "#N/A")
        sheet.write("B12", "forestry")
        hidden.write_row("A1", ["symbol", "label"])
        hidden.write_row("A2", ["R-1", "production"])
        hidden.hide()
    return path


def test_an_xlsx_is_read_as_it_is_shown(workbook, caplog):
    assert labels(workbook) == SHOWN
    assert "row 10 (#N/A)" in caplog.text


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize("kind", ["xls", "ods"])
def test_what_libreoffice_saves_is_read_alike(workbook, kind):
    own_profile = f"-env:UserInstallation={(workbook.parent / 'profile').as_uri()}"
    command = ["soffice", own_profile, "--headless", "--convert-to", kind, "--outdir", workbook.parent, workbook]
    subprocess.run(command, check=True, capture_output=True)
    assert labels(workbook.with_suffix(f".{kind}")) == SHOWN


def test_a_formula_with_no_value_is_refused_only_where_it_is_read(tmp_path):
    path = written(tmp_path / "t.xlsx", ["symbol", "label", "sum"], ["R-1", "housing", "=1+1"])
    assert labels(path) == [("R-1", "housing")]
    with pytest.raises(InputError, match="B3 is a formula with no stored value"):
        labels(written(path, ["symbol", "label"], ["R-1", "housing"], ["R-2", "=B2"]))
    with xlsxwriter.Workbook(path) as book:  # it stores 0 for each formula
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["symbol", "label"])
        sheet.write_row("A2", ["R-1", "=A2"])
    with pytest.raises(InputError, match="B2 is a formula"):
        labels(path)


def test_errors_are_no_labels_in_a_csv_either_and_no_keys(tmp_path):
    (path := tmp_path / "t.csv").write_text("symbol;label\nA;#NV\nB;#DIV/0!\nC;#1 homes\nD;#BEZUG!\n")
    assert labels(path) == [("C", "#1 homes")]
    with pytest.raises(InputError, match="row 2 has the error #REF! as its symbol"):
        labels(written(tmp_path / "t.xlsx", ["symbol", "label"], ["#REF!", "housing"]))


@pytest.mark.parametrize("data", [b"PK\x03\x04 cut", b"\xd0\xcf\x11\xe0 cut"])
def test_a_damaged_workbook_is_refused(tmp_path, data):
    (path := tmp_path / "t.xlsx").write_bytes(data)
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        labels(path)


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (12.0, "General", "12"),
        (0.1 + 0.2, "General", "0.3"),
        (5, '"R-"0', "R-5"),
        (5, "0\\M\\N", "5MN"),
        (1234, "00\\-000", "01-234"),
        (1234567, "#,##0_);(#,##0)", "1234567"),
        (2.5, "0.0#", "2.5"),
        (0.25, "0%", "25%"),
        (12, "@", "12"),
        (True, "General", "TRUE"),
        (datetime(2024, 3, 4), "d\\/m", "4/3"),
    ],
)
def test_number_formats(value, number_format, text):
    assert shown(value, number_format) == text


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (12, 'General"MN"', "12MN"),
        (110, r"0\.00", "1.10"),
        (11, '0"."0', "1.1"),
        (2.5, "0", "3"),
        (1.005, "0.00", "1.01"),
    ],
)
def test_formats_that_make_a_symbol_of_a_number_or_round_a_half(value, number_format, text):
    assert shown(value, number_format) == text


def test_an_empty_last_cell_of_a_sheet_is_read_as_empty(tmp_path):
    book = openpyxl.Workbook()
    for row in (["symbol", "label"], ["MN"]):
        book.active.append(row)
    book.save(path := tmp_path / "t.xlsx")
    rows = read_records(path, path.read_bytes(), None, lambda _: {"symbol": 0, "label": 1}, "")
    assert [cells for _, cells in rows] == [{"symbol": "MN", "label": ""}]
