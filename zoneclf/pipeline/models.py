"""Stored models over time: list, compare, promote, roll back, and prune what they predicted."""

from typing import Annotated

from zoneclf.db import Row
from zoneclf.errors import InputError
from zoneclf.knowledge.schemes import Scheme
from zoneclf.options import between, valid
from zoneclf.pipeline.context import Context, as_json

LEAST_HELD_OUT_ZONES = 50  # a score on fewer is no ground to keep or refuse a model


def models(context: Context) -> list[Row]:
    """List the dataset's models, and the one that predicts it."""
    context.settings()
    with context.database.transaction() as tx:
        return tx.rows("models.list", dataset=context.name)


def compare(context: Context, first: int, second: int) -> list[Row]:
    """Score two models' held-out predictions against today's labels: on the same zones, where they share enough."""
    found = [stored_model(context, model_id) for model_id in (first, second)]
    schemes = {model["id"]: Scheme.from_definition(model["scheme"]) for model in found}
    with context.database.transaction() as tx:
        labels = tx.column("models.labels_of_held_out", model_ids=list(schemes))
        classes = [
            {"model_id": model_id, "label": label, "class": scheme.translate(label)}
            for model_id, scheme in schemes.items()
            for label in labels
        ]
        model_ids = [model["id"] for model in found]
        return tx.rows(
            "models.compare", model_ids=model_ids, classes=as_json(classes), least_zones=LEAST_HELD_OUT_ZONES
        )


def promote(context: Context, model_id: int) -> int:
    """Make a model the one that `predict` uses."""
    context.settings()
    with context.recorded("promote", {"model_id": model_id}):
        set_promoted(context, stored_model(context, model_id)["id"])
    return model_id


def rollback(context: Context) -> int:
    """Go back to the model that was promoted before the current one, and give its id."""
    context.settings()
    with context.recorded("rollback", {}) as run, context.database.transaction() as tx:
        if tx.value("models.roll_back", dataset=context.name) is None:
            raise InputError(f"The dataset {context.name} has no earlier model to go back to.")
        run.counts["model_id"] = tx.value("models.promoted", dataset=context.name)
        return int(run.counts["model_id"])


def prune(context: Context, keep_days: float) -> int:
    """Remove the predictions that were replaced at least that many days ago, and count them."""
    context.settings()
    keep_days = valid("--keep-days", keep_days, Annotated[float, between(0, 36_500)])
    with context.recorded("prune", {"keep_days": keep_days}) as run, context.database.transaction() as tx:
        run.counts["predictions"] = tx.value("predictions.prune", dataset=context.name, days=keep_days)
        return int(run.counts["predictions"])


def set_promoted(context: Context, model_id: int) -> None:
    """Promote a model as part of another stage."""
    with context.database.transaction() as tx:
        tx.run("models.promote", dataset=context.name, model_id=model_id)


def is_no_worse(context: Context, candidate: Row, current: Row) -> bool:
    """Tell whether a new model may replace the current one. Scores in different classes cannot be compared."""
    schemes = {Scheme.from_definition(model["scheme"]) for model in (candidate, current)}
    if candidate["id"] == current["id"] or len(schemes) > 1:
        return True
    new, old = compare(context, candidate["id"], current["id"])
    return bool(old["held_out_zones"] < LEAST_HELD_OUT_ZONES or (new["f1_macro"] or 0) >= old["f1_macro"] - 1e-9)


def stored_model(context: Context, model_id: int) -> Row:
    """Describe a model."""
    with context.database.transaction() as tx:
        if model := tx.row("models.describe", model_id=model_id):
            return model
    raise InputError(f"There is no model {model_id}. `zoneclf models list` shows a dataset's models.")


def promoted_model(context: Context, dataset: str | None = None) -> Row | None:
    """Describe the model that predicts this dataset, or another."""
    return _found(context, "models.promoted", dataset or context.name)


def last_requested_model(context: Context) -> Row | None:
    """Describe the model that the dataset's latest training gave, whether or not it was promoted."""
    return _found(context, "models.last_requested", context.name)


def _found(context: Context, query: str, dataset: str) -> Row | None:
    with context.database.transaction() as tx:
        model_id = tx.value(query, dataset=dataset)
    return None if model_id is None else stored_model(context, model_id)
