"""Predicts one batch of zones and stages the result."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zoneclf.db import Database
from zoneclf.db.arrays import copy_in
from zoneclf.graph.batches import load_graph
from zoneclf.graph.source import GraphSource
from zoneclf.knowledge.schemes import Scheme
from zoneclf.models.classifier import Classifier

ZONES_A_CALL = 100_000  # bounds the memory that a model takes for one very large plan


@dataclass(frozen=True)
class Batch:
    """The zones of some plans that a run has to predict. `fids` is a list with commas."""

    run_id: int
    number: int
    model_id: int
    source: GraphSource
    scheme: Scheme
    fids: str


def predict_batch(database: Database, batch: Batch) -> None:
    """Load the zones with all that the model reads around them, and stage their predictions."""
    with database.transaction(snapshot=True) as tx:
        classifier = Classifier.from_bytes(tx.binary_rows("models.state", model_id=batch.model_id)[0]["state"])
        context = tx.value(
            "batches.context",
            fids=f"{{{batch.fids}}}",
            graph_id=batch.source.graph_id,
            hops=classifier.model.hops,
            plan_labels=classifier.model.reads_plan_labels,
        )
        graph = load_graph(tx, batch.source, batch.scheme, context)
    due = np.flatnonzero(np.isin(graph.fids, np.array(batch.fids.split(","), dtype=np.int64)))
    with database.transaction() as tx:
        tx.run("predictions.lock_batch", run_id=batch.run_id, batch=batch.number)
        tx.run("predictions.unstage_batch", run_id=batch.run_id, batch=batch.number)
        tx.run(
            "predictions.stage_explanations", run_id=batch.run_id, batch=batch.number, explanations='[{"number": 0}]'
        )
        for rows in np.split(due, range(ZONES_A_CALL, len(due), ZONES_A_CALL)):
            found = classifier.predict(graph, rows)
            columns: list[NDArray[Any]] = [
                graph.fids[rows],
                *(np.full(len(rows), number, np.int32) for number in (batch.run_id, batch.number, 0)),
                *((classes + 1).astype(np.int16) for classes in (found.predicted, found.runner_up)),
                *(values.astype(np.float32) for values in (found.confidence, found.uncertainty)),
                found.needs_review,
                found.unfamiliar,
                found.probabilities,
            ]
            copy_in(tx, "predictions.stage", columns)
