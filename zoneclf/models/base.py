"""The one interface that every model implements."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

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


class Model(ABC):
    """A classifier of zones.

    `Settings` is a frozen dataclass of int, float, bool and str fields, each with a default.
    """

    Settings: ClassVar[type[Any]]
    reads_neighbour_labels: ClassVar[bool] = False  # evaluation shows it the test zones' neighbours' true labels
    reads_plan_labels: ClassVar[bool] = False  # a batch for it holds every labelled zone of each plan in the batch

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

    @abstractmethod
    def state(self) -> State:
        """Give all that `fit` learned, as arrays of numbers or fixed-width strings: never Python objects."""

    @abstractmethod
    def restore(self, state: State) -> None:
        """Take back what `state` gave."""
