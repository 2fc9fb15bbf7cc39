"""The predict stage."""

from dataclasses import asdict, dataclass
from typing import Annotated, Unpack

from zoneclf.db import Row
from zoneclf.errors import InputError
from zoneclf.graph.source import GraphSource
from zoneclf.knowledge.schemes import Scheme
from zoneclf.models.recipe import ModelRecipe
from zoneclf.options import checked
from zoneclf.pipeline import inputs
from zoneclf.pipeline.batching import batches
from zoneclf.pipeline.context import Context, as_json
from zoneclf.pipeline.models import promoted_model, set_promoted, stored_model
from zoneclf.pipeline.train import SchemeOptions, same_scheme, train_recipe
from zoneclf.prediction import publishing

BATCH_ZONES = 25_000


class PredictOptions(SchemeOptions, total=False):
    """The options of `predict`."""

    using: Annotated[str | int, "Another dataset, for its promoted model, or a model's id."]


@dataclass(frozen=True)
class PredictResult:
    """The counts are of the zones that this run had to predict."""

    model_id: int
    model: str
    predicted_zones: int
    needs_review: int
    calibrated: bool


def predict(context: Context, **options: Unpack[PredictOptions]) -> PredictResult:
    """Predict the zones that are new, have changed or read one that has. Train first only if there is no model."""
    options = checked(options, PredictOptions)
    context.settings()
    with context.recorded("predict", options) as run:
        model = _choose_model(context, options)
        source = inputs.refresh(context, model)
        with context.database.transaction(snapshot=True) as tx:
            plans = tx.rows("predictions.stale_plans", dataset=context.name, model_id=model["id"])
            due = tx.rows(
                "predictions.due",
                **asdict(source),
                model_id=model["id"],
                hops=model["hops"],
                plans=[plan["id"] for plan in plans],
                relabelled=[plan["id"] for plan in plans if plan["relabelled"] and model["reads_labels"]],
            )
        zones, needs_review = sum(plan["zones"] for plan in due), 0
        if plans or due:
            scheme = Scheme.from_definition(model["scheme"])
            _stage(context, run.id, model["id"], source, scheme, due)
            with context.database.transaction() as tx:
                needs_review = publishing.publish(tx, run.id, model["id"], zones)
                publishing.adopt_scheme(tx, context.name, scheme, plans)
                publishing.note_progress(tx, model["id"], plans)
        result = PredictResult(model["id"], model["name"], zones, needs_review, model["calibrated"])
        run.counts = asdict(result)
    return result


def _choose_model(context: Context, options: PredictOptions) -> Row:
    current, classes = promoted_model(context), options.get("classes")
    if "using" not in options:
        if current and same_scheme(current, classes):
            if classes is not None:  # so that labels which arrive later do not choose another scheme
                with context.database.transaction() as tx:
                    tx.run("datasets.choose_scheme", dataset=context.name, scheme=as_json(current["scheme"]))
            return current
        recipe = ModelRecipe(**current["options"]) if current and inputs.label_counts(context) else ModelRecipe()
        return stored_model(context, train_recipe(context, recipe, classes, "always").model_id)
    model = named_model(context, str(options["using"]))
    if not same_scheme(model, classes):
        raise InputError(
            f"Model {model['id']} predicts other classes ({model['scheme']['name']}). "
            f"Train one in these first: zoneclf train --dataset {model['dataset']} --classes {classes}"
        )
    if not current or current["dataset"] != context.name:  # a dataset with no model of its own keeps the borrowed one
        set_promoted(context, model["id"])
    if context.settings()["encoder_id"] is None:  # so that searches and its own training use the same vectors
        with context.database.transaction() as tx:
            tx.run("embeddings.store_settings", **model | {"dataset": context.name})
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
        from zoneclf.prediction.batches import Batch, predict_batch

        # A plan is never split, as a model may read all its labels.
        groups = (",".join(plan["fids"] for plan in plans) for plans in batches(due, "zones", BATCH_ZONES))
        tasks = [Batch(run_id, number, model_id, source, scheme, fids) for number, fids in enumerate(groups)]
        list(context.map("Predicting", predict_batch, tasks))
