"""Random walks on the neighbour graph.

Each draw is a hash of the seed, the key of the zone that the walk belongs to, and the draw's number. So a zone has the
same walks in every batch that holds its surroundings. A walk from an isolated zone stays there.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from zoneclf.graph.arrays import Floats, Indices, ZoneGraph, plain_adjacency

Hashes = NDArray[np.uint64]

WALKS_AT_ONCE = 50_000  # their arrays fit the processor's cache
TICKETS = 2**32  # whole numbers add up exactly, so no rounding carries from one zone's chances to the next one's


class Walker:
    """Walks that choose among neighbours evenly, or in proportion to the boundary weights."""

    def __init__(self, graph: ZoneGraph, seed: int, boundary_weights: bool = False) -> None:
        self._graph, self._seed = graph, np.uint64(seed % 2**64)
        self._edges = graph.weights if boundary_weights else plain_adjacency(graph.weights)
        self._degrees = np.diff(self._edges.indptr).astype(np.int64)

    def biased_walks(self, rows: Indices, walks: int, steps: int, p: float, q: float) -> Indices:
        """Give node2vec's walks, as (zones, walks, 1 + steps) with the start first.

        Going back has the weight 1 / p, going to a neighbour of the last zone 1, and going further away 1 / q.
        """
        streams = _branch(self._streams(rows)[:, None], np.arange(walks)).ravel()
        return self._walk(np.repeat(rows, walks), streams, steps, p, q).reshape(len(rows), walks, 1 + steps)

    def mean_vectors(self, rows: Indices, walks: int, steps: int, p: float, q: float) -> Floats:
        """Average the embeddings over each zone's biased walks, the start included."""
        vectors, at_once = self._graph.vectors, max(WALKS_AT_ONCE // walks, 1)
        means = np.empty((len(rows), vectors.shape[1]), dtype=np.float32)
        for start in range(0, len(rows), at_once):
            chunk = slice(start, start + at_once)
            means[chunk] = self._text_shares(self.biased_walks(rows[chunk], walks, steps, p, q)) @ vectors
        return means

    def spatial_paths(self, rows: Indices, most: int, extension: int) -> tuple[Indices, Indices]:
        """Give the paths through each zone in turn, as (paths, 3 + 2 extension), and how many each zone has.

        A path joins two neighbours through the zone, and a walk extends each end. There is one for each pair of
        neighbours, or a sample of `most` pairs. A zone's only neighbour is paired with itself.
        """
        pairs = np.maximum(self._degrees[rows] * (self._degrees[rows] - 1) // 2, 1)
        counts = np.minimum(pairs, most)
        owners, numbers = np.repeat(np.arange(len(rows)), counts), _count_up(counts)
        streams = _branch(self._streams(rows)[owners], numbers)
        # One pair from each of `counts` equal runs of pairs, so that none is drawn twice.
        first, beyond = ((numbers + end) * pairs[owners] // counts[owners] for end in (0, 1))
        centres = rows[owners]
        ends = _pair(first + _below(_branch(streams, 0), beyond - first), self._degrees[centres])
        left, right = (
            self._walk(self._neighbour(centres, places), _branch(streams, side), extension, 1, 1)
            for side, places in enumerate(ends, start=1)
        )
        return np.column_stack([left[:, ::-1], centres, right]), counts

    def _streams(self, rows: Indices) -> Hashes:
        return _branch(self._graph.keys[rows].astype(np.uint64), self._seed)

    def _neighbour(self, zones: Indices, places: Indices) -> Indices:
        found, joined = zones.copy(), self._degrees[zones] > 0
        found[joined] = self._edges.indices[(self._edges.indptr[zones] + places)[joined]]
        return found

    def _walk(self, starts: Indices, streams: Hashes, steps: int, p: float, q: float) -> Indices:
        visited = np.tile(starts, (1 + steps, 1))
        moving = np.flatnonzero(self._degrees[starts])
        for step in range(steps if len(moving) else 0):
            last = visited[step - 1, moving] if step and not p == q == 1 else None
            visited[step + 1, moving] = self._step(last, visited[step, moving], _branch(streams[moving], step), p, q)
        return visited.T

    def _step(self, last: Indices | None, here: Indices, streams: Hashes, p: float, q: float) -> Indices:
        """Move each walk on. The chances are worked out once for all the walks that came by the same edge."""
        zones = len(self._graph)
        states, state_of_walk = np.unique(here if last is None else last * zones + here, return_inverse=True)
        choices = self._edges[states % zones]
        chances, counts = choices.data.astype(np.float64), np.diff(choices.indptr)
        if last is not None:
            origins = np.repeat(states // zones, counts)
            onward = np.where(self._edges[origins, choices.indices] > 0, 1, 1 / q)
            chances *= np.where(choices.indices == origins, 1 / p, onward)
        chances /= np.repeat(np.maximum.reduceat(chances, choices.indptr[:-1]), counts)
        tickets = np.r_[0, np.ceil(chances * TICKETS).astype(np.int64).cumsum()]
        bounds = tickets[choices.indptr]
        drawn = bounds[state_of_walk] + _below(streams, np.diff(bounds)[state_of_walk])
        chosen: Indices = choices.indices[np.searchsorted(tickets, drawn, side="right") - 1]
        return chosen

    def _text_shares(self, walks: Indices) -> csr_array:
        """Give each text's share of each zone's visits, in the order of the zones visited.

        Texts are numbered anew in each batch. A sum in their order would differ in its last bit, which a tree can see.
        """
        visits = np.sort(walks.reshape(len(walks), -1), axis=1)
        is_first = np.diff(visits, axis=1, prepend=-1) != 0
        shares = np.diff(np.flatnonzero(is_first), append=visits.size) / visits.shape[1]
        entries = shares.astype(np.float32), self._graph.text_rows[visits[is_first]], np.r_[0, is_first.sum(1).cumsum()]
        return csr_array(entries, shape=(len(walks), len(self._graph.vectors)))


def _pair(numbers: Indices, neighbours: Indices) -> tuple[Indices, Indices]:
    """Find the places i < j of the pair with that number in (0, 1), (0, 2) ... (1, 2) ...; without a pair, (0, 0)."""
    from_end = np.maximum(neighbours * (neighbours - 1) // 2 - 1 - numbers, 0)
    run = ((np.sqrt(8 * from_end + 1) - 1) // 2).astype(np.int64)
    return np.maximum(neighbours - 2 - run, 0), np.maximum(neighbours - 1 - from_end + run * (run + 1) // 2, 0)


def _count_up(counts: Indices) -> Indices:
    """Turn (2, 3) into (0, 1, 0, 1, 2)."""
    numbers: Indices = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    return numbers


def _branch(streams: Hashes, numbers: Indices | np.uint64 | int) -> Hashes:
    """Give that output of the SplitMix64 generator that each stream seeds."""
    mixed = streams + (np.atleast_1d(numbers).astype(np.uint64) + 1) * 0x9E3779B97F4A7C15
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB
    return np.asarray(mixed ^ (mixed >> 31), dtype=np.uint64)


def _below(hashes: Hashes, limits: Indices) -> Indices:
    return (hashes >> 1).astype(np.int64) % limits
