"""What a model learns from and predicts on: a dataset's graph and embeddings."""

import hashlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from zoneclf import __version__
from zoneclf.db import Row
from zoneclf.graph.source import GraphSource
from zoneclf.models.registry import DEFAULT_MODEL, ONWARD_WORDS
from zoneclf.pipeline.context import Context, as_json
from zoneclf.pipeline.embed import reading_of, refresh_embeddings, register
from zoneclf.pipeline.graph import refresh_graph, refresh_shapes


def dataset_inputs(context: Context) -> Row:
    """Give the dataset's present encoder, word limit and graph rule."""
    return for_model(context, None)


def for_model(context: Context, model: str | None) -> Row:
    """Give the encoder, word limit and graph rule that a model of that name would be trained with."""
    settings, reading = context.settings(), reading_of(context, model)
    rule = {key: settings[key] for key in ("tolerance_m", "gap_m")}
    return {"name": model, "encoder_id": register(context, reading), "words": reading["words"], **rule}


def are_as_for(context: Context, model: Row) -> bool:
    """Tell whether a stored model has the inputs that it would be trained with now. It writes nothing."""
    settings, reading = context.settings(), reading_of(context, model["name"])
    return all(model[key] == (settings | reading)[key] for key in ("encoder_id", "words", "tolerance_m", "gap_m"))


def side_by_side(own_work: Callable[[], Any], *server_work: Callable[[], Any]) -> None:
    """Let other threads wait for the server while this one computes."""
    with ThreadPoolExecutor(len(server_work)) as threads:
        waiting = list(map(threads.submit, server_work))
        own_work()
        for each in waiting:
            each.result()


def refresh(context: Context, inputs: Row) -> GraphSource:
    """Bring the graph and the embeddings up to date for the settings of a stored model, or those of `for_model`."""
    graph_id = refresh_graph(context, inputs["tolerance_m"], inputs["gap_m"])
    refresh_shapes(context)
    refresh_embeddings(context, inputs["encoder_id"], inputs["words"])
    onward_words = ONWARD_WORDS if inputs["name"] == DEFAULT_MODEL else 0
    return GraphSource(context.name, graph_id, inputs["encoder_id"], inputs["words"], onward_words)


def data_state(context: Context) -> str:
    """Give a hash that changes whenever a zone or label does."""
    with context.database.transaction() as tx:
        return str(tx.value("datasets.state", dataset=context.name))


def fingerprint(*parts: Any) -> str:
    """Hash all that a result depends on."""
    return hashlib.sha256(as_json([__version__, *parts]).encode()).hexdigest()
