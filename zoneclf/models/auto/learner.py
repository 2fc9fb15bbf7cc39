"""Learns from labelled entries how they differ from what the knowledge says."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from zoneclf.graph.arrays import Floats, Indices
from zoneclf.knowledge import symbols
from zoneclf.knowledge.networks import softmax
from zoneclf.knowledge.terms import distinct, hashed, unit
from zoneclf.models.auto.regression import Table, dual_weights, kernel

SHARD_EXAMPLES = 2000
SMALLEST_PROBABILITY = 1e-4
TRUST_GAIN = 0.01  # of held-out log loss, that trusting the knowledge less must bring; smaller gains are chance
CODE_COLUMNS = 4096
STEM_LETTERS = 4

_SERIAL_NUMBER = re.compile(r"^\d+|\d{2,}|\W")


@dataclass(frozen=True)
class Examples:
    """The rows of some feature tables to learn from. A fold of -1 is never held out."""

    rows: Indices
    targets: Floats
    weights: Floats
    folds: Indices
    regions: Indices | None = None  # where given, each region's own habits of labelling are learned, and then dropped


@dataclass(frozen=True)
class Learner:
    """softmax(trust * log(prior) + the sum of each feature table times its weights)."""

    trust: float
    weights: dict[str, Floats]

    @classmethod
    def fit(
        cls, tables: dict[str, Table], prior: Floats, examples: Examples, trusts: Sequence[float]
    ) -> tuple[Learner, dict[int, Learner]]:
        """Fit on all examples, and once without each fold. Of `trusts`, it keeps the one that does best on those.

        Many examples are dealt into shards, whose weights are averaged.
        """
        folds = [fold for fold in np.unique(examples.folds).tolist() if fold >= 0]
        offsets = _logits(prior[examples.rows])[:, None] * np.array(trusts, dtype=np.float32)[:, None]
        duals = np.zeros((len(offsets), len(folds) + 1, *offsets.shape[1:]), dtype=np.float32)
        shards, chosen = -(-len(offsets) // SHARD_EXAMPLES), slice(None)
        for shard in (np.arange(first, len(offsets), shards) for first in range(shards)):
            products = kernel([table[examples.rows[shard]] for table in tables.values()])
            if examples.regions is not None:  # a random effect: of the region, and of the region on each kind
                own_region = np.equal.outer(examples.regions[shard], examples.regions[shard])
                products += own_region * (1 + 2 * kernel([tables["kinds"][examples.rows[shard]]]))
            held_out = offsets[shard].copy()
            for place, fold in enumerate([*folds, None]):
                if fold is None and len(trusts) > 1 and chosen == slice(None):
                    best = _best_trust(held_out, examples.targets[shard], examples.weights[shard])
                    chosen = slice(best, best + 1)
                kept = examples.folds[shard] != fold
                if len(own := shard[kept]):
                    given = offsets[own, chosen], examples.targets[own], 1 / examples.weights[own]
                    duals[own, place, chosen] = found = dual_weights(products[np.ix_(kept, kept)], *given)
                    held_out[~kept, chosen] += np.tensordot(products[np.ix_(~kept, kept)], found, 1)
        trust, shares = trusts[chosen][0], duals[:, :, chosen][:, :, 0] / shards
        transposed = {name: table[examples.rows].T for name, table in tables.items()}
        fits = [
            cls(trust, {name: table @ each for name, table in transposed.items()}) for each in shares.swapaxes(0, 1)
        ]
        return fits[-1], dict(zip(folds, fits, strict=False))

    def probabilities(self, tables: dict[str, Table], prior: Floats) -> Floats:
        """Correct the prior of each row of the tables."""
        logits = self.trust * _logits(prior) + sum(tables[name] @ weights for name, weights in self.weights.items())
        return softmax(logits.astype(np.float32))


def symbol_terms(written: Sequence[str]) -> csr_array:
    """Hash each symbol without its serial number, its letters, and their beginnings: the main use comes first."""
    spellings, rows = distinct(symbol.casefold() for symbol in written)
    terms = []
    for symbol in spellings:
        letters = "".join(run for run in symbols.runs(symbol) if not run.isdecimal())
        code = _SERIAL_NUMBER.sub("", symbol) if letters else symbol.strip()
        stem = letters or code
        terms.append(
            [*(stem[:end] for end in range(1, min(len(stem), STEM_LETTERS) + 1)), f"={stem}", f"=={code}"]
            if code
            else []
        )
    return unit(hashed(terms, CODE_COLUMNS))[rows]


def _logits(probabilities: Floats) -> Floats:
    return np.asarray(np.log(probabilities + SMALLEST_PROBABILITY), dtype=np.float32)


def _best_trust(logits: Floats, targets: Floats, weights: Floats) -> int:
    """Choose by the held-out log loss. A hopeless example counts as one error, however sure the miss."""
    losses = weights @ -np.log((softmax(logits) * targets[:, None]).sum(axis=2) + 0.01) / weights.sum()
    return int(np.argmin(losses + TRUST_GAIN * np.arange(len(losses))))
