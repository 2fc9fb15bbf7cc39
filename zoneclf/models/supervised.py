"""What every model that learns from labels does alike."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from zoneclf.errors import InputError
from zoneclf.graph.arrays import NO_LABEL, Floats, Indices, ZoneGraph
from zoneclf.models.base import FitReport, HeldOut, Model, State
from zoneclf.models.validation import held_out_rows

if TYPE_CHECKING:
    from zoneclf.knowledge.schemes import Scheme


class Supervised(Model):
    """A model that learns only the classes that have a zone, and gives the others probability 0.

    A subclass sees graphs with just those classes, at least two, and keeps all that it learns in `learned`.
    """

    learned: State

    def fit(self, graph: ZoneGraph, scheme: Scheme | None) -> FitReport:
        """Learn from the labelled zones."""
        seen = np.unique(graph.labels[graph.labelled])
        if not len(seen):
            raise InputError("No zone has a label, so there is nothing to learn from. Ingest zones with labels.")
        self.learned = {"seen_classes": seen}
        report = self._fit(self._narrow(graph)) if len(seen) > 1 else _certain(held_out_rows(graph, self.seed))
        if report.held_out is None:
            return report
        return replace(
            report, held_out=HeldOut(report.held_out.rows, self._widen(graph, report.held_out.probabilities))
        )

    def predict(self, graph: ZoneGraph, rows: Indices) -> Floats:
        """Give each of the zones in `rows` a probability for each of `graph.classes`."""
        seen = len(self.learned["seen_classes"])
        if seen == 1 or not len(rows):
            return self._widen(graph, np.ones((len(rows), seen), dtype=np.float32))
        return self._widen(graph, self._predict(self._narrow(graph), rows))

    def state(self) -> State:
        """Give all that `fit` learned."""
        return dict(self.learned)

    def restore(self, state: State) -> None:
        """Take back what `state` gave."""
        self.learned = dict(state)

    @abstractmethod
    def _fit(self, graph: ZoneGraph) -> FitReport: ...

    @abstractmethod
    def _predict(self, graph: ZoneGraph, rows: Indices) -> Floats: ...

    def _narrow(self, graph: ZoneGraph) -> ZoneGraph:
        seen = self.learned["seen_classes"]
        labels = np.where(np.isin(graph.labels, seen), np.searchsorted(seen, graph.labels), NO_LABEL)
        return replace(graph, labels=labels, classes=tuple(graph.classes[label] for label in seen))

    def _widen(self, graph: ZoneGraph, probabilities: Floats) -> Floats:
        wide = np.zeros((len(probabilities), len(graph.classes)), dtype=np.float32)
        wide[:, self.learned["seen_classes"]] = probabilities
        return wide


def _certain(held_out: Indices) -> FitReport:
    return FitReport(HeldOut(held_out, np.ones((len(held_out), 1), dtype=np.float32)) if len(held_out) else None)
