"""`zoneclf graph`, `embed`, `train`, `predict` and `evaluate`."""

from typing import Unpack

from zoneclf.cli.app import command
from zoneclf.db import Row
from zoneclf.pipeline import Dataset
from zoneclf.pipeline.embed import Embedded, EmbedOptions
from zoneclf.pipeline.evaluate import EvaluateOptions
from zoneclf.pipeline.graph import GraphOptions, GraphResult
from zoneclf.pipeline.predict import PredictOptions, PredictResult
from zoneclf.pipeline.train import TrainOptions, TrainResult


@command()
def graph(dataset: Dataset, **options: Unpack[GraphOptions]) -> GraphResult:
    """Find each zone's neighbours and the length of boundary that they share."""
    return dataset.graph(**options)


@command()
def embed(dataset: Dataset, **options: Unpack[EmbedOptions]) -> Embedded:
    """Encode each distinct text that has no vector yet."""
    return dataset.embed(**options)


@command()
def train(dataset: Dataset, **options: Unpack[TrainOptions]) -> TrainResult:
    """Fit a model, store it, and promote it for predict."""
    return dataset.train(**options)


@command()
def predict(dataset: Dataset, **options: Unpack[PredictOptions]) -> PredictResult:
    """Bring the predictions up to date. Trains only if there is no model."""
    return dataset.predict(**options)


@command()
def evaluate(dataset: Dataset, **options: Unpack[EvaluateOptions]) -> list[Row]:
    """Cross-validate models and word limits by region."""
    return dataset.evaluate(**options)
