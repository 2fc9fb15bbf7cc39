"""The evaluate stage."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from itertools import product
from typing import TYPE_CHECKING, Annotated, Unpack

from zoneclf.db import Row
from zoneclf.errors import InputError
from zoneclf.models.recipe import ModelRecipe
from zoneclf.models.registry import DEFAULT_MODEL, MODELS, setting_defaults
from zoneclf.options import checked
from zoneclf.pipeline import inputs
from zoneclf.pipeline.context import Context, as_json
from zoneclf.pipeline.train import FitOptions, recipe_for

if TYPE_CHECKING:
    from zoneclf.evaluation.fitting import FoldTask

log = logging.getLogger(__name__)

MOST_REPEATS = 100


class EvaluateOptions(FitOptions, total=False):
    """The options of `evaluate`."""

    model: Annotated[Sequence[str], f"A model, or all. Repeat it for several. Default: {DEFAULT_MODEL}."]
    words: Annotated[Sequence[int], "A word limit. Repeat it for several. Default: the dataset's."]
    folds: Annotated[int, "Default: 7."]
    repeats: Annotated[int, "How often the folds are drawn. Default: 3."]


def evaluate(context: Context, **options: Unpack[EvaluateOptions]) -> list[Row]:
    """Cross-validate models and word limits by region, all on the same folds. An interrupted study resumes."""
    from zoneclf.evaluation.fitting import fit_fold, forget_graph
    from zoneclf.evaluation.significance import paired_tests

    options = checked(options, EvaluateOptions)
    context.settings()
    with context.recorded("evaluate", options) as run:
        try:
            tasks = _tasks(context, options)
            fingerprints = [task.fingerprint for task in tasks]
            with context.database.transaction() as tx:
                fitted = set(tx.column("evaluations.fitted", fingerprints=fingerprints))
            list(context.map("Fitting folds", fit_fold, [task for task in tasks if task.fingerprint not in fitted]))
        finally:
            forget_graph()
        run.counts = {"folds": len(tasks), "fitted_before": len(fitted), "data_state": tasks[0].study.state}
        with context.database.transaction() as tx:
            tx.run("evaluations.finish", run_id=run.id, fingerprints=fingerprints)
            tests = paired_tests(tx.rows("evaluations.fold_scores", run_id=run.id))
            tx.run("evaluations.store_tests", tests=as_json([{"run_id": run.id, **test} for test in tests]))
            return tx.rows("evaluations.summary", run_id=run.id)


def _tasks(context: Context, options: EvaluateOptions) -> "list[FoldTask]":
    """List the fits: by word limit, so that each graph is loaded once, with models in turn for an even pace."""
    from zoneclf.evaluation.fitting import FoldTask, Study, study_graph
    from zoneclf.evaluation.folds import Folds

    recipes, wanted_folds, repeats = _recipes(options), options.get("folds", 7), options.get("repeats", 3)
    if wanted_folds < 2 or not 1 <= repeats <= MOST_REPEATS or min(options.get("words") or [1]) < 1:
        raise InputError(f"Evaluation takes 2 or more folds, 1 to {MOST_REPEATS} repeats, and word limits above 0.")
    if not inputs.label_counts(context):
        raise InputError(f"{context.name} has no labels to score against. Ingest with --label-field or --labels.")
    scheme, settings = inputs.choose_scheme(context, options.get("classes")), inputs.dataset_inputs(context)
    limits = dict.fromkeys(options.get("words") or [settings["words"]])
    sources = [inputs.refresh(context, settings | {"words": words}) for words in limits]
    studies = [Study(source, scheme, inputs.data_state(context)) for source in sources]
    folds = Folds.of(study_graph(context.database, studies[0]), wanted_folds)
    if folds.within_region:
        log.warning("Only one region has labels, so folds hold distinct texts. Other regions will score lower.")
    if folds.leaves_one_out and repeats > 1:
        log.info("Each of the %d folds leaves one out, so they are drawn once", folds.count)
        repeats = 1
    grid = product(studies, range(1, repeats + 1), range(1, folds.count + 1), recipes)
    classes = inputs.fingerprint(scheme.definition)
    return [
        FoldTask(
            study,
            recipe,
            *(place := (folds.count, repeat, fold)),
            inputs.fingerprint(study.state, settings | {"words": study.source.words}, classes, asdict(recipe), place),
        )
        for study, repeat, fold, recipe in grid
    ]


def _recipes(options: EvaluateOptions) -> list[ModelRecipe]:
    """Give each model the settings that it has. `MODEL.KEY=VALUE` is for that model alone."""
    names = [name.strip().lower() for name in options.get("model") or [DEFAULT_MODEL]]
    shared = recipe_for({key: value for key, value in options.items() if key != "model"})
    recipes = [
        replace(shared, model=name, settings=_own_settings(name, shared.settings))
        for name in dict.fromkeys(MODELS if "all" in names else names)
    ]
    used = {spelling for each in recipes for key in each.settings for spelling in (key, f"{each.model}.{key}")}
    if unused := sorted(shared.settings.keys() - used):
        known = dict.fromkeys(key for recipe in recipes for key in setting_defaults(recipe.model))
        raise InputError(f"None of these models has the setting {unused[0]!r}. They have: {', '.join(known)}.")
    for recipe in recipes:
        recipe.check()
    return recipes


def _own_settings(model: str, settings: Mapping[str, str]) -> dict[str, str]:
    found = {key: settings.get(f"{model}.{key}", settings.get(key)) for key in sorted(setting_defaults(model))}
    return {key: value for key, value in found.items() if value is not None}
