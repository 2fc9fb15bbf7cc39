"""Deals a graph's zones into folds."""

from dataclasses import dataclass

import numpy as np

from zoneclf.errors import InputError
from zoneclf.graph.arrays import NO_TEXT, Indices, ZoneGraph


@dataclass(frozen=True)
class Folds:
    """Whole regions, or where only one region has labels, its distinct texts. Labels' values play no part."""

    groups: Indices  # for each zone
    labelled_groups: Indices
    count: int
    within_region: bool

    @classmethod
    def of(cls, graph: ZoneGraph, folds: int) -> "Folds":
        """Make that many folds, or one for each group if there are fewer."""
        within_region = len(np.unique(graph.regions[graph.labelled])) < 2
        texts = np.where(graph.text_rows == NO_TEXT, -1 - np.arange(len(graph)), graph.text_rows)
        groups = texts if within_region else graph.regions
        labelled_groups = np.unique(groups[graph.labelled])
        if len(labelled_groups) < 2:
            raise InputError(
                "Evaluation needs labels in two regions, or on two different texts. Ingest with --label-field or "
                "--labels, or review some zones."
            )
        return cls(groups, labelled_groups, min(folds, len(labelled_groups)), within_region)

    @property
    def leaves_one_out(self) -> bool:
        """Whether every draw gives the same folds."""
        return self.count == len(self.labelled_groups)

    def rows(self, seed: int, repeat: int, fold: int) -> Indices:
        """List the zones, labelled or not, of a fold. Repeats and folds count from 1."""
        drawn = np.random.default_rng([seed, repeat]).permutation(self.labelled_groups)
        return np.flatnonzero(np.isin(self.groups, drawn[fold - 1 :: self.count]))
