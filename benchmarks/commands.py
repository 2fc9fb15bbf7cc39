"""`python -m benchmarks.commands DATA [SET...]`: whole `zoneclf run` commands beside careful_script.py, on real plans.

Both sides start as new processes with no stored vector. The server runs already, and the encoders' files are on disk.
The script runs with the papers' encoder and word limit, and with the smaller ones that zoneclf defaults to. It uses
bfloat16 where the processor has it, and also float32, as on most laptops. zoneclf never uses bfloat16, so one run of it
stands against all of these.
"""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import geopandas
import pandas as pd

from benchmarks.harness import (
    REAL_SETS,
    ZONECLF,
    Comparison,
    Timing,
    call,
    measure,
    precisions,
    scratch_database,
    scratch_folder,
    show,
)
from zoneclf import Dataset
from zoneclf.db import Database
from zoneclf.embedding import sources
from zoneclf.models.registry import AUTO_READING, PAPERS_READING, Reading

SCRIPT = [sys.executable, "-P", Path(__file__).with_name("careful_script.py")]  # -P keeps this folder off sys.path.
NEW_PLAN_ZONES = 200


def run(data: Path, *sets: str) -> Iterator[Comparison]:
    new_plan, others = _split_off_a_plan(data / REAL_SETS["swiss"])
    with scratch_database() as database:
        _ours(
            database, others
        )  # This trains the stored model, and warms the disk cache as the script's first run does.
        for reading in (PAPERS_READING, AUTO_READING):
            _script(new_plan, reading, "float32")
        with_stored_model = _ours(database, new_plan, "--using", others.stem)
        idle = list(_idle_commands(database, others))
    for name in sets or REAL_SETS:
        with scratch_database() as database:
            ours = _ours(database, data / REAL_SETS[name])
        yield from _compare("`run`", name, data / REAL_SETS[name], ours)
    yield from _compare("`run --using` a stored model", "a new Swiss plan", new_plan, with_stored_model)
    yield from idle


def _split_off_a_plan(path: Path) -> tuple[Path, Path]:
    """Write some zones of the largest region as one plan, and the other regions as another."""
    zones, folder = geopandas.read_file(path), scratch_folder()
    largest = zones.region == zones.region.mode()[0]
    zones[largest].sample(NEW_PLAN_ZONES, random_state=0).to_file(folder / "new.gpkg")
    zones[~largest].to_file(folder / "others.gpkg")
    return folder / "new.gpkg", folder / "others.gpkg"


def _peers() -> list[tuple[Reading, str]]:
    """List the script's variants: an encoder with its word limit, and a precision."""
    return [(PAPERS_READING, precisions()[0]), *((AUTO_READING, precision) for precision in precisions())]


def _ours(database: Database, plan: Path, *options: str) -> tuple[Timing, pd.DataFrame]:
    _, timing = measure(partial(_zoneclf, database, "run", plan, "--dataset", plan.stem, *options))
    return timing, Dataset(plan.stem, database.url).predictions()


def _script(plan: Path, reading: Reading, precision: str) -> tuple[Timing, pd.DataFrame]:
    encoder = sources.locate(reading.encoder, sources.find_revision(reading.encoder))
    (out := scratch_folder() / "classified.gpkg").unlink(missing_ok=True)
    _, timing = measure(partial(call, [*SCRIPT, plan, out, encoder, str(reading.words), precision]))
    return Timing(timing.seconds, timing.peak_mb), geopandas.read_file(out, ignore_geometry=True)


def _compare(step: str, name: str, plan: Path, ours: tuple[Timing, pd.DataFrame]) -> Iterator[Comparison]:
    timing, zones = ours
    for reading, precision in _peers():
        theirs, their_zones = _script(plan, reading, precision)
        right = [(each.predicted == each.label)[each.label.notna()].mean() for each in (their_zones, zones)]
        agreement = "{:.0%} of zones are given their label, ours {:.0%}".format(*right)
        peer = f"the script: {reading.encoder.partition('/')[2]}, {reading.words} words, {precision}"
        yield Comparison(step, f"{name}, {len(zones):,} zones", peer, theirs, timing, agreement)


def _idle_commands(database: Database, plan: Path) -> Iterator[Comparison]:
    """Time the commands that have no work beside the least that a Python program with a database needs."""
    peer = "import sqlalchemy, psycopg"
    _, bare = measure(partial(call, [sys.executable, "-c", peer]), 3)
    idle = ["run", plan, "--dataset", plan.stem]
    for name, arguments in [("`--help`", ["--help"]), ("`status`", ["status"]), ("`run` with nothing to do", idle)]:
        _, ours = measure(partial(_zoneclf, database, *arguments), 3)
        yield Comparison(name, "swiss", peer, Timing(bare.seconds), Timing(ours.seconds))


def _zoneclf(database: Database, *arguments: str | Path) -> None:
    call([*ZONECLF, *arguments], ZONECLF_DATABASE_URL=database.url)


if __name__ == "__main__":
    show(run(Path(sys.argv[1]), *sys.argv[2:]))
