"""Logistic regression that starts from given logits, and learns only how the labels differ from them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array

from zoneclf.graph.arrays import Floats
from zoneclf.knowledge.networks import softmax

Table: TypeAlias = Floats | csr_array  # a row for each example

STEPS = 30
INVERSE_CURVATURE = 2  # the loss never curves more than 1/2, so one factorisation serves every step


def kernel(tables: Sequence[Table]) -> Floats:
    """Give the inner product of each pair of examples."""
    products = (table @ table.T for table in tables)
    return np.asarray(sum(each if isinstance(each, np.ndarray) else each.toarray() for each in products), np.float32)


def dual_weights(products: Floats, offsets: Floats, targets: Floats, penalties: Floats) -> Floats:
    """Give each example's share in the weights, `table.T @ result`, for several `offsets`: (examples, fits, classes).

    It minimises the sum of each example's cross-entropy over its penalty, plus half the squared weights. The steps are
    Newton's with a fixed bound on the curvature (Böhning, 1992), and Nesterov's momentum.
    """
    from scipy.linalg import cho_factor, cho_solve

    ridge = (INVERSE_CURVATURE * penalties).astype(np.float32)
    factor = cho_factor(products + np.diag(ridge), overwrite_a=True, check_finite=False)
    duals = shift = ahead = np.zeros_like(offsets)
    for step in range(STEPS):
        goal = ahead + INVERSE_CURVATURE * (targets[:, None] - softmax(offsets + ahead))
        duals = cho_solve(factor, goal.reshape(len(goal), -1), check_finite=False).reshape(goal.shape)
        moved = goal - ridge[:, None, None] * duals
        shift, ahead = moved, moved + step / (step + 3) * (moved - shift)
    return duals
