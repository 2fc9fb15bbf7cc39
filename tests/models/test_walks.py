from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from benchmarks.graphs import synthetic_graph, zone_graph
from zoneclf.graph.walks import Walker


def graph_of(network):
    zones = np.zeros(len(network), dtype=np.int64)
    return zone_graph(nx.to_scipy_sparse_array(network, range(len(zones))), np.eye(len(zones)), zones, zones, classes=1)


def test_the_papers_five_neighbours_give_each_pair_once_in_its_order():
    paths, counts = Walker(graph_of(nx.star_graph(5)), seed=0).spatial_paths(np.array([0]), most=16, extension=2)
    assert paths.shape == (10, 7)
    assert counts.tolist() == [10]
    assert paths[:, 2:5].tolist() == [[first, 0, second] for first, second in combinations(range(1, 6), 2)]


def test_a_road_gets_a_sample_of_distinct_pairs():
    graph = graph_of(nx.star_graph(300))
    one, other = (Walker(graph, seed).spatial_paths(np.array([0]), most=50, extension=0)[0] for seed in (0, 1))
    assert len({frozenset(path) for path in one.tolist() if len(set(path)) == 3}) == len(one) == 50
    assert (one != other).any()


def test_zones_with_one_neighbour_or_none_get_a_path():
    network = nx.path_graph(2)
    network.add_node(2)
    paths, _ = Walker(graph_of(network), seed=0).spatial_paths(np.array([0, 2]), most=16, extension=2)
    assert paths.tolist() == [[1, 0, 1, 0, 1, 0, 1], [2] * 7]


@pytest.mark.parametrize("boundary_weights", [False, True])
def test_walks_follow_real_edges(boundary_weights):
    graph = synthetic_graph(200, 2, 4, classes=2, seed=0)
    walker, rows = Walker(graph, 0, boundary_weights), np.arange(200)
    for walks in (walker.spatial_paths(rows, 16, 2)[0], walker.biased_walks(rows, 10, 3, 0.5, 2).reshape(-1, 4)):
        assert graph.weights[walks[:, :-1].ravel(), walks[:, 1:].ravel()].all()


@pytest.mark.parametrize(("p", "q", "boundary_weights"), [(1, 1, False), (0.25, 4, False), (3, 0.5, True)])
def test_biased_walks_have_node2vecs_probabilities(p, q, boundary_weights):
    graph = synthetic_graph(12, 1, 4, classes=2, seed=0)
    chances = graph.weights.toarray() if boundary_weights else graph.weights.toarray() > 0
    expected = np.zeros((12, 12))
    for first in np.flatnonzero(chances[0]):
        onward = chances[first] * np.array(
            [1 / p if zone == 0 else 1 if chances[0, zone] else 1 / q for zone in range(12)]
        )
        expected[first] = chances[0, first] / chances[0].sum() * onward / onward.sum()
    (walks,) = Walker(graph, 0, boundary_weights).biased_walks(np.array([0]), 40_000, 2, p, q)
    found = np.bincount(walks[:, 1] * 12 + walks[:, 2], minlength=144) / len(walks)
    np.testing.assert_allclose(found, expected.ravel(), atol=0.006)


def test_the_mean_is_over_all_zones_of_all_walks():
    graph = synthetic_graph(400, 2, 4, classes=2, seed=0)
    graph = replace(graph, text_rows=graph.text_rows % 9)
    walker, rows = Walker(graph, seed=0), np.arange(400)
    expected = graph.vectors[graph.text_rows[walker.biased_walks(rows, 200, 3, 0.5, 2)]].mean(axis=(1, 2), dtype=float)
    np.testing.assert_allclose(walker.mean_vectors(rows, 200, 3, 0.5, 2), expected, atol=1e-6)
