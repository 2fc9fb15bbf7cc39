"""XGBoost on the text and its mean over biased random walks (paper B, Method II)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from zoneclf.graph.arrays import Floats, Indices, ZoneGraph
from zoneclf.graph.walks import Walker
from zoneclf.models.boosted.boosting import Boosted, SurroundingsSettings
from zoneclf.models.settings import setting


class XgbWalk(Boosted):
    """A row is the zone's embedding beside the mean embedding of all zones on its walks."""

    @dataclass(frozen=True)
    class Settings(SurroundingsSettings):
        """A walk goes back with weight 1 / `p`, and away from the last zone with weight 1 / `q`."""

        walks: int = setting(200, 1, 100_000)
        steps: int = setting(3, 1, 20)
        p: float = setting(0.5, 0.001, 1000.0)
        q: float = setting(2.0, 0.001, 1000.0)
        boundary_weights: bool = False

    @property
    def hops(self) -> int:
        """As far as a walk goes."""
        return int(self.settings.steps)

    def features(self, graph: ZoneGraph, rows: Indices) -> Floats:
        """Give each zone's embedding and the mean over its walks."""
        settings = self.settings
        walker = Walker(graph, self.seed, settings.boundary_weights)
        means = walker.mean_vectors(rows, settings.walks, settings.steps, settings.p, settings.q)
        return np.hstack([graph.vectors[graph.text_rows[rows]], means])
