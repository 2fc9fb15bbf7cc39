"""The default model."""

from __future__ import annotations

from dataclasses import dataclass

from zoneclf.graph.arrays import Floats, Indices, ZoneGraph
from zoneclf.models.auto.prior import Prior
from zoneclf.models.base import FitReport, Model, State
from zoneclf.models.linear import Linear
from zoneclf.schemes import Scheme


class Auto(Model):
    """The classes' words and descriptions where no zone has a label, else a regression on the embedding."""

    needs_labels = False

    @dataclass(frozen=True)
    class Settings:
        """It has none."""

    @property
    def hops(self) -> int:
        """It reads no neighbour."""
        return 0

    def fit(self, graph: ZoneGraph, scheme: Scheme) -> FitReport:
        """Learn from the labelled zones, if there are any."""
        self.prior, self.linear = Prior.fit(graph, scheme), Linear(Linear.Settings(), self.seed)
        self.linear.restore({})
        return self.linear.fit(graph, scheme) if len(graph.labelled) else FitReport()

    def predict(self, graph: ZoneGraph, rows: Indices) -> Floats:
        """Give each of the zones in `rows` a probability for each class."""
        if "kernel" in self.linear.learned:
            return self.linear.predict(graph, rows)
        return self.prior.probabilities(graph, graph.text_rows[rows], list(graph.symbols[rows]))

    def state(self) -> State:
        """Give all that `fit` learned."""
        return self.prior.state() | self.linear.state()

    def restore(self, state: State) -> None:
        """Take back what `state` gave."""
        self.prior, self.linear = Prior.restore(state), Linear(Linear.Settings(), self.seed)
        self.linear.restore(state)
