"""Rezonings, against a count of cells."""

import random
from collections import Counter

import pytest
import shapely
from shapely import box

CHANGES = "SELECT old_symbol || new_symbol, sum(area_m2) * 0.9993 ^ 2 / 1e4 FROM zoneclf.zone_changes GROUP BY 1"


def hectares(town):
    return pytest.approx(dict(town.sql(CHANGES)), rel=2e-3)


@pytest.mark.parametrize("seed", range(4))
def test_changes_equal_a_count_of_cells(town, seed):
    """The zones are the patches of equal cells, so that cells that change make splits, merges and moved boundaries."""
    chance = random.Random(seed)

    def load(cells):
        patches = [
            (symbol, patch)
            for symbol in "ARCI"
            for patch in shapely.get_parts(
                shapely.union_all([box(x, y, x + 100, y + 100) for (x, y), each in cells.items() if each == symbol])
            )
        ]
        ids = {"zone_id": list(map(str, range(len(patches))))} if seed % 2 else {}
        return town.load(town.zones(*patches, **ids), replace=True)

    before = {(100 * x, 100 * y): chance.choice("ARCI") for x in range(7) for y in range(7)}
    after = {cell: chance.choice("ARCI") if chance.random() < 0.3 else symbol for cell, symbol in before.items()}
    expected = Counter(before[cell] + after[cell] for cell in before if before[cell] != after[cell])
    load(before)
    assert load(after).rezoned_m2 == pytest.approx(expected.total() * 1e4, rel=3e-3)
    assert expected == hectares(town)


def test_slivers_and_respelling_are_no_change_and_do_not_hide_one(town):
    town.load(town.zones(("A", box(0, 0, 100, 9000)), ("I", box(100, 0, 200, 9000))))
    taken = box(60, 0, 100.8, 50)
    redrawn = ("a", box(0, 0, 99.2, 9000) - taken), ("I", box(99.2, 0, 200, 9000) | taken)
    town.load(town.zones(*redrawn))
    assert hectares(town) == {"AI": 0.2}


def test_a_change_keeps_the_class_of_its_time(town):
    for symbols, label in (("AIC", "works"), ("ARC", "homes"), ("ACC", "shops")):
        town.load(town.row(symbols))
        town.review(1, label)
    assert town.sql("SELECT old_symbol, new_symbol, old_class, new_class FROM zoneclf.zone_changes ORDER BY fid") == [
        ("I", "R", "works", "homes"),
        ("R", "C", "homes", "shops"),
    ]


def test_a_reworded_legend_is_a_change_only_if_the_class_changes(town):
    town.load(town.row("AR", label=["farms", "homes"]))
    town.load(town.row("AR", name=["Farming", "Retail"], label=["farms", "shops"]))
    assert hectares(town) == {"RR": 1}


def test_an_overlay_or_another_reading_rezones_nothing(town):
    zones = town.row("ARI", code=list("123"))
    town.load(zones)
    town.dataset.ingest(town.folder / "town.gpkg", symbol_field="code")
    assert town.sql(CHANGES) == []
    base = list(zip("AR", zones.geometry, strict=False))
    town.load(town.zones(*base, ("F", box(50, 0, 150, 50))), "other", 500)
    town.load(town.zones(*base, ("W", box(40, 0, 160, 60))), "other", 500)
    assert town.sql(CHANGES) == []
