"""The class of a zone whose wording tells nothing, from its shape and the zones around it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from zoneclf.graph.arrays import Floats, Indices, ZoneGraph, plain_adjacency
from zoneclf.knowledge.networks import softmax
from zoneclf.models.auto.regression import dual_weights, kernel

SHAPE_LIMIT = 3.0  # standard deviations
MOST_PEERS = 128  # through one neighbour; a road has thousands
PEER_DOUBT = 0.01  # peers that weigh less than this say little
PEER_TRUST = 0.3
ROUNDS = 4  # each hides another part of the zones in training
TRAINING_ZONES, FEWEST_ZONES = 1000, 50
PENALTY = 5.0


@dataclass(frozen=True)
class Context:
    """A logistic regression on shape, neighbours and peers. With no weights, it says nothing."""

    shape_scale: Floats  # the mean and the spread of each measure
    weights: Floats  # (features, classes)

    @classmethod
    def fit(cls, graph: ZoneGraph, classes: Floats, hidden_together: Indices) -> Context:
        """Learn to tell the zones whose class is known, with that class hidden. A row of `classes` is zero if not."""
        measures = np.ma.masked_array(_measures(graph), ~_has_measure(graph))
        scale = np.array([measures.mean(axis=0).filled(0), measures.std(axis=0).filled(0) + 0.05], dtype=np.float32)
        blind, rows = cls(scale, np.zeros((0, classes.shape[1]), np.float32)), np.flatnonzero(classes.any(axis=1))
        if len(rows) < FEWEST_ZONES or np.count_nonzero(classes.any(axis=0)) < 2:
            return blind
        rows, rounds = rows[:TRAINING_ZONES], hidden_together % ROUNDS  # zones are in the order of their hashes
        rows = rows[np.argsort(rounds[rows], kind="stable")]
        parts = [
            blind._inputs(graph, rows[rounds[rows] == each], classes * (rounds != each)[:, None])
            for each in range(ROUNDS)
        ]
        features, offsets = (np.vstack(each) for each in zip(*parts, strict=True))
        duals = dual_weights(kernel([features]), offsets[:, None], classes[rows], np.full(len(rows), PENALTY, "f4"))
        return cls(scale, features.T @ duals[:, 0])

    def probabilities(self, graph: ZoneGraph, rows: Indices, classes: Floats, pools: Indices) -> Floats:
        """Give each zone in `rows` its class. The zones of one pool share theirs, so their evidence is averaged."""
        features, offsets = self._inputs(graph, rows, classes)
        pools = np.unique(pools, return_inverse=True)[1]
        logits = np.zeros((pools.max() + 1, classes.shape[1]), dtype=np.float32)
        np.add.at(logits, pools, offsets + features @ self.weights)
        return softmax((logits / np.bincount(pools)[:, None]).astype(np.float32))[pools]

    def _inputs(self, graph: ZoneGraph, rows: Indices, classes: Floats) -> tuple[Floats, Floats]:
        """Give the features, and the logits that the peers start them from."""
        scores = ((_measures(graph) - self.shape_scale[0]) / self.shape_scale[1]).clip(-SHAPE_LIMIT, SHAPE_LIMIT)
        scores *= _has_measure(graph)
        own, (first, second) = scores[rows], np.triu_indices(scores.shape[1])
        products = own[:, first] * own[:, second] / 2  # so that a class can favour a middle size
        peers = _peers(graph.weights, rows, classes, scores)
        features = [np.ones_like(own[:, :1]), own, products, *_neighbours(graph.weights, rows, classes), *peers]
        return np.hstack(features, dtype=np.float32), np.float32(PEER_TRUST) * (peers[0] + peers[1])


def _neighbours(weights: csr_array, rows: Indices, classes: Floats) -> list[Floats]:
    """Sum the neighbours' classes three ways: by share of the zone's boundary, of theirs, and by count."""
    by_boundary, by_count = weights[rows] @ classes, plain_adjacency(weights[rows]) @ classes
    by_boundary /= by_boundary.sum(axis=1, keepdims=True).clip(0.25)
    return [2 * by_boundary, np.log1p(2 * (weights.T @ classes)[rows]), np.log1p(by_count)]


def _peers(weights: csr_array, rows: Indices, classes: Floats, shapes: Floats) -> list[Floats]:
    """Give the log share of each class among a zone's peers, weighed two ways.

    Peers border the same neighbours and have a like shape, as the blocks along one street do. They say more than
    neighbours, because a plan merges adjacent land of one kind.
    """
    owners = np.repeat(np.arange(weights.shape[0]), np.diff(weights.indptr))
    longest = np.lexsort((-weights.data, owners))[np.arange(weights.nnz) - weights.indptr[owners] < MOST_PEERS]
    ends = (owners[longest], weights.indices[longest])
    even = csr_array((1 / np.bincount(ends[0])[ends[0]].astype(np.float32), ends), shape=weights.shape)
    shares = []
    for onward in (even, even.sqrt().multiply(weights.T)):
        peers = (weights[rows] @ onward).tocoo()
        zones = rows[peers.row]
        peers.data *= np.exp(-((shapes[zones] - shapes[peers.col]) ** 2).sum(axis=1) / 2) * (zones != peers.col)
        votes = (peers @ classes).reshape(len(rows), classes.shape[1])
        shares.append(np.log1p(30 * votes / (votes.sum(axis=1, keepdims=True) + PEER_DOUBT)))
    return shares


def _measures(graph: ZoneGraph) -> Floats:
    area_m2, perimeter_m, compactness, elongation = graph.shapes.T
    return np.column_stack([np.log1p(area_m2), np.log1p(perimeter_m), compactness, elongation])


def _has_measure(graph: ZoneGraph) -> NDArray[np.bool_]:
    """Tell which measures each zone has: a point or line lacks some."""
    return (graph.shapes > 0) | (graph.shapes[:, :1] > 0)
