"""Any sequence of changes, with any stages in between, ends as a build from nothing does."""

import random
import shutil

import geopandas
import pandas as pd
import pytest

from tests.operations.support import assert_as_built_anew, edit
from zoneclf import Dataset


def delete(zones, rows, chance):
    return zones.drop(index=rows)


def redraw(zones, rows, chance):
    zones.loc[rows, "geometry"] = zones.geometry[rows].translate(chance.choice([0.2, 3, 40]), chance.choice([0, 0.3]))
    return zones


def reword(zones, rows, chance):
    zones.loc[rows, ["symbol", "text"]] = chance.choice([[None, None], *zones[["symbol", "text"]].to_numpy()[:3]])
    return zones


def relabel(zones, rows, chance):
    zones.loc[rows, "label"] = chance.choice([None, "forestry", "services"])
    return zones


def add(zones, rows, chance):
    new = zones.loc[rows].assign(zone_id=[f"new-{chance.getrandbits(40)}" for _ in rows])
    return pd.concat([zones, geopandas.GeoDataFrame(new, geometry=new.translate(25, 60))])


def shuffle(zones, rows, chance):
    return zones.sample(frac=1, random_state=chance.getrandbits(30))


def change_something(dataset, original, file, chance):
    if not file.exists() or chance.random() < 0.1:
        shutil.copy(original, file)
    elif chance.random() < 0.2 and len(list(file.parent.iterdir())) > 1:
        file.unlink()
        return dataset.remove(plan=file.stem)
    else:
        change = chance.choice([delete, redraw, reword, relabel, add, shuffle])
        edit(file, lambda zones: change(zones, chance.sample(range(len(zones)), chance.randint(1, 6)), chance))
    return dataset.ingest(file)


@pytest.mark.parametrize(("model", "seed"), [("auto", 0), ("xgb-boundary", 1), ("xgb-walk", 2)])
def test_any_sequence_of_changes_ends_as_a_build_from_nothing(towns, town_files, tmp_path, model, seed):
    chance, originals = random.Random(seed), [town_files[number] for number in (0, 1, 3, 4)]
    towns.train(model=model)
    dataset = Dataset("changing")
    dataset.run([shutil.copy(file, tmp_path) for file in originals], using="towns")
    for _ in range(4):
        for original in chance.choices(originals, k=chance.randint(1, 4)):
            change_something(dataset, original, tmp_path / original.name, chance)
            chance.choice([tuple, tuple, dataset.graph, dataset.predict])()
        dataset.run()
        assert_as_built_anew(dataset, tmp_path)
