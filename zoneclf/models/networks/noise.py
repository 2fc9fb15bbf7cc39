"""The random choices of one training step."""

from __future__ import annotations

from itertools import count

from zoneclf.models.networks._tensorflow import tf


class Noise:
    """Draws that depend only on `seed`, so a network holds no random state. Without a seed nothing is random."""

    def __init__(self, seed: tf.Tensor | None = None) -> None:
        self.training = seed is not None
        self._seeds = ([seed, draw] for draw in count())

    def members(self, counts: tf.Tensor, draws: int) -> tf.Tensor:
        """Draw with replacement from each of `n` groups that lie end to end, and give the places as (n, draws)."""
        numbers = tf.random.stateless_uniform([tf.size(counts), draws], next(self._seeds), 0, tf.int32.max, tf.int32)
        return tf.cumsum(counts, exclusive=True)[:, None] + numbers % counts[:, None]

    def dropout(self, values: tf.Tensor, rate: float) -> tf.Tensor:
        """Zero a share `rate` of the values, and scale the rest up to keep the mean."""
        return tf.nn.experimental.stateless_dropout(values, rate, next(self._seeds)) if self.training else values

    def dropout_factors(self, left: tf.Tensor, right: tf.Tensor, rate: float) -> tuple[tf.Tensor, tf.Tensor]:
        """Drop the same rows from both factors of the product left' right, so that they are never multiplied.

        For embeddings this is dropout with one mask for the whole batch, which saves work where others add it.
        """
        if not self.training:
            return left, right
        rows = left.shape[0]
        kept = max(round(rows * (1 - rate)), 1)
        _, chosen = tf.math.top_k(tf.random.stateless_uniform([rows], next(self._seeds)), kept)
        return tf.gather(left, chosen), tf.gather(right, chosen) * (rows / kept)
