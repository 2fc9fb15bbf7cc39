"""Each layer against a dense NumPy version of its equation, on a graph whose last zone is isolated."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import expit

from zoneclf.models import registry
from zoneclf.models.networks._tensorflow import tf
from zoneclf.models.networks.arma import ArmaLayer
from zoneclf.models.networks.cheb import ChebLayer
from zoneclf.models.networks.gat import GatLayer
from zoneclf.models.networks.gcn import GcnLayer
from zoneclf.models.networks.graphsage import SageLayer
from zoneclf.models.networks.noise import Noise
from zoneclf.models.networks.operations import Edges, take
from zoneclf.models.networks.spatial_walk import SpatialWalk

A = np.zeros((6, 6), dtype=np.float32)
A[[0, 0, 0, 1, 3], [1, 2, 3, 2, 4]] = 1
A += A.T
BOUNDARY = A * np.random.default_rng(0).uniform(0.05, 0.3, A.shape).astype(np.float32)
X = np.random.default_rng(1).standard_normal((6, 5), dtype=np.float32)
EYE = np.eye(6)


def randomise(layer):
    random = np.random.default_rng(2)
    layer.set_weights([random.standard_normal(weight.shape) for weight in layer.weights])
    return layer.get_weights()


def edges_for(name, adjacency=A):
    model = registry.create(name, {"boundary_weights": adjacency is BOUNDARY}, seed=0)
    return Edges.of(model.operator(csr_array(adjacency)))


def check(layer, name, expected, adjacency=A):
    np.testing.assert_allclose(layer(X, edges_for(name, adjacency)), expected, rtol=1e-4, atol=1e-5)


def relu(values):
    return np.maximum(values, 0)


def symmetric(adjacency):
    root = np.diag([degree**-0.5 if degree else 0 for degree in adjacency.sum(axis=1)])
    return root @ adjacency @ root


def row_mean(adjacency):
    return np.array([row / (row.sum() or 1) for row in adjacency])


@pytest.mark.parametrize(("adjacency", "normalise"), [(A, symmetric), (BOUNDARY, row_mean)])
def test_gcn(adjacency, normalise):
    layer = GcnLayer(5, 3, "relu")
    w, b = randomise(layer)
    check(layer, "gcn", relu(normalise(adjacency + EYE) @ X @ w + b), adjacency)


@pytest.mark.parametrize("k", [1, 2, 3, 5])
def test_chebyshev(k):
    layer = ChebLayer(5, 3, k)
    w, b = randomise(layer)
    rescaled = 2 / 2 * (EYE - symmetric(A)) - EYE
    terms = [X, rescaled @ X]
    while len(terms) < k:
        terms.append(2 * rescaled @ terms[-1] - terms[-2])
    check(layer, "cheb", sum(term @ w_k for term, w_k in zip(terms, np.hsplit(w, k), strict=False)) + b)


@pytest.mark.parametrize(("k", "t"), [(1, 1), (2, 1), (2, 3)])
def test_arma(k, t):
    layer = ArmaLayer(5, 3, k, t, "relu")
    kernel, *rest = randomise(layer)
    first, *v = (np.hsplit(block, k) for block in np.hsplit(kernel, t + 1))
    w, b = [first, *rest[: t - 1]], [np.split(bias, k) for bias in rest[t - 1 :]]
    stacks = [X] * k
    for step in range(t):
        stacks = [relu(symmetric(A) @ h @ w[step][i] + X @ v[step][i] + b[step][i]) for i, h in enumerate(stacks)]
    check(layer, "arma", np.mean(stacks, axis=0))


@pytest.mark.parametrize("adjacency", [A, BOUNDARY])
def test_attention(adjacency):
    layer = GatLayer(5, 3, heads=2)
    w, own, neighbour, b = randomise(layer)
    heads = []
    for h, a in zip(np.hsplit(X @ w, 2), np.hstack([own, neighbour]), strict=True):
        scores = np.array([[a @ np.r_[h[i], h[j]] for j in range(6)] for i in range(6)])
        heads.append(row_mean(np.exp(np.where(scores > 0, scores, 0.2 * scores)) * (adjacency + EYE)) @ h)
    check(layer, "gat", np.hstack(heads) + b, adjacency)


@pytest.mark.parametrize("adjacency", [A, BOUNDARY])
def test_graphsage(adjacency):
    layer = SageLayer(5, 4, samples=3, activation="relu")
    w, b = randomise(layer)
    check(layer, "graphsage", relu(np.hstack([X @ w[:, :2], row_mean(adjacency) @ X @ w[:, 2:]]) + b), adjacency)


def test_graphsage_trains_on_the_mean_of_a_sample_of_real_neighbours():
    layer, identity = SageLayer(6, 12, samples=2), np.tile(np.eye(6, dtype=np.float32), 2)
    means = np.array([layer.mix(identity, edges_for("graphsage"), Noise(seed))[:, 6:] for seed in range(200)])
    assert set(np.unique(means)) == {0, 0.5, 1}
    assert not means[:, A == 0].any()
    np.testing.assert_allclose(means.mean(axis=0), row_mean(A), atol=0.08)


def test_bilstm():
    body = SpatialWalk.body(SpatialWalk.Settings(units=3), dimension=5, classes=2)
    kernel, bias, *recurrent, _, _ = randomise(body)
    paths = np.random.default_rng(3).integers(6, size=(4, 7), dtype=np.int32)
    states = []
    for order, k, b, r in zip(
        (paths.T, paths.T[::-1]), np.hsplit(kernel, 2), np.split(bias, 2), recurrent, strict=True
    ):
        h = c = np.zeros((4, 3))
        for zones in order:
            i, f, g, o = np.hsplit(X[zones] @ k + h @ r + b, 4)
            c = expit(f + 1) * c + expit(i) * np.tanh(g)
            h = expit(o) * np.tanh(c)
        states.append(h)
    np.testing.assert_allclose(body.states(tf.constant(X @ kernel), tf.constant(paths)), np.hstack(states), atol=1e-5)


def test_dropping_from_both_factors_keeps_the_mean_of_their_product():
    dropped = [Noise(seed).dropout_factors(np.eye(10), np.eye(10), 0.2) for seed in range(300)]
    products = np.array([left.numpy().T @ right.numpy() for left, right in dropped])
    assert ((products > 0).sum(axis=(1, 2)) == 8).all()
    np.testing.assert_allclose(products.mean(axis=0), np.eye(10), atol=0.1)


def test_the_fast_operations_have_the_gradients_of_the_plain_ones():
    edges = Edges.of(csr_array(BOUNDARY))
    values, wide = tf.constant(edges.values), tf.constant(np.random.default_rng(0).random((6, 40), dtype=np.float32))
    with tf.GradientTape(persistent=True) as tape:
        tape.watch([values, wide])
        dense = tf.scatter_nd(np.c_[edges.rows, edges.columns], values, A.shape)
        fast, plain = (
            tf.reduce_sum(tf.sin(gather(product, edges.columns) + gather(wide[:, 0], edges.rows)[:, None]))
            for gather, product in [(take, edges._replace(values=values).times(wide)), (tf.gather, dense @ wide)]
        )
    for found, expected in zip(tape.gradient(fast, [values, wide]), tape.gradient(plain, [values, wide]), strict=True):
        np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-5)
