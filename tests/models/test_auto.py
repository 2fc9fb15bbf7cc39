import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array, diags_array
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import Ridge as ReferenceRidge
from sklearn.metrics import f1_score

from benchmarks.accuracy.scoring import calibration_error
from benchmarks.graphs import synthetic_graph, zone_graph
from zoneclf.errors import InputError, ZoneclfError
from zoneclf.knowledge.schemes import load_scheme, scheme_for_labels
from zoneclf.models import classifier as stored
from zoneclf.models import confidence
from zoneclf.models.auto import context, deference, ridge, wording
from zoneclf.models.classifier import Classifier
from zoneclf.models.recipe import ModelRecipe

LANDUSE8 = load_scheme("landuse8")
GERMAN = {"Wohnzone": "housing", "Gewerbezone": "production", "Wald": "forestry", "Landwirtschaft": "agriculture"}


def embed(texts):
    vectorizer = HashingVectorizer(analyzer="char_wb", ngram_range=(3, 3), n_features=200)
    return vectorizer.transform(texts).toarray().astype(np.float32)


def street(texts, labels=None, *, symbols=None, regions=None, scheme=LANDUSE8):
    """Zones in a row."""
    count = len(texts)
    distinct, text_rows = wording.distinct(["", *texts])
    weights = csr_array(diags_array([np.full(count - 1, 0.25)] * 2, offsets=[-1, 1], shape=(count, count)))
    labels = np.array([scheme.classes.index(label) if label else -1 for label in labels or [None] * count])
    graph = zone_graph(weights, np.ones((count, 1)), labels, np.array(regions or [0] * count), 1)
    return replace(
        graph,
        texts=distinct,
        text_rows=text_rows[1:],
        vectors=embed(distinct),
        symbols=np.array(symbols or [""] * count, dtype=object),
        classes=scheme.classes,
        embed=embed,
    )


def fit(graph, name="auto", level=0.95, **settings):
    return Classifier.fit(ModelRecipe(name, settings, review_level=level), graph, scheme_for_labels(graph.classes))


def predict(classifier, graph):
    return classifier.predict(replace(graph, embed=None), np.arange(len(graph)))


def names(classifier, graph):
    return [classifier.scheme.classes[index] for index in predict(classifier, graph).predicted]


def unlabelled(graph):
    return graph.hide_labels(graph.labelled)


def german(regions=8):
    texts = [f"{text} {letter}" for letter in "abcdefgh"[:regions] for text in GERMAN]
    return street(texts, [*GERMAN.values()] * regions, regions=[zone // 4 for zone in range(4 * regions)])


def patchy(seed, zones=600):
    graph = synthetic_graph(zones, 6, 12, 3, seed, noise=2.0)
    random = np.random.default_rng(seed)
    return replace(
        graph,
        text_rows=np.where(random.random(zones) < 0.3, 0, graph.text_rows),
        symbols=random.choice(np.array(["", "A1", "A2", "B"], dtype=object), zones),
        shapes=random.random((zones, 4), dtype=np.float32),
    ).hide_labels(np.arange(0, zones, 3))


def test_it_starts_with_no_labels_and_says_that_it_is_uncalibrated():
    graph = street([*GERMAN, "qqq"])
    classifier = fit(graph)
    assert names(classifier, graph)[:4] == list(GERMAN.values())
    assert (classifier.calibrated, classifier.held_out_f1_macro) == (False, None)
    assert predict(classifier, graph).needs_review[4]


def test_symbols_alone_are_enough():
    graph = street([""] * 4, symbols=["1MN", "2ZL", "R", "KDD"])
    assert names(fit(graph), graph) == ["housing", "forestry", "agriculture", "communication and infrastructure"]


def test_labels_correct_the_descriptions_and_leave_the_rest():
    labels = ["services" if label == "production" else label for label in [*GERMAN.values()] * 8]
    graph = german()
    classifier = fit(replace(graph, labels=np.array([LANDUSE8.classes.index(label) for label in labels])))
    other = street(["Gewerbezone z", "tereny lasów", "kopalnia kruszywa"], symbols=["", "ZL", "PG"])
    assert names(classifier, other) == ["services", "forestry", "mining and quarrying"]


@pytest.mark.parametrize("known", [1, 2, 10])
def test_a_few_labels_do_no_harm(known):
    graph = german()
    classifier = fit(graph.hide_labels(np.arange(known, len(graph))))
    assert (predict(classifier, unlabelled(graph)).predicted == graph.labels).all()


def test_hilucs_goes_as_deep_as_the_evidence():
    texts = ["industrial zone", "industrial zone for a sawmill", "school"]
    graph = street(texts, scheme=load_scheme("hilucs"))
    classifier = fit(graph)
    assert [name.rsplit("_", 1)[0] for name in names(classifier, graph)] == ["2", "2_1_2", "3_3_2"]
    probabilities = np.zeros((1, 98), dtype=np.float32)
    probabilities[0, [graph.classes.index(name) for name in ("4_1_1_RoadTransport", "4_1_3_AirTransport")]] = 0.45
    predicted, sureness = classifier._decide(probabilities)
    assert (graph.classes[predicted[0]], sureness[0]) == ("4_1_TransportNetworks", pytest.approx(0.9))


def test_a_zone_without_text_takes_after_its_surroundings():
    texts = ["Wohnzone", "Strasse"] * 60 + ["Wald", "Landwirtschaft"] * 60
    classes = GERMAN | {"Strasse": "communication and infrastructure"}
    graph = street(texts, [classes[text] for text in texts], regions=[zone // 20 for zone in range(240)])
    test = street(["Wohnzone", "Strasse", "", "Strasse", "Wohnzone", "Wald", "Landwirtschaft", "Wald", "", "Wald"])
    found = names(fit(graph), test)
    assert (found[2], found[8]) == ("housing", "agriculture")


def test_a_plans_labels_reach_only_other_zones_of_the_same_region():
    classifier = fit(german())
    graph = street(["Wald"] * 3, ["services", None, None], regions=[0, 0, 1])
    assert names(classifier, replace(graph, plans=np.zeros(3, dtype=int))) == ["forestry", "services", "forestry"]


def test_kin_leave_out_the_zone_and_its_copies():
    graph = street(
        ["a", "a", "b", "c"], ["housing", "housing", "services", "forestry"], symbols=["R1", "R1", "R2", "F"]
    )
    shares = context.kin_shares(graph)
    assert [graph.classes[row.argmax()] if row.any() else None for row in shares] == ["services"] * 2 + [
        "housing",
        None,
    ]


def test_held_out_scores_do_not_leak():
    """Each text has a random label in one region, so nothing but a leak can beat chance."""
    random = np.random.default_rng(0)
    scheme = scheme_for_labels("xy")
    labels = np.repeat(random.choice(["x", "y"], 300), 4).tolist()
    texts = ["".join(random.choice(list("abcdefghik"), 9)) for _ in range(300)]
    regions = [zone // 100 for zone in range(1200)]
    graph = street(np.repeat(texts, 4).tolist(), labels, symbols=["S"] * 1200, regions=regions, scheme=scheme)
    classifier = fit(graph)
    assert classifier.held_out_f1_macro < 0.6
    assert predict(classifier, unlabelled(graph)).needs_review.all()


def test_one_region_learns_but_is_uncalibrated():
    training, test = (synthetic_graph(200, 1, 12, 3, seed) for seed in (0, 1))
    classifier = fit(training)
    assert not classifier.calibrated
    assert np.mean(predict(classifier, unlabelled(test)).predicted == test.labels) > 0.9


def test_a_prediction_does_not_depend_on_the_batch():
    classifier, graph = fit(patchy(0)), patchy(1)
    whole = predict(classifier, graph).probabilities
    for row in range(0, len(graph), 37):
        plan_labels = graph.labelled[graph.plans[graph.labelled] == graph.plans[row]]
        batch = np.union1d(graph.surroundings(np.array([row]), classifier.model.hops), plan_labels)
        found = classifier.predict(graph.subset(batch), np.searchsorted(batch, [row]))
        np.testing.assert_allclose(found.probabilities[0], whole[row], atol=1e-5)
    assert len(classifier.predict(graph, np.arange(0)).predicted) == 0


@pytest.mark.parametrize("name", ["auto", "linear"])
def test_a_stored_classifier_predicts_the_same(name, monkeypatch):
    classifier, graph = fit(patchy(0), name), patchy(1)
    data = classifier.to_bytes()
    monkeypatch.setattr("zoneclf.knowledge.schemes.knowledge.shipped_languages", None)
    for ours, theirs in zip(
        *(vars(predict(each, graph)).values() for each in (classifier, Classifier.from_bytes(data))), strict=True
    ):
        np.testing.assert_array_equal(ours, theirs)
    monkeypatch.setattr(stored, "FORMAT", 0)
    with pytest.raises(ZoneclfError, match="newer zoneclf"):
        Classifier.from_bytes(data)


def test_predicting_imports_no_heavy_library():
    code = "import sys, zoneclf.models.auto, zoneclf.models.classifier; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"sklearn", "torch", "tensorflow", "scipy.optimize"} & set(loaded)


@pytest.mark.parametrize("level", [0.9, 0.97])
def test_confidence_holds_in_new_regions(level):
    training, test = (synthetic_graph(3000, 10, 12, 3, seed, noise=1.6) for seed in (0, 1))
    classifier = fit(training, level=level)
    found = predict(classifier, unlabelled(test))
    right = found.predicted == test.labels
    assert classifier.calibrated
    assert calibration_error(found.confidence, right) < 0.05
    assert right[~found.needs_review].mean() >= level > right.mean()
    assert (~found.needs_review).mean() > 0.2
    assert found.uncertainty[~right].mean() > 1.5 * found.uncertainty[right].mean()
    assert (found.runner_up == found.probabilities.argsort(axis=1)[:, -2]).all()


def test_few_labels_do_not_send_every_zone_to_review():
    graph = german()
    classifier = fit(graph)
    assert classifier.calibrated
    assert not predict(classifier, unlabelled(graph)).needs_review.any()


def test_an_impossible_review_level_is_refused():
    with pytest.raises(InputError, match="between 0 and 1"):
        fit(german(), level=95)


def test_a_strange_text_is_flagged():
    found = predict(fit(german()), street(["Wohnzone x", "whisk three eggs", ""]))
    assert found.unfamiliar.tolist() == [False, True, False]
    assert found.needs_review[1]


def test_scores_agree_with_their_definitions():
    labels, predicted = np.random.default_rng(0).choice([0, 1, 3], (2, 50))
    assert confidence.f1_macro(labels, predicted) == pytest.approx(f1_score(labels, predicted, average="macro"))
    error = calibration_error(np.array([0.95, 0.95, 0.65, 1.0]), np.array([True, False, True, True]))
    assert error == pytest.approx((0.9 + 0.35) / 4)


def test_each_ridge_fit_is_the_regression_without_its_fold():
    random, rows = np.random.default_rng(0), np.arange(30)
    texts, codes = [f"zone {row % 7} of kind {row}" for row in rows], [f"r{row % 4}" for row in rows]
    words = wording.Wording(
        rows, embed(texts), wording.text_terms(texts, [{}] * 30), rows, wording.code_terms(codes), None
    )
    targets, weights = random.random((30, 2), dtype=np.float32), random.uniform(1, 3, 30).astype(np.float32)
    fitted = ridge.Ridge.fit(words, rows, targets, 2 / weights, rows % 3, 3)
    constant = np.full((30, 1), ridge.BIAS**0.5)
    table = np.hstack([words.vectors, words.text_terms.toarray(), words.code_terms.toarray(), constant])
    for fold in range(4):
        kept = rows % 3 != fold
        expected = ReferenceRidge(2, fit_intercept=False).fit(table[kept], targets[kept], weights[kept]).predict(table)
        np.testing.assert_allclose(fitted.scores(words, np.full(30, fold)), expected, atol=1e-4)


def test_labels_in_one_language_leave_the_answers_in_another():
    other = street(["tereny lasów i zieleni", "tereny dróg oraz usług", "kopalnia"], symbols=["ZL", "KD", "PG"])
    taught, untaught = (fit(graph).model.predict(other, np.arange(3)) for graph in (german(), unlabelled(german())))
    np.testing.assert_allclose(taught, untaught, atol=1e-5)


def test_the_prior_is_relied_on_only_if_the_examples_bear_it_out():
    labels = np.array([0] * 19 + [1])
    right, flat = np.eye(2, dtype=np.float32)[labels], np.full((20, 2), 0.5, dtype=np.float32)
    assert [deference.reliance(prior, labels) for prior in (right, 1 - right, flat)] == [1, 0, 0]
    assert deference.reliance(right[:0], labels[:0]) == 1
    assert deference.reliance(1 - right[:1], labels[:1]) == 1


@pytest.mark.parametrize("corrections", [1, 2, 3, 5])
def test_corrections_of_its_mistakes_leave_its_right_answers_alone(corrections):
    right = [f"{text} {number}" for number in range(30) for text in GERMAN]
    odd = [f"{text} Sonderfall {number}" for number in range(2) for text in GERMAN][:corrections]
    labels = [None] * (len(right) + 1) + ["services", "natural areas"] * corrections
    texts = [right[0], "", *right[1:], *odd]
    graph = street(texts, labels[: len(texts)], regions=[zone % 3 for zone in range(len(texts))])
    before, after = (predict(fit(each), each) for each in (unlabelled(graph), graph))
    untouched = slice(len(right) + 1)
    assert after.predicted[untouched].tolist() == before.predicted[untouched].tolist()
    assert not after.unfamiliar[untouched].any()
    assert not fit(graph).calibrated
