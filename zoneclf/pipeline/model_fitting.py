"""Fits a model on a dataset and stores it."""

import platform
import sys
from collections.abc import Mapping
from dataclasses import asdict, replace
from importlib.metadata import version
from typing import Any

import numpy as np
from psycopg.types.json import Jsonb

from zoneclf import __version__
from zoneclf.db import Database
from zoneclf.db.arrays import array_literal
from zoneclf.embedding.store import embedder
from zoneclf.graph.arrays import ZoneGraph
from zoneclf.graph.batches import load_graph
from zoneclf.graph.source import GraphSource
from zoneclf.knowledge.schemes import Scheme
from zoneclf.models.classifier import Classifier
from zoneclf.models.recipe import ModelRecipe


def fit_and_store(
    database: Database, source: GraphSource, scheme: Scheme, recipe: ModelRecipe, fingerprint: str, taught_by: str
) -> int:
    """Give the new model's id."""
    with database.transaction(snapshot=True) as tx:
        graph = replace(load_graph(tx, source, scheme), embed=embedder(database, source.encoder_id))
    classifier = Classifier.fit(recipe, graph, scheme)
    model = classifier.model
    with database.transaction() as tx:
        model_id: int = tx.value(
            "models.store",
            **asdict(source),
            **_held_out(classifier, graph),
            name=recipe.model,
            options=Jsonb(asdict(recipe)),
            settings=Jsonb(asdict(model.settings)),
            seed=recipe.seed,
            hops=model.hops,
            reads_labels=model.reads_plans or model.reads_neighbour_labels,
            scheme=Jsonb(scheme.definition),
            classes=list(scheme.classes),
            review_level=recipe.review_level,
            calibrated=classifier.calibrated,
            labelled_zones=len(graph.labelled),
            held_out_f1_macro=classifier.held_out_f1_macro,
            curves=Jsonb(classifier.report.curves),
            versions=Jsonb(_versions()),
            fingerprint=fingerprint,
            taught_by=taught_by,
            state=classifier.to_bytes(),
        )
    return model_id


def _held_out(classifier: Classifier, graph: ZoneGraph) -> Mapping[str, Any]:
    held_out = classifier.report.held_out
    rows = held_out.rows if held_out else np.zeros(0, np.int64)
    predicted = held_out.probabilities.argmax(axis=1) if held_out else rows
    columns = {"fids": graph.fids[rows], "labels": graph.labels[rows] + 1, "predicted": predicted + 1}
    return {f"held_out_{name}": array_literal(values.tolist()) for name, values in columns.items()}


def _versions() -> dict[str, str]:
    """List what the encoder and the model ran on."""
    libraries = ("numpy", "scipy", "scikit-learn", "onnxruntime")
    loaded = {name: sys.modules[name].__version__ for name in sys.modules.keys() & {"xgboost", "tensorflow", "keras"}}
    return {"zoneclf": __version__, "python": platform.python_version(), **{x: version(x) for x in libraries}, **loaded}
