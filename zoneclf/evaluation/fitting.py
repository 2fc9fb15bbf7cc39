"""Fits one model on one fold and stores the result."""

import time
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from psycopg.types.json import Jsonb

from zoneclf.db import Database
from zoneclf.db.arrays import copy_in
from zoneclf.embedding.store import embedder
from zoneclf.errors import ZoneclfError
from zoneclf.evaluation.folds import Folds
from zoneclf.graph.arrays import NO_TEXT, ZoneGraph
from zoneclf.graph.batches import load_graph
from zoneclf.graph.source import GraphSource
from zoneclf.knowledge.schemes import Scheme
from zoneclf.models.classifier import Classifier
from zoneclf.models.recipe import ModelRecipe


@dataclass(frozen=True)
class Study:
    """The zones that an evaluation works on. `state` is the dataset's when it began."""

    source: GraphSource
    scheme: Scheme
    state: str


@dataclass(frozen=True)
class FoldTask:
    """One fit."""

    study: Study
    recipe: ModelRecipe
    folds: int
    repeat: int
    fold: int
    fingerprint: str


_loaded: dict[tuple[str, Study], ZoneGraph] = {}


def study_graph(database: Database, study: Study) -> ZoneGraph:
    """Load the zones once for all the folds that this process fits on them."""
    graph = _loaded.get((database.url, study))
    if graph is None:
        forget_graph()
        with database.transaction(snapshot=True) as tx:
            if tx.value("datasets.state", dataset=study.source.dataset) != study.state:
                raise ZoneclfError("A label changed during the evaluation. Run it again.")
            graph = _loaded[database.url, study] = load_graph(tx, study.source, study.scheme)
    return replace(graph, embed=embedder(database, study.source.encoder_id))


def forget_graph() -> None:
    """Free the loaded zones."""
    _loaded.clear()


def fit_fold(database: Database, task: FoldTask) -> None:
    """Fit without the fold's regions, and predict its labelled zones."""
    graph = study_graph(database, task.study)
    folds = Folds.of(graph, task.folds)
    held = folds.rows(task.recipe.seed, task.repeat, task.fold)
    hidden, tested = graph.hide_labels(held), np.intersect1d(held, graph.labelled)
    training = hidden if folds.within_region else graph.subset(np.setdiff1d(np.arange(len(graph)), held))
    recipe = replace(task.recipe, seed=(task.recipe.seed + task.repeat - 1) % 2**31)
    started = time.perf_counter()
    classifier = Classifier.fit(recipe, training, task.study.scheme)
    fit_s = time.perf_counter() - started
    saw_labels = classifier.model.reads_neighbour_labels
    found = classifier.predict(graph if saw_labels else hidden, tested)
    with database.transaction() as tx:
        fold_id = tx.value(
            "evaluations.store_fold",
            **asdict(task.study.source),
            fingerprint=task.fingerprint,
            model=task.recipe.model,
            settings=Jsonb(asdict(classifier.model.settings)),
            repeat=task.repeat,
            fold=task.fold,
            region_fids=graph.fids[tested[np.unique(graph.regions[tested], return_index=True)[1]]].tolist(),
            within_region=folds.within_region,
            saw_labels=saw_labels,
            classes=list(graph.classes),
            fit_s=fit_s,
            curves=Jsonb(classifier.report.curves),
        )
        if fold_id is not None:  # else an earlier attempt has stored it
            columns: list[NDArray[Any]] = [
                np.full(len(tested), fold_id, np.int32),
                graph.fids[tested],
                *((classes + 1).astype(np.int16) for classes in (graph.labels[tested], found.predicted)),
                found.confidence.astype(np.float32),
                found.needs_review,
                ~np.isin(graph.text_rows[tested], np.r_[NO_TEXT, graph.text_rows[hidden.labelled]]),
            ]
            copy_in(tx, "evaluations.store_predictions", columns)
            tx.run("evaluations.count", fold_id=fold_id)
