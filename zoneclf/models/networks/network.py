"""The training loop, with early stopping on held-out regions: the base of every neural network."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from math import ceil
from threading import Lock
from typing import Any

import numpy as np

from zoneclf.graph.arrays import NO_TEXT, Floats, Indices, ZoneGraph
from zoneclf.models.base import FitReport, HeldOut, State
from zoneclf.models.networks._tensorflow import tf
from zoneclf.models.networks.tiles import tiles
from zoneclf.models.networks.training import Batch, Body, Trainer
from zoneclf.models.settings import CheckedSettings, setting
from zoneclf.models.supervised import Supervised
from zoneclf.models.validation import copy_weights, held_out_rows

KEPT_ZONES = 32_768  # the batches of this many zones stay in memory from one epoch to the next
KEPT_TRAINERS = 16
INPUT_LENGTH = 4.0  # of a typical centred embedding; at their own length Adam needs several times the steps
USUAL_EPOCHS, USUAL_STEPS = 150, 400  # a large graph takes many steps an epoch, so it needs fewer epochs
MIN_STEPS = 60  # a few held-out regions can be so unlike the rest that their loss rises from the first step
MIN_IMPROVEMENT = 1e-3

# Takes the zones to classify. Gives the rows of `graph.vectors` that are read, and the body's `structure`.
Reader = Callable[[Indices], tuple[Indices, tuple[Any, ...]]]

_trainers_in_use = Lock()


@dataclass(frozen=True)
class NetworkSettings(CheckedSettings):
    """Settings of every network. `epochs` is a limit, and 0 chooses it by the size of the graph."""

    units: int = setting(16, 1, 4096)
    epochs: int = setting(0, 0, 100_000)
    patience: int = setting(15, 1, 100_000)
    learning_rate: float = setting(0.02, 1e-6, 1.0)
    dropout: float = setting(0.5, 0.0, 0.95)
    l2: float = setting(5e-3, 0.0, 1.0)
    batch_zones: int = setting(4096, 1, 10_000_000)
    skip: bool = True
    boundary_weights: bool = False


class Network(Supervised):
    """Finds the number of epochs on held-out regions, then trains for that many on all regions."""

    @staticmethod
    @abstractmethod
    def body(settings: Any, dimension: int, classes: int) -> Body:
        """Make the layers."""

    @abstractmethod
    def reader(self, graph: ZoneGraph) -> Reader:
        """Prepare to read batches from the graph."""

    def epochs(self, graph: ZoneGraph, batches: Batches) -> Iterator[float]:
        """Train from the start. Give the mean loss after each epoch."""
        trainer, random = self._trainer(graph), np.random.default_rng(self.seed)
        trainer.reset(random)
        for _ in range(self.settings.epochs or min(USUAL_EPOCHS, ceil(USUAL_STEPS / len(batches)))):
            order, seeds = random.permutation(len(batches)), random.integers(2**31, size=len(batches), dtype=np.int32)
            yield float(np.mean([trainer.step(batches[i], seed) for i, seed in zip(order, seeds, strict=True)]))

    def _fit(self, graph: ZoneGraph) -> FitReport:
        self.learned |= _scaling(graph)
        held_out = held_out_rows(graph, self.seed)
        with _trainers_in_use:
            epochs, report = self._trial(graph, held_out) if len(held_out) else (None, None)
            losses = list(islice(self.epochs(graph, Batches(self, graph, graph.labelled)), epochs))
            self.learned |= {f"weights_{i}": values for i, values in enumerate(self._trainer(graph).get_weights())}
        return report or FitReport(curves={"training_loss": losses})

    def _trial(self, graph: ZoneGraph, held_out: Indices) -> tuple[int, FitReport]:
        """Train without the held-out zones until their loss stops falling."""
        training = Batches(self, graph, np.setdiff1d(graph.labelled, held_out))
        validation = Batches(self, graph, held_out)
        curves: dict[str, list[float]] = {"training_loss": [], "validation_loss": []}
        best_loss = np.inf
        for epoch, training_loss in enumerate(self.epochs(graph, training), start=1):
            probabilities, loss = validation.apply(self._trainer(graph))
            curves["training_loss"].append(training_loss)
            curves["validation_loss"].append(loss)
            if (epoch - 1) * len(training) < MIN_STEPS or loss < best_loss - MIN_IMPROVEMENT:
                best_epoch, best_loss, best = epoch, loss, probabilities
            elif epoch - best_epoch >= self.settings.patience:
                break
        return best_epoch, FitReport(HeldOut(held_out, best), curves)

    def _predict(self, graph: ZoneGraph, rows: Indices) -> Floats:
        with _trainers_in_use:
            trainer = self._trainer(graph)
            trainer.set_weights([self.learned[f"weights_{i}"] for i in range(len(trainer.variables))])
            distinct, places = np.unique(rows, return_inverse=True)
            return Batches(self, graph, distinct).apply(trainer)[0][places]

    def _trainer(self, graph: ZoneGraph) -> Trainer:
        return _shared_trainer(self.body, self.settings, graph.vectors.shape[1], len(graph.classes))


class Batches:
    """Ascending `rows` as batches of nearby zones, each made when it is needed. Their mean loss is that of all."""

    def __init__(self, network: Network, graph: ZoneGraph, rows: Indices) -> None:
        self._graph, self._rows, self._learned = graph, rows, network.learned
        self._read = network.reader(graph)
        self._places = [np.searchsorted(rows, tile) for tile in tiles(graph, rows, network.settings.batch_zones)]
        weights = copy_weights(graph, rows)
        self._weights = weights * np.float32(len(self) / weights.sum())
        self._room = KEPT_ZONES // network.settings.batch_zones or 1
        self._kept: dict[int, Batch] = {}

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, number: int) -> Batch:
        batch = self._kept.get(number) or self._make(self._places[number])
        if number < self._room:
            self._kept[number] = batch
        return batch

    def apply(self, trainer: Trainer) -> tuple[Floats, float]:
        """Give the probabilities of all the rows, and their loss."""
        probabilities = np.empty((len(self._rows), len(self._graph.classes)), dtype=np.float32)
        losses = np.empty(len(self))
        for number, places in enumerate(self._places):
            probabilities[places], losses[number] = trainer.apply(self[number])
        return probabilities, float(losses.mean())

    def _make(self, places: Indices) -> Batch:
        rows = self._rows[places]
        texts, structure = self._read(rows)
        vectors = (self._graph.vectors[texts] - self._learned["centre"]) * self._learned["scale"]
        vectors[texts == NO_TEXT] = 0
        arrays = Batch(vectors.T, structure, self._graph.labels[rows].astype(np.int32), self._weights[places])
        batch: Batch = tf.nest.map_structure(tf.constant, arrays)
        return batch


@lru_cache(KEPT_TRAINERS)
def _shared_trainer(body: Callable[[Any, int, int], Body], settings: Any, dimension: int, classes: int) -> Trainer:
    """Tracing takes longer than a fit, so models of one shape take turns on one trainer."""
    return Trainer(body(settings, dimension, classes), classes, settings)


def _scaling(graph: ZoneGraph) -> State:
    """Find the part that the training texts share, and the factor that brings the rest to `INPUT_LENGTH`."""
    used = np.zeros(len(graph.vectors), dtype=np.float32)
    used[graph.text_rows[graph.labelled]] = 1
    used[NO_TEXT] = 0
    centre = used @ graph.vectors / max(used.sum(), np.float32(1))
    spread = max(1 - float(centre @ centre), 0.01) ** 0.5  # the vectors are of unit length
    return {"centre": centre, "scale": np.array([INPUT_LENGTH / spread], dtype=np.float32)}
