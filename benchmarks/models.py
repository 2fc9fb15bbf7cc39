"""Walks and training epochs beside StellarGraph, Spektral and Keras, on a synthetic graph of the papers' size.

Each side runs in a process of its own with the same settings. Its time is the median epoch's, and its macro-F1 is on
two further regions. Spektral trains on the whole graph at once, and we do on our usual batches. Both drop
half of the input in training: the reference with a mask for each zone, we with one for each batch.
"""

import json
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import f1_score

from benchmarks.graphs import synthetic_graph
from benchmarks.harness import Comparison, Timing, main, measure, scratch_folder
from benchmarks.reference.environment import reference_python, run_reference
from zoneclf.graph.arrays import ZoneGraph
from zoneclf.graph.exchange import write_tables
from zoneclf.graph.walks import Walker
from zoneclf.models import registry

ZONES, REGIONS, DIMENSION, CLASSES, NOISE = 19_948, 14, 768, 8, 7.0
SAMPLED_ZONES = 300
WALKS = {"walks": 200, "steps": 3, "p": 0.5, "q": 2.0}
ADAM = {"learning_rate": 0.01, "l2": 2.5e-4}
PATHS_OF_A_ZONE = 16
NETWORKS = {
    "cheb": ("Spektral", {"epochs": 40, "units": 16, "k": 2}),
    "arma": ("Spektral", {"epochs": 40, "units": 16, "k": 2, "t": 1}),
    "gat": ("Spektral", {"epochs": 30, "units": 8, "heads": 2}),
    "graphsage": ("StellarGraph", {"epochs": 3, "units": 32, "samples": 10, "far_samples": 5, "batch_zones": 256}),
    "spatial-walk": (
        "Keras BiLSTM",
        {"epochs": 1, "units": 64, "training_paths": PATHS_OF_A_ZONE, "batch_zones": 128},
    ),
}

training_graph = partial(synthetic_graph, ZONES, REGIONS, DIMENSION, CLASSES, seed=1, noise=NOISE)
test_graph = partial(synthetic_graph, ZONES // 7, 2, DIMENSION, CLASSES, seed=2, noise=NOISE)


def run(data: Path) -> Iterator[Comparison]:
    reference_python()
    folder = scratch_folder() / "models"
    labels = _export(folder)
    size = f"{ZONES:,} synthetic zones by {DIMENSION}"
    theirs, their_means = _theirs(folder, "walks", {**WALKS, "zones": SAMPLED_ZONES})
    ours, our_means = _ours(_walk)
    cosines = (
        np.vecdot(our_means, their_means) / np.linalg.norm(our_means, axis=1) / np.linalg.norm(their_means, axis=1)
    )
    peer = f"StellarGraph, scaled up from {SAMPLED_ZONES} zones"
    yield Comparison("biased walks", size, peer, theirs, ours, f"mean cosine of the averages {cosines.mean():.3f}")
    for name, (peer, settings) in NETWORKS.items():
        theirs, their_answers = _theirs(folder, name, ADAM | settings)
        ours, our_answers = _ours(_train, name, ADAM | settings)
        scores = [f1_score(labels, answers.argmax(axis=1), average="macro") for answers in (their_answers, our_answers)]
        agreement = "macro-F1 {:.3f}, ours {:.3f}".format(*scores)
        yield Comparison(f"{name} epoch", size, peer, theirs, ours, agreement)


def _export(folder: Path) -> np.ndarray:
    """Write both graphs and their paths for the reference, and give the test labels."""
    training, test = training_graph(), test_graph()
    write_tables(training, folder / "training")
    write_tables(test, folder / "test")
    (paths, counts), (test_paths, _) = (
        Walker(each, 0).spatial_paths(_all(each), PATHS_OF_A_ZONE, 2) for each in (training, test)
    )
    drawn = counts.cumsum() - counts + np.random.default_rng(0).integers(counts, size=(PATHS_OF_A_ZONE, ZONES))
    np.savez(folder / "paths.npz", training=paths[drawn.ravel()], test=test_paths)
    return test.labels


def _theirs(folder: Path, name: str, settings: dict[str, Any]) -> tuple[Timing, np.ndarray]:
    seconds, timing = measure(partial(run_reference, "speed.py", folder, name, json.dumps(settings)))
    return replace(timing, seconds=float(seconds)), np.load(folder / "answers.npy")


def _ours(work: Any, *arguments: Any) -> tuple[Timing, np.ndarray]:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        (seconds, answers), timing = measure(lambda: process.submit(work, *arguments).result())
    return replace(timing, seconds=seconds), answers


def _walk() -> tuple[float, np.ndarray]:
    graph = training_graph()
    means, timing = measure(lambda: Walker(graph, 0).mean_vectors(_all(graph), **WALKS))
    return timing.seconds, means[:SAMPLED_ZONES]


def _train(name: str, settings: dict[str, Any]) -> tuple[float, np.ndarray]:
    """Fit as on one region, where none is held out, and note when each epoch ends."""
    graph, test = training_graph(), test_graph()
    model, times = registry.create(name, settings, seed=0), []
    epochs = model.epochs

    def timed_epochs(*arguments: Any) -> Iterator[float]:
        times.append(time.perf_counter())
        for loss in epochs(*arguments):
            times.append(time.perf_counter())
            yield loss

    model.epochs = timed_epochs
    model.fit(replace(graph, regions=np.zeros_like(graph.regions)), None)
    return float(np.median(np.diff(times))), model.predict(test, _all(test))


def _all(graph: ZoneGraph) -> np.ndarray:
    return np.arange(len(graph))


if __name__ == "__main__":
    main(run)
