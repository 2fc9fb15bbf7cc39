"""The two learners of the knowledge, in NumPy, so that neither fitting nor reading imports a large library.

Both score attributes, such as "is a kind of industry" or "is an overlay". A kind's logit is the sum of its attributes'
scores, so a rare kind shares what is learned of its relatives. `attributes[a, k]` is 1 where kind k has attribute a.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]

BATCH = 256
TERM_EPOCHS, TERM_RATE, TERM_DROPOUT = 10, 1.0, 0.3
HIDDEN_UNITS, HEAD_EPOCHS, HEAD_RATE, INPUT_DROPOUT, HIDDEN_DROPOUT, WEIGHT_DECAY = 512, 20, 2e-3, 0.1, 0.3, 0.05


class Head(NamedTuple):
    """A network with one hidden layer, from an encoder's vectors to the attributes' scores."""

    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    def scores(self, vectors: Floats) -> Floats:
        """Score each vector's attributes."""
        scores: Floats = np.maximum(vectors @ self.hidden + self.hidden_bias, 0) @ self.output + self.output_bias
        return scores


def softmax(logits: Floats) -> Floats:
    """Turn logits into probabilities, along the last axis."""
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    probabilities: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return probabilities


def fit_terms(terms: csr_array, kinds: Indices, attributes: Floats) -> Floats:
    """Fit a logistic regression by Adagrad, with one step size for each term. The last row of weights is the bias."""
    random = np.random.default_rng(0)
    weights = np.zeros((terms.shape[1] + 1, len(attributes)), dtype=np.float32)
    squares = np.full(terms.shape[1], 0.01, dtype=np.float32)
    for rows in _batches(len(kinds), TERM_EPOCHS, random):
        batch = terms[rows]
        used, columns = np.unique(batch.indices, return_inverse=True)
        values = batch.data * _dropout(batch.data, TERM_DROPOUT, random)
        batch = csr_array((values, columns, batch.indptr), shape=(len(rows), len(used)))
        errors = _errors(batch @ weights[used] + weights[-1], kinds[rows], attributes)
        slopes = batch.T @ errors
        squares[used] += np.einsum("ta,ta->t", slopes, slopes)
        weights[used] -= slopes * (TERM_RATE / np.sqrt(squares[used]))[:, None]
        weights[-1] -= errors.mean(axis=0)
    return weights


def fit_head(vectors: Floats, kinds: Indices, attributes: Floats) -> Head:
    """Fit the network by AdamW, on standardised vectors. The result takes them as they come."""
    random, (centre, dimension) = np.random.default_rng(0), (vectors.mean(axis=0), vectors.shape[1])
    spread = (vectors - centre).std() + 1e-9
    vectors = (vectors - centre) / spread
    shapes = (dimension, HIDDEN_UNITS), (HIDDEN_UNITS,), (HIDDEN_UNITS, len(attributes)), (len(attributes),)
    head, means, squares = (Head(*(np.zeros(shape, dtype=np.float32) for shape in shapes)) for _ in range(3))
    head.hidden[:] = random.standard_normal(shapes[0]) / dimension**0.5
    batches = list(_batches(len(kinds), HEAD_EPOCHS, random))
    for step, rows in enumerate(batches, 1):
        inputs = vectors[rows] * _dropout(vectors[rows], INPUT_DROPOUT, random)
        hidden = inputs @ head.hidden + head.hidden_bias
        gates = (hidden > 0) * _dropout(hidden, HIDDEN_DROPOUT, random)
        hidden *= gates
        errors = _errors(hidden @ head.output + head.output_bias, kinds[rows], attributes) / len(rows)
        back = errors @ head.output.T * gates
        slopes = inputs.T @ back, back.sum(axis=0), hidden.T @ errors, errors.sum(axis=0)
        rate = HEAD_RATE * (1 - step / len(batches))
        for weights, mean, square, slope in zip(head, means, squares, slopes, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            weights -= rate * (mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8) + WEIGHT_DECAY * weights)
    return head._replace(hidden=head.hidden / spread, hidden_bias=head.hidden_bias - centre @ head.hidden / spread)


def _errors(scores: Floats, kinds: Indices, attributes: Floats) -> Floats:
    """Give the slope of the cross-entropy by each attribute's score."""
    errors = softmax(scores @ attributes)
    errors[np.arange(len(kinds)), kinds] -= 1
    return errors @ attributes.T


def _batches(examples: int, epochs: int, random: np.random.Generator) -> Iterator[Indices]:
    for _ in range(epochs):
        yield from np.array_split(random.permutation(examples), -(-examples // BATCH))


def _dropout(like: Floats, rate: float, random: np.random.Generator) -> Floats:
    return np.asarray((random.random(like.shape, np.float32) >= rate) / np.float32(1 - rate), dtype=np.float32)
