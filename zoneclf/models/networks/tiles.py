"""Cuts a graph into compact pieces, so that a batch needs few zones beyond its own."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from zoneclf.graph.arrays import Indices, ZoneGraph


def tiles(graph: ZoneGraph, rows: Indices, size: int) -> list[Indices]:
    """Deal the distinct `rows` into ascending sets of at most `size` zones that lie close together."""
    wanted = np.zeros(len(graph), dtype=bool)
    wanted[rows] = True
    zones = graph.surroundings(rows, 1)
    pieces = (piece[wanted[piece]] for piece in _bisect(graph.weights[zones][:, zones], zones, size))
    return [np.sort(piece) for piece in pieces if len(piece)]


def _bisect(edges: csr_array, zones: Indices, size: int) -> Iterator[Indices]:
    """Halve in breadth-first order, which cuts few edges and at most one connected part."""
    pieces = -(-len(zones) // size)
    if pieces <= 1:
        yield zones
        return
    for half in np.split(reverse_cuthill_mckee(edges, symmetric_mode=True), [len(zones) * (pieces // 2) // pieces]):
        yield from _bisect(edges[half][:, half], zones[half], size)
