"""Simulates the review loop: label the queue's first rows, train, and look at the queue again.

A label is a review of one row, a distinct text, and gives all its zones their commonest true class. Random choice takes
the same rows in random order. Each model is scored on regions that were not in the queue.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.accuracy.scoring import Table, fit, real_set, splits
from zoneclf.graph.arrays import NO_LABEL, Indices, ZoneGraph
from zoneclf.models.confidence import f1_macro

FOLDS, GOAL = 4, 0.95
FEW = (0, 2, 4, 6, 8, 10, 12, 15, 18, 22, 26, 30, 36, 42, 50, 60)
MANY = (0, 10, 20, 30, 40, 60, 80, 100, 130, 160, 200, 250, 300, 400, 500, 600)
TRIALS = {
    "swiss": ("swiss", FEW, {}),
    "swiss, `knowledge=false`": ("swiss", FEW, {"knowledge": False}),
    "bayarea": ("bayarea", MANY, {}),
}


def review(data: Path) -> Table:
    yield "Set", "Fully trained", "Order", f"Labels to reach {GOAL:.0%} of it", "Macro-F1 by labels"
    for title, (name, budgets, settings) in TRIALS.items():
        graph = real_set(data, name)
        for order in ("queue", "random"):
            *curve, full = _curve(graph, budgets, order, settings)
            points = list(zip(budgets, curve, strict=True))
            needed = next((str(labels) for labels, score in points if score >= GOAL * full), f"over {budgets[-1]}")
            yield title, f"{full:.3f}", order, needed, ", ".join(f"{labels}: {score:.3f}" for labels, score in points)


def _curve(graph: ZoneGraph, budgets: tuple[int, ...], order: str, settings: dict[str, Any]) -> list[float]:
    """Give the pooled macro-F1 at each budget, and last with every zone's own label."""
    labels, predicted = [], []
    for seed, (training, held) in enumerate(splits(graph, 0, FOLDS)):
        pool, test = graph.subset(training), graph.subset(held)
        rows, hidden = test.labelled, test.hide_labels(test.labelled)
        classifiers = [*_loop(pool, budgets, order, seed, settings), fit(pool, seed=seed, **settings)]
        labels.append(test.labels[rows])
        predicted.append([classifier.predict(hidden, rows).predicted for classifier in classifiers])
    return [f1_macro(np.concatenate(labels), row) for row in np.hstack(predicted)]


def _loop(pool: ZoneGraph, budgets: tuple[int, ...], order: str, seed: int, settings: dict[str, Any]) -> Iterator[Any]:
    rows = pool.labelled
    _, groups, zones = np.unique(pool.text_rows[rows], return_inverse=True, return_counts=True)
    answers = _commonest(groups, pool.labels[rows], len(pool.classes))
    reviewed, priority = np.zeros(len(zones), dtype=bool), np.random.default_rng(seed).random(len(zones))
    for budget in budgets:
        reviewed[np.argsort(-np.where(reviewed, np.inf, priority), kind="stable")[:budget]] = True
        labels = np.full(len(pool), NO_LABEL)
        labels[rows] = np.where(reviewed, answers, NO_LABEL)[groups]
        known = replace(pool, labels=labels)
        classifier = fit(known, seed=seed, **settings)
        yield classifier
        if order == "queue":
            priority = np.bincount(groups, classifier.predict(known, rows).uncertainty) / zones * np.log1p(zones)


def _commonest(groups: Indices, labels: Indices, classes: int) -> Indices:
    counts = np.bincount(groups * classes + labels, minlength=(groups.max() + 1) * classes)
    return counts.reshape(-1, classes).argmax(axis=1)
