"""The one place that decides whether to train. `run`, `predict` and a dry run all ask here."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from zoneclf.db import Row
from zoneclf.knowledge.schemes import Scheme
from zoneclf.models.recipe import ModelRecipe, read_settings
from zoneclf.models.registry import knowledge_digest
from zoneclf.pipeline import inputs
from zoneclf.pipeline.classes import choose_scheme, label_counts
from zoneclf.pipeline.context import Context
from zoneclf.pipeline.models import last_requested_model, promoted_model

DUE_AFTER_SHARE = 0.1  # of labelled zones, that new plans must add


@dataclass(frozen=True)
class Training:
    """A training to be done. `scheduled` keeps it from promoting again a model that someone has rolled back."""

    recipe: ModelRecipe
    classes: str | Path | None
    promote: str
    scheduled: bool = False


def recipe_for(options: Mapping[str, Any], earlier: Row | None = None) -> ModelRecipe:
    """Read a recipe from options. What they leave open is as for an `earlier` model, or at its default."""
    recipe = ModelRecipe(**earlier["options"]) if earlier else ModelRecipe()
    model = options.get("model", recipe.model).strip().lower()
    kept = recipe.settings if model == recipe.model else {}
    return replace(
        recipe,
        model=model,
        settings=read_settings(options["setting"]) if "setting" in options else kept,
        **{key: options[key] for key in ("seed", "review_level") if key in options},
    )


def due_for_run(context: Context, options: Mapping[str, Any]) -> Training | None:
    """Train if there is no model, if another is asked for, or if what it learned from has changed."""
    if "using" in options:
        return None
    last, classes, when = last_requested_model(context), options.get("classes"), options.get("retrain", "when-due")
    recipe = recipe_for(options, last)
    if promoted_model(context) is None or (last is None and options.keys() & {"model", "setting"}):
        return Training(recipe, classes, "always")
    if when == "never":
        return None
    if last is None:  # a borrowed model stays
        return None if options.get("promote") == "never" else due_for_predict(context, options)
    scheme = choose_scheme(context, classes)
    if recipe != recipe_for({}, last) or not inputs.are_as_for(context, last) or not speaks(last, scheme):
        return Training(recipe, classes, options.get("promote", "always"))
    if _teachers_changed(context, last):  # the old model may hold what has been withdrawn, whatever its score
        return Training(recipe, classes, options.get("promote", "always"), scheduled=True)
    if when == "on-change" or _labels_have_grown(context, last, scheme):
        return Training(recipe, classes, options.get("promote", "if-no-worse"), scheduled=True)
    return None if options.get("promote") == "never" else due_for_predict(context, options)


def due_for_predict(context: Context, options: Mapping[str, Any]) -> Training | None:
    """Train only if there is no model, or it has other classes than are asked for."""
    current, classes = promoted_model(context), options.get("classes")
    if "using" in options or (current and (classes is None or speaks(current, choose_scheme(context, classes)))):
        return None
    return Training(recipe_for({}, current if label_counts(context) else None), classes, "always")


def speaks(model: Row, scheme: Scheme) -> bool:
    """Tell whether a model predicts the classes of a scheme."""
    return Scheme.from_definition(model["scheme"]) == scheme


def trained_before(context: Context, training: Training, scheme: Scheme) -> tuple[str, int | None]:
    """Give a training's fingerprint, and the id of the model that it gave before, if any."""
    name = training.recipe.model
    parts = inputs.data_state(context), inputs.for_model(context, name), scheme.definition, asdict(training.recipe)
    fingerprint = inputs.fingerprint(*parts, knowledge_digest(name))
    with context.database.transaction() as tx:
        return fingerprint, tx.value("models.find", dataset=context.name, fingerprint=fingerprint)


def teachers(context: Context, model: str, last_plan_id: int | None = None) -> str:
    """Describe what a model learns from: the last plan's id, the labels of the plans up to it, and the knowledge."""
    with context.database.transaction() as tx:
        (labels,) = tx.rows("datasets.label_digest", dataset=context.name, last_plan_id=last_plan_id)
    return f"{labels['last_plan_id']} {labels['digest']} {knowledge_digest(model)}"


def _teachers_changed(context: Context, model: Row) -> bool:
    """Tell whether the knowledge or any label has changed. The labels that a later plan came with do not count."""
    taught_by = model["taught_by"]
    if not taught_by or taught_by != teachers(context, model["name"], last_plan_id := int(taught_by.split()[0])):
        return True
    with context.database.transaction() as tx:
        reviewed = tx.value("reviews.since_model", dataset=context.name, model_id=model["id"])
        return bool(reviewed or tx.value("datasets.relabelled", dataset=context.name, after_plan_id=last_plan_id))


def _labels_have_grown(context: Context, model: Row, scheme: Scheme) -> bool:
    labelled = sum(zones for label, zones in label_counts(context).items() if scheme.translate(label))
    return bool(abs(labelled - model["labelled_zones"]) > DUE_AFTER_SHARE * model["labelled_zones"])
