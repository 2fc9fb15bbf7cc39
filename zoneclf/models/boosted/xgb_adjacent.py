"""XGBoost on the text and which classes are among the neighbours (paper A 4.2.2, first variant)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from zoneclf.graph.arrays import Floats, plain_adjacency
from zoneclf.models.boosted.boosting import SurroundingsSettings
from zoneclf.models.boosted.neighbour_labels import NeighbourLabels


class XgbAdjacent(NeighbourLabels):
    """For each class, 1 if a neighbour has it."""

    @dataclass(frozen=True)
    class Settings(SurroundingsSettings):
        """With `counts`, the number of such neighbours takes the place of 1."""

        counts: bool = False

    def by_class(self, edges: csr_array, classes: Floats) -> Floats:
        counts: Floats = plain_adjacency(edges) @ classes
        return counts if self.settings.counts else np.minimum(counts, 1)
