"""Zones and their neighbour graph as arrays: all that a model sees."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

if TYPE_CHECKING:
    from zoneclf.knowledge.weights import Encoder

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]

NO_TEXT = 0
NO_LABEL = -1
SHAPE_COLUMNS = ("area_m2", "perimeter_m", "compactness", "elongation")


@dataclass(frozen=True)
class ZoneGraph:
    """`n` zones that share `t` distinct texts of dimension `d`.

    Zones are in ascending order of `keys` and each row of `weights` is sorted, so a zone meets its neighbours in the
    same order in every batch. The numbers in `plans`, `regions` and `text_rows` only group zones: they differ from one
    batch to the next.
    """

    fids: Indices  # (n,)
    keys: Indices  # (n,) a hash of the zone's id and geometry; it seeds all sampling for that zone
    plans: Indices  # (n,)
    regions: Indices  # (n,)
    text_rows: Indices  # (n,) into `texts` and `vectors`
    texts: Sequence[str]  # (t,) after the word cut; row NO_TEXT is ""
    vectors: Floats  # (t, d) of unit length; row NO_TEXT is zeros
    symbols: NDArray[np.object_]  # (n,) "" where there is none
    shapes: Floats  # (n, 4) SHAPE_COLUMNS; zero where a point or line has no such measure
    weights: csr_array  # (n, n) float32; [i, j] is the boundary that i shares with j over the perimeter of i
    labels: Indices  # (n,) into `classes`, or NO_LABEL
    classes: tuple[str, ...]
    embed: Callable[[Sequence[str]], Floats] | None = None  # encodes further texts as `vectors` were encoded
    encoder: Encoder | None = None  # None where the vectors come from no encoder that can be loaded
    onward: NDArray[np.object_] | None = None  # (n,) the words that follow the cut; "" where the text ends there
    places: Floats | None = None  # (n, 2) a longitude and latitude at the zone

    def __len__(self) -> int:
        """Count the zones."""
        return len(self.keys)

    @property
    def labelled(self) -> Indices:
        """The rows that have a label."""
        return np.flatnonzero(self.labels != NO_LABEL)

    def subset(self, rows: Indices) -> ZoneGraph:
        """Keep the given zones, in ascending order, with the edges between them and only the texts that they use."""
        used, text_rows = np.unique(np.r_[NO_TEXT, self.text_rows[rows]], return_inverse=True)
        return replace(
            self,
            fids=self.fids[rows],
            keys=self.keys[rows],
            plans=self.plans[rows],
            regions=self.regions[rows],
            text_rows=text_rows[1:],
            texts=[self.texts[row] for row in used],
            vectors=self.vectors[used],
            symbols=self.symbols[rows],
            shapes=self.shapes[rows],
            weights=self.weights[rows][:, rows].sorted_indices(),
            labels=self.labels[rows],
            onward=None if self.onward is None else self.onward[rows],
            places=None if self.places is None else self.places[rows],
        )

    def hide_labels(self, rows: Indices) -> ZoneGraph:
        """Forget the labels of the given zones."""
        labels = self.labels.copy()
        labels[rows] = NO_LABEL
        return replace(self, labels=labels)

    def surroundings(self, rows: Indices, hops: int) -> Indices:
        """List, in ascending order, the given zones and all within `hops` edges of them."""
        reached = np.zeros(len(self), dtype=bool)
        reached[rows] = True
        for _ in range(hops):
            reached[self.weights[np.flatnonzero(reached)].indices] = True
        return np.flatnonzero(reached)


def plain_adjacency(weights: csr_array) -> csr_array:
    """Give every edge the weight 1."""
    return csr_array((np.ones_like(weights.data), weights.indices, weights.indptr), shape=weights.shape)


def group_numbers(*columns: Indices) -> Indices:
    """Give the distinct rows of the columns numbers from 0."""
    numbers = np.zeros(len(columns[0]), dtype=np.int64)
    for column in columns:
        span = column.max(initial=0) - column.min(initial=0) + 1
        numbers = np.unique(numbers * span + column, return_inverse=True)[1]
    return numbers
