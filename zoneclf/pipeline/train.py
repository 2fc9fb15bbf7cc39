"""The train stage."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict, Unpack

from zoneclf.models.registry import MODELS
from zoneclf.options import between, checked
from zoneclf.pipeline import inputs
from zoneclf.pipeline.classes import choose_scheme, warn_of_strays
from zoneclf.pipeline.context import Context, as_json
from zoneclf.pipeline.models import is_no_worse, promoted_model, stored_model
from zoneclf.pipeline.retraining import Training, recipe_for, teachers, trained_before
from zoneclf.progress import track


class SchemeOptions(TypedDict, total=False):
    """The choice of classes."""

    classes: Annotated[
        str | Path, "landuse8, zoning, hilucs, labels or a TOML file. Default: as before, or as the first labels are."
    ]


class FitOptions(SchemeOptions, total=False):
    """What steers a fit."""

    setting: Annotated[Sequence[str | Mapping[str, Any]], "A model's setting as KEY=VALUE. Repeat it for several."]
    seed: Annotated[int, "Default: 0.", between(0, 2**31 - 1)]
    review_level: Annotated[
        float, "How often the zones that need no review must be right. Default: 0.95.", between(0.001, 0.9999)
    ]


class TrainOptions(FitOptions, total=False):
    """The options of `train`."""

    model: Annotated[str, f"One of: {', '.join(MODELS)}. Default: auto."]
    promote: Annotated[Literal["always", "if-no-worse", "never"], "Whether `predict` is to use the new model."]


@dataclass(frozen=True)
class TrainResult:
    """`trained` is false if the same zones and options had given this model before."""

    model_id: int
    model: str
    scheme: str
    labelled_zones: int
    held_out_f1_macro: float | None
    calibrated: bool
    trained: bool
    promoted: bool


def train(context: Context, **options: Unpack[TrainOptions]) -> TrainResult:
    """Fit a model on the dataset's labels, store it and promote it. The default model also works with no labels."""
    options = checked(options, TrainOptions)
    warn_of_strays(context, choose_scheme(context, options.get("classes")))
    return carry_out(context, Training(recipe_for(options), options.get("classes"), options.get("promote", "always")))


def carry_out(context: Context, training: Training) -> TrainResult:
    """Run the stage. A model that the same zones and options gave before is not fitted again."""
    recipe, classes, promote = training.recipe, training.classes, training.promote
    context.settings()
    with context.recorded("train", {**asdict(recipe), "classes": classes, "promote": promote}) as run:
        scheme, taught_by = choose_scheme(context, classes), teachers(context, recipe.model)
        fingerprint, known = trained_before(context, training, scheme)
        if (model_id := known) is None:
            from zoneclf.pipeline.model_fitting import fit_and_store

            recipe.check()
            source = inputs.refresh(context, inputs.for_model(context, recipe.model))
            with track(f"Training {recipe.model}"):
                model_id = fit_and_store(context.database, source, scheme, recipe, fingerprint, taught_by)
        model, current = stored_model(context, model_id), promoted_model(context)
        if promote == "never" or (training.scheduled and model["requested_at"]):
            promoted = False
        else:
            promoted = promote == "always" or not current or is_no_worse(context, model, current)
        with context.database.transaction() as tx:
            tx.run("models.note_request", model_id=model_id, run_id=run.id)
            if promoted:
                tx.run("models.promote", dataset=context.name, model_id=model_id)
                tx.run("datasets.store_reading", **model, encoder_chosen=False, words_chosen=False)
            if promoted and classes is not None:
                tx.run("datasets.choose_scheme", dataset=context.name, scheme=as_json(scheme.definition))
        scores = {key: model[key] for key in ("labelled_zones", "held_out_f1_macro", "calibrated")}
        result = TrainResult(model_id, recipe.model, scheme.name, **scores, trained=known is None, promoted=promoted)
        run.counts = asdict(result)
    return result
