"""XGBoost on the text and the neighbours' classes (paper A 4.2.2): the base of the two models that read labels."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from zoneclf.graph.arrays import NO_LABEL, Floats, Indices, ZoneGraph
from zoneclf.models.base import FitReport, nested, part_of
from zoneclf.models.boosted.boosting import Boosted
from zoneclf.models.linear import Linear

TEXT_MODEL = "text_model"


class NeighbourLabels(Boosted):
    """A row is the zone's embedding beside a number for each class. `linear` stands in for a missing label."""

    reads_neighbour_labels = True

    @property
    def hops(self) -> int:
        """It reads the neighbours."""
        return 1

    @abstractmethod
    def by_class(self, edges: csr_array, classes: Floats) -> Floats:
        """Sum up some zones' `edges` (m, n), given each zone's class as a row of `classes` (n, classes) with one 1."""

    def features(self, graph: ZoneGraph, rows: Indices) -> Floats:
        """Give each zone's embedding and its neighbours' classes. No zone is its own neighbour."""
        edges = graph.weights[rows]
        neighbours = np.unique(edges.indices)
        labels = graph.labels[neighbours]
        missing = labels == NO_LABEL
        labels[missing] = self._text_model().predict(graph, neighbours[missing]).argmax(axis=1)
        classes = np.eye(len(graph.classes), dtype=np.float32)[labels]
        return np.hstack([graph.vectors[graph.text_rows[rows]], self.by_class(edges[:, neighbours], classes)])

    def _fit(self, graph: ZoneGraph) -> FitReport:
        text_model = Linear(Linear.Settings(), self.seed)
        self._guesses = text_model.fit(graph, None).held_out
        self.learned |= nested(TEXT_MODEL, text_model.state())
        return super()._fit(graph)

    def _as_new(self, graph: ZoneGraph) -> ZoneGraph:
        """Put out-of-region guesses in place of the labels, or confidence would be calibrated on an easier task."""
        labels = graph.labels.copy()
        if self._guesses is not None:
            labels[self._guesses.rows] = self._guesses.probabilities.argmax(axis=1)
        return replace(graph, labels=labels)

    def _column_weights(self, graph: ZoneGraph) -> Floats:
        """Offer the few class columns to nearly every tree."""
        dimension = graph.vectors.shape[1]
        return np.repeat(np.array([1, dimension], dtype=np.float32), [dimension, len(graph.classes)])

    def _text_model(self) -> Linear:
        model = Linear(Linear.Settings(), self.seed)
        model.restore(part_of(self.learned, TEXT_MODEL))
        return model
