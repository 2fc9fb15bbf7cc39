"""XGBoost on the text and the boundary shared with each class (paper A 4.2.2, second variant)."""

from __future__ import annotations

from scipy.sparse import csr_array

from zoneclf.graph.arrays import Floats
from zoneclf.models.boosted.boosting import SurroundingsSettings
from zoneclf.models.boosted.neighbour_labels import NeighbourLabels


class XgbBoundary(NeighbourLabels):
    """For each class, the share of the zone's perimeter that borders it."""

    Settings = SurroundingsSettings

    def by_class(self, edges: csr_array, classes: Floats) -> Floats:
        shares: Floats = edges @ classes
        return shares
