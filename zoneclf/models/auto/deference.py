"""How far `auto` keeps the answer that it would give with no labels."""

from __future__ import annotations

import numpy as np

from zoneclf.graph.arrays import Floats, Indices, ZoneGraph
from zoneclf.models.auto.context import group_numbers
from zoneclf.models.auto.wording import codes_of

AGREEMENT = (0.6, 0.8)  # of the examples with the prior: from no reliance on it to full reliance
ASSUMED_AGREED = 5  # examples, so that one early correction does not discredit the prior
EXPLAINED = (0.3, 0.6)  # of the prior's view of a zone: from a wording unlike the examples to one like them
LABELLED_SHARE = (0.3, 0.6)  # of the wordings in the regions with labels: from picked ones to a fair sample
FEW_WORDINGS = 20
MANY_WORDINGS = (100, 400)  # so many labelled ones count as a fair sample, whatever their share


def fairness(graph: ZoneGraph) -> float:
    """Tell, from 0 to 1, how far the labels can stand for all zones.

    People label the few zones that were predicted wrongly. Taken as a sample, those would teach that the prior is
    always wrong.
    """
    wordings = group_numbers(graph.regions, graph.text_rows, codes_of(graph.symbols)[1])
    labelled = len(np.unique(wordings[graph.labelled]))
    around = len(np.unique(wordings[np.isin(graph.regions, np.unique(graph.regions[graph.labelled]))]))
    by_share = np.interp(labelled / max(around, 1), LABELLED_SHARE, (0, 1)) * min(1, labelled / FEW_WORDINGS)
    return float(max(by_share, np.interp(labelled, MANY_WORDINGS, (0, 1))))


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
