"""A decision is about a wording on a piece of ground: it applies while both hold, and is listed meanwhile."""

import pytest
from shapely import LineString, Point, box

from zoneclf import InputError
from zoneclf.pipeline.review import Decision, Reviewed, store_decisions

BOTH = pytest.mark.parametrize("whole_group", [False, True], ids=["zone", "entry"])


@pytest.mark.parametrize("shift_m", [0, 0.4, 8])
def test_a_review_stays_on_its_ground_when_ids_are_renumbered(town, shift_m):
    town.load(town.row("RRRR", zone_id=list("1234")))
    town.review(1, "shops")
    fids = town.along("fid")
    renumbered = town.row("RRRR", zone_id=list("2341"))
    town.load(renumbered.set_geometry(renumbered.translate(shift_m)))
    assert (town.along(), town.along("fid")) == ([None, "shops", None, None], fids)
    assert town.sql("SELECT zone_id, state FROM zoneclf.reviews") == [("3", "current")]


@BOTH
def test_a_review_stays_when_a_symbol_is_corrected(town, whole_group):
    town.load(town.row(["A", "Rr", "I"], name=["Farms", "Houses", "Works"]))
    town.review(1, "homes", whole_group=whole_group)
    report = town.load(town.row(["A", "R-1", "I"], name=["Farms", "Houses", "Works"]))
    assert (town.along(), town.states(), report.outdated_decisions) == ([None, "homes", None], ["current"], 0)


@BOTH
def test_a_review_returns_with_a_zone_that_missed_an_export(town, whole_group):
    zones = town.row("ARI")
    town.load(zones)
    town.review(1, "homes", whole_group=whole_group)
    assert (town.load(zones.drop(1)).outdated_decisions, town.states()) == (1, ["vanished"])
    assert town.load(zones.set_geometry(zones.translate(2))).outdated_decisions == 0
    assert town.along() == [None, "homes", None]


@BOTH
@pytest.mark.parametrize("name", ["town", "renamed"])
def test_reviews_return_with_their_plan_and_never_go_to_another_town(town, whole_group, name):
    zones = town.row("ARI", zone_id=list("123"))
    town.load(zones)
    town.review(1, "homes", whole_group=whole_group)
    town.dataset.remove(plan="town")
    town.load(zones, north=100)
    assert town.along() == [None] * 3
    town.dataset.remove(plan="town")
    town.load(zones.drop(columns="zone_id"), name)
    assert (town.along(), town.states()) == ([None, "homes", None], ["current"])


@BOTH
def test_another_town_in_the_same_file_gets_no_reviews(town, whole_group):
    zones = town.row("ARI", zone_id=list("123"))
    town.load(zones)
    town.review(1, "homes", whole_group=whole_group)
    assert town.load(zones, north=5000, replace=True).outdated_decisions == 1
    assert town.along() == [None] * 3
    town.load(zones, replace=True)
    assert town.along() == [None, "homes", None]


@BOTH
def test_a_rezoned_zone_loses_its_review_until_the_wording_is_back(town, whole_group):
    town.load(town.row("AIC"))
    town.review(1, "works", whole_group=whole_group)
    assert town.load(town.row("ARC")).outdated_decisions == 1
    assert (town.along(), town.along("review_reason")[1]) == ([None] * 3, "changed since its review")
    assert town.sql("SELECT zoneclf_store.count_labels(fid) FROM zoneclf.plans") == [({},)]
    listed = "SELECT state, symbol, new_symbol, label FROM zoneclf.outdated_decisions"
    assert town.sql(listed) == [("outdated", "I", "R", "works")]
    town.review(1, "homes", whole_group=whole_group)
    assert (town.along()[1], town.along("needs_review")[1]) == ("homes", False)
    town.load(town.row("AIC"))
    assert (town.along()[1], town.states()) == ("works", ["current", "outdated"])


def test_an_outdated_review_can_be_withdrawn(town):
    town.load(town.row("AIC"))
    town.review(1, "works")
    town.load(town.row("ARC"))
    town.review(1, "")
    assert (town.states(), town.along("review_reason")) == ([], [None] * 3)


def test_the_parts_of_a_split_zone_keep_its_review_if_they_keep_its_wording(town):
    rest = [("A", box(300, 0, 400, 100)), ("A", box(400, 0, 500, 100))]
    town.load(town.zones(("R", box(0, 0, 300, 100)), *rest))
    town.review(0, "homes")
    town.load(town.zones(("R", box(0, 0, 50, 100)), ("C", box(50, 0, 250, 100)), ("R", box(250, 0, 300, 100)), *rest))
    assert town.along()[:3] == ["homes", None, "homes"]
    town.review(0, None)
    assert town.along()[:3] == [None, None, "homes"]


def test_a_review_does_not_spread_over_a_larger_zone_that_swallows_it(town):
    zones = town.zones(("R", box(0, 0, 50, 100)), ("R", box(50, 0, 500, 100)))
    town.load(zones)
    town.review(0, "shops")
    town.load(town.zones(("R", box(0, 0, 500, 100))))
    assert (town.along(), town.states()) == ([None], ["vanished"])
    town.load(zones)
    assert town.along() == ["shops", None]


@BOTH
@pytest.mark.parametrize("shape", [Point(5, 5), LineString([(0, 0), (90, 40)])], ids=["point", "line"])
def test_the_reviews_of_points_and_lines_return_too(town, shape, whole_group):
    zones = town.zones(("C", shape), ("R", box(0, 0, 100, 100)))
    town.load(zones)
    [(fid,)] = town.sql("SELECT fid FROM zoneclf_store.zone WHERE geom IS NULL")
    town.dataset.review(fid, "shops", whole_group=whole_group)
    town.dataset.remove(plan="town")
    town.load(zones)
    assert town.sql("SELECT symbol FROM zoneclf_store.zone WHERE reviewed_label = 'shops'") == [("C",)]


def test_a_decision_on_an_entry_covers_its_future_zones_in_one_region_only(town):
    town.load(town.row("III", region=["east", "east", "west"]))
    town.review(0, "shops")
    assert town.review(1, "works", whole_group=True) == 1
    town.load(town.row("IIIII", region=["east", "east", "west", "east", "west"]))
    assert town.along() == ["shops", "works", None, "works", None]
    town.review(0, None)
    town.review(3, None)
    assert town.along() == ["works", "works", None, None, None]
    assert town.review(0, "homes", whole_group=True) == 3
    town.review(0, None, whole_group=True)
    assert (town.along(), town.states()) == ([None] * 5, [])


def test_a_decision_does_not_pass_to_another_entry_with_the_same_text(town):
    town.load(town.row(["R1", "R2", "R2"], name="Residential"))
    town.review(0, "farms", whole_group=True)
    town.load(town.row(["R2", "R2", "R2"], name="Residential"))
    assert town.along() == ["farms", None, None]


@BOTH
def test_new_provisions_keep_a_review_and_other_provisions_outdate_it(town, whole_group):
    town.load(town.row(["X", "Y"]))
    town.review(0, "works", whole_group=whole_group)
    for text, expected in (("Mills and yards", "works"), ("Mills and yards. No more.", "works")):
        town.dataset.ingest(provisions=town.table(symbol=["X"], text=[text]))
        assert town.along()[0] == expected
    town.review(0, "shops", whole_group=whole_group)
    town.dataset.ingest(provisions=town.table(symbol=["X"], text=["Houses with gardens"]))
    assert town.along()[0] is None


def test_a_review_follows_its_zone_when_the_axes_are_put_right(town):
    path = town.save(town.row("ARI", zone_id=list("123")))
    town.dataset.ingest(path)
    town.review(1, "homes")
    town.dataset.ingest(path, swap_axes=True, replace=True)
    assert town.sql("SELECT zone_id FROM zoneclf.zone_predictions WHERE final_class = 'homes'") == [("2",)]


def test_a_label_that_is_no_class_is_set_aside(town):
    town.load(town.row("AR", label=["farms", "hoems"]))
    assert (town.along(), town.along("review_reason")) == (["farms", None], [None, "its label is no class"])


def entries(town):
    return dict(town.sql("SELECT symbol, entry FROM zoneclf.crosswalk"))


def test_a_table_of_decisions_is_stored_whole_or_not_at_all(town):
    town.load(town.row("ARRI"))
    entry, fids = entries(town), town.along("fid")
    rows = [
        Decision("row 2", "Homes", entry=entry["R"].upper()),
        Decision("row 3", "shops", entry=entry["R"], fid=fids[2]),
        Decision("row 4", "Cannot tell", overlay=True, symbol="A"),
        Decision("row 5", entry="Lgone"),
    ]
    town.load(town.row("ARRC"))
    faults = {
        "row 9: 'wroks' is not a class": Decision("row 9", "wroks", entry=entry["A"]),
        "changed or gone.*row 9": Decision("row 9", "works", entry=entry["I"]),
        "changed or gone.*row 8": Decision("row 8", "works", entry=entry["I"], fid=fids[3]),
        "row 2 and row 9 decide differently": Decision("row 9", "works", symbol="R"),
    }
    for message, row in faults.items():
        with pytest.raises(InputError, match=message):
            store_decisions(town.dataset, [*rows, row])
    assert town.states() == []
    stale = faults["changed or gone.*row 9"]
    assert store_decisions(town.dataset, [*rows, stale], skip_changed=True) == Reviewed(3, changed=("row 9",))
    assert town.along("reviewed_label") == ["can't tell", "homes", "shops", None]
    assert town.along("overlay") == [True, False, False, False]
    assert store_decisions(town.dataset, rows) == Reviewed(unchanged=3)
    assert store_decisions(town.dataset, [Decision("row 2", "", entry=entry["R"])]) == Reviewed(withdrawn=1)
    assert town.along() == [None, None, "shops", None]


def test_a_row_finds_its_zone_by_its_point_when_fids_and_ids_have_changed(town):
    town.load(town.row("RRR", zone_id=list("123")))
    x, y = (town.along(f"ST_{axis}(ST_Centroid(geom))")[0] for axis in "XY")
    town.dataset.remove(plan="town")
    town.load(town.row("RRR", zone_id=list("231")))
    row = Decision("row 2", "shops", plan="town", symbol="R", fid=town.along("fid")[1], zone_id="1", x=x, y=y)
    store_decisions(town.dataset, [row])
    assert town.along() == ["shops", None, None]


def test_the_crosswalk_has_a_row_for_each_entry_and_takes_an_update(town):
    town.load(town.row("RRRIR", region=list("aaaab")), provisions=f"town={town.table(symbol=['I'], text=['Mills'])}")
    town.review(0, "shops")
    town.sql("UPDATE zoneclf.crosswalk SET reviewed_label = 'homes' WHERE symbol = 'R' AND region = 'a'")
    assert town.sql(
        "SELECT region, symbol, name, zones, round(area_m2 / 1e4), final_class, reviewed_label, zones_with_own_review,"
        " document FROM zoneclf.crosswalk ORDER BY region, symbol"
    ) == [
        ("a", "I", "Industrial", 1, 1, None, None, 0, "labels.csv"),
        ("a", "R", "Residential", 3, 3, "homes", "homes", 1, None),
        ("b", "R", "Residential", 1, 1, None, None, 0, None),
    ]
