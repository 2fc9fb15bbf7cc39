"""XGBoost on a table of features, stopped early on held-out regions: the base of the `xgb-` models."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
import xgboost

from zoneclf.graph.arrays import Floats, Indices, ZoneGraph
from zoneclf.models.base import FitReport, HeldOut
from zoneclf.models.settings import CheckedSettings, setting
from zoneclf.models.supervised import Supervised
from zoneclf.models.validation import held_out_rows, thin_copies

PREDICTION_ROWS = 8192
MIN_ROUNDS = 20  # a few held-out regions can be so unlike the rest that their loss rises from the first round
MIN_IMPROVEMENT = 1e-3


@dataclass(frozen=True)
class BoostingSettings(CheckedSettings):
    """Settings of every `xgb-` model."""

    rounds: int = setting(100, 1, 100_000)
    patience: int = setting(8, 1, 100_000)
    learning_rate: float = setting(0.25, 1e-4, 1.0)
    depth: int = setting(4, 1, 16)
    column_share: float = setting(0.2, 0.001, 1.0)
    bins: int = setting(32, 2, 1024)


@dataclass(frozen=True)
class SurroundingsSettings(BoostingSettings):
    """Settings of the `xgb-` models for which zones with one text differ."""

    training_zones: int = setting(2000, 0, 100_000_000)


class Boosted(Supervised):
    """Finds the number of rounds on held-out regions, then fits that many on all regions."""

    @abstractmethod
    def features(self, graph: ZoneGraph, rows: Indices) -> Floats:
        """Give a row of features for each of the zones."""

    @property
    def _training_zones(self) -> int:
        """How many zones the table may hold, beyond one for each pair of text and label."""
        return int(self.settings.training_zones)

    def _column_weights(self, graph: ZoneGraph) -> Floats | None:
        """How likely each column is to be offered to a tree; None for all alike."""
        return None

    def _as_new(self, graph: ZoneGraph) -> ZoneGraph:
        """Give the graph as the model would meet it if its plans were new."""
        return graph

    def _fit(self, graph: ZoneGraph) -> FitReport:
        rows, weights = thin_copies(graph, graph.labelled, self._training_zones)
        everything = self._table(graph, rows, weights)
        held_out = held_out_rows(graph, self.seed)
        rounds, report = self._trial(graph, held_out) if len(held_out) else (self.settings.rounds, None)
        booster, curves = self._boost(graph, rounds, {"training_loss": everything})
        self.learned["booster"] = np.frombuffer(booster.save_raw("ubj"), dtype=np.uint8)
        return report or FitReport(curves=curves)

    def _trial(self, graph: ZoneGraph, held_out: Indices) -> tuple[int, FitReport]:
        """Boost without the held-out zones until their loss stops falling."""
        limit = self._training_zones
        training = self._table(graph, *thin_copies(graph, np.setdiff1d(graph.labelled, held_out), limit))
        validation = self._table(graph, *thin_copies(graph, held_out, limit), bins_of=training)
        stopping = xgboost.callback.EarlyStopping(rounds=self.settings.patience, min_delta=MIN_IMPROVEMENT)
        tables = {"training_loss": training, "validation_loss": validation}
        booster, curves = self._boost(graph, self.settings.rounds, tables, stopping)
        rounds = min(max(booster.num_boosted_rounds(), MIN_ROUNDS), self.settings.rounds)
        return rounds, FitReport(HeldOut(held_out, self._apply(booster, self._as_new(graph), held_out)), curves)

    def _predict(self, graph: ZoneGraph, rows: Indices) -> Floats:
        return self._apply(xgboost.Booster(model_file=bytearray(self.learned["booster"].tobytes())), graph, rows)

    def _apply(self, booster: xgboost.Booster, graph: ZoneGraph, rows: Indices) -> Floats:
        batches = np.split(rows, range(PREDICTION_ROWS, len(rows), PREDICTION_ROWS))
        return np.concatenate([booster.inplace_predict(self.features(graph, batch)) for batch in batches])

    def _table(
        self, graph: ZoneGraph, rows: Indices, weights: Floats, bins_of: xgboost.DMatrix | None = None
    ) -> xgboost.DMatrix:
        return xgboost.QuantileDMatrix(
            self.features(graph, rows),
            graph.labels[rows],
            weight=weights,
            feature_weights=self._column_weights(graph),
            max_bin=self.settings.bins,
            ref=bins_of,
        )

    def _boost(
        self, graph: ZoneGraph, rounds: int, tables: dict[str, xgboost.DMatrix], *callbacks: Any
    ) -> tuple[xgboost.Booster, dict[str, list[float]]]:
        parameters = {
            "objective": "multi:softprob",
            "num_class": len(graph.classes),
            "base_score": 0.5,  # an estimate from the labels would be infinite for a class that is all held out
            "learning_rate": self.settings.learning_rate,
            "max_depth": self.settings.depth,
            "colsample_bytree": self.settings.column_share,
            "max_bin": self.settings.bins,
            "min_child_weight": 0.1,  # the default of 1 cannot split off a class that has one or two texts
            "seed": self.seed,
        }
        history: dict[str, Any] = {}
        booster = xgboost.train(
            parameters,
            tables["training_loss"],
            rounds,
            evals=[(table, name) for name, table in tables.items()],
            evals_result=history,
            verbose_eval=False,
            callbacks=callbacks,
        )
        return booster, {name: losses["mlogloss"] for name, losses in history.items()}
