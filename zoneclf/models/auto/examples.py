"""Which entries `auto` learns from, how much each weighs, and the folds that it validates on."""

from __future__ import annotations

import numpy as np

from zoneclf.graph.arrays import Floats, Indices, ZoneGraph, group_numbers
from zoneclf.knowledge.terms import distinct
from zoneclf.models.auto.entries import Entries
from zoneclf.models.auto.learner import Examples
from zoneclf.models.validation import region_folds

FOLDS = 4
NEVER_HELD_OUT = -1
ZONES_POWER = 0.45  # an entry weighs as this power of its zones
CLASS_POWER = -0.35  # and of its class's weight, so that rare classes count
FEWEST_ENTRIES, LABELLED_SHARE, MANY_ENTRIES = 20, 0.6, 200
MOST_ANCHORS, ANCHOR_CONFIDENCE = 500, 0.8
CORRECTION_WEIGHT, ANCHOR_WEIGHT = 3, 1  # a correction must be learned from its one example


def is_sample(graph: ZoneGraph, entries: Entries) -> bool:
    """Tell whether the labels stand for all entries of their regions.

    People who correct a map label only what was wrong. As a sample, that would show the knowledge to be always wrong.
    """
    labelled = len(np.unique(entries.of_zone[graph.labelled]))
    return labelled >= min(MANY_ENTRIES, max(FEWEST_ENTRIES, LABELLED_SHARE * len(_beside_labels(graph, entries))))


def folds_of(graph: ZoneGraph, entries: Entries, seed: int) -> tuple[Indices, bool]:
    """Give every entry its region's fold, and True; or, if the labels lie in one region, its text's fold and False."""
    dealt = region_folds(graph, seed, FOLDS)
    if not dealt:
        return distinct(text or symbol for text, symbol in zip(entries.texts, entries.symbols, strict=True))[
            1
        ] % FOLDS, False
    folds = np.full(len(entries.zones), NEVER_HELD_OUT)
    for number, rows in enumerate(dealt):
        folds[entries.of_zone[rows]] = number
    return folds, True


def chosen_zones(graph: ZoneGraph, limit: int) -> Indices:
    """Choose one zone for each entry and label. Past `limit`, the commonest classes give up theirs first."""
    rows = graph.labelled
    pairs = group_numbers(
        graph.labels[rows], graph.regions[rows], graph.text_rows[rows], distinct(graph.symbols[rows])[1]
    )
    firsts = np.sort(rows[np.unique(pairs, return_index=True)[1]])
    by_class = firsts[np.argsort(graph.labels[firsts], kind="stable")]
    rank_in_class = np.arange(len(by_class)) - np.searchsorted(graph.labels[by_class], graph.labels[by_class])
    return by_class[np.sort(np.argsort(rank_in_class, kind="stable")[:limit])]


def labelled(graph: ZoneGraph, entries: Entries, folds: Indices, limit: int) -> Examples:
    """Make an example of each entry and label. A last column of the targets stands for no class."""
    zones = chosen_zones(graph, limit)
    zones = zones[~np.isin(entries.of_zone[zones], entries.blank)]
    labels, rows, pairs = graph.labels[zones], entries.of_zone[zones], group_numbers(entries.of_zone, graph.labels)
    weights = np.bincount(pairs)[pairs[zones]] ** ZONES_POWER
    weights *= np.bincount(labels, weights)[labels] ** CLASS_POWER
    weights *= len(weights) / (weights.sum() or 1)
    return Examples(rows, np.eye(len(graph.classes) + 1, dtype=np.float32)[labels], weights.astype("f4"), folds[rows])


def with_anchors(examples: Examples, graph: ZoneGraph, entries: Entries, prior: Floats) -> Examples:
    """Add the sure answers that people saw and left, so that a correction moves only the entries that are like it."""
    left = np.setdiff1d(_beside_labels(graph, entries), examples.rows)
    left = left[prior[left, :-1].max(axis=1) >= ANCHOR_CONFIDENCE]
    left = left[np.argsort(entries.zones[left])][:MOST_ANCHORS]
    rows, weights = (
        np.r_[examples.rows, left],
        np.r_[examples.weights * CORRECTION_WEIGHT, np.full(len(left), ANCHOR_WEIGHT, "f4")],
    )
    return Examples(rows, np.vstack([examples.targets, prior[left]]), weights, np.full(len(rows), NEVER_HELD_OUT))


def _beside_labels(graph: ZoneGraph, entries: Entries) -> Indices:
    return np.flatnonzero(np.isin(graph.regions[entries.zones], graph.regions[graph.labelled]))
