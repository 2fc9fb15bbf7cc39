"""The predict stage."""

from dataclasses import asdict, dataclass
from typing import Annotated, Unpack

from zoneclf.db import Row
from zoneclf.errors import InputError
from zoneclf.graph.source import GraphSource
from zoneclf.knowledge.schemes import Scheme
from zoneclf.models.registry import DEFAULT_MODEL
from zoneclf.options import checked
from zoneclf.pipeline import inputs, publishing
from zoneclf.pipeline.batching import batches
from zoneclf.pipeline.classes import choose_scheme, warn_of_strays
from zoneclf.pipeline.context import Context, as_json
from zoneclf.pipeline.models import promoted_model, set_promoted, stored_model
from zoneclf.pipeline.retraining import due_for_predict, speaks
from zoneclf.pipeline.train import SchemeOptions, carry_out

BATCH_ZONES = 25_000


class PredictOptions(SchemeOptions, total=False):
    """The options of `predict`."""

    using: Annotated[str | int, "Another dataset, for its promoted model, or a model's id."]


@dataclass(frozen=True)
class PredictResult:
    """`predicted_zones` are those that this run had to predict; `needs_review` counts in the whole dataset."""

    model_id: int
    model: str
    predicted_zones: int
    needs_review: int
    calibrated: bool


def predict(context: Context, **options: Unpack[PredictOptions]) -> PredictResult:
    """Predict the zones that are new, have changed or read one that has. Train first only if there is no model."""
    options = checked(options, PredictOptions)
    context.settings()
    with context.locked():
        if training := due_for_predict(context, options):
            carry_out(context, training)
        return predict_as_is(context, options)


def predict_as_is(context: Context, options: PredictOptions) -> PredictResult:
    """Run the stage with the promoted model, or the one that `using` names."""
    with context.recorded("predict", options) as run:
        model = _choose_model(context, options)
        source = inputs.refresh(context, model)
        with context.database.transaction(snapshot=True) as tx:
            plans = tx.rows("predictions.stale_plans", dataset=context.name, model_id=model["id"])
            due = tx.binary_rows(
                "predictions.due",
                **asdict(source),
                model_id=model["id"],
                hops=0 if (whole_plans := model["name"] == DEFAULT_MODEL) else model["hops"],
                whole_plans=whole_plans,
                plans=[plan["id"] for plan in plans],
                relabelled=[plan["id"] for plan in plans if plan["relabelled"] and model["reads_labels"]],
            )
        zones = sum(plan["zones"] for plan in due)
        if plans or due:
            scheme = Scheme.from_definition(model["scheme"])
            _stage(context, run.id, model["id"], source, scheme, due)
            with context.database.transaction() as tx:
                publishing.publish(tx, run.id, model["id"], zones)
                publishing.adopt_scheme(tx, context.name, scheme, plans)
                publishing.note_progress(tx, model["id"], plans)
            warn_of_strays(context, scheme)
        with context.database.transaction() as tx:
            needs_review = tx.value("predictions.to_review", dataset=context.name)
        result = PredictResult(model["id"], model["name"], zones, needs_review, model["calibrated"])
        run.counts = asdict(result)
    return result


def _choose_model(context: Context, options: PredictOptions) -> Row:
    current = promoted_model(context)
    asked = choose_scheme(context, options["classes"]) if "classes" in options else None
    if current and "using" not in options:
        if asked and speaks(current, asked):  # so that labels which arrive later do not choose another scheme
            with context.database.transaction() as tx:
                tx.run("datasets.choose_scheme", dataset=context.name, scheme=as_json(current["scheme"]))
        return current
    model = named_model(context, str(options["using"]))
    if asked and not speaks(model, asked):
        raise InputError(
            f"Model {model['id']} predicts other classes ({model['scheme']['name']}). "
            f"Train one in these first: zoneclf train --dataset {model['dataset']} --classes {options['classes']}"
        )
    if not current or current["dataset"] != context.name:  # a dataset with no model of its own keeps the borrowed one
        set_promoted(context, model["id"])
    if context.settings()["encoder_id"] is None:  # so that searches and its own training use the same vectors
        with context.database.transaction() as tx:
            tx.run(
                "datasets.store_reading", **model | {"dataset": context.name}, encoder_chosen=True, words_chosen=True
            )
    return model


def named_model(context: Context, name: str) -> Row:
    """Describe the model that `using` names."""
    if model := promoted_model(context, name):
        return model
    if name.isdecimal():
        return stored_model(context, int(name))
    raise InputError(f"There is no dataset {name!r} with a model. Train one: zoneclf train --dataset {name}")


def _stage(context: Context, run_id: int, model_id: int, source: GraphSource, scheme: Scheme, due: list[Row]) -> None:
    with context.database.transaction() as tx:
        tx.run("predictions.clear_abandoned", dataset=context.name)
    if due:
        from zoneclf.pipeline.predict_batch import Batch, predict_batch

        # A plan is never split, as a model may read all of it.
        groups = ([fid for plan in plans for fid in plan["fids"]] for plans in batches(due, "zones", BATCH_ZONES))
        tasks = [Batch(run_id, number, model_id, source, scheme, fids) for number, fids in enumerate(groups)]
        list(context.map("Predicting", predict_batch, tasks))
