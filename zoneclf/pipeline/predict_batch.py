"""Predicts one batch of zones and stages the result."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from psycopg.types.json import Jsonb

from zoneclf.db import Database
from zoneclf.db.arrays import copy_in
from zoneclf.embedding.store import embedder
from zoneclf.graph.batches import load_graph
from zoneclf.graph.source import GraphSource
from zoneclf.knowledge.schemes import Scheme
from zoneclf.models.classifier import Classifier, Note

ZONES_A_CALL = 100_000  # bounds the memory that a model takes for one very large plan


@dataclass(frozen=True)
class Batch:
    """The zones of some plans that a run has to predict."""

    run_id: int
    number: int
    model_id: int
    source: GraphSource
    scheme: Scheme
    fids: list[int]


def predict_batch(database: Database, batch: Batch) -> None:
    """Load the zones with all that the model reads around them, and stage their predictions."""
    with database.transaction(snapshot=True) as tx:
        classifier = Classifier.from_bytes(tx.binary_rows("models.state", model_id=batch.model_id)[0]["state"])
        read = batch.fids
        if hops := classifier.model.hops:
            read = tx.value("batches.context", fids=read, graph_id=batch.source.graph_id, hops=hops)
        graph = replace(
            load_graph(tx, batch.source, batch.scheme, read), embed=embedder(database, batch.source.encoder_id)
        )
    due = np.flatnonzero(np.isin(graph.fids, batch.fids))
    step = max(len(due), 1) if classifier.model.reads_plans else ZONES_A_CALL
    parts = [(rows, classifier.predict(graph, rows)) for rows in np.split(due, range(step, len(due), step))]
    place = {"run_id": batch.run_id, "batch": batch.number}
    notes: dict[Note, int] = {}
    with database.transaction() as tx:
        tx.run("predictions.lock_batch", **place)
        tx.run("predictions.unstage_batch", **place)
        for rows, found in parts:
            numbers = np.array([notes.setdefault(note, len(notes)) for note in found.notes], dtype=np.int32)
            columns: list[NDArray[Any]] = [
                graph.fids[rows],
                *(np.full(len(rows), number, np.int32) for number in place.values()),
                numbers[found.note_of_zone],
                *(((classes + 1) * found.has_class).astype(np.int16) for classes in (found.predicted, found.runner_up)),
                *(values.astype(np.float32) for values in (found.confidence, found.uncertainty)),
                found.needs_review,
                found.unfamiliar,
                found.probabilities,
            ]
            copy_in(tx, "predictions.stage", columns)
        explanations = [{"number": number, **note._asdict()} for note, number in notes.items()]
        tx.run("predictions.stage_explanations", **place, explanations=Jsonb(explanations))
