"""A corrected symbol or text keeps its decisions, and a rezoning does not."""

import pytest
from shapely import box

from tests.record.test_decisions import BOTH
from zoneclf.knowledge import corrections

POLAND, VERMONT, FRANCE = (19, 52), (-72.7, 44), (2, 47)
LEGENDS = {POLAND: ["1MN", "2U", "4KDW", "5R"], VERMONT: ["R-5", "COM", "IND", "AG"], FRANCE: ["UB", "A", "N", "UX"]}
CHANGES = "SELECT old_symbol, new_symbol FROM zoneclf.zone_changes"


@pytest.mark.parametrize(
    ("place", "old", "new", "is_corrected"),
    [
        (POLAND, "lMN", "1MN", True),
        (POLAND, "3NM", "3MN", True),
        (POLAND, "3MN", "3MNa", True),
        (POLAND, "3MN", "3MW", False),
        (POLAND, "3MN", "3MN/U", False),
        (POLAND, "3ZL", "3ZP", False),
        (VERMONT, "C0N", "CON", True),
        (VERMONT, "R-01", "R-1", True),
        (VERMONT, "R", "R-1", True),
        (VERMONT, "Vilage", "Village", True),
        (VERMONT, "R-1", "R-2", False),
        (VERMONT, "R-1", "R-10", False),
        (VERMONT, "R-1", "I-1", False),
        (VERMONT, "I", "L", False),
        (VERMONT, "LI", "LL", False),
        (VERMONT, "RA", "RAC", False),
        (VERMONT, "RL", "R-1", False),
        (FRANCE, "AU", "UA", False),
        (VERMONT, "LDRC", "MDRC", False),
        (VERMONT, "AG-2", "AG", False),
        (VERMONT, "RC", "CR", False),
        (VERMONT, "Rural II", "Rural III", False),
        (VERMONT, "Zone A", "Zone B", False),
        (VERMONT, "1210", "1120", False),
    ],
)
def test_a_slip_in_a_symbol_is_told_from_another_symbol(place, old, new, is_corrected):
    assert bool(corrections.corrected_symbols([(old, new)], LEGENDS[place], place)) == is_corrected


@pytest.mark.parametrize(
    ("old", "new", "is_corrected"),
    [
        ("Residental district", "Residential district", True),
        ("Tereny lak", "Tereny łąk", True),
        ("Residential district", "Nonresidential district", False),
        ("Residential 1", "Residential 2", False),
        ("第一種低層住居専用地域", "第二種低層住居専用地域", False),
    ],
)
def test_a_slip_in_a_text_is_told_from_another_text(old, new, is_corrected):
    assert corrections.is_corrected_text(old, new) == is_corrected


@BOTH
@pytest.mark.parametrize(("old", "new"), [("2NM", "2MN"), ("2MN", "7MN")])
def test_a_review_stays_when_the_symbol_of_a_zone_with_no_text_is_corrected(town, whole_group, old, new):
    town.load(town.row(["1R", old, "3P"]))
    town.review(1, "homes", whole_group=whole_group)
    report = town.load(town.row(["1R", new, "3P"]))
    assert (town.along(), town.states(), town.sql(CHANGES)) == ([None, "homes", None], ["current"], [])
    assert (report.outdated_decisions, report.rezoned_m2) == (0, 0)


@BOTH
def test_decisions_stay_on_their_ground_when_serial_numbers_shift(town, whole_group):
    town.load(town.row(["1MN", "2MN", "3MN"]))
    town.review(0, "homes", whole_group=whole_group)
    town.review(1, "shops", whole_group=whole_group)
    town.load(town.row(["2MN", "3MN", "1MN"]))
    assert (town.along(), town.states()) == (["homes", "shops", None], ["current"] * 2)


def test_a_leading_number_has_a_meaning_where_zones_are_not_numbered(town):
    town.load(town.row(["UA", "2AU", "N"]))
    town.review(1, "farms")
    town.load(town.row(["UA", "1AU", "N"]))
    assert (town.states(), town.sql(CHANGES)) == (["outdated"], [("2AU", "1AU")])


def test_a_symbol_that_stays_in_the_legend_was_not_a_slip(town):
    town.load(town.row(["N", "N", "Nh"]))
    town.review(1, "farms")
    town.load(town.row(["N", "Nh", "Nh"]))
    assert (town.along(), town.states(), town.sql(CHANGES)) == ([None] * 3, ["outdated"], [("N", "Nh")])


def test_reviews_and_supplied_labels_stay_when_a_text_is_corrected(town):
    town.load(town.row("ARR", name=["Farms", "Residental", "Residental"], zone_id=list("123")))
    town.dataset.ingest(labels=town.table(zone_id=["3"], label=["homes"]))
    town.review(1, "shops")
    town.load(town.row("ARR", name=["Farms", "Residential", "Residential"], zone_id=list("123")))
    assert town.along() == [None, "shops", "homes"]


@pytest.mark.parametrize("shift_m", [0, 0.3])
def test_the_decision_on_an_entry_that_joins_another_stays_on_its_own_zones(town, shift_m):
    town.load(town.row(["RX", "RX", "R"], name=["Houses"] * 3))
    town.review(0, "shops", whole_group=True)
    joined = town.row("RRR", name=["Houses"] * 3)
    assert town.load(joined.set_geometry(joined.translate(shift_m))).outdated_decisions == 0
    assert town.along() == ["shops", "shops", None]
    town.review(2, "homes", whole_group=True)
    assert town.along() == ["homes"] * 3


def test_a_new_symbol_over_a_text_that_all_districts_share_is_a_rezoning(town):
    shared = {"name": None, "text": "See the zoning ordinance"}
    town.load(town.row("AIC", **shared))
    town.review(1, "works")
    town.load(town.row("ARC", **shared))
    assert (town.along(), town.states()) == ([None] * 3, ["outdated"])


@BOTH
def test_a_waiting_review_does_not_go_to_a_zone_that_has_nothing_in_common_with_it(town, whole_group):
    zones = town.row("AIC", name=None)
    town.load(zones)
    town.review(1, "works", whole_group=whole_group)
    town.dataset.remove(plan="town")
    town.load(town.zones((None, box(120, 20, 180, 80)), name=["Flood hazard area"]), "floods")
    assert (town.along(), town.states()) == ([None], ["vanished"])
    town.load(zones)
    assert town.sql("SELECT symbol FROM zoneclf.zone_predictions WHERE final_class = 'works'") == [("I",)]


@BOTH
def test_reviews_pass_to_a_new_edition_when_the_old_one_is_removed(town, whole_group):
    town.load(town.row("AIC"))
    town.review(1, "works", whole_group=whole_group)
    town.load(town.row("AIC"), "edition2", new_plan=True)
    town.dataset.remove(plan="town")
    assert (town.along(), town.states()) == ([None, "works", None], ["current"])


def test_a_short_provision_within_a_new_one_is_another_text(town):
    town.load(town.row("AR", name=None), provisions=town.table(symbol=["A", "R"], text=["Farms", "Residential"]))
    town.review(1, "homes")
    town.dataset.ingest(provisions=town.table(symbol=["A", "R"], text=["Farms", "Non-residential uses"]))
    assert (town.along(), town.states()) == ([None, None], ["outdated"])


def test_a_supplied_label_stays_on_the_part_of_its_zone_that_is_not_rezoned(town):
    works = ("I", box(1000, 0, 1100, 100))
    town.load(town.zones(("A", box(0, 0, 1000, 100)), works, zone_id=list("12")))
    town.dataset.ingest(labels=town.table(zone_id=["1"], label=["farms"]))
    split = town.zones(("R", box(0, 0, 700, 100)), ("A", box(700, 0, 1000, 100)), works, zone_id=list("132"))
    assert (town.load(split).outdated_decisions, town.along()) == (0, [None, "farms", None])


def test_an_update_of_the_crosswalk_decides_all_zones_of_a_blank_entry(town):
    town.load(town.row(["A", None, None]))
    town.sql("UPDATE zoneclf.crosswalk SET reviewed_label = 'homes' WHERE symbol IS NULL")
    assert town.along() == [None, "homes", "homes"]
