"""Each function gives one table of docs/auto.md."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.accuracy.scoring import (
    SETS,
    Answers,
    Table,
    accuracy,
    calibration_error,
    cross_validate,
    fit,
    polish_passages,
    real_set,
    with_interval,
)
from benchmarks.harness import real_graph
from zoneclf.graph.arrays import NO_TEXT, Indices, ZoneGraph, group_numbers
from zoneclf.knowledge.terms import distinct
from zoneclf.models.confidence import f1_macro

DRAWS = 3
SCORED_DRAWS = 10
FEATURES = ("embedding", "ngrams", "symbols", "knowledge")
REMOVED_SHARE = 0.3
CODED_SHARE = 0.2
FEW_LABELS = 10
FEW_LABELS_DRAWS = 20


def scores(data: Path) -> Table:
    yield "", *SETS
    columns = [_scores(real_set(data, name), real_graph(data, name)) for name in SETS]
    for row in columns[0]:
        yield row, *(column[row] for column in columns)


def features(data: Path) -> Table:
    yield "Macro-F1 that it adds", *SETS
    graphs = [[real_set(data, name)] for name in SETS]
    full = [cross_validate(draws) for draws in graphs]
    for feature in FEATURES:
        without = [cross_validate(draws, **{feature: False}) for draws in graphs]
        yield f"`{feature}`", *(with_interval(whole, less=less) for whole, less in zip(full, without, strict=True))


def plan_labels(data: Path) -> Table:
    """Show a model that was trained elsewhere the labels of a random half of each test region's zones."""
    yield "", *SETS
    cells = []
    for graph in (real_set(data, name) for name in SETS):
        shown = np.random.default_rng(0).random(len(graph)) < 0.5
        read, unread = (cross_validate([graph], shown, plan_labels=reads) for reads in (True, False))
        cells.append(with_interval(read, less=unread))
    yield "Macro-F1 that `plan_labels` adds", *cells


def no_text(data: Path) -> Table:
    yield "Evidence", "Accuracy on the zones without text"
    graphs = [_remove_texts(real_set(data, "swiss"), draw) for draw in range(DRAWS)]
    trials = {"shape and neighbours": {}, "neighbours": {"shape": False}, "shape": {"neighbours": False}}
    for name, settings in trials.items():
        answers = cross_validate(graphs, **settings)
        yield name, with_interval(answers.only(answers.blank), accuracy)
    for name, hides_all in (("both, trained on the same regions' other zones", False), ("both, with no label", True)):
        right = []
        for graph in graphs:
            blank = graph.labelled[graph.text_rows[graph.labelled] == NO_TEXT]
            hidden = graph.hide_labels(graph.labelled if hides_all else blank)
            right.append(accuracy(graph.labels[blank], fit(hidden).predict(hidden, blank).predicted))
        yield name, f"{np.mean(right):.3f}"


def unknown_codes(data: Path) -> Table:
    """Replace the wording of a random fifth of the entries by a code of no meaning, and use no label."""
    yield "Accuracy on the zones with an unknown code", "swiss"
    graph, found = real_set(data, "swiss"), defaultdict(list)
    entries = group_numbers(graph.regions, graph.text_rows, distinct(graph.symbols)[1])
    for draw in range(SCORED_DRAWS):
        coded = (np.random.default_rng(draw).random(entries.max() + 1) < CODED_SHARE)[entries]
        rows = np.intersect1d(np.flatnonzero(coded), graph.labelled)
        hidden = replace(graph.hide_labels(graph.labelled), text_rows=np.where(coded, NO_TEXT, graph.text_rows))
        for name, codes in (("pooled over each code's zones", entries), ("each zone alone", np.arange(len(graph)))):
            trial = replace(hidden, symbols=np.where(coded, [f"QQQ{code}" for code in codes], graph.symbols))
            answers = fit(trial).predict(trial, rows)
            found[name] += list((answers.predicted == graph.labels[rows]) & answers.has_class)
        found["the commonest class of the others"] += list(
            graph.labels[rows] == np.bincount(graph.labels[np.setdiff1d(graph.labelled, rows)]).argmax()
        )
    for name, right in found.items():
        yield name, f"{np.mean(right):.3f}"


def no_labels(data: Path) -> Table:
    """Give accuracy and macro-F1 on all of a set's zones. Predicting, the model sees no label."""
    yield "Accuracy, macro-F1", "swiss", "Polish passages"
    graphs = real_set(data, "swiss"), polish_passages(data)
    yield "No labels", *(_pair(_trial(graph, graph, [])) for graph in graphs)
    yield "No labels, no symbols", *(_pair(_trial(graph, graph, [], symbols=False)) for graph in graphs)
    random = np.random.default_rng(0)
    few = [
        [
            _trial(graph, graph, random.choice(graph.labelled, FEW_LABELS, replace=False))
            for _ in range(FEW_LABELS_DRAWS)
        ]
        for graph in graphs
    ]
    yield f"{FEW_LABELS} labels, mean of {FEW_LABELS_DRAWS} draws", *(_pair(np.mean(each, axis=0)) for each in few)
    yield f"{FEW_LABELS} labels, worst draw", *(_pair(np.min(each, axis=0)) for each in few)
    yield (
        "Trained on the other set",
        *(_pair(_trial(other, one, other.labelled)) for one, other in (graphs, graphs[::-1])),
    )


def _scores(graph: ZoneGraph, for_linear: ZoneGraph) -> dict[str, str]:
    answers = cross_validate([graph] * SCORED_DRAWS)
    passed = answers.only(answers.passed)
    return {
        "Macro-F1": with_interval(answers),
        "Macro-F1 of `linear`": f"{cross_validate([for_linear] * DRAWS, model='linear').score():.3f}",
        "Accuracy": f"{answers.score(accuracy):.3f}",
        "Macro-F1, symbols withheld": f"{cross_validate([graph] * DRAWS, symbols=False).score():.3f}",
        "Zones whose text is unseen in training": f"{answers.unseen.mean():.0%}",
        "Macro-F1 on those": f"{answers.only(answers.unseen).score():.3f}",
        "Expected calibration error": f"{_calibration_error(answers):.3f}",
        "Zones that need no review": f"{answers.passed.mean():.1%}",
        "Accuracy on those": f"{accuracy(passed.labels, passed.predicted):.3f}" if answers.passed.any() else "",
    }


def _calibration_error(answers: Answers) -> float:
    draws = [answers.only(answers.draws == draw) for draw in range(DRAWS)]
    return float(np.mean([calibration_error(draw.confidence, draw.labels == draw.predicted) for draw in draws]))


def _remove_texts(graph: ZoneGraph, seed: int) -> ZoneGraph:
    removed = np.random.default_rng(seed).random(len(graph)) < REMOVED_SHARE
    return replace(
        graph, text_rows=np.where(removed, NO_TEXT, graph.text_rows), symbols=np.where(removed, "", graph.symbols)
    )


def _trial(training: ZoneGraph, test: ZoneGraph, shown: Indices | list[int], **settings: Any) -> tuple[float, float]:
    classifier = fit(training.hide_labels(np.setdiff1d(training.labelled, shown)), **settings)
    predicted = classifier.predict(test.hide_labels(test.labelled), test.labelled).predicted
    return accuracy(test.labels[test.labelled], predicted), f1_macro(test.labels[test.labelled], predicted)


def _pair(figures: Any) -> str:
    return ", ".join(f"{figure:.3f}" for figure in figures)
