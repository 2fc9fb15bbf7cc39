"""Which labelled zones `auto` learns from, and the folds that it validates on."""

from __future__ import annotations

import numpy as np

from zoneclf.graph.arrays import NO_TEXT, Floats, Indices, ZoneGraph
from zoneclf.models.auto.context import group_numbers
from zoneclf.models.auto.wording import codes_of, distinct
from zoneclf.models.validation import region_folds

FOLDS = 6


def assign_folds(graph: ZoneGraph, seed: int) -> tuple[Indices, bool]:
    """Give every zone its region's fold, and True; or, if the labels lie in one region, its text's fold and False.

    A region with no label gets FOLDS, which no fit leaves out.
    """
    folds = region_folds(graph, seed, FOLDS)
    if not folds:
        wordings = np.where(graph.text_rows == NO_TEXT, -codes_of(graph.symbols)[1], graph.text_rows)
        return distinct(wordings.tolist())[1] % FOLDS, False
    fold_of_zone = np.full(len(graph), FOLDS)
    for number, rows in enumerate(folds):
        fold_of_zone[np.isin(graph.regions, np.unique(graph.regions[rows]))] = number
    return fold_of_zone, True


def choose_examples(graph: ZoneGraph, fold_of_zone: Indices, limit: int) -> tuple[Indices, Floats]:
    """Choose one zone for each wording and label in a fold, weighted by the regions that use it, not by its copies.

    Past `limit`, the commonest classes give up examples first.
    """
    rows = graph.labelled
    labels = graph.labels[rows]
    kinds = group_numbers(graph.text_rows[rows], codes_of(graph.symbols[rows])[1], labels, fold_of_zone[rows])
    in_regions = np.unique(group_numbers(kinds, graph.regions[rows]), return_index=True)[1]
    firsts = np.sort(np.unique(kinds, return_index=True)[1])
    by_class = firsts[np.argsort(labels[firsts], kind="stable")]
    rank_in_class = np.arange(len(by_class)) - np.searchsorted(labels[by_class], labels[by_class])
    chosen = by_class[np.sort(np.argsort(rank_in_class, kind="stable")[:limit])]
    return rows[chosen], np.bincount(kinds[in_regions])[kinds[chosen]].astype(np.float32)
