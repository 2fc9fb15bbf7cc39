"""How far a prediction can be trusted: calibration, the threshold for review, and texts unlike any in training."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from zoneclf.graph.arrays import NO_TEXT, Floats, Indices, ZoneGraph

SMALLEST_PROBABILITY = 1e-7
TEMPERATURES = np.geomspace(0.25, 8, 61)
MOST_RISK = 2  # times the risk that the level allows
ASSUMED_ERRORS = 2
TELLING_ERRORS = 5
KNOWN_TEXTS = 2048
ENOUGH_TEXTS, ENOUGH_SHARE = 100, 0.1  # beside fewer labelled texts than both, almost any would be unfamiliar
UNFAMILIAR_SHARE = 0.02
BLOCK_TEXTS = 4096
NEVER = 2.0  # a threshold that no confidence reaches


def tempered(probabilities: Floats, temperature: float) -> Floats:
    """Soften the probabilities (a temperature above 1) or sharpen them. Their order stays."""
    powers = probabilities ** np.float32(1 / temperature)
    scaled: Floats = powers / powers.sum(axis=1, keepdims=True)
    return scaled


def fit_temperature(probabilities: Floats, labels: Indices, weights: Floats) -> float:
    """Find the temperature at which the top probability best forecasts whether the top class is right."""
    right = probabilities.argmax(axis=1) == labels
    # One more zone, half right, keeps a small or faultless sample from teaching certainty.
    target = (right * weights.sum() + 0.5) / (weights.sum() + 1)

    def loss(temperature: float) -> float:
        top = tempered(probabilities, temperature).max(axis=1).astype(float).clip(None, 1 - SMALLEST_PROBABILITY)
        return float(-weights @ (target * np.log(top) + (1 - target) * np.log1p(-top)))

    return float(min(TEMPERATURES, key=loss))


def review_threshold(confidence: Floats, right: NDArray[np.bool_], groups: Indices, level: float) -> float:
    """Find the lowest confidence above which zones are right at least `level` of the time.

    Zones of one group (a text in a region) are right or wrong together, so a group counts once, and no large one
    decides. Two more wrong groups are assumed, so that a lucky handful proves nothing. However well the rest do, no
    zone passes whose own risk is far above the level's.
    """
    weights = 1 / np.bincount(groups)[groups]
    for risk in np.linspace(min(0.5, MOST_RISK * (1 - level)), 0, 100, endpoint=False):
        passed = confidence >= 1 - risk
        if weights @ (passed & right) >= level * (weights @ passed + ASSUMED_ERRORS):
            return float(1 - risk)
    # Too few groups can neither prove the level nor refute it. Then the confidence is taken at its word.
    return NEVER if weights.sum() * (1 - level) >= TELLING_ERRORS else level


def known_texts(graph: ZoneGraph) -> tuple[Floats, float]:
    """Give the embeddings of the commonest labelled texts, and the similarity below which a text is unlike them all.

    Few of them are that far from their nearest. Where all are near copies, the limit is instead a little above the
    similarity of two texts at random. Both suit any encoder.
    """
    rows = graph.labelled
    texts, first_zones, copies = np.unique(graph.text_rows[rows], return_index=True, return_counts=True)
    texts = texts[np.lexsort((first_zones, -copies))]
    vectors = graph.vectors[texts[texts != NO_TEXT][:KNOWN_TEXTS]]
    if len(vectors) < max(2, min(ENOUGH_TEXTS, ENOUGH_SHARE * len(graph.texts))):
        return vectors[:0], -1.0
    similarity = vectors @ vectors.T
    np.fill_diagonal(similarity, 0)
    usual = similarity.sum() / (len(vectors) * (len(vectors) - 1))
    return vectors, float(min(np.quantile(similarity.max(axis=1), UNFAMILIAR_SHARE), usual + (1 - usual) / 4))


def nearest_similarity(vectors: Floats, known: Floats) -> Floats:
    """Give each embedding's cosine with the nearest known one; 0 where none is known."""
    blocks = np.split(vectors, range(BLOCK_TEXTS, len(vectors), BLOCK_TEXTS))
    return np.concatenate([(block @ known.T).max(axis=1, initial=0) for block in blocks])


def f1_macro(labels: Indices, predicted: Indices) -> float:
    """Average F1 over the classes that are true of some zone or predicted for one."""
    sizes = np.bincount(np.r_[labels, predicted])
    hits = np.bincount(labels[labels == predicted], minlength=len(sizes))
    return float(np.mean(2 * hits[sizes > 0] / sizes[sizes > 0]))
