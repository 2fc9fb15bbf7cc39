from collections import Counter

import geopandas
import pyarrow as pa
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from zoneclf.knowledge.schemes import load_scheme
from zoneclf.synthetic import Recipe, plans, write_file, write_plans


def generate(*arguments, **options):
    return pa.concat_tables(plans(Recipe(*arguments, **options)))


@settings(max_examples=15)
@given(st.integers(1, 500), st.integers(0, 99), st.integers(20, 300), st.sampled_from([4, 16, 64]))
def test_any_recipe_gives_a_clean_coverage_of_the_asked_size(zones, seed, plan_zones, vertices):
    table = generate(zones, seed, plan_zones=plan_zones, vertices=vertices)
    polygons = shapely.from_wkb(table["geometry"])
    assert len(set(table["zone_id"].to_pylist())) == zones
    assert shapely.is_valid(polygons).all()
    assert shapely.coverage_is_valid(polygons)


def test_the_seed_decides():
    assert generate(300, 1) == generate(300, 1) != generate(300, 2)


def test_all_eight_classes_occur_unevenly_in_a_bounded_number_of_texts():
    table = generate(3000, texts=80)
    counts = Counter(table["label"].drop_null().to_pylist())
    assert set(counts) == set(load_scheme("landuse8").classes)
    assert max(counts.values()) > 5 * min(counts.values())
    assert 40 < len(table["text"].drop_null().unique()) <= 80


def test_files_hold_the_same_zones_as_one_plan_or_many(tmp_path):
    recipe = Recipe(100, plan_zones=40)
    whole = geopandas.read_file(write_file(tmp_path / "all.gpkg", recipe))
    parts = [geopandas.read_file(path) for path in write_plans(tmp_path / "plans", recipe)]
    assert [len(part) for part in parts] == [33, 33, 34]
    assert whole.geometry.to_wkb().tolist() == [wkb for part in parts for wkb in part.geometry.to_wkb()]
