"""The second stage: weighs the opinions about a zone, and its shape and neighbours, on held-out regions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from zoneclf.graph.arrays import Floats, Indices

LOOSE, FIRM = 0.5, 1e6  # penalties for moving a trust
WEIGHT_PENALTY = 5.0
STEPS = 60


@dataclass(frozen=True)
class Inputs:
    """Zones are on the last axis, which makes a softmax over a few classes many times faster."""

    opinions: Floats  # (opinions, classes, zones)
    features: Floats  # (features, zones)

    def take(self, rows: Indices) -> Inputs:
        """Keep the given zones."""
        return Inputs(self.opinions.take(rows, axis=-1), self.features.take(rows, axis=-1))


@dataclass(frozen=True)
class Stack:
    """softmax(trust . opinions + weights features). It reads as many features as it has weights, from the first."""

    trust: Floats  # (opinions,)
    firmness: Floats  # (opinions,) the penalty for moving each trust in a refit
    weights: Floats  # (classes, features)

    @classmethod
    def trusting(cls, trust: Sequence[float], classes: int, firmness: float = LOOSE) -> Stack:
        """Make a stack that reads no feature."""
        trusts = np.array(trust, dtype=np.float32)
        return cls(trusts, np.full_like(trusts, firmness), np.zeros((classes, 0), dtype=np.float32))

    def refit(self, inputs: Inputs, labels: Indices, zone_weights: Floats, width: int) -> Stack:
        """Fit on the first `width` features. Penalties pull the result back to this stack, so few labels do little."""
        from scipy.optimize import minimize

        opinions, classes, _ = inputs.opinions.shape
        features, zones = inputs.features[:width], np.arange(len(labels))
        # Nothing is learned against a class for having no zone: the next plan may have some.
        seen = np.isin(np.arange(classes), labels)[:, None]
        # Steps of like size in every direction let the solver finish early.
        spread = np.r_[
            inputs.opinions.var(axis=1) @ zone_weights, np.tile(features**2 @ zone_weights, classes) / classes
        ]
        penalty = np.r_[self.firmness, np.full(classes * width, WEIGHT_PENALTY)]
        scale = (0.2 * spread + penalty) ** -0.5

        def unpack(steps: NDArray[np.float64]) -> Stack:
            moves = (steps * scale).astype(np.float32)
            return Stack(self.trust + moves[:opinions], self.firmness, moves[opinions:].reshape(classes, width))

        def loss(steps: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            errors = unpack(steps).probabilities(inputs).T
            misfit = -float(zone_weights @ np.log(errors[labels, zones] + 1e-12))
            errors[labels, zones] -= 1
            errors *= zone_weights
            by_weight = errors @ features.T * seen
            slopes = np.concatenate([inputs.opinions.reshape(opinions, -1) @ errors.ravel(), by_weight.ravel()])
            moves = steps * scale
            return misfit + penalty @ moves**2 / 2, (slopes + penalty * moves) * scale

        options = {"maxiter": STEPS, "ftol": 1e-4}
        return unpack(minimize(loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options=options).x)

    def towards(self, fitted: Stack, share: float) -> Stack:
        """Go part of the way from this stack, which reads no feature, to a fitted one."""
        part = np.float32(share)
        return Stack((1 - part) * self.trust + part * fitted.trust, fitted.firmness, part * fitted.weights)

    def cross_fit(
        self, inputs: Inputs, labels: Indices, folds: Indices, rows: Indices, weights: Floats, width: int
    ) -> Floats:
        """Give every zone probabilities from a stack that was refitted on those of `rows` that lie in other folds."""
        probabilities = np.zeros((len(labels), len(self.weights)), dtype=np.float32)
        for fold in np.unique(folds):
            others, own = folds[rows] != fold, np.flatnonzero(folds == fold)
            stack = self.refit(inputs.take(rows[others]), labels[rows[others]], weights[others], width)
            probabilities[own] = stack.probabilities(inputs.take(own))
        return probabilities

    def probabilities(self, inputs: Inputs) -> Floats:
        """Give each zone a probability for each class: (zones, classes)."""
        logits = np.einsum("o,ocz->cz", self.trust, inputs.opinions)
        logits += self.weights @ inputs.features[: self.weights.shape[1]]
        odds = np.exp(logits - logits.max(axis=0))
        probabilities: Floats = (odds / odds.sum(axis=0)).T
        return probabilities
