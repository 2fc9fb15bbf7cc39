"""What lies around a zone's wording: its shape, its neighbours, and the labels already known in its plan."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from zoneclf.graph.arrays import NO_LABEL, NO_TEXT, Floats, Indices, ZoneGraph, plain_adjacency
from zoneclf.models.auto.wording import codes_of, distinct

SHAPE_LIMIT = 3.0  # standard deviations
MOST_PEERS = 128  # through one neighbour; a road has thousands
PEER_DOUBT = 0.01  # peers that weigh less than this say little
COPY_WEIGHT = 4.0  # of each labelled zone with the same text and symbol, where the model's own opinion weighs 1
KIN_WEIGHTS = (0.0, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0)


def shape_scale(graph: ZoneGraph) -> Floats:
    """Give the mean and the spread of each shape measure, over the zones that have it."""
    measures = np.ma.masked_array(_shape_measures(graph), ~_has_measure(graph))
    return np.array([measures.mean(axis=0).filled(0), measures.std(axis=0).filled(0) + 0.05], dtype=np.float32)


def shape_scores(graph: ZoneGraph, scale: Floats) -> Floats:
    """Give standard scores of the measures. A point or line gets 0 for a measure that it lacks."""
    scores: Floats = ((_shape_measures(graph) - scale[0]) / scale[1]).clip(-SHAPE_LIMIT, SHAPE_LIMIT)
    return scores * _has_measure(graph)


def shape_features(scores: Floats) -> Floats:
    """Give the scores and their products, so that a class can favour a middle size."""
    first, second = np.triu_indices(scores.shape[1])
    return np.hstack([scores, scores[:, first] * scores[:, second] / 2])


def neighbour_features(graph: ZoneGraph, opinions: Floats) -> Floats:
    """Sum the neighbours' classes three ways: by share of the zone's boundary, of theirs, and by count."""
    weights = graph.weights
    by_boundary, by_count = weights @ opinions, plain_adjacency(weights) @ opinions
    by_boundary /= by_boundary.sum(axis=1, keepdims=True).clip(0.25)
    return np.hstack([2 * by_boundary, np.log1p(2 * (weights.T @ opinions)), np.log1p(by_count)])


def peer_opinions(graph: ZoneGraph, rows: Indices, classes: Floats, shapes: Floats) -> Floats:
    """Give the log share of each class among a zone's peers, weighed two ways: (2, classes, rows).

    Peers border the same neighbours and have a like shape, as the blocks along one street do. They say more than
    neighbours, because a plan merges adjacent land of one kind.
    """
    weights = graph.weights
    owners = np.repeat(np.arange(len(graph)), np.diff(weights.indptr))
    longest = np.lexsort((-weights.data, owners))[np.arange(weights.nnz) - weights.indptr[owners] < MOST_PEERS]
    ends = (owners[longest], weights.indices[longest])
    even = csr_array((1 / np.bincount(ends[0])[ends[0]].astype(np.float32), ends), shape=weights.shape)
    opinions = []
    for onward in (even, even.sqrt().multiply(weights.T)):
        peers = (weights[rows] @ onward).tocoo()
        zones = rows[peers.row]
        peers.data *= np.exp(-((shapes[zones] - shapes[peers.col]) ** 2).sum(axis=1) / 2) * (zones != peers.col)
        votes = (peers @ classes).reshape(len(rows), classes.shape[1])
        opinions.append(np.log1p(30 * votes / (votes.sum(axis=1, keepdims=True) + PEER_DOUBT)).T)
    return np.stack(opinions)


def kin_shares(graph: ZoneGraph) -> Floats:
    """Give the shares of the labels among a zone's kin; zeros where it has none.

    Kin lie in the same plan and region and have the same letters in their symbol, but another text. So neither a
    zone's own label nor a copy's is among them.
    """
    codes, letters = codes_of(graph.symbols, letters_only=True)
    family = group_numbers(graph.plans, graph.regions, letters)
    votes = _label_counts(graph, family) - _label_counts(graph, group_numbers(family, graph.text_rows))
    votes *= np.array([code != "" for code in codes], dtype=bool)[letters, None]
    shares: Floats = votes / votes.sum(axis=1, keepdims=True).clip(1)
    return shares


def copy_votes(graph: ZoneGraph) -> Floats:
    """Count the labels of the other zones in the same plan and region with the very same text and symbol."""
    votes = _label_counts(graph, group_numbers(graph.plans, graph.regions, graph.text_rows, distinct(graph.symbols)[1]))
    votes[graph.labelled, graph.labels[graph.labelled]] -= 1
    counted: Floats = votes * ((graph.text_rows != NO_TEXT) | (graph.symbols != ""))[:, None]
    return counted


def with_votes(probabilities: Floats, votes: Floats) -> Floats:
    """Mix votes into probabilities, which weigh as one vote."""
    mixed: Floats = (probabilities + votes) / (1 + votes.sum(axis=1, keepdims=True))
    return mixed


def fit_kin_weight(probabilities: Floats, shares: Floats, labels: Indices, weights: Floats) -> float:
    """Choose the weight of the kin's labels that best explains the zones' own."""
    zones = np.arange(len(labels))
    return max(
        KIN_WEIGHTS,
        key=lambda weight: weights @ np.log(with_votes(probabilities, weight * shares)[zones, labels] + 1e-3) - weight,
    )


def group_numbers(*columns: Indices) -> Indices:
    """Give the distinct rows of the columns numbers from 0."""
    numbers = np.zeros(len(columns[0]), dtype=np.int64)
    for column in columns:
        numbers = np.unique(
            numbers * (column.max(initial=0) - column.min(initial=0) + 1) + column, return_inverse=True
        )[1]
    return numbers


def _label_counts(graph: ZoneGraph, groups: Indices) -> Floats:
    counts = np.zeros((groups.max(initial=0) + 1, len(graph.classes)), dtype=np.float32)
    labelled = graph.labels != NO_LABEL
    np.add.at(counts, (groups[labelled], graph.labels[labelled]), 1)
    return counts[groups]


def _shape_measures(graph: ZoneGraph) -> Floats:
    area_m2, perimeter_m, compactness, elongation = graph.shapes.T
    return np.column_stack([np.log1p(area_m2), np.log1p(perimeter_m), compactness, elongation])


def _has_measure(graph: ZoneGraph) -> NDArray[np.bool_]:
    return (graph.shapes > 0) | (graph.shapes[:, :1] > 0)
