"""Whole commands, process start included: beside the papers' stack, and beside importing the database drivers."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import geopandas
import pandas as pd
from sklearn.metrics import f1_score

from benchmarks.harness import ZONECLF, Comparison, Timing, main, measure, scratch_database, scratch_folder
from benchmarks.reference.environment import reference_python
from zoneclf import Dataset
from zoneclf.db import Database
from zoneclf.synthetic import Recipe, write_file

REGION = Recipe(20_000, words=200, texts=1000, vertices=64, without_label=0)
NEW_PLAN = Recipe(200, seed=1, words=200, texts=32, vertices=64, without_label=0)
PEER = [sys.executable, "-m", "benchmarks.papers_stack"]


def run(_data: Path) -> Iterator[Comparison]:
    folder = scratch_folder()
    reference_python()
    region, new = _hide_labels(REGION, folder / "region.gpkg"), _hide_labels(NEW_PLAN, folder / "new.gpkg")
    peer = _peer("train", region)
    with scratch_database() as database:
        yield _compare("File to predictions, default settings", database, region, peer, None)
    with scratch_database() as database:
        same_tokens = ["--long-text", "truncate"]
        yield _compare("File to predictions, same tokens", database, region, peer, 5, *same_tokens)
        yield _compare("A new plan, stored model", database, new, _peer("predict", new), 2, "--using", "region")
        _, bare = measure(partial(_call, [sys.executable, "-c", "import sqlalchemy, psycopg"]), 10)
        idle = ["run", region[0], "--dataset", "region", *same_tokens]
        for name, arguments in [("`--help`", ["--help"]), ("`status`", ["status"]), ("`run` with nothing to do", idle)]:
            _, ours = measure(partial(_call, [*ZONECLF, *arguments], database), 10)
            yield Comparison(
                name, "20,200 zones", "import sqlalchemy, psycopg", Timing(bare.seconds), Timing(ours.seconds), 0.5, ""
            )


def _hide_labels(recipe: Recipe, path: Path) -> tuple[Path, pd.Series]:
    """Write a plan without the labels of every fourth town, and give those by zone id."""
    zones = geopandas.read_file(write_file(path, recipe))
    hidden = zones.region.isin(zones.region.unique()[::4])
    zones.assign(label=zones.label.mask(hidden)).to_file(path, layer="zones")
    return path, zones[hidden].set_index("zone_id").label


def _peer(action: str, plan: tuple[Path, pd.Series]) -> tuple[Timing, float]:
    _, timing = measure(partial(_call, [*PEER, action, plan[0], scratch_folder()]))
    return timing, _score(geopandas.read_file(scratch_folder() / "predictions.gpkg"), plan[1])


def _compare(
    stage: str,
    database: Database,
    plan: tuple[Path, pd.Series],
    peer: tuple[Timing, float],
    target: float | None,
    *options: str,
) -> Comparison:
    path, truth = plan
    _, ours = measure(partial(_call, [*ZONECLF, "run", path, "--dataset", path.stem, *options], database))
    zones = Dataset(path.stem, database.url).predictions()
    name = f"synthetic, {len(zones):,} zones, {zones.text.nunique():,} texts of 200 words"
    agreement = f"macro-F1 {_score(zones, truth):.2f} against {peer[1]:.2f}"
    return Comparison(stage, name, "the papers' stack", peer[0], ours, target, agreement)


def _score(zones: pd.DataFrame, truth: pd.Series) -> float:
    return f1_score(truth, zones.set_index("zone_id").predicted[truth.index], average="macro")


def _call(command: list[str | Path], database: Database | None = None) -> None:
    variables = os.environ | ({"ZONECLF_DATABASE_URL": database.url} if database else {})
    result = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
    if result.returncode:
        raise RuntimeError(result.stderr)


if __name__ == "__main__":
    main(run)
