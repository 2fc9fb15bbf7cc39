"""The train stage."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict, Unpack

from zoneclf.knowledge.schemes import Scheme, load_scheme
from zoneclf.models.recipe import ModelRecipe, read_settings
from zoneclf.models.registry import MODELS
from zoneclf.options import checked
from zoneclf.pipeline import inputs
from zoneclf.pipeline.context import Context, as_json
from zoneclf.pipeline.models import is_no_worse, promoted_model, stored_model
from zoneclf.progress import track


class SchemeOptions(TypedDict, total=False):
    """The choice of classes."""

    classes: Annotated[str | Path, "landuse8, hilucs or a TOML file. Default: as last given, else as the labels are."]


class FitOptions(SchemeOptions, total=False):
    """What steers a fit."""

    setting: Annotated[Sequence[str | Mapping[str, Any]], "A model's setting as KEY=VALUE. Repeat it for several."]
    seed: Annotated[int, "Default: 0."]
    review_level: Annotated[float, "How often the zones that need no review must be right. Default: 0.95."]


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
    return train_recipe(context, recipe_for(options), options.get("classes"), options.get("promote", "always"))


def recipe_for(options: Mapping[str, Any], earlier: ModelRecipe | None = None) -> ModelRecipe:
    """Read a recipe from options. What they leave open is as in an `earlier` recipe, or at its default."""
    recipe = earlier or ModelRecipe()
    model = options.get("model", recipe.model).strip().lower()
    kept = recipe.settings if model == recipe.model else {}
    return replace(
        recipe,
        model=model,
        settings=read_settings(options["setting"]) if "setting" in options else kept,
        **{key: options[key] for key in ("seed", "review_level") if key in options},
    )


def train_recipe(
    context: Context, recipe: ModelRecipe, classes: str | Path | None, promote: str, *, only_if_new: bool = False
) -> TrainResult:
    """Run the stage. `only_if_new` keeps a schedule from promoting again a model that someone has rolled back."""
    context.settings()
    with context.recorded("train", {**asdict(recipe), "classes": classes, "promote": promote}) as run:
        scheme = inputs.choose_scheme(context, classes)
        fingerprint, known = find_trained(context, recipe, scheme)
        model_id = known
        if known is None:
            from zoneclf.prediction.training import train_and_store

            recipe.check()
            source = inputs.refresh(context, inputs.dataset_inputs(context))
            with track(f"Training {recipe.model}"):
                model_id = train_and_store(context.database, source, scheme, recipe, fingerprint)
        model, current = stored_model(context, model_id), promoted_model(context)
        if promote == "never" or (only_if_new and model["requested_at"]):
            promoted = False
        else:
            promoted = promote == "always" or not current or is_no_worse(context, model, current)
        with context.database.transaction() as tx:
            tx.run("models.note_request", model_id=model_id, run_id=run.id)
            if promoted:
                tx.run("models.promote", dataset=context.name, model_id=model_id)
            if promoted and classes is not None:
                tx.run("datasets.choose_scheme", dataset=context.name, scheme=as_json(scheme.definition))
        scores = {key: model[key] for key in ("labelled_zones", "held_out_f1_macro", "calibrated")}
        result = TrainResult(model_id, recipe.model, scheme.name, **scores, trained=known is None, promoted=promoted)
        run.counts = asdict(result)
    return result


def find_trained(context: Context, recipe: ModelRecipe, scheme: Scheme) -> tuple[str, Any]:
    """Give a training's fingerprint, and the id of the model that it gave before, if any."""
    parts = inputs.data_state(context), inputs.dataset_inputs(context), scheme.definition, asdict(recipe)
    fingerprint = inputs.fingerprint(*parts)
    with context.database.transaction() as tx:
        return fingerprint, tx.value("models.find", dataset=context.name, fingerprint=fingerprint)


def same_scheme(model: Mapping[str, Any], classes: str | Path | None) -> bool:
    """Tell whether a model speaks the classes that are asked for, if any are."""
    return classes is None or load_scheme(classes) == Scheme.from_definition(model["scheme"])
