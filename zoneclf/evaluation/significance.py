"""Paired t-tests between the entries of an evaluation."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from zoneclf.db import Row

METRICS = ("f1_macro", "f1_weighted")


def paired_tests(fold_scores: Sequence[Row]) -> Iterator[Row]:
    """Test models against each other at each word limit, and word limits against each other for each model.

    `fold_scores` has each entry's folds in the same order. Benjamini-Hochberg runs over all tests of a metric.
    """
    entries: dict[tuple[str, int], list[Row]] = defaultdict(list)
    for row in fold_scores:
        entries[row["model"], row["words"]].append(row)
    pairs = [(a, b) for a, b in combinations(entries, 2) if a[0] == b[0] or a[1] == b[1]]
    folds = max(row["fold"] for row in fold_scores)
    for metric in METRICS if pairs else ():
        scores = {entry: np.array([row[metric] for row in rows]) for entry, rows in entries.items()}
        differences = np.array([scores[a] - scores[b] for a, b in pairs])
        plain, corrected = p_values(differences, 0), p_values(differences, 1 / (folds - 1))
        columns = {
            "difference": differences.mean(axis=1),
            "p_plain": plain,
            "p_plain_bh": stats.false_discovery_control(plain),
            "p_corrected": corrected,
            "p_corrected_bh": stats.false_discovery_control(corrected),
        }
        for number, (a, b) in enumerate(pairs):
            names = {"metric": metric, "model": a[0], "words": a[1], "other_model": b[0], "other_words": b[1]}
            yield names | {name: float(values[number]) for name, values in columns.items()}


def p_values(differences: NDArray[np.float64], test_to_training: float) -> NDArray[np.float64]:
    """Give two-sided p for each row of J differences d: t = mean(d) / sqrt((1/J + test_to_training) var(d)).

    The ratio of test to training zones is Nadeau and Bengio's allowance for folds that share training data. At 0 this
    is the plain paired test. Entries that never differ get p = 1.
    """
    count, error = differences.shape[1], _standard_error(differences, test_to_training)
    p: NDArray[np.float64] = 2 * stats.t.sf(np.abs(differences.mean(axis=1)) / np.maximum(error, 1e-12), count - 1)
    return p


def interval(scores: NDArray[np.float64], folds: int) -> NDArray[np.float64]:
    """Give the corrected 95% interval of the mean of one entry's fold scores."""
    return np.asarray(
        scores.mean() + stats.t.ppf([0.025, 0.975], len(scores) - 1) * _standard_error(scores, 1 / (folds - 1))
    )


def _standard_error(values: NDArray[np.float64], test_to_training: float) -> NDArray[np.float64]:
    return np.asarray(np.sqrt((1 / values.shape[-1] + test_to_training) * values.var(axis=-1, ddof=1)))
