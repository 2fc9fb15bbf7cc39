"""The evaluate stage."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from itertools import product
from typing import TYPE_CHECKING, Annotated, Unpack

from zoneclf.db import Row
from zoneclf.errors import InputError
from zoneclf.models.recipe import ModelRecipe
from zoneclf.models.registry import DEFAULT_MODEL, MODELS, knowledge_digest, setting_defaults
from zoneclf.options import between, checked
from zoneclf.pipeline import inputs
from zoneclf.pipeline.classes import choose_scheme, label_counts, warn_of_strays
from zoneclf.pipeline.context import Context, as_json
from zoneclf.pipeline.embed import Words
from zoneclf.pipeline.retraining import recipe_for
from zoneclf.pipeline.train import FitOptions

if TYPE_CHECKING:
    from zoneclf.evaluation.fitting import FoldTask

log = logging.getLogger(__name__)


class EvaluateOptions(FitOptions, total=False):
    """The options of `evaluate`."""

    model: Annotated[Sequence[str], f"A model, or all. Repeat it for several. Default: {DEFAULT_MODEL}."]
    words: Annotated[
        Sequence[Words], "A word limit. Repeat it for several. Default: the dataset's, or the models' own."
    ]
    folds: Annotated[int, "Default: 7.", between(2, 1000)]
    repeats: Annotated[int, "How often the folds are drawn. Default: 3.", between(1, 100)]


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
    if not label_counts(context):
        raise InputError(f"{context.name} has no labels to score against. Ingest with --label-field or --labels.")
    warn_of_strays(context, scheme := choose_scheme(context, options.get("classes")))
    own = {recipe.model: inputs.for_model(context, recipe.model) for recipe in recipes}
    # Each model keeps its own encoder. They share a word limit, so that they can be compared.
    limits = dict.fromkeys(options.get("words") or [max(each["words"] for each in own.values())])
    state, studies = inputs.data_state(context), defaultdict(list)
    for words, recipe in product(limits, recipes):
        studies[Study(inputs.refresh(context, own[recipe.model] | {"words": words}), scheme, state)].append(recipe)
    folds = Folds.of(study_graph(context.database, next(iter(studies))), wanted_folds)
    if folds.within_region:
        log.warning("Only one region has labels, so folds hold distinct texts. Other regions will score lower.")
    if folds.leaves_one_out and repeats > 1:
        log.info("Each of the %d folds leaves one out, so they are drawn once", folds.count)
        repeats = 1
    classes = inputs.fingerprint(scheme.definition)
    return [
        FoldTask(
            study,
            recipe,
            *(place := (folds.count, repeat, fold)),
            inputs.fingerprint(
                state, asdict(study.source), classes, asdict(recipe), knowledge_digest(recipe.model), place
            ),
        )
        for study, readers in studies.items()
        for repeat, fold, recipe in product(range(1, repeats + 1), range(1, folds.count + 1), readers)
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
