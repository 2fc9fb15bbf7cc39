"""The one interface that every model implements."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zoneclf.graph.arrays import Floats, Indices, ZoneGraph

if TYPE_CHECKING:
    from zoneclf.knowledge.schemes import Scheme

State = dict[str, NDArray[Any]]


def nested(name: str, part: State) -> State:
    """Put a part's state under its name, to store it within a larger one."""
    return {f"{name}.{key}": array for key, array in part.items()}


def part_of(state: Mapping[str, NDArray[Any]], name: str) -> State:
    """Take back what `nested` gave."""
    return {key.removeprefix(f"{name}."): state[key] for key in state if key.startswith(f"{name}.")}


@dataclass(frozen=True)
class HeldOut:
    """Predictions for labelled training zones, each made by a model that was not fitted on that zone's region."""

    rows: Indices
    probabilities: Floats


@dataclass(frozen=True)
class FitReport:
    """What a fit leaves besides the model."""

    held_out: HeldOut | None = None  # None where the labels do not span two regions
    curves: dict[str, list[float]] = field(default_factory=dict)  # "training_loss", "validation_loss": one value a step
    calibrated: bool = False  # before any held-out zone: the knowledge's own calibration holds


class Explanation(NamedTuple):
    """Why some zones have their class. `doubt` sends them to review whatever the confidence."""

    evidence: str | None = None
    further_classes: tuple[str, ...] = ()
    hilucs: tuple[str, ...] = ()
    doubt: str | None = None
    why_no_class: str = "nothing tells its use"


@dataclass(frozen=True)
class Answers:
    """What a model says of some zones. `no_class` is the probability that none of the classes is the zone's."""

    probabilities: Floats
    no_class: Floats
    explanations: Sequence[Explanation]
    explanation_of_zone: Indices


class Model(ABC):
    """A classifier of zones.

    `Settings` is a frozen dataclass of int, float, bool and str fields, each with a default.
    """

    Settings: ClassVar[type[Any]]
    reads_neighbour_labels: ClassVar[bool] = False  # evaluation shows it the test zones' neighbours' true labels
    reads_plans: ClassVar[bool] = False  # a prediction reads the zone's whole plan, labels included

    def __init__(self, settings: Any, seed: int) -> None:
        """Make an unfitted model."""
        self.settings = settings
        self.seed = seed

    @property
    @abstractmethod
    def hops(self) -> int:
        """How far a prediction reads: it is the same in any batch that holds all zones within this many edges."""

    @abstractmethod
    def fit(self, graph: ZoneGraph, scheme: Scheme) -> FitReport:
        """Learn from the labelled zones. `graph.classes` are the scheme's, and some may have no zone."""

    @abstractmethod
    def predict(self, graph: ZoneGraph, rows: Indices) -> Floats:
        """Give each of the zones in `rows` a probability for each of `graph.classes`."""

    def answer(self, graph: ZoneGraph, rows: Indices) -> Answers:
        """Predict, and explain. Most models give every zone a class, and cannot say why."""
        return Answers(self.predict(graph, rows), np.zeros(len(rows), np.float32), [Explanation()], np.zeros_like(rows))

    @abstractmethod
    def state(self) -> State:
        """Give all that `fit` learned, as arrays of numbers or fixed-width strings: never Python objects."""

    @abstractmethod
    def restore(self, state: State) -> None:
        """Take back what `state` gave."""
