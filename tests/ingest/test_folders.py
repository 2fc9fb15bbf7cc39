"""A nightly job on a folder."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from zoneclf.errors import InputError
from zoneclf.ingest.sources import workspace

PLANS = "SELECT plan, zones FROM zoneclf.plans ORDER BY 1"


def test_a_bad_file_does_not_stop_the_others(cli, sql, blocks, save, tmp_path):
    save(blocks(), "north/plan.gpkg")
    save(blocks(2, row=1), "south/plan.shp")
    (tmp_path / "broken.geojson").write_text('{"type": "FeatureCollection", "features": [{')
    (tmp_path / "legend.csv").write_text("symbol,text\n1MN,houses\n")
    result = json.loads(cli("ingest", tmp_path, "--dataset", "test", "--json", status=2).stdout)
    assert sql(PLANS) == [("north/plan", 4), ("south/plan", 2)]
    assert [each["file"] for each in result["failures"]] == [str(tmp_path / "broken.geojson")]
    assert "broken.geojson" in sql("SELECT error FROM zoneclf.runs")[0][0]
    assert "broken.geojson" in cli("ingest", tmp_path, "--dataset", "test", status=2).stdout


def test_a_vanished_or_empty_file_keeps_its_plan(dataset, sql, blocks, save, tmp_path):
    gone, blank, emptied, moved, _ = (save(blocks(row=row), f"{row}.gpkg") for row in range(5))
    dataset.ingest(tmp_path)
    gone.unlink()
    blank.write_bytes(b"")
    save(blocks()[:0], "2.gpkg")
    moved.rename(tmp_path / "moved.gpkg")
    assert [each.file for each in dataset.ingest(tmp_path, replace=True).failures] == [str(blank), str(emptied)]
    assert sql(PLANS) == [(str(row), 4) for row in range(5)]
    assert str(gone) in dataset.pending_files(tmp_path, remove_missing=True)
    dataset.ingest(tmp_path, remove_missing=True)
    assert sql(PLANS) == [(str(row), 4) for row in range(1, 5)]


def test_an_empty_folder_removes_nothing(dataset, sql, blocks, save, tmp_path):
    dataset.ingest(path := save(blocks()))
    path.unlink()
    with pytest.raises(InputError, match="no map file"):
        dataset.ingest(tmp_path, remove_missing=True)
    assert sql(PLANS) == [("plan", 4)]


def test_a_run_with_no_change_loads_no_heavy_library(dataset, blocks, save, tmp_path):
    save(blocks())
    (tmp_path / "notes.json").write_text("{}")
    (table := tmp_path / "texts.csv").write_text("symbol,text\n1MN,houses\n")
    dataset.ingest(tmp_path, provisions=table)
    script = f"""
import sys
from zoneclf.pipeline import Dataset
[plan] = Dataset("test").ingest({str(tmp_path)!r}, provisions={str(table)!r}).plans
print(plan.state, plan.zones, *sorted({{"numpy", "pyarrow", "pyogrio", "sqlalchemy"}} & sys.modules.keys()))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["unchanged", "4"]


def test_a_changed_sidecar_with_the_same_size_and_time_is_seen(dataset, sql, blocks, save):
    dataset.ingest(path := save(blocks(), "plan.shp"))
    assert dataset.pending_files(path) == []
    assert dataset.pending_files(path, text_field="symbol") == [str(path)]
    table = path.with_suffix(".dbf")
    times = table.stat()
    table.write_bytes(table.read_bytes().replace(b"1MN", b"1ZP"))
    os.utime(table, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert dataset.ingest(path).plans[0].changed == 1


def test_an_edit_that_is_still_in_the_write_ahead_log_is_seen(dataset, sql, blocks, save):
    path = save(blocks(), SPATIAL_INDEX="NO")
    with closing(sqlite3.connect(path, isolation_level=None)) as editor:
        editor.execute("PRAGMA journal_mode = WAL")
        dataset.ingest(path)
        editor.execute("UPDATE plan SET symbol = 'ZP' WHERE zone_id = '000'")
        dataset.ingest(path)
    assert sql("SELECT symbol FROM zoneclf.zones WHERE zone_id = '000'") == [("ZP",)]


def test_supplied_texts(dataset, cli, sql, blocks, save, tmp_path):
    texts = "SELECT text FROM zoneclf.zones WHERE symbol = '1MN'"
    path = save(blocks(2).drop(columns="text"))
    (first := tmp_path / "first.csv").write_text("symbol,text\n1MN,houses\n")
    (second := tmp_path / "second.csv").write_text("symbol,text\n1MN,flats\n")
    assert "no provisions were found for 0MN" in cli("ingest", path, "--dataset", "test", "--provisions", first).stdout
    assert dataset.ingest(provisions=second).plans[0].state == "updated"
    assert sql(texts) == [("flats",)]
    dataset.ingest(path, provisions=first)
    assert sql(texts) == [("houses",)]
    first.write_text("symbol,text\n1MN,villas\n")
    dataset.ingest(path, provisions=first)
    dataset.ingest(save(blocks(3).drop(columns="text")))
    assert sql(texts) == [("villas",)]


def test_a_table_must_name_its_plan_among_several(dataset, sql, blocks, save, tmp_path):
    files = [save(blocks(row=row), f"{name}.gpkg") for row, name in enumerate("ab")]
    (table := tmp_path / "labels.csv").write_text("symbol,label\n1MN,housing\n")
    with pytest.raises(InputError, match="2 plans"):
        dataset.ingest(files, labels=table)
    assert sql(PLANS) == []
    dataset.ingest(files, labels=f"b={table}")
    assert sql("SELECT plan, symbol FROM zoneclf.zones WHERE label = 'housing'") == [("b", "1MN")]


def test_a_map_with_a_supplied_table_is_unpacked_once(dataset, blocks, save, tmp_path, monkeypatch):
    copied, copy = [], workspace.copy_or_unpack
    monkeypatch.setattr(workspace, "copy_or_unpack", lambda path, folder: copied.append(path) or copy(path, folder))
    (table := tmp_path / "texts.csv").write_text("symbol,text\n1MN,houses\n")
    assert dataset.ingest(path := save(blocks(), "plan.shp.zip"), provisions=table).plans[0].zones == 4
    assert copied == [path]
