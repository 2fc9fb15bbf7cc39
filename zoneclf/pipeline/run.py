"""All stages in a row, from files to predictions."""

from dataclasses import dataclass
from typing import Annotated, Literal, Unpack

from zoneclf.db import Row
from zoneclf.embedding.sources import full_name
from zoneclf.embedding.store import revision_of
from zoneclf.errors import InputError
from zoneclf.ingest.options import IngestOptions
from zoneclf.ingest.reports import IngestResult
from zoneclf.ingest.sources import Files
from zoneclf.knowledge.schemes import Scheme, load_scheme
from zoneclf.models.recipe import ModelRecipe
from zoneclf.options import checked, pick
from zoneclf.pipeline import inputs
from zoneclf.pipeline.context import Context
from zoneclf.pipeline.embed import EmbedOptions, checked_words, embed
from zoneclf.pipeline.graph import GraphOptions, checked_rule, graph
from zoneclf.pipeline.ingest import ingest
from zoneclf.pipeline.models import last_requested_model, promoted_model
from zoneclf.pipeline.predict import PredictOptions, PredictResult, named_model, predict
from zoneclf.pipeline.train import TrainOptions, TrainResult, recipe_for, train_recipe

DUE_AFTER_SHARE = 0.1  # of labelled zones gained or lost


class RunOptions(IngestOptions, GraphOptions, EmbedOptions, TrainOptions, PredictOptions, total=False):
    """The options of the five stages, and when to train again."""

    retrain: Annotated[
        Literal["when-due", "on-change", "never"],
        "when-due (the default): after a review, or a tenth more or fewer labels. on-change: after any change.",
    ]


@dataclass(frozen=True)
class RunResult:
    """What the stages did. `train` is None if the promoted model still served."""

    ingest: IngestResult | None
    train: TrainResult | None
    predict: PredictResult

    @property
    def exit_status(self) -> int:
        """2 if a file failed, though the others went through."""
        return self.ingest.exit_status if self.ingest else 0


def run(context: Context, files: Files = (), **options: Unpack[RunOptions]) -> RunResult:
    """Ingest files, and bring the graph, the embeddings, the model and the predictions up to date."""
    options = checked(options, RunOptions)
    check_early(options)
    _check_model(context, options)
    with context.locked():
        ingest_options = pick(options, IngestOptions)
        ingested = ingest(context, files, **ingest_options) if files or ingest_options else None
        graph(context, **pick(options, GraphOptions))
        if embed_options := pick(options, EmbedOptions):  # else the model says which embeddings it needs
            embed(context, **embed_options)
        due = due_training(context, options)
        trained = train_recipe(context, **due) if due else None
        predict_options = pick(options, PredictOptions)
        if "using" not in options and "never" in (options.get("retrain"), options.get("promote")):
            predict_options.pop("classes", None)  # or predict would train and promote a model in them
        return RunResult(ingested, trained, predict(context, **predict_options))


def check_early(options: RunOptions) -> None:
    """Refuse a mistake in a late stage's options before an early stage has changed anything."""
    if "using" in options and (clash := options.keys() & {"model", "setting", "seed", "review_level"}):
        raise InputError(f"--using takes a trained model, so --{min(clash).replace('_', '-')} has no effect. Drop one.")
    recipe_for(options)
    if "classes" in options:
        load_scheme(options["classes"])
    checked_rule(pick(options, GraphOptions))
    if "words" in options:
        checked_words(options["words"])
    if "encoder" in options:
        full_name(str(options["encoder"]))


def _check_model(context: Context, options: RunOptions) -> None:
    """Do the same for the options that depend on stored models and encoders."""
    if "encoder" in options:
        revision_of(context.database, full_name(str(options["encoder"])))
    if "using" in options:
        named_model(context, str(options["using"]))
    if "setting" in options:
        last = last_requested_model(context)
        earlier = ModelRecipe(**last["options"]) if last else None
        if (recipe := recipe_for(options, earlier)) != earlier:  # as checking loads the model's libraries
            recipe.check()


def due_training(context: Context, options: RunOptions) -> Row | None:
    """Give `train_recipe`'s arguments if there is no model or another is asked for. A newer one must be no worse."""
    if "using" in options:
        return None
    last, classes, when = last_requested_model(context), options.get("classes"), options.get("retrain", "when-due")
    earlier = ModelRecipe(**last["options"]) if last else None
    recipe = recipe_for(options, earlier)
    training = {"recipe": recipe, "classes": classes}
    if promoted_model(context) is None or (last is None and options.keys() & {"model", "setting"}):
        return training | {"promote": "always"}
    if last is None or when == "never":  # a borrowed model stays
        return None
    scheme, settings = inputs.choose_scheme(context, classes), inputs.dataset_inputs(context)
    same_inputs = all(last[key] == value for key, value in settings.items())
    if not (recipe == earlier and same_inputs and scheme == Scheme.from_definition(last["scheme"])):
        return training | {"promote": options.get("promote", "always")}
    if when == "on-change" or _labels_moved(context, last, scheme):
        return training | {"promote": options.get("promote", "if-no-worse"), "only_if_new": True}
    return None


def _labels_moved(context: Context, model: Row, scheme: Scheme) -> bool:
    labelled = sum(zones for label, zones in inputs.label_counts(context).items() if scheme.translate(label))
    with context.database.transaction() as tx:
        reviewed = tx.value("reviews.since_model", dataset=context.name, model_id=model["id"])
    return bool(reviewed or abs(labelled - model["labelled_zones"]) > DUE_AFTER_SHARE * model["labelled_zones"])
