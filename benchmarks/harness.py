"""What all benchmarks share: a scratch server, measuring, and the table of results."""

import atexit
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil
from psycopg.conninfo import make_conninfo

from zoneclf import Dataset
from zoneclf.db import Database
from zoneclf.db.embedded import EmbeddedServer
from zoneclf.db.upgrade import upgrade
from zoneclf.embedding import store
from zoneclf.embedding.sources import DEFAULT_ENCODER
from zoneclf.pipeline import inputs
from zoneclf.pipeline.classes import choose_scheme

if TYPE_CHECKING:
    from zoneclf.graph.arrays import Floats, ZoneGraph

REAL_SETS = {
    "swiss": "zones/swiss.gpkg",
    "france": "zones/france.gpkg",
    "vermont": "zones/vermont.gpkg.zip",
    "bayarea": "zones/bayarea.gpkg.zip",
    "chicago": "zones/chicago.gpkg.zip",
}
ZONECLF = [sys.executable, "-m", "zoneclf"]
HEADER = "| Stage | Input | Peer | Peer's time | Ours | Ratio | Peer's peak MB | Ours | Outputs |\n" + "|---" * 9 + "|"

_numbers = itertools.count()


@dataclass(frozen=True)
class Timing:
    """Wall time, and the peak memory of this process with its children, and of the scratch server."""

    seconds: float
    peak_mb: float = 0
    server_peak_mb: float = 0


@dataclass(frozen=True)
class Comparison:
    """One row of the table. The ratio is the peer's time over ours, and `agreement` says how the outputs compared."""

    stage: str
    input: str
    peer: str
    theirs: Timing
    ours: Timing
    agreement: str = ""

    def __str__(self) -> str:
        ratio = self.theirs.seconds / self.ours.seconds
        times = [f"{each.seconds:.3g} s" if each.seconds < 100 else f"{each.seconds:.0f} s" for each in self.sides]
        peaks = [" + ".join(f"{mb:.0f}" for mb in (each.peak_mb, each.server_peak_mb) if mb) for each in self.sides]
        cells = [self.stage, self.input, self.peer, *times, f"{ratio:.1f}", *peaks, self.agreement]
        return f"| {' | '.join(cells)} |"

    @property
    def sides(self) -> tuple[Timing, Timing]:
        return self.theirs, self.ours


@cache
def scratch_folder() -> Path:
    """Give a folder that is removed, with the server in it, when the benchmark ends."""
    folder = Path(tempfile.mkdtemp(prefix="zoneclf-"))
    atexit.register(shutil.rmtree, folder)
    atexit.register(EmbeddedServer(folder).stop)
    return folder


@contextmanager
def scratch_database() -> Iterator[Database]:
    """Give an empty zoneclf database on an embedded server with its usual settings."""
    server, name = Database(EmbeddedServer(scratch_folder()).start()), f"benchmark_{next(_numbers)}"
    with server.connect() as connection:
        connection.execute(f"CREATE DATABASE {name}")
    database = Database(make_conninfo(server.url, dbname=name))
    upgrade(database)
    try:
        yield database
    finally:
        database.close()
        with server.connect() as connection:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@cache
def kept_database() -> Database:
    """Give the database under build/ that keeps the real sets and their embeddings from one benchmark to the next."""
    server = EmbeddedServer(Path(__file__).parents[1] / "build" / "benchmarks")
    if not server.running():
        atexit.register(server.stop)
    upgrade(database := Database(server.start()))
    return database


def real_dataset(data: Path, name: str, variant: str = "") -> Dataset:
    """Give one of the real sets, ingested with default settings. Each `variant` is a dataset of its own."""
    dataset = Dataset(name + variant, kept_database().url)
    dataset.ingest(data / REAL_SETS[name])
    return dataset


def real_graph(data: Path, name: str, model: str = "linear") -> "ZoneGraph":
    """Load one of the real sets as a model sees it, with that model's own encoder and word limit."""
    from zoneclf.graph.batches import load_graph

    dataset = real_dataset(data, name)
    source, scheme = inputs.refresh(dataset, inputs.for_model(dataset, model)), choose_scheme(dataset, None)
    with dataset.database.transaction() as tx:
        return replace(load_graph(tx, source, scheme), embed=store.embedder(dataset.database, source.encoder_id))


def embedder(name: str = DEFAULT_ENCODER) -> "Callable[[Sequence[str]], Floats]":
    """Give a function that embeds texts, each only once."""
    return store.embedder(kept_database(), store.register(kept_database(), name, "windows"))


def measure(work: Callable[[], Any], repeats: int = 1, *, before: Callable[[], Any] = tuple) -> tuple[Any, Timing]:
    """Give the work's result and its best time. `before` runs, untimed, ahead of each repeat."""
    peaks, times, done = [_memory_mb()], [], threading.Event()

    def watch() -> None:
        while not done.wait(0.25):
            peaks.append(_memory_mb())

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        for _ in range(repeats):
            before()
            started = time.perf_counter()
            result = work()
            times.append(time.perf_counter() - started)
            peaks.append(_memory_mb())
    finally:
        done.set()
        watcher.join()
    return result, Timing(min(times), *map(max, zip(*peaks, strict=True)))


def call(command: Sequence[str | Path], **variables: str) -> None:
    """Run a program with further environment variables, and show what it printed only if it fails."""
    result = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)
    if result.returncode:
        raise RuntimeError(result.stderr)


@cache
def precisions() -> tuple[str, ...]:
    """List the precisions in which PyTorch is worth running on this processor."""
    # Another process asks, so that PyTorch does not count in this one's memory.
    question = "import torch; exit(not torch.cpu.get_capabilities().get('avx512_bf16'))"
    return ("float32",) if subprocess.call([sys.executable, "-c", question]) else ("bfloat16", "float32")


def show(comparisons: Iterable[Comparison]) -> None:
    """Print a Markdown table, row by row."""
    print(HEADER)
    for comparison in comparisons:
        print(comparison, flush=True)


def main(run: Callable[[Path], Iterable[Comparison]]) -> None:
    """Run one benchmark on the data folder that the command line names."""
    show(run(Path(sys.argv[1])))


def _memory_mb() -> tuple[float, float]:
    """Sum resident memory. The server's processes share their buffers, which count once."""
    python, private, shared = 0, 0, 0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):
            memory = process.memory_info()
            if process.name() == "postgres":
                private += memory.rss - getattr(memory, "shared", 0)
                shared = max(shared, getattr(memory, "shared", 0))
            else:
                python += memory.rss
    return python / 1e6, (private + shared) / 1e6
