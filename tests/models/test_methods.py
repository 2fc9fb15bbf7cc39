"""What must hold for each of the papers' methods, with its default settings, on synthetic plans."""

from dataclasses import replace
from functools import cache

import networkx as nx
import numpy as np
import pytest
import safetensors.numpy
from scipy.sparse import block_diag, csr_array

from benchmarks.graphs import synthetic_graph, zone_graph
from zoneclf.errors import InputError
from zoneclf.graph.arrays import NO_LABEL, NO_TEXT
from zoneclf.models import registry
from zoneclf.models.networks.tiles import tiles

NETWORKS = ["gcn", "graphsage", "gat", "arma", "cheb", "spatial-walk"]
READ_LABELS = ["xgb-adjacent", "xgb-boundary"]
GRAPH_METHODS = [*NETWORKS, *READ_LABELS, "xgb-walk"]
METHODS = ["linear", "xgb-text", *GRAPH_METHODS]
DIMENSION, CLASSES = 16, 3


def plans(zones, regions, seed):
    """Make plans in which the text tells the class, with zones that lack a text, a label or neighbours."""
    graph = synthetic_graph(zones, regions, DIMENSION, CLASSES, seed, noise=0.7)
    joined = np.arange(zones) % 17 > 0
    weights = csr_array(graph.weights * joined * joined[:, None]).sorted_indices()
    weights.eliminate_zeros()
    text_rows = np.where(np.arange(zones) % 29 > 0, graph.text_rows, NO_TEXT)
    return replace(graph, weights=weights, text_rows=text_rows).hide_labels(np.arange(0, zones, 11))


TRAINING, NEW = plans(400, 5, seed=0), plans(900, 2, seed=1)
EVERY = np.arange(len(NEW))


def fit(name, graph, seed=0, **settings):
    model = registry.create(name, settings, seed)
    return model, model.fit(graph, None)


@cache
def fitted(name):
    return fit(name, TRAINING)


def predict(model, graph):
    """Predict every zone as evaluation does: only the marked methods see labels."""
    rows = np.arange(len(graph))
    return model.predict(graph if model.reads_neighbour_labels else graph.hide_labels(rows), rows)


def accuracy(probabilities, graph):
    return (probabilities.argmax(axis=1) == graph.labels)[graph.labelled].mean()


@pytest.mark.parametrize("name", METHODS)
def test_a_stored_model_predicts_new_plans_without_labels(name):
    model, _ = fitted(name)
    restored = registry.create(name, {}, seed=0)
    restored.restore(safetensors.numpy.load(safetensors.numpy.save(model.state())))
    probabilities = restored.predict(NEW.hide_labels(EVERY), EVERY)
    np.testing.assert_array_equal(probabilities, model.predict(NEW.hide_labels(EVERY), EVERY))
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)
    assert accuracy(probabilities, NEW) > 0.9


@pytest.mark.parametrize("name", METHODS)
def test_the_same_seed_gives_the_same_model(name):
    expected = predict(fitted(name)[0], NEW)
    other, again = (predict(fit(name, TRAINING, seed)[0], NEW) for seed in (1, 0))
    np.testing.assert_array_equal(again, expected)
    assert name == "linear" or (other != expected).any()


def check_batches(model):
    expected = predict(model, NEW)
    batches = [np.flatnonzero(NEW.regions == 0), *np.arange(0, 900, 45)[:, None], np.array([700, 3, 700])]
    for rows in batches:
        zones = NEW.surroundings(rows, model.hops)
        np.testing.assert_allclose(
            model.predict(NEW.subset(zones), np.searchsorted(zones, rows)), expected[rows], atol=1e-5
        )


@pytest.mark.parametrize("name", METHODS)
def test_a_prediction_is_the_same_in_any_batch_with_its_surroundings(name):
    check_batches(fitted(name)[0])


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("cheb", {"k": 3, "layers": 1, "batch_zones": 64, "skip": False}),
        ("arma", {"t": 2, "layers": 1, "batch_zones": 64, "epochs": 10}),
        ("gat", {"layers": 3, "batch_zones": 64, "epochs": 10}),
        ("spatial-walk", {"extension": 1, "paths": 4, "training_paths": 2, "batch_zones": 64, "epochs": 10}),
        ("xgb-walk", {"steps": 2, "walks": 20}),
    ],
)
def test_other_settings_learn_and_keep_to_their_hops(name, settings):
    model, _ = fit(name, TRAINING, boundary_weights=True, **settings)
    assert accuracy(predict(model, NEW), NEW) > 0.9
    check_batches(model)


@pytest.mark.parametrize("name", METHODS)
def test_only_the_marked_methods_read_labels(name):
    model, _ = fitted(name)
    changed = model.predict(replace(NEW, labels=np.roll(NEW.labels, 1)), EVERY) != model.predict(NEW, EVERY)
    assert changed.any() == model.reads_neighbour_labels == (name in READ_LABELS)


@pytest.mark.parametrize("name", READ_LABELS)
def test_no_zone_reads_its_own_label(name):
    model, _ = fitted(name)
    for zone in NEW.labelled[:10, None]:
        changed = replace(NEW, labels=np.where(zone == EVERY, (NEW.labels + 1) % CLASSES, NEW.labels))
        np.testing.assert_array_equal(model.features(changed, zone), model.features(NEW, zone))


@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        ("xgb-adjacent", {}, [0, 1, 1]),
        ("xgb-adjacent", {"counts": True}, [0, 2, 1]),
        ("xgb-boundary", {}, [0, 0.3, 0.4]),
    ],
)
def test_neighbours_are_summed_by_class_and_the_text_stands_in_for_a_missing_label(name, settings, expected):
    weights = np.zeros((4, 4))
    weights[0, 1:], weights[1:, 0] = [0.1, 0.2, 0.4], 1
    typical = np.array(
        [TRAINING.vectors[TRAINING.text_rows[TRAINING.labels == label]].mean(0) for label in (0, 0, 0, 2)]
    )
    star = zone_graph(csr_array(weights), typical, np.array([0, 1, 1, NO_LABEL]), np.zeros(4, int), CLASSES)
    model, _ = fit(name, TRAINING, **settings)
    np.testing.assert_allclose(model.features(star, np.array([0]))[0, DIMENSION:], expected, atol=1e-6)


def yards(seed):
    """Make blocks of four plots of one class around a yard. A yard has their class, and a text that is only noise."""
    random, is_yard = np.random.default_rng(seed), np.arange(1000) % 5 == 0
    labels = np.repeat(random.integers(CLASSES, size=200), 5)
    vectors = np.eye(DIMENSION)[np.where(is_yard, CLASSES, labels)] + random.normal(0, 0.1, (1000, DIMENSION))
    weights = block_diag([nx.to_scipy_sparse_array(nx.wheel_graph(5)) / 4] * 200)
    return zone_graph(weights, vectors, labels, np.arange(1000) // 200, CLASSES, seed), is_yard


@pytest.mark.parametrize("name", ["linear", *GRAPH_METHODS])
def test_only_graph_methods_learn_labels_that_depend_on_the_neighbours(name):
    (training, _), (test, is_yard) = yards(seed=0), yards(seed=1)
    score = (predict(fit(name, training)[0], test).argmax(axis=1) == test.labels)[is_yard].mean()
    assert score < 0.45 if name == "linear" else score > 0.9


def majorities(seed):
    """Give each zone a random colour as its text, and as its label the colour of most of its neighbours, if any."""
    graph = synthetic_graph(1500, 5, DIMENSION, CLASSES, seed, noise=0.1)
    shares = (graph.weights > 0) @ np.eye(CLASSES)[graph.labels] / np.diff(graph.weights.indptr)[:, None]
    return replace(graph, labels=np.where(shares.max(axis=1) > 0.5, shares.argmax(axis=1), NO_LABEL))


@pytest.mark.parametrize("name", [*NETWORKS, "xgb-walk"])
def test_methods_that_read_texts_learn_the_neighbours_majority(name):
    training, test = majorities(seed=0), majorities(seed=1)
    ours, linear = (accuracy(predict(fit(each, training)[0], test), test) for each in (name, "linear"))
    assert ours > linear + 0.35


@pytest.mark.parametrize("name", METHODS)
def test_shuffled_labels_score_at_chance(name):
    shuffle = np.random.default_rng(0).permutation
    model, _ = fit(name, replace(TRAINING, labels=shuffle(TRAINING.labels)))
    test = replace(NEW, labels=shuffle(NEW.labels))
    assert accuracy(predict(model, test), test) == pytest.approx(1 / CLASSES, abs=0.06)


@pytest.mark.parametrize("name", ["xgb-text", *GRAPH_METHODS])
def test_early_stopping_watches_whole_regions_that_it_does_not_train_on(name):
    graph = TRAINING.subset(TRAINING.labelled)
    _, report = fit(name, graph)
    held_out = np.isin(graph.regions, graph.regions[report.held_out.rows])
    np.testing.assert_array_equal(report.held_out.rows, np.flatnonzero(held_out))
    assert (report.held_out.probabilities.argmax(axis=1) == graph.labels[held_out]).mean() > 0.9
    labels = graph.labels.copy()
    labels[held_out] = np.roll(labels[held_out], 1)
    _, misled = fit(name, replace(graph, labels=labels))
    assert misled.curves["training_loss"][:5] == report.curves["training_loss"][:5]
    assert misled.curves["validation_loss"][-1] > 2 * report.curves["validation_loss"][-1]


@pytest.mark.parametrize("name", METHODS)
def test_one_region_without_edges_and_with_a_missing_class(name):
    graph = replace(TRAINING, regions=TRAINING.regions * 0, weights=csr_array(TRAINING.weights.shape, dtype=np.float32))
    graph = replace(
        graph, classes=("absent", *graph.classes), labels=np.where(graph.labels < 0, NO_LABEL, graph.labels + 1)
    )
    model, report = fit(name, graph)
    probabilities = predict(model, graph)
    assert report.held_out is None
    assert not probabilities[:, 0].any()
    assert accuracy(probabilities, graph) > 0.9


@pytest.mark.parametrize("name", ["linear", "xgb-text", "xgb-walk", "cheb"])
def test_copies_of_a_text_count_as_their_square_root(name):
    """400 copies of a text with one label weigh 20, so 60 texts just like it with another label outweigh them."""
    labels = np.repeat([0, 1, 2], [400, 60, 60])
    graph = zone_graph(csr_array((520, 520)), NEW.vectors[1 + labels // 2], labels, labels * 0, CLASSES)
    graph = replace(graph, text_rows=np.where(labels == 0, 1, graph.text_rows))
    assert predict(fit(name, graph)[0], graph)[0, 1] == pytest.approx(60 / 80, abs=0.05)


def test_a_batch_in_one_giant_region_reads_little_more_than_its_own_zones():
    graph = synthetic_graph(20_000, 1, DIMENSION, CLASSES, seed=0)
    pieces = tiles(graph, graph.labelled, 1000)
    np.testing.assert_array_equal(np.sort(np.concatenate(pieces)), graph.labelled)
    assert max(map(len, pieces)) <= 1000
    assert max(len(graph.surroundings(piece, 2)) for piece in pieces) < 3000


def test_no_labels_and_bad_settings_are_refused():
    with pytest.raises(InputError, match="No zone has a label"):
        fit("cheb", NEW.hide_labels(EVERY))
    with pytest.raises(InputError, match=r"k is 0\. It must be a whole number from 1 to 10"):
        registry.create("cheb", {"k": "0"}, seed=0)
    with pytest.raises(InputError, match="no setting 'heads'"):
        registry.create("cheb", {"heads": 2}, seed=0)
