"""Which training zones are held out, and how much each weighs in a loss."""

from __future__ import annotations

import numpy as np

from zoneclf.graph.arrays import Floats, Indices, ZoneGraph

HELD_OUT_SHARE = 0.2


def held_out_rows(graph: ZoneGraph, seed: int, share: float = HELD_OUT_SHARE) -> Indices:
    """Choose the labelled zones of about `share` of the regions; none where the labels do not span two regions.

    A region is passed over if it would take most of a class's zones with it. If all would, the smallest is chosen.
    """
    rows = graph.labelled
    regions = _shuffled_regions(graph, rows, seed)
    counts = np.zeros((regions.max(initial=0) + 1, len(graph.classes)), dtype=np.int64)
    np.add.at(counts, (regions, graph.labels[rows]), 1)
    if len(counts) < 2:
        return rows[:0]
    chosen: list[int] = []
    spare = counts.sum(axis=0) // 2
    for region, zones_by_class in enumerate(counts):
        if len(chosen) < share * len(counts) and (zones_by_class <= spare).all():
            chosen.append(region)
            spare -= zones_by_class
    return rows[np.isin(regions, chosen or [counts.sum(axis=1).argmin()])]


def region_folds(graph: ZoneGraph, seed: int, folds: int) -> list[Indices]:
    """Deal the labelled zones into at most `folds` sets of whole regions; none where they do not span two regions."""
    rows = graph.labelled
    fold_of_row = _shuffled_regions(graph, rows, seed) % folds
    dealt = [rows[fold_of_row == fold] for fold in np.unique(fold_of_row)]
    return dealt if len(dealt) > 1 else []


def copy_weights(graph: ZoneGraph, rows: Indices) -> Floats:
    """Weigh zones so that `c` copies of one text count as the square root of `c`. A text used once weighs 1."""
    text_rows = graph.text_rows[rows]
    weights: Floats = (np.bincount(text_rows)[text_rows] ** -0.5).astype(np.float32)
    return weights


def thin_copies(graph: ZoneGraph, rows: Indices, limit: int = 0) -> tuple[Indices, Floats]:
    """Keep about `limit` of the zones, and at least one for each pair of text and label, with their weights.

    The zones kept of a pair carry the `copy_weights` of all its zones. So for a model that reads only the text, the
    loss is that of all `rows`. Keys are hashes, so the first zones of a pair are a random sample of it.
    """
    pairs = graph.text_rows[rows] * len(graph.classes) + graph.labels[rows]
    _, pair_of_row, copies = np.unique(pairs, return_inverse=True, return_counts=True)
    rank = np.empty(len(rows), dtype=np.int64)
    rank[np.argsort(pairs, kind="stable")] = np.arange(len(rows)) - np.repeat(copies.cumsum() - copies, copies)
    most = max(1, int(np.searchsorted(np.bincount(rank).cumsum(), limit, side="right")))
    weights = copy_weights(graph, rows) * np.maximum(copies / most, 1)[pair_of_row]
    return rows[rank < most], weights[rank < most].astype(np.float32)


def _shuffled_regions(graph: ZoneGraph, rows: Indices, seed: int) -> Indices:
    """Give the regions numbers from 0, in a seeded order that does not depend on how the graph numbers them."""
    _, first_rows, regions = np.unique(graph.regions[rows], return_index=True, return_inverse=True)
    return np.random.default_rng(seed).permutation(len(first_rows))[first_rows.argsort().argsort()][regions]
