"""Overlays are recognised, can be set and unset, and take no ground from base zones."""

import pandas as pd
import pytest
from shapely import box

AREAS = "SELECT {}, round(hectares::numeric, 2)::float8 FROM zoneclf.areas('d'{})"


def with_zone(town, symbol, shape, name=None):
    base = town.row("ARI", label=["farms", "homes", "works"])
    return pd.concat([base, town.zones((symbol, shape), name=[name])], ignore_index=True)


def overlays(town):
    return dict(town.sql("SELECT symbol, overlay_source FROM zoneclf.zone_predictions WHERE overlay"))


@pytest.mark.parametrize(("shape", "hectares"), [(box(50, 20, 250, 70), 1), (box(0, 0, 300, 100), 3)])
def test_a_zone_across_base_zones_is_an_overlay_and_is_totalled_apart(town, shape, hectares):
    assert town.load(with_zone(town, "X7", shape)).overlays == ("X7",)
    areas = dict(town.sql(AREAS.format("coalesce(overlay_name, final_class)", "")))
    assert areas == {"farms": 1, "homes": 1, "works": 1, "X7": hectares}
    assert sorted(town.dataset.area_by_class().final_class) == ["farms", "homes", "works"]


@pytest.mark.parametrize("shape", [box(120, 20, 150, 50), box(-500, -500, 900, 900)], ids=["spot", "background"])
def test_a_spot_or_a_background_is_no_overlay(town, shape):
    assert town.load(with_zone(town, "X7", shape)).overlays == ()


def test_two_tilings_of_one_ground_are_no_overlays(town):
    tiles = [(f"{d}-{n}", box(100 * n + d, 0, 100 * n + 100 + d, 100)) for n in range(8) for d in (0, 50)]
    assert town.load(town.zones(*tiles)).overlays == ()


def test_options_are_remembered_and_a_review_wins_over_them(town):
    zones = with_zone(town, "X7", box(50, 20, 250, 70))
    report = town.load(zones, overlay=["industrial", "Q"], no_overlay="x7")
    assert "no zone has the symbol or name Q" in report.notes[-1]
    town.load(zones[::-1])
    assert overlays(town) == {"I": "option"}
    town.sql("UPDATE zoneclf.crosswalk SET overlay = symbol = 'A'")
    assert overlays(town) == {"A": "review"}
    for fid in town.along("fid"):
        town.dataset.review_overlay(fid, None, whole_group=True)
    town.dataset.ingest(overlay="auto")
    assert overlays(town) == {"X7": "geometry"}


def test_areas_by_region_and_within_polygons_give_the_share_to_review(town):
    town.load(town.row("ARRI", region=list("aabb"), label=["farms", "homes", "homes", None]))
    by_region = town.sql(AREAS.format("region, final_class, needs_review_share", ", 'region'") + " ORDER BY 1, 2")
    assert by_region == [("a", "farms", 0, 1), ("a", "homes", 0, 1), ("b", "homes", 0, 1), ("b", None, 1, 1)]
    windows = ", ".join(f"ST_MakeEnvelope({500_000 + x}, 400000, {500_130 + x}, 400050, 2180)" for x in (0, 900, 60))
    within = town.sql(AREAS.format("feature, final_class", f", within => ARRAY[{windows}]"))
    assert within == [(1, "farms", 0.5), (1, "homes", 0.15), (3, "homes", 0.45), (3, "farms", 0.2)]


@pytest.mark.parametrize(
    ("name", "shape", "source"),
    [
        ("Flood Hazard District", box(120, 20, 150, 50), "wording"),
        ("Flood Hazard District", box(300, 0, 400, 100), None),
        ("Flood Hazard District", box(200, 20, 450, 50), "wording"),
    ],
)
def test_a_wording_that_only_suggests_an_overlay_needs_zones_beneath_it(town, name, shape, source):
    town.load(with_zone(town, "X7", shape, name))
    assert overlays(town) == ({"X7": source} if source else {})
    assert not any(town.along("needs_review"))


def test_a_district_that_is_only_called_an_overlay_keeps_its_hectares_unless_the_town_draws_overlays(town):
    zones = with_zone(town, "X7", box(300, 0, 400, 100), "Senior Housing Overlay District")
    town.load(zones)
    assert (overlays(town), town.along("needs_review")[3]) == ({}, True)
    town.load(pd.concat([zones, town.zones(("W", box(10, 10, 30, 30)), name=["Sensitive Wildlife Overlay"])]))
    assert overlays(town) == {"X7": "wording alone", "W": "wording"}


def test_a_stated_overlay_may_lie_on_a_plan_that_comes_later(town):
    town.load(with_zone(town, "X7", box(300, 0, 400, 100), "Sensitive Wildlife Overlay"))
    town.load(town.zones(("C", box(300, 0, 500, 100))), "east")
    assert overlays(town) == {"X7": "wording"}


def test_a_flood_district_beneath_an_overlay_is_a_base_zone(town):
    base = town.row(["A", "FP", "I"], name=["Agricultural", "Flood Hazard District", "Industrial"])
    town.load(pd.concat([base, town.zones(("X7", box(0, 0, 300, 80)))]))
    assert overlays(town) == {"X7": "geometry"}


def test_an_overlay_with_no_region_may_lie_on_several(town):
    town.load(with_zone(town, "X7", box(50, 20, 250, 70)).assign(region=["a", "a", "b", None]))
    assert overlays(town) == {"X7": "geometry"}


def test_a_file_of_overlays_is_recognised_whichever_plan_comes_first(town):
    town.load(town.zones(("FH", box(120, 20, 150, 50)), name="Flood Hazard Area"), "floods")
    assert overlays(town) == {}
    town.load(town.row("ARI"))
    assert overlays(town) == {"FH": "wording"}
    assert town.dataset.plan_overlaps().empty
    town.dataset.remove(plan="town")
    assert overlays(town) == {}


@pytest.mark.parametrize(
    ("name", "is_overlay"), [("Zoning_Overlays", True), ("flood_hazard", True), ("amendment", False)]
)
def test_a_file_of_bare_codes_holds_overlays_if_its_name_says_so(town, name, is_overlay):
    town.load(town.zones(("AE", box(50, 20, 250, 70))), name)
    town.load(town.row("ARI"))
    assert overlays(town) == ({"AE": "wording"} if is_overlay else {})


def test_an_overlay_counts_its_ground_once_and_other_overlays_take_none_of_it(town):
    shapes = [("FH", box(0, 0, 150, 50)), ("FH", box(50, 0, 200, 50)), ("W", box(0, 0, 100, 100))]
    town.load(pd.concat([town.row("ARI"), town.zones(*shapes)]), overlay=["FH", "W"])
    areas = town.sql(AREAS.format("overlay_name, overlap", "") + " ORDER BY 1")
    assert areas == [("FH", False, 1), ("W", False, 1), (None, False, 3)]
