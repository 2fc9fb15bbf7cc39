"""Plans and zones keep their identity, and never replace each other by accident."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from datetime import date
from functools import partial

import numpy as np
import pytest

from zoneclf.errors import InputError
from zoneclf.pipeline import Dataset
from zoneclf.pipeline.context import Context

FIDS = "SELECT text, fid FROM zoneclf.zones ORDER BY 1"
CONTENT = """SELECT zone_id, symbol, text, label, attributes, area_m2, geom FROM zoneclf.zones z
             WHERE dataset = %s ORDER BY geom::text, zone_id, symbol, text"""


def counts(result):
    [plan] = result.plans
    return plan.state, plan.added, plan.changed, plan.removed


@pytest.mark.parametrize("ids", [list("abcdef"), [None] * 6, list("aabbbc"), ["a", None, "a", None, "b", "c"]])
def test_a_shuffled_export_writes_nothing(dataset, sql, blocks, save, ids):
    zones = blocks(6, zone_id=ids, symbol="MN")
    zones.loc[1, "geometry"] = zones.geometry[0]
    dataset.ingest(save(zones))
    versions = sql("SELECT fid, xmin::text, map_text FROM zoneclf_store.zone ORDER BY fid")
    assert counts(dataset.ingest(save(zones[::-1]))) == ("unchanged", 0, 0, 0)
    assert sql("SELECT fid, xmin::text, map_text FROM zoneclf_store.zone ORDER BY fid") == versions


def test_zones_without_ids_go_by_their_ground(dataset, sql, blocks, save):
    zones = blocks(6, symbol="MN").drop(columns="zone_id")
    dataset.ingest(save(zones))
    before = sql(FIDS)
    zones = zones.set_geometry(zones.translate(30, 5))
    zones.loc[5, "symbol"] = "U"
    assert counts(dataset.ingest(save(zones[::-1]))) == ("updated", 0, 6, 0)
    assert sql(FIDS) == before


def test_a_zone_with_an_id_keeps_its_fid_unless_its_outline_jumps(dataset, sql, blocks, save):
    zones = blocks()
    dataset.ingest(save(zones))
    before = sql(FIDS)
    zones.loc[0, ["symbol", "geometry"]] = ["ZP", blocks(row=3).geometry[0]]
    zones.loc[1, ["symbol", "geometry"]] = ["ZP", zones.translate(0, 20)[1]]
    assert counts(dataset.ingest(save(zones))) == ("updated", 1, 1, 1)
    assert [now == then for now, then in zip(sql(FIDS), before, strict=True)] == [False, True, True, True]


@pytest.mark.parametrize("seed", range(3))
def test_any_sequence_of_updates_equals_a_fresh_ingest(dataset, database, sql, blocks, save, seed):
    random = np.random.default_rng(seed)
    for step in range(5):
        choices = {
            "zone_id": [*"abcdefgh", None],
            "symbol": ["MN", "U", None],
            "text": ["x", "y", None],
            "label": ["A", "B"],
        }
        zones = blocks(12, **{field: random.choice(values, 12) for field, values in choices.items()})
        zones = zones.set_geometry(zones.translate(random.choice([0, 0, 40]))).sample(
            9, replace=True, random_state=random
        )
        dataset.ingest(path := save(zones.reset_index(drop=True)), replace=True)
        Dataset(f"fresh {step}", database.url).ingest(path)
        assert sql(CONTENT, "test") == sql(CONTENT, f"fresh {step}")


def test_files_of_one_name_are_different_plans(dataset, blocks, save):
    names = [dataset.ingest(save(blocks(row=n), f"{n}/maps/ZONE_URBA.shp")).plans[0].name for n in range(3)]
    assert names == ["ZONE_URBA", "maps/ZONE_URBA", "ZONE_URBA (2)"]


def test_a_moved_file(dataset, sql, blocks, save):
    dataset.ingest(save(blocks(), "old.gpkg"))
    before = sql(FIDS)
    moved = save(blocks(5).to_crs(3857), "new.shp")
    with pytest.raises(InputError, match=r"repeat those of the plan 'old'.*--plan.*--new-plan"):
        dataset.ingest(moved)
    assert sql(FIDS) == before
    dataset.ingest(moved, plan="old")
    assert sql(FIDS)[:4] == before
    assert counts(dataset.ingest(moved))[0] == "unchanged"
    assert counts(dataset.ingest(save(blocks(), "copy.gpkg"), new_plan=True)) == ("added", 4, 0, 0)


def test_an_amendment_is_not_taken_for_a_moved_file(dataset, sql, blocks, save):
    dataset.ingest(save(blocks()), valid_from="2010-01-31")
    dataset.ingest(save(blocks(2, symbol="U"), "amendment.gpkg"), valid_from=date(2020, 5, 1), valid_to="2030-01-01")
    dataset.ingest(save(blocks(5)))
    assert sql("SELECT plan, zones, valid_from, valid_to FROM zoneclf.plans ORDER BY 3") == [
        ("plan", 5, date(2010, 1, 31), None),
        ("amendment", 2, date(2020, 5, 1), date(2030, 1, 1)),
    ]


@pytest.mark.parametrize("other", [{"count": 1}, {"row": 5}], ids=["fewer zones", "the same ids elsewhere"])
def test_removing_most_zones_needs_replace(dataset, sql, blocks, save, other):
    dataset.ingest(save(blocks()))
    before = sql(CONTENT, "test")
    with pytest.raises(InputError, match="--replace"):
        dataset.ingest(path := save(blocks(**other)))
    assert sql(CONTENT, "test") == before
    assert dataset.ingest(path, replace=True).plans[0].zones == len(blocks(**other)) == len(sql(FIDS))


def test_a_file_with_several_plans(dataset, sql, blocks, save):
    path = save(blocks(6, act=list("ababab")))
    assert [(each.name, each.zones) for each in dataset.ingest(path, plan_field="act").plans] == [("a", 3), ("b", 3)]
    assert dataset.pending_files(path, plan_field="act") == []
    sql("DELETE FROM zoneclf_store.plan WHERE name = 'b'")
    assert [each.state for each in dataset.ingest(path, plan_field="act").plans] == ["unchanged", "added"]


def test_two_files_with_one_plan_id(dataset, blocks, save, tmp_path):
    save(blocks(act="a"), "first.gpkg")
    second = save(blocks(5, act="a"), "second.gpkg")
    for _ in range(2):
        result = dataset.ingest(tmp_path, plan_field="act")
        assert ([each.zones for each in result.plans], [each.file for each in result.failures]) == ([4], [str(second)])
    assert counts(dataset.ingest(second, plan_field="act")) == ("updated", 1, 0, 0)


def test_workers_neither_deadlock_nor_double(dataset, sql, blocks, save, tmp_path, monkeypatch):
    """Each task runs twice at once, the plans register the same labels in opposite orders, and one file is a copy."""

    def twice_in_parallel(self, _description, function, tasks):
        with ProcessPoolExecutor(3, multiprocessing.get_context("spawn")) as pool:
            return list(pool.map(partial(function, self.database), [task for task in tasks for _ in range(2)]))[::2]

    monkeypatch.setattr(Context, "map", twice_in_parallel)
    for row in range(6):
        save(blocks(3, row=row % 5, label=list("xxy" if row % 2 else "yyx")), f"{row}.gpkg")
    assert len(dataset.ingest(tmp_path).failures) == 1
    assert sql("SELECT count(DISTINCT plan), count(*) FROM zoneclf.zones") == [(5, 15)]


def test_field_options_can_be_added_and_taken_back(dataset, sql, blocks, save):
    path = save(blocks(use="housing").set_axis(["nr", "code", "purpose", "use", "geometry"], axis=1))
    dataset.ingest(path)
    fids = sql("SELECT fid FROM zoneclf.zones ORDER BY 1")
    result = dataset.ingest(path, symbol_field="code", text_field="purpose", label_field="use")
    assert (counts(result), result.plans[0].notes) == (("updated", 0, 4, 0), ())
    assert sql("SELECT fid FROM zoneclf.zones ORDER BY 1") == fids
    assert "--label-field" in dataset.ingest(path, label_field="none").plans[0].notes[0]


def test_a_file_of_several_plans_is_not_doubled_by_reading_it_as_one(dataset, blocks, save):
    dataset.ingest(path := save(blocks(6, act=list("abcabc"))), plan_field="act")
    assert [plan.state for plan in dataset.ingest(path).plans] == ["unchanged"] * 3
    with pytest.raises(InputError, match="mostly repeat"):
        dataset.ingest(path, plan_field="none")


def test_a_plan_that_has_left_its_file_is_removed_only_on_request(dataset, sql, blocks, save):
    zones, names = blocks(6, act=list("aabbcc")), "SELECT string_agg(plan, '' ORDER BY plan) FROM zoneclf.plans"
    dataset.ingest(path := save(zones), plan_field="act")
    dataset.ingest(path, plan_field="act", where="act = 'a'", remove_missing=True)
    zones.loc[4:, "geometry"] = None
    assert dataset.ingest(save(zones), plan_field="act", remove_missing=True).failures
    dataset.ingest(save(zones[:4]), plan_field="act")
    assert sql(names) == [("abc",)]
    assert dataset.pending_files(path, plan_field="act", remove_missing=True) == [str(path)]
    dataset.ingest(path, plan_field="act", remove_missing=True)
    assert sql(names) == [("ab",)]
