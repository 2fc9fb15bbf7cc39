"""Takes synthetic zones through every stage, then repeats the run after a small change and after none.

`python -m benchmarks.scale [ZONES...]` prints a Markdown table. Each step is the real command in a process of its
own, with default settings, on a scratch server.
"""

import argparse
import os
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import geopandas
import psutil

from benchmarks.harness import ZONECLF, Timing, measure, scratch_database, scratch_folder
from zoneclf.db import Database
from zoneclf.synthetic import Recipe, write_plans

SIZES = (100_000, 200_000, 1_000_000)
FULL_RUN = ("ingest", "graph", "embed", "train", "predict")
HEADER = (
    "| Zones | Step | Time, s | µs a zone | Share of the full run | Python's peak MB | Server's | Database MB |\n"
    + "|---" * 8
    + "|"
)


def amend(file: Path, new_text: bool) -> None:
    """Redraw, reword and drop a tenth of a plan's zones each. A new text makes the run load the encoder."""
    zones = geopandas.read_file(file)
    zones.loc[::10, "geometry"] = zones.geometry[::10].scale(0.9, 0.9)
    zones.loc[1::10, "text"] = zones.text[1::10].to_numpy()[::-1]
    if new_text:
        zones.loc[2, "text"] = f"Land for a new use, by the amendment of {file.stem}."
    file.unlink()
    zones.drop(index=zones.index[3::10]).to_file(file, layer="zones")


def steps(folder: Path, files: list[Path], encoder: list[str]) -> Iterator[tuple[str, list[str]]]:
    for stage in FULL_RUN:
        yield stage, [stage, *{"ingest": [str(folder)], "embed": encoder}.get(stage, [])]
    for first, new_text in enumerate((False, True)):
        for file in files[first::100]:
            amend(file, new_text)
        yield f"run, 1% of plans changed, {'new' if new_text else 'known'} texts", ["run", str(folder)]
    yield "run, no change", ["run", str(folder)]
    yield "status", ["status"]
    yield "evaluate, 2 folds", ["evaluate", "--folds", "2", "--repeats", "1"]


def timed(database: Database, arguments: list[str]) -> Timing:
    environment = os.environ | {"ZONECLF_DATABASE_URL": database.url}
    command = [*ZONECLF, *arguments, "--dataset", "scale"]
    result, timing = measure(lambda: subprocess.run(command, env=environment, capture_output=True, text=True))
    if result.returncode:
        raise SystemExit(result.stderr)
    return replace(timing, peak_mb=max(timing.peak_mb - psutil.Process().memory_info().rss / 1e6, 0))  # less our own


def size_mb(database: Database) -> float:
    with database.connect() as connection:
        [row] = connection.execute("SELECT pg_database_size(current_database()) AS bytes")
    return row["bytes"] / 1e6


def rows(zones: int, encoder: list[str]) -> Iterator[str]:
    folder, full_s = scratch_folder() / f"plans-{zones}", 0.0
    files = write_plans(folder, Recipe(zones))
    with scratch_database() as database:
        for step, arguments in steps(folder, files, encoder):
            timing = timed(database, arguments)
            full_s += timing.seconds * (step in FULL_RUN)
            share = f"{timing.seconds / full_s:.1%}" if step.startswith("run") else ""
            sizes = " | ".join(f"{mb:.0f}" for mb in (timing.peak_mb, timing.server_peak_mb, size_mb(database)))
            times = f"{timing.seconds:.1f} | {timing.seconds / zones * 1e6:.0f}"
            yield f"| {zones:,} | {step} | {times} | {share} | {sizes} |"
            if step == FULL_RUN[-1]:
                yield f"| {zones:,} | full run | {full_s:.1f} | {full_s / zones * 1e6:.0f} | 100% | | | |"
    shutil.rmtree(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zones", nargs="*", type=int, default=SIZES)
    parser.add_argument("--encoder", help="in place of the default one")
    given = parser.parse_args()
    print(HEADER)
    for zones in given.zones:
        for row in rows(zones, ["--encoder", given.encoder] if given.encoder else []):
            print(row, flush=True)


if __name__ == "__main__":
    main()
