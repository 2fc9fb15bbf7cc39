"""Logistic regression on the text's embedding: the control that shows what the graph adds."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from zoneclf.graph.arrays import Floats, Indices, ZoneGraph
from zoneclf.models.base import FitReport, HeldOut, State
from zoneclf.models.settings import CheckedSettings, setting
from zoneclf.models.supervised import Supervised
from zoneclf.models.validation import region_folds, thin_copies

HELD_OUT_FOLDS = 3


class Linear(Supervised):
    """softmax(x W + b), where x is the zone's embedding."""

    @dataclass(frozen=True)
    class Settings(CheckedSettings):
        """`c` is scikit-learn's inverse strength of the L2 penalty."""

        c: float = setting(30.0, 1e-4, 1e6)
        iterations: int = setting(1000, 1, 100_000)

    @property
    def hops(self) -> int:
        """It reads no neighbour."""
        return 0

    def _fit(self, graph: ZoneGraph) -> FitReport:
        rows = graph.labelled
        self.learned |= self._regress(graph, rows)
        folds = region_folds(graph, self.seed, HELD_OUT_FOLDS)
        if not folds:
            return FitReport()
        probabilities = np.empty((len(rows), len(graph.classes)), dtype=np.float32)
        for fold in folds:
            fitted = self._regress(graph, np.setdiff1d(rows, fold))
            probabilities[np.searchsorted(rows, fold)] = _probabilities(fitted, graph, fold)
        return FitReport(HeldOut(rows, probabilities))

    def _predict(self, graph: ZoneGraph, rows: Indices) -> Floats:
        return _probabilities(self.learned, graph, rows)

    def _regress(self, graph: ZoneGraph, rows: Indices) -> State:
        rows, weights = thin_copies(graph, rows)
        present = np.unique(graph.labels[rows])
        kernel = np.zeros((len(graph.classes), graph.vectors.shape[1]))
        bias = np.full(len(graph.classes), -np.inf)
        bias[present] = 0
        if len(present) > 1:
            vectors = graph.vectors[graph.text_rows[rows]]
            # Embeddings share a large common part. Without it the solver needs far fewer steps to the same answer.
            centre = vectors.mean(axis=0)
            regression = LogisticRegression(C=self.settings.c, max_iter=self.settings.iterations)
            regression.fit(vectors - centre, graph.labels[rows], sample_weight=weights)
            scored = present[-len(regression.coef_) :]  # of two classes, scikit-learn scores only the second
            kernel[scored], bias[scored] = regression.coef_, regression.intercept_ - regression.coef_ @ centre
        return {"kernel": kernel.astype(np.float32), "bias": bias.astype(np.float32)}


def _probabilities(fitted: State, graph: ZoneGraph, rows: Indices) -> Floats:
    by_text: Floats = softmax(graph.vectors @ fitted["kernel"].T + fitted["bias"], axis=1)
    return by_text[graph.text_rows[rows]]
