import io
import json
import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.sparse import csr_array, diags_array
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from benchmarks.accuracy.scoring import calibration_error
from benchmarks.graphs import synthetic_graph, zone_graph
from zoneclf.embedding import encoder, sources
from zoneclf.errors import ZoneclfError
from zoneclf.knowledge.schemes import load_scheme, scheme_for_labels
from zoneclf.knowledge.terms import distinct
from zoneclf.knowledge.weights import Encoder
from zoneclf.models import classifier as stored
from zoneclf.models import confidence
from zoneclf.models.auto import regression
from zoneclf.models.classifier import Classifier
from zoneclf.models.recipe import ModelRecipe
from zoneclf.models.registry import AUTO_READING

LANDUSE8 = load_scheme("landuse8")
ROADS = "communication and infrastructure"
GERMAN = {"Wohnzone": "housing", "Gewerbezone": "production", "Wald": "forestry", "Landwirtschaft": "agriculture"}
POLAND, NEW_YORK, KOREA, SLOVENIA, FINLAND, AT_SEA = (19, 52), (-74, 40.7), (127, 37), (14.5, 46), (25, 61), (-30, 0)


@cache
def default_encoder():
    return Encoder(AUTO_READING.encoder, sources.find_revision(AUTO_READING.encoder))


def embed(texts):
    return encoder.encode(encoder.load(*default_encoder()), texts) * np.array([[bool(text)] for text in texts])


def street(texts, labels=None, *, symbols=None, regions=None, scheme=LANDUSE8, place=AT_SEA):
    """Zones in a row."""
    count = len(texts)
    wordings, text_rows = distinct(["", *texts])
    weights = csr_array(diags_array([np.full(count - 1, 0.25)] * 2, offsets=[-1, 1], shape=(count, count)))
    labels = np.array([scheme.classes.index(label) if label else -1 for label in labels or [None] * count])
    graph = zone_graph(weights, np.ones((count, 1)), labels, np.array(regions or [0] * count), 1)
    return replace(
        graph,
        texts=wordings,
        text_rows=text_rows[1:],
        vectors=embed(wordings),
        symbols=np.array(symbols or [""] * count, dtype=object),
        classes=scheme.classes,
        embed=embed,
        encoder=default_encoder(),
        places=np.tile(place, (count, 1)),
    )


def fit(graph, name="auto", level=0.95, scheme=None, **settings):
    return Classifier.fit(
        ModelRecipe(name, settings, review_level=level), graph, scheme or scheme_for_labels(graph.classes)
    )


def predict(classifier, graph):
    return classifier.predict(graph, np.arange(len(graph)))


def names(classifier, graph):
    found = predict(classifier, graph)
    return [
        classifier.scheme.classes[index] if has else None
        for index, has in zip(found.predicted, found.has_class, strict=True)
    ]


def untaught(texts, scheme=LANDUSE8, **more):
    """Give the classes and all else that `auto` says with no labels."""
    classifier = fit(graph := street(texts, scheme=scheme, **more), scheme=scheme)
    return names(classifier, graph), predict(classifier, graph)


def own_scheme(tmp_path, text):
    (tmp_path / "my.toml").write_text(text, encoding="utf-8")
    return load_scheme(tmp_path / "my.toml")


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


WORDINGS = {
    "Industrial uses are prohibited. Housing only.": "housing",
    "Wohnnutzungen sind unzulässig. Nur Gewerbebetriebe.": "production",
    "Shops, offices and hotels are not allowed; the land is kept for farming": "agriculture",
    "Manufactured Home": "housing",
    "Park-and-Ride Anlage": ROADS,
    "Port Ellery - Historic Residential": "housing",
    "Quarry Lane single-family housing": "housing",
    "Przy ulicy Leśnej. Przeznaczenie podstawowe: zabudowa mieszkaniowa jednorodzinna": "housing",
    "Tereny usług z dopuszczeniem zabudowy mieszkaniowej": "services",
    "TERENY LASOW": "forestry",
    "Oeffentliche Gruenflaeche": "natural areas",
    "Secteur de carrières": "mining and quarrying",
    "ZONA INDUSTRIAL DE BAJO IMPACTO": "production",
    "소규모 단독주택 구역": "housing",
    "See Planning Department": None,
    "": None,
}


def test_wordings_are_read_with_no_labels():
    classes, found = untaught(list(WORDINGS))
    assert dict(zip(WORDINGS, classes, strict=True)) == WORDINGS
    assert found.needs_review[-2:].all()


@pytest.mark.parametrize(
    ("place", "symbols"),
    [
        (POLAND, {"A.12MN": "housing", "2ZL": "forestry", "R": "agriculture", "2KDWp": ROADS, "3 U/MN": "services"}),
        (POLAND, {"1PEB": "production", "1PEO": "production", "1C": "services", "1KL": ROADS, "1ZL": "forestry"}),
        (NEW_YORK, {"R-1": "housing", "M1-8A": "production", "C-2": "services", "QQQ": None}),
        (SLOVENIA, {"G": "forestry", "K1": "agriculture", "SS": "housing"}),
        (FINLAND, {"AO": "housing", "T": "production", "VP": "natural areas", "RM/1": "services"}),
        (AT_SEA, {"R": None, "G": None, "101": None}),
    ],
)
def test_symbols_are_read_by_the_conventions_of_their_place(place, symbols):
    assert untaught([""] * len(symbols), symbols=list(symbols), place=place)[0] == list(symbols.values())


def test_symbols_that_only_look_like_a_countrys_need_review():
    classes, found = untaught([""] * 6, symbols=["1MN", "2ZL", "3KDD", "4KDW", "5MW", "6ZP"], place=KOREA)
    assert classes[:3] == ["housing", "forestry", ROADS]
    assert found.needs_review.all()


def test_another_countrys_symbols_do_not_overrule_the_text():
    classes, found = untaught(["일반상업지역", "전용공업지역"], symbols=["UQA220", "UQA310"], place=AT_SEA)
    assert (classes, found.needs_review.any()) == (["services", "production"], False)


def test_a_symbol_of_two_meanings_needs_review_until_the_plan_shows_which():
    assert untaught([""] * 3, symbols=["1G", "1MN", "1U"], place=POLAND)[1].needs_review.tolist() == [
        True,
        False,
        False,
    ]
    assert untaught([""] * 4, symbols=["1G", "1PEB", "1MNW", "1RZM"], place=POLAND)[0][0] == "mining and quarrying"


def test_a_paired_symbol_needs_review_and_shows_both_uses():
    classes, found = untaught(["", ""], symbols=["M1-8A/R12", "R12/M1-8A"], place=NEW_YORK)
    assert found.needs_review.all()
    for name, number in zip(classes, found.note_of_zone, strict=True):
        assert {name, *found.notes[number].further_classes} == {"housing", "production"}


def test_a_text_that_only_heads_several_symbols_leaves_the_answer_to_them():
    symbols = {"UA": "housing", "UB": "housing", "UI": "production", "1AUx": "production"}
    texts = ["Zone urbaine"] * 3 + ["Zone à urbaniser"]
    assert untaught(texts, symbols=list(symbols), place=(2.5, 47))[0] == list(symbols.values())


def test_a_symbol_takes_the_meaning_that_its_plan_gives_it_elsewhere():
    assert (
        untaught(["Gravel extraction", ""], symbols=["R-1", "R-2"], place=NEW_YORK)[0] == ["mining and quarrying"] * 2
    )


@pytest.mark.parametrize("bare", [False, True])
def test_zoning_and_a_list_of_its_bare_names_read_plain_names(bare, tmp_path):
    plain = {
        "Single Family Residential": "single-family",
        "Low Density Residential": "single-family",
        "Multiple Family Residential": "multi-family",
        "Two-Family Residence": "multi-family",
        "Rural Residential": "rural residential",
        "Mixed Use Corridor": "mixed use",
        "Highway Business": "commercial",
        "Light Manufacturing": "industrial",
        "Schools": "institutional",
        "Exclusive Farm Use": "agricultural",
        "Park": "conservation and parks",
        "Railroad": "infrastructure",
        "Planned Unit Development": "planned development",
    }
    scheme = load_scheme("zoning")
    if bare:
        scheme = own_scheme(tmp_path, "".join(f'[classes."{name}"]\n' for name in scheme.classes))
    assert dict(zip(plain, untaught(list(plain), scheme)[0], strict=True)) == plain


def test_classes_that_the_knowledge_cannot_tell_apart_are_told_by_their_names(tmp_path):
    classes = [
        "medium density residential",
        "high density residential",
        "neighborhood commercial",
        "highway commercial",
    ]
    scheme = own_scheme(tmp_path, "".join(f'[classes."{name}"]\n' for name in classes))
    texts = [
        "Residential - Medium Density",
        "High Density Apartments",
        "Neighborhood Business",
        "Highway Business",
        "Airport",
    ]
    assert untaught(texts, scheme)[0] == [*classes, None]


def test_a_word_of_a_class_name_claims_nothing_by_itself_and_a_related_use_needs_review(tmp_path):
    classes = ["Medium/High Density Residential", "Retail & Office", "Light and Heavy Industry"]
    scheme = own_scheme(tmp_path, "".join(f'[classes."{name}"]\n' for name in classes))
    found, all_else = untaught(["Apartments", "Medium Industrial", "Offices", "School"], scheme)
    assert found == [classes[0], classes[2], classes[1], classes[1]]
    assert all_else.needs_review[3]
    assert untaught(["Housing"], own_scheme(tmp_path, "[classes.X]\n[classes.Y]"))[0] == [None]


def test_a_correction_leaves_unrelated_symbols_alone():
    graph = street(
        ["Timber Ridge", "", ""], ["housing", None, None], symbols=["", "M-1", "A-1"], regions=[0, 1, 1], place=NEW_YORK
    )
    assert names(fit(graph, scheme=LANDUSE8), graph) == ["housing", "production", "agriculture"]


def test_a_class_files_own_words_and_symbols_win(tmp_path):
    file = """[classes.built]\ndescriptions = "homes, shops and factories"\nwords = ["holiday forest"]
              [classes.open]\ndescriptions = ["farmland", "forest"]\nwords = ["*hof*"]\nsymbols = ["LNF"]"""
    texts = ["Wohnzone", "tereny rolne", "Wohnzone Hofstatt", "Holiday Forest", "Wohnzone"]
    classes, _ = untaught(texts, own_scheme(tmp_path, file), symbols=["", "", "", "", "12 lnf"])
    assert classes == ["built", "open", "open", "built", "open"]


def test_labels_correct_the_descriptions_and_leave_the_rest():
    labels = ["services" if label == "production" else label for label in [*GERMAN.values()] * 8]
    graph = german()
    classifier = fit(replace(graph, labels=np.array([LANDUSE8.classes.index(label) for label in labels])))
    other = street(["Gewerbezone z", "tereny lasów", "kopalnia kruszywa"], symbols=["", "ZL", "PG"], place=POLAND)
    assert names(classifier, other) == ["services", "forestry", "mining and quarrying"]


@pytest.mark.parametrize("known", [1, 2, 10])
def test_a_few_labels_do_no_harm(known):
    graph = german()
    classifier = fit(graph.hide_labels(np.arange(known, len(graph))))
    assert (predict(classifier, unlabelled(graph)).predicted == graph.labels).all()


def test_hilucs_goes_as_deep_as_the_evidence():
    texts = ["industrial zone", "sawmill", "school"]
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


def test_an_unknown_symbol_takes_after_the_surroundings_of_all_its_zones():
    texts = [text for number in range(40) for text in (f"Wohnzone {number}", f"Strasse {number}")]
    texts += [text for number in range(40) for text in (f"Wald {number}", f"Landwirtschaft {number}")]
    unknown = [10, 20, 30, 121]
    symbols = ["QX" * (zone in unknown) for zone in range(160)]
    classes, found = untaught(
        ["" if symbol else text for text, symbol in zip(texts, symbols, strict=True)], symbols=symbols
    )
    assert [classes[zone] for zone in unknown] == ["housing"] * 4
    assert found.needs_review[unknown].all()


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
        batch = np.flatnonzero(graph.plans == graph.plans[row])
        found = classifier.predict(graph.subset(batch), np.searchsorted(batch, [row]))
        np.testing.assert_allclose(found.probabilities[0], whole[row], atol=1e-5)
    assert len(classifier.predict(graph, np.arange(0)).predicted) == 0


@pytest.mark.parametrize("name", ["auto", "linear"])
def test_a_stored_classifier_predicts_the_same(name, monkeypatch):
    classifier, graph = fit(patchy(0), name), patchy(1)
    data = classifier.to_bytes()
    for ours, theirs in zip(
        *(vars(predict(each, graph)).values() for each in (classifier, Classifier.from_bytes(data))), strict=True
    ):
        assert ours == theirs if isinstance(ours, list) else np.array_equal(ours, theirs)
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
    assert predict(classifier, unlabelled(graph)).needs_review.mean() < 0.1


def test_a_strange_text_is_flagged():
    found = predict(fit(german()), street(["Wohnzone x", "whisk three eggs", ""]))
    assert found.unfamiliar.tolist() == [False, True, False]
    assert found.needs_review[1]


def test_scores_agree_with_their_definitions():
    labels, predicted = np.random.default_rng(0).choice([0, 1, 3], (2, 50))
    assert confidence.f1_macro(labels, predicted) == pytest.approx(f1_score(labels, predicted, average="macro"))
    error = calibration_error(np.array([0.95, 0.95, 0.65, 1.0]), np.array([True, False, True, True]))
    assert error == pytest.approx((0.9 + 0.35) / 4)


def test_the_regression_is_scikit_learns_when_it_starts_from_nothing(monkeypatch):
    monkeypatch.setattr(regression, "STEPS", 200)
    random = np.random.default_rng(0)
    table, labels = random.standard_normal((60, 5), dtype=np.float32), random.integers(3, size=60)
    weights = random.uniform(0.5, 2, 60).astype(np.float32)
    duals = regression.dual_weights(
        table @ table.T, np.zeros((60, 1, 3), "f4"), np.eye(3, dtype="f4")[labels], 1 / weights
    )
    expected = LogisticRegression(fit_intercept=False, tol=1e-8).fit(table, labels, weights).coef_
    np.testing.assert_allclose(table.T @ duals[:, 0], expected.T, atol=2e-3)


def test_a_model_of_format_1_keeps_its_answers():
    """That format scored the embedding with ridge weights, the labels' beside the prior's, and trusted them 5 to 1."""
    scheme = scheme_for_labels(["U", "A"])
    graph = street(["Wohnzone", "Landwirtschaft", "Wohnzone 2", "Landwirtschaftszone"], scheme=scheme)
    centre = graph.vectors[1:3].mean(axis=0)
    towards_u = (graph.vectors[1] - centre) / np.linalg.norm(graph.vectors[1] - centre)
    header = {"format": 1, "name": "auto", "settings": {"penalty": 3.5}, "seed": 0, "scheme": scheme.definition}
    header["figures"] = {
        "familiar_similarity": -1,
        "threshold": 0.9,
        "temperature": 1,
        "calibrated": True,
        "held_out_f1_macro": 1,
    }
    state = {
        "centre": centre,
        "shape_scale": np.ones((2, 4), "f4"),
        "knowledge": np.frombuffer(json.dumps([scheme.definition, [], None]).encode(), np.uint8),
        "ridge.embedding": np.outer(towards_u, [-0.5, 0.5, 0, 0])[:, None].astype("f4"),
        **{
            f"ridge.{name}": np.zeros((rows, 1, 4), "f4")
            for name, rows in (("text", 4096), ("code", 4096), ("bias", 1))
        },
        "stack.trust": np.array([5, 1, 0], "f4"),
        "stack.weights": np.zeros((2, 3), "f4"),
        "blank_stack.trust": np.array([2, 2, 1, 0.3, 0.3], "f4"),
        "blank_stack.weights": np.zeros((2, 27), "f4"),
    }
    arrays = {f"model.{name}": array for name, array in state.items()}
    np.savez(
        file := io.BytesIO(),
        header=np.frombuffer(json.dumps(header).encode(), np.uint8),
        known_vectors=graph.vectors[:0],
        **arrays,
    )
    assert names(Classifier.from_bytes(file.getvalue()), graph) == ["U", "A", "U", "A"]


def test_labels_in_one_language_leave_the_answers_in_another():
    other = street(["tereny lasów i zalesień", "tereny dróg", "kopalnia"], symbols=["ZL", "KD", "PG"], place=POLAND)
    assert names(fit(german()), other) == ["forestry", ROADS, "mining and quarrying"]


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
    assert after.needs_review[untouched].mean() <= before.needs_review[untouched].mean() + 0.1
    assert fit(graph).held_out_f1_macro is None
