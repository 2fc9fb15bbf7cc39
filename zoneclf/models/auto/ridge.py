"""Ridge regression on a zone's wording. It is solved exactly, so leaving out each fold costs little more."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from zoneclf.graph.arrays import Floats, Indices
from zoneclf.models.auto.wording import COLUMNS, Wording

SHARD_EXAMPLES = 2000
BIAS = 0.3  # the square of the constant feature


@dataclass(frozen=True)
class Ridge:
    """Weights for several fits side by side: (features, fits, targets). The last fit saw every fold."""

    embedding: Floats
    text: Floats
    code: Floats
    bias: Floats

    @classmethod
    def fit(
        cls,
        wording: Wording,
        rows: Indices,
        targets: Floats,
        penalties: Floats,
        fold_of_row: Indices,
        folds: int,
        bias: float = BIAS,
    ) -> Ridge:
        """Fit once without each fold, then on all. Many examples are dealt into shards, whose weights are averaged."""
        sizes = (wording.vectors.shape[1], COLUMNS, COLUMNS, 1)
        sums = [np.zeros((size, (folds + 1) * targets.shape[1]), dtype=np.float32) for size in sizes]
        shards = -(-len(rows) // SHARD_EXAMPLES)
        for shard in (slice(first, None, shards) for first in range(shards)):
            kernel = _kernel(wording, rows[shard], bias)
            duals = _solve(kernel, targets[shard], penalties[shard], fold_of_row[shard], folds)
            texts, codes = wording.text_of_zone[rows[shard]], wording.code_of_zone[rows[shard]]
            constant = np.full((len(texts), 1), bias, dtype=np.float32)
            tables = (wording.vectors[texts], wording.text_terms[texts], wording.code_terms[codes], constant)
            for total, table in zip(sums, tables, strict=True):
                total += table.T @ (duals / shards)
        return cls(*(total.reshape(len(total), folds + 1, -1) for total in sums))

    def final(self) -> Ridge:
        """Keep only the fit that saw every fold."""
        return Ridge(*(np.ascontiguousarray(weights[:, -1:]) for weights in vars(self).values()))

    def scores(self, wording: Wording, fit_of_zone: Indices) -> Floats:
        """Give each zone the targets that the chosen fit expects of it."""
        shape = (-1, *self.bias.shape[1:])
        embedding, text, code = (part.reshape(len(part), -1) for part in (self.embedding, self.text, self.code))
        by_text = (wording.vectors @ embedding + wording.text_terms @ text).reshape(shape) + self.bias
        by_code = (wording.code_terms @ code).reshape(shape)
        scores: Floats = by_text[wording.text_of_zone, fit_of_zone] + by_code[wording.code_of_zone, fit_of_zone]
        return scores


def _kernel(wording: Wording, rows: Indices, bias: float) -> Floats:
    texts, text_of_row = np.unique(wording.text_of_zone[rows], return_inverse=True)
    dense = np.hstack([wording.vectors[texts], wording.text_terms[texts].toarray()])
    codes = wording.code_terms[wording.code_of_zone[rows]]
    kernel: Floats = (dense @ dense.T + bias)[text_of_row].take(text_of_row, axis=1) + (codes @ codes.T).toarray()
    return kernel


def _solve(kernel: Floats, targets: Floats, penalties: Floats, fold_of_row: Indices, folds: int) -> Floats:
    """Give each example's dual weights in each fit: (examples, fits * targets)."""
    kernel[np.diag_indices_from(kernel)] += penalties
    duals = np.zeros((len(targets), folds + 1, targets.shape[1]), dtype=np.float32)
    for fit in range(folds + 1):
        if len(kept := np.flatnonzero(fold_of_row != fit)):
            factor = cho_factor(kernel[kept].take(kept, axis=1).T, lower=True, overwrite_a=True, check_finite=False)
            duals[kept, fit] = cho_solve(factor, targets[kept], check_finite=False)
    return duals.reshape(len(targets), -1)
