"""All stages in a row, from files to predictions."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal, Unpack

from zoneclf.embedding.sources import full_name
from zoneclf.embedding.store import revision_of
from zoneclf.errors import InputError
from zoneclf.ingest.options import IngestOptions
from zoneclf.ingest.reports import IngestResult
from zoneclf.ingest.sources import Files, arguments
from zoneclf.knowledge.schemes import load_scheme
from zoneclf.options import checked, flag, pick
from zoneclf.pipeline import inputs
from zoneclf.pipeline.classes import is_from_labels
from zoneclf.pipeline.context import Context
from zoneclf.pipeline.embed import EmbedOptions, embed_for, refresh_embeddings
from zoneclf.pipeline.graph import GraphOptions, checked_rule, graph, refresh_shapes
from zoneclf.pipeline.ingest import ingest, ingest_edited
from zoneclf.pipeline.models import last_requested_model, promoted_model
from zoneclf.pipeline.predict import PredictOptions, PredictResult, named_model, predict_as_is
from zoneclf.pipeline.retraining import due_for_run, recipe_for
from zoneclf.pipeline.train import TrainOptions, TrainResult, carry_out


class RunOptions(IngestOptions, GraphOptions, EmbedOptions, TrainOptions, PredictOptions, total=False):
    """The options of the five stages, and when to train again."""

    retrain: Annotated[
        Literal["when-due", "on-change", "never"],
        "when-due (the default): when labels or the knowledge change. on-change: after any change.",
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
    """Ingest files, and bring the graph, the embeddings, the model and the predictions up to date.

    With no files, it reads again those of the stored plans that have been edited.
    """
    options = checked(options, RunOptions)
    check_early(options)
    _check_model(context, options)
    with context.locked():
        ingested = _ingest(context, files, pick(options, IngestOptions))
        linking = partial(graph, context, **pick(options, GraphOptions))
        inputs.side_by_side(partial(_embed, context, options), linking, partial(refresh_shapes, context))
        due = due_for_run(context, options)
        trained = carry_out(context, due) if due else None
        return RunResult(ingested, trained, predict_as_is(context, pick(options, PredictOptions)))


def check_early(options: RunOptions) -> None:
    """Refuse a mistake in a late stage's options before an early stage has changed anything."""
    if "using" in options and (clash := options.keys() & {"model", "setting", "seed", "review_level"}):
        raise InputError(f"--using takes a trained model, so {flag(min(clash))} has no effect. Drop one.")
    recipe_for(options)
    if "classes" in options and not is_from_labels(options["classes"]):
        load_scheme(options["classes"])
    checked_rule(pick(options, GraphOptions))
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
        if not last or recipe_for(options, last) != recipe_for({}, last):  # as checking loads the model's libraries
            recipe_for(options, last).check()


def _ingest(context: Context, files: Files, options: IngestOptions) -> IngestResult | None:
    if arguments(files):
        return ingest(context, files, **options)
    edited, supplied = ingest_edited(context), ingest(context, **options) if options else None
    return edited + supplied if edited and supplied else edited or supplied


def _embed(context: Context, options: RunOptions) -> None:
    """Embed for the model that is expected to predict. If another does, its stage catches up."""
    last, given = last_requested_model(context), pick(options, EmbedOptions)
    model = named_model(context, str(options["using"])) if "using" in options else promoted_model(context)
    if given or not model:
        embed_for(context, None if "using" in options else recipe_for(options, last).model, given)
    elif "model" not in options:
        refresh_embeddings(context, model["encoder_id"], model["words"])
