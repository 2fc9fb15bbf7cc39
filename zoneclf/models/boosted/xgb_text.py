"""XGBoost on the text's embedding (paper A 4.2.1, paper B Method I)."""

from __future__ import annotations

import numpy as np
import xgboost

from zoneclf.graph.arrays import Floats, Indices, ZoneGraph
from zoneclf.models.boosted.boosting import Boosted, BoostingSettings


class XgbText(Boosted):
    """Zones that share a text share a row of the table, in training and in prediction."""

    Settings = BoostingSettings

    @property
    def hops(self) -> int:
        """It reads no neighbour."""
        return 0

    def features(self, graph: ZoneGraph, rows: Indices) -> Floats:
        """Give each zone's embedding."""
        return graph.vectors[graph.text_rows[rows]]

    @property
    def _training_zones(self) -> int:
        return 0

    def _apply(self, booster: xgboost.Booster, graph: ZoneGraph, rows: Indices) -> Floats:
        _, firsts, text_of_row = np.unique(graph.text_rows[rows], return_index=True, return_inverse=True)
        return super()._apply(booster, graph, rows[firsts])[text_of_row]
