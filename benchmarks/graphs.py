"""Synthetic zone graphs with ready embeddings, for the models' benchmarks and tests."""

from __future__ import annotations

import numpy as np
from scipy.sparse import block_diag, csr_array
from scipy.spatial import Delaunay

from zoneclf.graph.arrays import SHAPE_COLUMNS, Floats, Indices, ZoneGraph

CLASS_SEED = 0  # graphs of one dimension share their classes, so a model of one can predict another


def zone_graph(
    weights: csr_array, vectors: Floats, labels: Indices, regions: Indices, classes: int, seed: int = 0
) -> ZoneGraph:
    """Make a graph in which each zone has a text of its own."""
    zones = len(labels)
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return ZoneGraph(
        fids=np.arange(zones),
        keys=np.sort(np.random.default_rng(seed).integers(-(2**63), 2**63, zones)),
        plans=regions,
        regions=regions,
        text_rows=np.arange(1, zones + 1),
        texts=["", *(f"text {zone}" for zone in range(zones))],
        vectors=np.pad(vectors.astype(np.float32), [(1, 0), (0, 0)]),
        symbols=np.full(zones, "", dtype=object),
        shapes=np.zeros((zones, len(SHAPE_COLUMNS)), dtype=np.float32),
        weights=csr_array(weights, dtype=np.float32).sorted_indices(),
        labels=labels,
        classes=tuple(f"class {label}" for label in range(classes)),
    )


def synthetic_graph(zones: int, regions: int, dimension: int, classes: int, seed: int, noise: float = 1.0) -> ZoneGraph:
    """Make separate regions of zones with about six neighbours. An embedding is its class's point plus `noise`."""
    random = np.random.default_rng(seed)
    sizes = [len(part) for part in np.array_split(np.arange(zones), regions)]
    order = random.permutation(zones)  # as the order of real keys is random
    weights = csr_array(block_diag([_region(size, random) for size in sizes]))[order][:, order]
    labels = random.integers(classes, size=zones)
    points = np.random.default_rng(CLASS_SEED).standard_normal((classes, dimension), dtype=np.float32)
    vectors = points[labels] + noise * random.standard_normal((zones, dimension), dtype=np.float32)
    return zone_graph(weights, vectors, labels, np.repeat(np.arange(regions), sizes)[order], classes, seed)


def _region(zones: int, random: np.random.Generator) -> csr_array:
    starts, neighbours = Delaunay(random.random((zones, 2))).vertex_neighbor_vertices
    lengths = csr_array((random.uniform(0.1, 1, len(neighbours)), neighbours, starts))
    shared = lengths + lengths.T
    return csr_array(shared / shared.sum(axis=1)[:, None])
