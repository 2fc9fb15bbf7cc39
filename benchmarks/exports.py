"""Checks and times the files that go out and come back: `python -m benchmarks.exports DATA [ZONES]`.

The first table validates real plans' INSPIRE files against the schemas in DATA/inspire-schemas, and reads them back.
The second times each command at ZONES synthetic zones and at a tenth of that.
"""

import csv
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
import pyogrio
from lxml import etree
from pyproj import Geod

from benchmarks.harness import REAL_SETS, ZONECLF, scratch_database, scratch_folder
from zoneclf import Dataset
from zoneclf.synthetic import Recipe, write_file

ZONES = 50_000
SCHEMA = "inspire-schemas/inspire/plu/4.0/PlannedLandUse.xsd"
PLANS = [
    *(f"formats/{name}" for name in ("cnig/41175", "pl-app", "inspire-plu", "xplan", "imro")),
    *(REAL_SETS[name] for name in ("swiss", "vermont")),
]
FORMATS = ("gpkg", "parquet", "geojson", "fgb", "shp.zip", "csv", "xlsx", "gml")


def check_inspire(data: Path) -> Iterator[str]:
    """Give a row for each real plan: its faults against the schemas, and its hectares at each step."""
    schema, earth = etree.XMLSchema(etree.parse(data / SCHEMA)), Geod(ellps="WGS84")
    yield "| Plan | Zones | Schema errors | Hectares | Read by GDAL | Ingested again |\n" + "|---" * 6 + "|"
    for name in PLANS:
        with scratch_database() as database:
            (dataset := Dataset("plan", database.url)).ingest(data / name)
            result = dataset.export(scratch_folder() / "plan.gml", overwrite=True)
            schema.validate(etree.parse(result.path, etree.XMLParser(huge_tree=True)))
            read = pyogrio.read_dataframe(result.path, layer="ZoningElement", WRITE_GFS="NO")
            (again := Dataset("again", database.url)).ingest(result.path)
            areas_m2 = [each.zones().query("not overlay").area_m2.sum() for each in (dataset, again)]
            areas_m2.insert(1, sum(earth.geometry_area_perimeter(shape)[0] for shape in read.geometry))
            hectares = " | ".join(f"{area_m2 / 1e4:,.2f}" for area_m2 in areas_m2)
            yield f"| {name} | {result.zones:,} | {schema.error_log or 0} | {hectares} |"


def time_commands(zones: int) -> dict[str, str]:
    """Give each command's wall time, and the processor time and peak memory of its own process."""
    folder, timings = scratch_folder(), {}
    with scratch_database() as database:
        dataset = Dataset("d", database.url)
        dataset.ingest(plan := write_file(folder / f"{zones}.gpkg", Recipe(zones)))
        _decide_all(dataset.export(folder / "decided.csv", crosswalk=True, overwrite=True).path)
        commands = [
            *(["export", "--overwrite", "--out", f"x.{suffix}"] for suffix in FORMATS),
            ["export", "--overwrite", "--crosswalk", "--out", "x.xlsx"],
            ["review", "--from", "decided.csv"],
            ["areas", "--by", "region"],
            ["areas", "--overwrite", "--out", "x.csv", "--within", plan.name],
        ]
        for command in commands:
            name = " ".join(command).replace(" --overwrite", "").replace(plan.name, "ZONES.gpkg")
            timings[name] = _measure([*ZONECLF, *command, "--dataset", "d"], folder, database.url)
    return timings


def _measure(command: list[str], folder: Path, url: str) -> str:
    started, before, peak = time.perf_counter(), os.times(), 0
    environment = os.environ | {"ZONECLF_DATABASE_URL": url}
    with psutil.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
    if process.returncode:
        raise RuntimeError(f"{command} failed.")
    cpu_s = sum(os.times()[2:4]) - sum(before[2:4])  # of the children that have ended
    return f"{time.perf_counter() - started:.1f} s, {cpu_s:.1f} s CPU, {peak >> 20} MB"


def _decide_all(path: Path) -> None:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["entry"], "housing") for row in csv.DictReader(file)]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("entry", "reviewed_label"), *rows])


def main(data: str, zones: int | str = ZONES) -> None:
    """Print both tables."""
    for row in check_inspire(Path(data)):
        print(row, flush=True)
    small, large = (time_commands(int(zones) // part) for part in (10, 1))
    print(f"\n| Command | {int(zones) // 10:,} zones | {int(zones):,} zones |\n|---|---|---|")
    for name, timing in small.items():
        print(f"| `{name}` | {timing} | {large[name]} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
