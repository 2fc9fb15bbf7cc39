"""How far `auto` keeps the answer that it would give with no labels."""

from __future__ import annotations

import numpy as np

from zoneclf.graph.arrays import Floats, Indices

AGREEMENT = (0.6, 0.8)  # of the examples with the prior: from no reliance on it to full reliance
ASSUMED_AGREED = 5  # examples, so that one early correction does not discredit the prior
EXPLAINED = (0.3, 0.6)  # of the prior's view of a zone: from a wording unlike the examples to one like them


def reliance(prior: Floats, labels: Indices) -> float:
    """Tell, from 0 to 1, how far the examples bear the prior out. With no example it is relied on in full."""
    agreed = np.count_nonzero(prior[np.arange(len(labels)), labels] > 0.5)  # a vague prior earns no reliance
    return float(np.interp((agreed + ASSUMED_AGREED) / (len(labels) + ASSUMED_AGREED), AGREEMENT, (0, 1)))


def strangeness(prior: Floats, left: Floats) -> Floats:
    """Tell, from 0 to 1, how little the examples say of each zone, by how much of its prior they leave unexplained."""
    view = prior - np.float32(1 / prior.shape[1])
    explained = (view * (prior - left)).sum(axis=1) / ((view**2).sum(axis=1) + 1e-6)
    strange: Floats = np.interp(explained, EXPLAINED, (1, 0)).astype(np.float32)
    return strange
