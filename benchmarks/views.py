"""Times the public views: `python -m benchmarks.views [ZONES [LARGE]]`.

The first table sets zone_predictions beside a plain table at ZONES zones. The second times every view, function and
Python table at LARGE zones and at a tenth of that.
"""

import random
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import psycopg

from benchmarks.harness import Comparison, Timing, scratch_database, scratch_folder, show
from zoneclf import Dataset
from zoneclf.db import Database
from zoneclf.synthetic import Recipe, write_plans

ZONES, LARGE, WINDOW_ZONES = 1_000_000, 100_000, 2000
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# The view's speed depends on the size and order of these rows, not on their values, so no model is run.
PREDICTIONS = """
    INSERT INTO zoneclf_store.prediction (
        fid, run_id, zone_revision, model_id, predicted, runner_up, calibrated, confidence, uncertainty, needs_review,
        unfamiliar, probabilities
    )
    SELECT fid, 1, revision, 1, coalesce(map_label, 'housing'), 'services', true, random(), random(), random() < 0.1,
           false, array_fill(0.125::real, '{8}')
    FROM zoneclf_store.zone ORDER BY fid
"""
PLAIN_TABLE = """
    CREATE TABLE plain AS SELECT * FROM zoneclf.zone_predictions ORDER BY fid;
    ALTER TABLE plain ADD PRIMARY KEY (fid);
    CREATE INDEX ON plain USING gist (geom)
"""
WINDOW = """
    SELECT ST_SetSRID(ST_Extent(geom), 4326)::text
    FROM (SELECT geom FROM plain ORDER BY geom <#> (SELECT geom FROM plain WHERE fid = %s) LIMIT %s) near
"""
CALLS = [
    "area_by_class('d')",
    "area_by_class('d', (SELECT min(region) FROM zoneclf.zones WHERE fid = 1))",
    "area_by_class('d', polygon => ST_Buffer(ST_Point(430400, 380400, 2180), 500))",
    "plan_overlaps('d')",
    "model_changes('d', 1, 2)",
    "run_changes(1, (SELECT max(run_id) FROM zoneclf.runs))",
    "reasons(2)",
    "similar_zones(2)",
    "review(2, 'housing')",
]


def run(_data: Path, zones: int = ZONES) -> Iterator[Comparison]:
    with scratch_database() as database, psycopg.connect(database.url, autocommit=True) as client:
        _ingest(database, zones)
        for statement in (PREDICTIONS, PLAIN_TABLE, "VACUUM ANALYZE"):
            client.execute(statement)
        fids = random.Random(0).sample(range(1, zones + 1), 1000)
        boxes = [client.execute(WINDOW, [fid, WINDOW_ZONES * 3 // 4]).fetchall()[0][0] for fid in fids[:50]]
        windows = [f"geom && '{box}'::geometry" for box in boxes]
        yield _compare(client, "Map window", zones, "*", windows)
        yield _compare(client, "Map window, outline and class only", zones, "fid, final_class, geom", windows)
        keys = [f"fid = {fid}" for fid in fids]
        yield _compare(client, "Look-up by fid", zones, "*", keys)
        yield _compare(client, "Look-up by fid, prepared", zones, "*", keys, prepare=True)


def _compare(
    client: psycopg.Connection, stage: str, zones: int, columns: str, conditions: list[str], prepare: bool = False
) -> Comparison:
    """Time what a client waits for, with planning unless prepared. Both sides are warm, and take turns."""
    seconds, rows = {"plain": [], "zoneclf.zone_predictions": []}, []
    for condition in conditions:
        found = []
        for source, times in seconds.items():
            query = f"SELECT {columns} FROM {source} WHERE {condition}"
            ask = partial(client.execute, query, prepare=prepare, binary=True)
            found.append(sorted(ask().fetchall()))
            times.append(_best(ask))
        assert found[0] == found[1]
        rows.append(len(found[0]))
    theirs, ours = (Timing(median(times)) for times in seconds.values())
    return Comparison(stage, f"{median(rows):,.0f} of {zones:,} zones", "a plain table", theirs, ours, "equal")


def time_everything(zones: int) -> dict[str, float]:
    with scratch_database() as database, psycopg.connect(database.url, autocommit=True) as client:
        dataset = _ingest(database, zones)
        for seed in (0, 1):
            dataset.run(model="linear", encoder=ENCODER, seed=seed, retrain="on-change", promote="always")
        dataset.evaluate(model=["linear"], folds=2, repeats=2)
        client.execute("VACUUM ANALYZE")
        views = client.execute("SELECT viewname FROM pg_views WHERE schemaname = 'zoneclf' ORDER BY 1").fetchall()
        work: dict[str, Callable[[], Any]] = {
            # The row's size makes the server work out every column, and sends none.
            source: partial(client.execute, f"SELECT sum(pg_column_size(each)) FROM zoneclf.{source} each")
            for source in [*(name for (name,) in views), *CALLS]
        }
        work |= {f"Dataset.{name}()": getattr(dataset, name) for name in ("zones", "predictions", "neighbours")}
        return {name: _best(each, 2) for name, each in work.items()}


def _ingest(database: Database, zones: int) -> Dataset:
    dataset = Dataset("d", database.url)
    dataset.ingest(write_plans(scratch_folder() / f"views-{zones}", Recipe(zones)))
    return dataset


def _best(work: Callable[[], Any], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def show_growth(large: int) -> None:
    before, after = time_everything(large // 10), time_everything(large)
    print(f"\n| Call | {large // 10:,} zones, ms | {large:,} zones, ms | Growth |\n|---|---|---|---|")
    for name, seconds in after.items():
        print(f"| `{name}` | {1000 * before[name]:.1f} | {1000 * seconds:.1f} | {seconds / before[name]:.1f} |")


if __name__ == "__main__":
    sizes = dict(enumerate(map(int, sys.argv[1:])))
    show(run(Path(), sizes.get(0, ZONES)))
    show_growth(sizes.get(1, LARGE))
