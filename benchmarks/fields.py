"""How well fields are chosen: `python -m benchmarks.fields DATA [maps|legends|time]`.

`maps` runs each map of DATA/world/maps with no options and with its right fields, and lists the choice for DATA/messy.
`legends` lays the legends of DATA/world/wordings.csv out as synthetic tables. `time` times an ingest with a choice.
"""

from __future__ import annotations

import argparse
import csv
import json
import random
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import geopandas
import shapely

from benchmarks.field_tables import Legend, example_legend, table
from benchmarks.field_weights import cases
from benchmarks.harness import scratch_database, scratch_folder
from zoneclf import Dataset
from zoneclf.errors import InputError
from zoneclf.ingest.fields.choice import score
from zoneclf.pipeline.ingest import inspect

TOLERANCE = 0.05
TABLES_A_LEGEND = 12


def _wordings(data: Path, without: list[str]) -> dict[str, list[dict[str, str]]]:
    by_source = defaultdict(list)
    with (data / "world/wordings.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if not row["source"].startswith(tuple(without)):
                by_source[row["source"]].append(row)
    return by_source


def _choice(path: Path) -> str:
    try:
        found = inspect(str(path))
    except InputError as error:
        return f"refused: {str(error).partition(': ')[2][:60]}"
    return "; ".join(f"{role} {' + '.join(names)}" for role, names in found.fields.items()) or str(found.problem)[:70]


def _zones(dataset: Dataset, path: Path, **options: Any) -> list[Any]:
    """Run a map, and give its zones in the order of the file."""
    dataset.run(path, **options)
    zones = dataset.predictions().sort_values("fid")
    return list(zones[["symbol", "text", "predicted"]].fillna("").itertuples())


def _key(symbol: str, text: str) -> tuple[str, str]:
    return symbol.strip(), "".join(filter(str.isalnum, text.lower()))


def maps(data: Path, without: list[str], url: str) -> None:
    """Print the share of labelled zones that get their class, with the chosen fields and with the right ones."""
    legends, within = _wordings(data, without), Counter[bool]()
    print("| Map | Chosen | No options | Right fields | Labelled zones |\n|---|---|---|---|---|")
    for name, right in json.loads((data / "world/maps.json").read_text(encoding="utf-8")).items():
        if name not in legends:
            continue
        path = data / "world/maps" / right["file"]
        options = {"symbol_field": right["symbol"] or "none", "text_field": right["text"] or ["none"]}
        expected = _zones(
            Dataset(f"{name} right", url), path, **options, name_field="none", label_field="none", region_field="none"
        )
        labels = {_key(row["symbol"], row["text"]): row["label"] for row in legends[name]}
        by_symbol = {symbol: label for (symbol, _), label in labels.items() if symbol}
        truth = [labels.get(_key(zone.symbol, zone.text), by_symbol.get(zone.symbol)) for zone in expected]
        shares = [
            sum(zone.predicted == label for zone, label in zip(zones, truth, strict=True) if label)
            / max(1, sum(map(bool, truth)))
            for zones in (_zones(Dataset(name, url), path), expected)
        ]
        within[shares[0] >= shares[1] - TOLERANCE] += 1
        labelled = f"{sum(map(bool, truth))} of {len(truth)}"
        print(f"| {name} | {_choice(path)} | {shares[0]:.3f} | {shares[1]:.3f} | {labelled} |", flush=True)
    for path in sorted((data / "messy").iterdir()):
        print(f"| {path.name} | {_choice(path)} | | | |")
    print(f"{within[True]} of {within.total()} maps score within {TOLERANCE} of their right fields.")


def legends(data: Path, without: list[str], _url: str) -> None:
    """Print how often each part goes to a right field, or to none where none is right."""
    rng, outcomes = random.Random(1), defaultdict[str, Counter[str]](Counter)
    for rows in _wordings(data, without).values():
        for _ in range(TABLES_A_LEGEND):
            some = rng.sample(rows, min(len(rows), rng.choice([8, 25, 60])))
            place = float(some[0]["lon"]), float(some[0]["lat"])
            made = table(rng, Legend([row["symbol"] for row in some], [row["text"] for row in some], place))
            for part, (candidates, right) in cases(made):
                best, is_right = max(zip((score(part, each) for each in candidates), right, strict=True))
                outcome = ("right" if is_right else "wrong") if best > 0 else "missed" if any(right) else "right"
                outcomes[part][outcome] += 1
    for part, counts in sorted(outcomes.items()):
        print(
            part, {outcome: f"{count / counts.total():.3f}" for outcome, count in counts.most_common()}, counts.total()
        )


def timing(_data: Path, _without: list[str], url: str) -> None:
    """Print the CPU time of an ingest that chooses its fields, and of one that is told them."""
    rng = random.Random(3)
    made = next(
        each for _ in range(99) if len((each := table(rng, example_legend(rng))).columns) >= 12 and len(each.right) > 2
    )
    for number, size in enumerate((2_000, 2_000, 20_000)):  # the first warms up
        columns = {each.name: [each.texts[row % len(each.texts)] for row in range(size)] for each in made.columns}
        squares = [
            shapely.box(*(corner := (row % 200 * 50, row // 200 * 50)), corner[0] + 50, corner[1] + 50)
            for row in range(size)
        ]
        path = scratch_folder() / f"{number}.gpkg"
        geopandas.GeoDataFrame(columns, geometry=squares, crs=3857).to_file(path)
        told = {f"{role}_field": "none" for role in ("symbol", "name", "text", "region", "label")}
        told |= {f"{role}_field": names[0] for role, names in inspect(str(path)).fields.items()}
        for how, options in (("chosen", {}), ("told", told)):
            start = time.process_time()
            Dataset(f"{how} {number}", url).ingest(path, **options)
            if number:
                print(f"{size:,} zones, {len(columns)} fields {how}: {time.process_time() - start:.2f} s", flush=True)


def main() -> None:
    """Run one part, on a server of its own."""
    parts = {"maps": maps, "legends": legends, "time": timing}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", nargs="?", choices=parts, default="maps")
    parser.add_argument("--without", nargs="*", default=[], metavar="SOURCE", help="sources to leave out")
    arguments = parser.parse_args()
    with scratch_database() as database:
        parts[arguments.part](arguments.data, arguments.without, database.url)


if __name__ == "__main__":
    main()
