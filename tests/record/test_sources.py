"""A plan knows its file after a move, sees an edit, and is succeeded by a later approval."""

import shutil

from zoneclf.pipeline.ingest import ingest_edited


def status(town):
    [row] = town.dataset.status().datasets
    return "ingest" in row["out_of_date"], row["edited_files"]


def test_a_moved_folder_is_recognised(town):
    for number in range(3):
        town.save(town.row("AR"), f"old/{number}", north=500 * number)
    town.dataset.ingest(town.folder / "old")
    fids = town.along("fid")
    new = shutil.move(town.folder / "old", town.folder / "new")
    (new / "2.gpkg").rename(new / "renamed.gpkg")
    assert town.dataset.pending_files(new, remove_missing=True) == []
    result = town.dataset.ingest(new, remove_missing=True)
    assert [(plan.name, plan.state) for plan in result.plans] == [(name, "unchanged") for name in "012"]
    assert town.load(town.row("AI"), "new/renamed", north=1000).name == "2"
    assert town.along("fid") == fids


def test_edited_maps_and_tables_are_seen_and_read_again(town):
    labels = town.table(symbol=list("AR"), label=["homes", "farms"])
    labels.with_suffix(".prj").write_text("a neighbour of the same name")
    town.load(town.row("AR"), plan="mine", labels=labels)
    assert (status(town), ingest_edited(town.dataset)) == ((False, []), None)
    path = town.save(town.row("ARR"))
    town.table(symbol=list("AR"), label=["farms", "homes"])
    assert status(town) == (True, [str(path), str(labels)])
    assert not ingest_edited(town.dataset).failures
    assert (town.along(), status(town)) == (["farms", "homes", "homes"], (False, []))
    path.write_text("broken")
    labels.unlink()
    assert [failure.file for failure in ingest_edited(town.dataset).failures] == [str(path)]
    assert town.along() == ["farms", "homes", "homes"]


def test_a_file_that_was_reused_for_another_plan_is_no_edit(town):
    town.load(town.row("AR"), plan="first")
    town.load(town.row("IC"), north=900, plan="second")
    assert status(town) == (False, [])


def test_a_later_approval_succeeds_an_earlier_and_never_the_reverse(town):
    profile = town.folder / "dated.toml"
    profile.write_text('layers = ["*"]\n[fields]\nplan = "act"\nvalid_from = "approved"\n')
    town.save(town.row("AAAAA", act="PLU", approved="2019-03-12"), "plans/a")
    town.save(town.row("AR", act="PLU", approved="2024-06-25"), "plans/b")
    for _ in range(2):
        assert not town.dataset.ingest(town.folder / "plans", profile=profile).failures
        assert town.sql("SELECT zones, valid_from::text FROM zoneclf.plans") == [(2, "2024-06-25")]
    assert town.sql("SELECT old_symbol, new_symbol, valid_from::text FROM zoneclf.zone_changes") == [
        ("A", "R", "2024-06-25")
    ]


def test_decisions_survive_another_reading_of_the_same_file(town):
    zones = town.row("AIC", zone_id=list("123"), code=list("xyz"), use=["fields", "mills", "stores"])
    town.load(zones, labels=town.table(zone_id=["1"], label=["farms"]))
    town.review(1, "works")
    town.review(2, "shops", whole_group=True)
    town.dataset.ingest(town.folder / "town.gpkg", symbol_field="code", text_field="use")
    assert (town.along("symbol"), town.along()) == (list("xyz"), ["farms", "works", "shops"])
