"""How the cost of decisions, rezonings and areas grows: `python -m benchmarks.record [CASE...]`.

Each case runs on synthetic squares at a small size and at ten times that. Times are CPU seconds of this process and of
the server together.
"""

import random
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import geopandas
import pandas as pd
import psutil
import shapely

from benchmarks.harness import scratch_database, scratch_folder
from zoneclf import Dataset
from zoneclf.pipeline.review import Decision, store_decisions

Work = Callable[[], Any]


def squares(count: int, north: float = 0) -> geopandas.GeoDataFrame:
    side = round(count**0.5)
    boxes = [shapely.box(0, 0, 100, 100)] * count
    corners = [(100 * (n % side), north + 100 * (n // side)) for n in range(count)]
    return zones([shapely.affinity.translate(box, *corner) for box, corner in zip(boxes, corners, strict=True)])


def zones(shapes: list[Any]) -> geopandas.GeoDataFrame:
    numbers = range(len(shapes))
    columns = {"symbol": [f"Z{n // 10}" for n in numbers], "label": ["ab"[n % 2] for n in numbers]}
    return geopandas.GeoDataFrame(columns, geometry=shapes, crs=2180)


def save(plan: geopandas.GeoDataFrame, name: str = "plan", shift_m: float = 0) -> Path:
    path = scratch_folder() / f"{name}.gpkg"
    path.parent.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)
    plan.set_geometry(plan.translate(500_000 + shift_m, 400_000)).to_file(path, index=False)
    return path


def query(dataset: Dataset, statement: str, *parameters: Any) -> list[Any]:
    with dataset.database.transaction() as tx:
        return tx.connection.execute(statement, parameters or None).fetchall()


def labels_by_id(dataset: Dataset, plans: int) -> Work:
    plan = squares(20 * plans).drop(columns="label")
    plan = plan.assign(zone_id=plan.index.astype(str), act=(plan.index // 20).astype(str))
    dataset.ingest(save(plan), plan_field="act")
    plan[["zone_id"]].assign(label="a").to_csv(table := scratch_folder() / "labels.csv", index=False)
    return partial(dataset.ingest, labels=[table])


def areas_under(dataset: Dataset, count: int, **options: Any) -> Work:
    plan = squares(count)
    dataset.ingest(save(plan.set_geometry(plan.buffer(-5))))
    for number in range(2):
        outline = plan.union_all().buffer(10 * number).segmentize(100 / count**0.5 * 20)
        dataset.ingest(save(zones([outline]), f"cover{number}"), new_plan=True, **options)
    return dataset.area_by_class


def renumbered(dataset: Dataset, count: int) -> Work:
    plan = squares(count)
    dataset.ingest(save(plan.assign(symbol=[f"{n}MN" for n in range(count)])))
    store_decisions(dataset, [Decision(str(n), "a", symbol=f"{n}MN") for n in range(count)])
    return partial(dataset.ingest, save(plan.assign(symbol=[f"{n + 1}MN" for n in range(count)])))


def heap_again(dataset: Dataset, count: int, shift_m: float = 1) -> Work:
    chance = random.Random(0)
    heap = zones([shapely.Point(chance.uniform(0, 200), chance.uniform(0, 200)).buffer(500) for _ in range(count)])
    dataset.ingest(save(heap))
    return partial(dataset.ingest, save(heap, shift_m=shift_m))


def redrawn(dataset: Dataset, count: int, shift_m: float) -> Work:
    dataset.ingest(save(plan := squares(count)))
    return partial(dataset.ingest, save(plan, shift_m=shift_m))


def decisions(dataset: Dataset, count: int) -> Work:
    dataset.ingest(save(squares(count)))
    rows = [Decision("row", "a", **row) for row in query(dataset, "SELECT entry FROM crosswalk")]
    rows += [Decision("row", "b", **row) for row in query(dataset, "SELECT fid FROM zones WHERE fid % 4 = 0")]
    return partial(store_decisions, dataset, rows)


def returning(dataset: Dataset, count: int) -> Work:
    decisions(dataset, count)()
    dataset.remove(plan="plan")
    return partial(dataset.ingest, save(squares(count), shift_m=1))


def reviewed(statement: str, dataset: Dataset, count: int) -> Work:
    decisions(dataset, count)()
    return partial(query, dataset, statement)


def within_parcels(dataset: Dataset, count: int) -> Work:
    parcels = squares(count).translate(500_030, 400_030)
    district = squares(count).union_all().segmentize(1)
    dataset.ingest(save(pd.concat([zones([district]), squares(count, north=-100 * round(count**0.5))])))
    statement = "SELECT count(*) FROM areas('d', within => %s::text[]::geometry[])"
    return partial(
        query, dataset, statement, list(shapely.to_wkb(shapely.set_srid(parcels.values, 2180), True, include_srid=True))
    )


# Each case: what it times, its small size, and a function that prepares the work.
CASES: dict[str, tuple[str, int, Callable[[Dataset, int], Work]]] = {
    "labels": ("Labels keyed by id, by plans of 20 zones", 50, labels_by_id),
    "overlays": ("`area_by_class` under two covering overlays", 400, partial(areas_under, overlay="all")),
    "overlaps": ("The same under two covering plans of base zones", 400, areas_under),
    "heap": ("Second ingest of overlapping polygons without ids", 100, heap_again),
    "heap-moved": ("The same, all moved by 20 m", 100, partial(heap_again, shift_m=20)),
    "slivers": ("Second ingest, all redrawn by 0.3 m", 1000, partial(redrawn, shift_m=0.3)),
    "rezoned": ("Second ingest, all moved by 20 m", 1000, partial(redrawn, shift_m=20)),
    "renumbered": ("Second ingest, all decided and renumbered", 1000, renumbered),
    "decisions": ("A table of decisions on all entries and a quarter of the zones", 1000, decisions),
    "returning": ("Ingest of that plan after its removal", 1000, returning),
    "update": (
        "`UPDATE` of a tenth of the zones",
        1000,
        partial(reviewed, "UPDATE zone_predictions SET reviewed_label = 'b' WHERE fid % 10 = 1 RETURNING 1"),
    ),
    "crosswalk": ("`crosswalk`", 2000, partial(reviewed, "SELECT * FROM crosswalk")),
    "areas": ("`areas` by region", 2000, partial(reviewed, "SELECT * FROM areas('d', 'region')")),
    "within": ("`areas` within as many parcels", 1000, within_parcels),
}


def cpu_seconds() -> float:
    server = psutil.Process(int(next(scratch_folder().rglob("postmaster.pid")).read_text().split()[0]))
    return time.process_time() + sum(sum(each.cpu_times()[:4]) for each in (server, *server.children()))


def timed(prepare: Callable[[Dataset, int], Work], size: int) -> float:
    with scratch_database() as database:
        work = prepare(dataset := Dataset("d", database.url), size)
        started = cpu_seconds()
        work()
        seconds = cpu_seconds() - started
        dataset.database.close()
    return seconds


if __name__ == "__main__":
    print("| Case | Size | Seconds | At ten times the size | Growth |\n|---|---|---|---|---|")
    for title, size, prepare in map(CASES.__getitem__, sys.argv[1:] or CASES):
        small, large = timed(prepare, size), timed(prepare, 10 * size)
        print(f"| {title} | {size:,} | {small:.2f} | {large:.2f} | {large / small:.0f} |", flush=True)
