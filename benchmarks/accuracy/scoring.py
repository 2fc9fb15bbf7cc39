"""The real sets, predictions for held-out regions, and scores with intervals."""

import csv
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from benchmarks.graphs import zone_graph
from benchmarks.harness import embedder, real_graph
from zoneclf.embedding.sources import find_revision
from zoneclf.evaluation.folds import Folds
from zoneclf.graph.arrays import NO_TEXT, Floats, Indices, ZoneGraph
from zoneclf.knowledge.schemes import load_scheme, scheme_for_labels
from zoneclf.knowledge.weights import Encoder
from zoneclf.models.classifier import Classifier
from zoneclf.models.confidence import f1_macro
from zoneclf.models.recipe import ModelRecipe
from zoneclf.models.registry import AUTO_READING, ONWARD_WORDS

SETS = ("swiss", "france", "vermont", "bayarea")
FOLDS = 7
RESAMPLES = 300
KNUROW = (18.7, 50.2)

Table = Iterator[Sequence[str]]  # the header, then the rows
Measure = Callable[[Indices, Indices], float]  # of labels and predictions

real_set = cache(partial(real_graph, model="auto"))


@dataclass(frozen=True)
class Answers:
    """One entry for each tested zone in each draw of the folds."""

    draws: Indices
    regions: Indices
    labels: Indices
    predicted: Indices
    confidence: np.ndarray
    passed: np.ndarray
    unseen: np.ndarray  # no training zone has the text
    blank: np.ndarray

    def only(self, kept: np.ndarray) -> "Answers":
        return Answers(*(column[kept] for column in vars(self).values()))

    def score(self, measure: Measure = f1_macro) -> float:
        """Pool each draw's folds, then average the draws."""
        draws = [self.draws == draw for draw in np.unique(self.draws)]
        return float(np.mean([measure(self.labels[draw], self.predicted[draw]) for draw in draws]))


def accuracy(labels: Indices, predicted: Indices) -> float:
    return float(np.mean(labels == predicted))


def calibration_error(confidence: Floats, right: NDArray[np.bool_], bins: int = 10) -> float:
    """Give the expected calibration error: the mean gap between confidence and accuracy, over bins of equal width."""
    bin_of_zone = np.minimum(confidence * bins, bins - 1).astype(np.int64)
    return float(np.abs(np.bincount(bin_of_zone, confidence - right)).sum() / len(confidence))


def fit(graph: ZoneGraph, model: str = "auto", seed: int = 0, **settings: Any) -> Classifier:
    return Classifier.fit(ModelRecipe(model, settings, seed), graph, scheme_for_labels(graph.classes))


def splits(graph: ZoneGraph, draw: int, folds: int = FOLDS) -> Iterator[tuple[Indices, Indices]]:
    """Give the training and the test zones of each fold, as `zoneclf evaluate` draws them."""
    dealt = Folds.of(graph, folds)
    for fold in range(1, dealt.count + 1):
        held = dealt.rows(0, draw + 1, fold)
        yield np.setdiff1d(np.arange(len(graph)), held), held


def cross_validate(
    graphs: Sequence[ZoneGraph], shown: np.ndarray | None = None, model: str = "auto", **settings: Any
) -> Answers:
    """Draw the folds once for each graph. The model sees no label of a test region, but for those marked `shown`."""
    parts = []
    for draw, graph in enumerate(graphs):
        for training, held in splits(graph, draw):
            hidden = held if shown is None else held[~shown[held]]
            rows = np.intersect1d(hidden, graph.labelled)
            found = fit(graph.subset(training), model, seed=draw, **settings).predict(graph.hide_labels(hidden), rows)
            texts, trained = graph.text_rows[rows], graph.text_rows[np.intersect1d(training, graph.labelled)]
            facts = (np.full(len(rows), draw), graph.regions[rows], graph.labels[rows])
            marks = (~found.needs_review, ~np.isin(texts, np.r_[NO_TEXT, trained]), texts == NO_TEXT)
            parts.append((*facts, found.predicted, found.confidence, *marks))
    return Answers(*map(np.concatenate, zip(*parts, strict=True)))


def with_interval(answers: Answers, measure: Measure = f1_macro, less: Answers | None = None) -> str:
    """Give a score, or its lead over that of `less`, with a 95% interval from resampling whole regions."""

    def score(kept: Indices) -> float:
        return answers.only(kept).score(measure) - (less.only(kept).score(measure) if less else 0)

    regions = [np.flatnonzero(answers.regions == region) for region in np.unique(answers.regions)]
    samples = np.random.default_rng(0).integers(len(regions), size=(RESAMPLES, len(regions)))
    low, high = np.quantile([score(np.concatenate([regions[i] for i in sample])) for sample in samples], [0.025, 0.975])
    sign = "+" if less else ""
    return f"{score(np.concatenate(regions)):{sign}.3f} ({low:{sign}.3f} to {high:{sign}.3f})"


def default_encoder() -> Encoder:
    return Encoder(AUTO_READING.encoder, find_revision(AUTO_READING.encoder))


def polish_passages(data: Path) -> ZoneGraph:
    """Load the model-labelled provisions of Knurów as zones with no geometry. A document is a region."""
    with (data / "documents/poland/provisions.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["label"]]
    classes, embed = load_scheme("landuse8").classes, embedder(AUTO_READING.encoder)
    texts = [" ".join(row["text"].split()[: AUTO_READING.words]) for row in rows]
    labels = np.array([classes.index(row["label"]) for row in rows])
    regions = np.unique([row["document"] for row in rows], return_inverse=True)[1]
    graph = zone_graph(csr_array((len(rows), len(rows))), embed(texts), labels, regions, len(classes))
    symbols = np.array([row["symbols"].split(";")[0] for row in rows], dtype=object)
    return replace(
        graph,
        texts=["", *texts],
        symbols=symbols,
        classes=classes,
        embed=embed,
        encoder=default_encoder(),
        onward=np.array(
            [" ".join(row["text"].split()[AUTO_READING.words :][:ONWARD_WORDS]) for row in rows], dtype=object
        ),
        places=np.tile(KNUROW, (len(rows), 1)),
    )
