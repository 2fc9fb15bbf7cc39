"""`zoneclf models`: stored models over time."""

from typing import Annotated

import typer

from zoneclf.cli.app import command, group
from zoneclf.db import Row
from zoneclf.pipeline import Dataset

models = group("models", "List, compare, promote and roll back models.")

_now_promoted = "Model {} is promoted. `zoneclf predict` applies it.".format


@command(models, name="list")
def list_models(dataset: Dataset) -> list[Row]:
    """List a dataset's models."""
    return dataset.models()


@command(models)
def compare(dataset: Dataset, first: int, second: int) -> list[Row]:
    """Score two models, given by id, on held-out regions."""
    return dataset.compare(first, second)


@command(models, text=_now_promoted)
def promote(dataset: Dataset, model_id: int) -> int:
    """Make a model the one that predict uses."""
    return dataset.promote(model_id)


@command(models, text=_now_promoted)
def rollback(dataset: Dataset) -> int:
    """Go back to the model that was promoted before."""
    return dataset.rollback()


@command(text="Removed {} earlier predictions.".format)
def prune(
    dataset: Dataset, keep_days: Annotated[float, typer.Option(help="Keep those replaced within so many days.")]
) -> int:
    """Remove predictions that later ones have replaced."""
    return dataset.prune(keep_days)
