"""A random sequence of exports, removals, moves and decisions ends as a build from nothing plus the decisions.

The decisions that still hold are worked out apart from zoneclf, from the cells and wordings that they were given for.
"""

import random
import shutil
from dataclasses import dataclass, field

import pytest
from shapely import box

from tests.record.conftest import NAMES
from zoneclf import Dataset

CELLS = 8
CLASSES = ["agriculture", "housing", "production", "services"]
ADD_CLASSES = "INSERT INTO zoneclf_store.class (dataset, name, position) SELECT %s, unnest(%s::text[]), 1"
STATE = """
    SELECT plan, region, symbol, name, predicted, final_class, class_source, reviewed_label, overlay, ST_AsText(geom)
    FROM zoneclf.zone_predictions WHERE dataset = %s ORDER BY plan, ST_XMin(geom)
"""
DECIDED = """
    SELECT CASE WHEN class_source <> 'prediction' THEN final_class END FROM zoneclf.zone_predictions
    WHERE plan = %s ORDER BY ST_XMin(geom)
"""
CROSSWALK = """
    SELECT plan, region, symbol, zones, entry, reviewed_label FROM zoneclf.crosswalk WHERE dataset = %s ORDER BY 1, 2, 3
"""


@dataclass
class Place:
    """A plan as its town has it, and what people have decided about it."""

    name: str
    north: int
    symbols: list[str]
    ids: list[str] | None = field(default_factory=lambda: list(map(str, range(CELLS))))
    missing: tuple[int, ...] = ()
    shift_m: float = 0
    spelling: str = "{}"
    of_zones: dict = field(default_factory=dict)  # by cell and symbol
    of_entries: dict = field(default_factory=dict)  # by region and symbol
    overlays: dict = field(default_factory=dict)  # by cell and symbol
    labels: dict = field(default_factory=dict)  # by cell and symbol

    def cells(self):
        return [cell for cell in range(CELLS) if cell not in self.missing]

    def entry(self, cell):
        return "ew"[cell % 2], self.symbols[cell]

    def save(self, town, folder, chance):
        cells = chance.sample(self.cells(), len(self.cells()))
        zones = town.zones(
            *(
                (
                    self.spelling.format(self.symbols[n]),
                    box(100 * n + self.shift_m, 0, 100 * n + 100 + self.shift_m, 100),
                )
                for n in cells
            ),
            name=[NAMES[self.symbols[n]] for n in cells],
            region=[self.entry(n)[0] for n in cells],
            zone_id=[self.ids and self.ids[n] for n in cells],
        )
        return town.save(zones, f"{folder}/{self.name}", self.north)

    def fids(self, sql, dataset):
        query = "SELECT fid FROM zoneclf.zones WHERE (dataset, plan) = (%s, %s) ORDER BY ST_XMin(geom)"
        return dict(zip(self.cells(), (fid for (fid,) in sql(query, dataset, self.name)), strict=True))

    def expected_class(self, cell):
        key = cell, self.symbols[cell]
        review = self.of_zones.get(key) or self.of_entries.get(self.entry(cell))
        return review if review in CLASSES else self.labels.get(key)


def change_map(place, chance):
    match chance.choice(["rezone", "rezone", "renumber", "drop ids", "miss", "redraw", "respell"]):
        case "rezone":
            place.symbols[chance.randrange(CELLS)] = chance.choice("ARI")
        case "renumber":
            place.ids = chance.sample(list(map(str, range(CELLS))), CELLS)
        case "drop ids":
            place.ids = None
        case "miss":
            place.missing = tuple(chance.sample(range(CELLS), chance.randint(0, 2)))
        case "redraw":
            place.shift_m = chance.choice([0, 0.3, 1])
        case "respell":
            place.spelling = chance.choice(["{}", "{}.", "({})"])


def decide(town, place, chance):
    fids = place.fids(town.sql, "d")
    cell, label = chance.choice(list(fids)), chance.choice([*CLASSES, "can't tell"])
    key = cell, place.symbols[cell]
    match chance.choice(["zone", "zone", "entry", "entry", "withdraw", "overlay", "label"]):
        case "zone":
            town.dataset.review(fids[cell], label)
            place.of_zones[key] = label
        case "entry":
            town.dataset.review(fids[cell], label, whole_group=True)
            place.of_entries[place.entry(cell)] = label
        case "withdraw" if place.of_zones.pop(key, None):
            town.dataset.review(fids[cell], None)
        case "overlay":
            place.overlays[key] = chance.random() < 0.7
            town.dataset.review_overlay(fids[cell], place.overlays[key])
        case "label" if place.ids and label in CLASSES:
            table = town.table(f"{chance.getrandbits(40)}.csv", zone_id=[place.ids[cell]], label=[label])
            town.dataset.ingest(labels=table, plan=place.name)
            place.labels[key] = label


def build_anew(town, folder, places):
    fresh = Dataset("fresh")
    fresh.ingest(town.folder / folder)
    town.sql(ADD_CLASSES, "fresh", CLASSES)
    for place in places:
        for cell, fid in place.fids(town.sql, "fresh").items():
            key = cell, place.symbols[cell]
            town.sql("UPDATE zoneclf_store.zone SET supplied_label = %s WHERE fid = %s", place.labels.get(key), fid)
            if label := place.of_entries.get(place.entry(cell)):
                fresh.review(fid, label, whole_group=True)
            if key in place.of_zones:
                fresh.review(fid, place.of_zones[key])
            if key in place.overlays:
                fresh.review_overlay(fid, place.overlays[key])
    return fresh


@pytest.mark.parametrize(("seed", "with_model"), [(0, True), (1, False), (2, False)])
def test_any_sequence_ends_as_a_build_from_nothing_plus_the_decisions(town, seed, with_model):
    town.sql("DELETE FROM zoneclf_store.class")
    town.sql(ADD_CLASSES, "d", CLASSES)
    chance, folder = random.Random(seed), "plans"
    places = [Place(name, 100 * number, chance.choices("ARI", k=CELLS)) for number, name in enumerate(["a", "b"])]
    for place in places:
        town.dataset.ingest(place.save(town, folder, chance))
    for step in range(25):
        place = chance.choice(places)
        decide(town, place, chance)
        if chance.random() < 0.1:
            shutil.move(town.folder / folder, town.folder / (folder := f"moved{step}"))
            assert {plan.state for plan in town.dataset.ingest(town.folder / folder).plans} == {"unchanged"}
        if chance.random() < 0.1:
            town.dataset.remove(plan=place.name)
            place.labels.clear()
        change_map(place, chance)
        path = place.save(town, folder, chance)
        if with_model and step % 8 == 0 and town.sql("SELECT FROM zoneclf.plans WHERE plan = %s", place.name):
            town.dataset.run(classes="landuse8")  # which finds the edited file by itself
        else:
            town.dataset.ingest(path)
        assert town.sql(DECIDED, place.name) == [(place.expected_class(cell),) for cell in place.cells()], step
    fresh = build_anew(town, folder, places)
    for dataset in (town.dataset, fresh) if with_model else ():
        dataset.run(classes="landuse8", retrain="on-change")
    for query in (STATE, CROSSWALK):
        assert town.sql(query, "d") == town.sql(query, "fresh")
