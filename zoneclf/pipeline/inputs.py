"""What a model learns from and predicts on: a dataset's classes, graph and embeddings."""

import hashlib
import logging
from collections.abc import Collection
from pathlib import Path
from typing import Any

from zoneclf import __version__
from zoneclf.db import Row
from zoneclf.graph.source import GraphSource
from zoneclf.knowledge.schemes import DEFAULT_SCHEME, Scheme, load_scheme, scheme_for_labels
from zoneclf.pipeline.context import Context, as_json
from zoneclf.pipeline.embed import choose_encoder, refresh_embeddings
from zoneclf.pipeline.graph import refresh_graph, refresh_shapes
from zoneclf.pipeline.models import promoted_model

log = logging.getLogger(__name__)

INPUT_SETTINGS = ("encoder_id", "words", "tolerance_m", "gap_m")


def dataset_inputs(context: Context) -> Row:
    """Give the dataset's own INPUT_SETTINGS."""
    settings = context.settings()
    return {key: settings[key] for key in INPUT_SETTINGS} | {"encoder_id": choose_encoder(context)}


def refresh(context: Context, inputs: Row) -> GraphSource:
    """Bring the graph and the embeddings up to date for the INPUT_SETTINGS of a dataset or a model."""
    graph_id = refresh_graph(context, inputs["tolerance_m"], inputs["gap_m"])
    refresh_shapes(context)
    refresh_embeddings(context, inputs["encoder_id"], inputs["words"])
    return GraphSource(context.name, graph_id, inputs["encoder_id"], inputs["words"])


def data_state(context: Context) -> str:
    """Give a hash that changes whenever a zone or label does."""
    with context.database.transaction() as tx:
        return str(tx.value("datasets.state", dataset=context.name))


def fingerprint(*parts: Any) -> str:
    """Hash all that a result depends on."""
    return hashlib.sha256(as_json([__version__, *parts]).encode()).hexdigest()


def label_counts(context: Context) -> dict[str, int]:
    """Count the zones of each label that training would use."""
    with context.database.transaction() as tx:
        return {row["label"]: row["zones"] for row in tx.rows("datasets.labels", dataset=context.name)}


def choose_scheme(context: Context, classes: str | Path | None) -> Scheme:
    """Give the scheme that is asked for, else the one that was asked for earlier, else the one that the labels fit."""
    labels, stored = label_counts(context), context.settings()["scheme"]
    if classes is not None:
        scheme = load_scheme(classes)
    else:
        scheme = Scheme.from_definition(stored) if stored else _scheme_in_use(context, labels)
    if foreign := [label for label in labels if scheme.translate(label) is None]:
        log.warning(
            "%d zones count as unlabelled, as %s has no class for: %s. A scheme file can map them under `labels`.",
            sum(labels[label] for label in foreign),
            scheme.name,
            ", ".join(foreign[:10]),
        )
    return scheme


def _scheme_in_use(context: Context, labels: Collection[str]) -> Scheme:
    """Keep a borrowed model's classes for the few reviews that were given in them."""
    model = promoted_model(context)
    if model and (model["dataset"] != context.name or len(labels) == 1):
        scheme = Scheme.from_definition(model["scheme"])
        if labels and set(labels) <= set(scheme.classes):
            return scheme
    scheme, default = scheme_for_labels(labels), load_scheme(DEFAULT_SCHEME)
    odd = [label for label in labels if label.lower() not in default.classes]
    if 0 < len(odd) < len(labels) / 2:
        log.warning(
            "The classes are just these labels, as %s has none for: %s. If that is a slip, mend it or pass --classes.",
            default.name,
            ", ".join(odd),
        )
    # With one class, a model would give it to every zone, and be sure.
    return scheme if len(scheme.classes) > 1 else default
