"""The random choices of one training step."""

from __future__ import annotations

from itertools import count

import numpy as np

from zoneclf.models._tensorflow import tf

MASKS = 256


class Noise:
    """Draws that depend only on `seed`, so a network holds no random state. Without a seed nothing is random."""

    def __init__(self, seed: tf.Tensor | None = None) -> None:
        self.seed = seed
        self.training = seed is not None
        self._draws = count()

    def below(self, limits: tf.Tensor, draws: int) -> tf.Tensor:
        """Draw whole numbers from 0 up to each of the limits, (n,) to (n, draws). A limit of 0 gives 0."""
        return self._integers([tf.shape(limits)[0], draws], tf.int32.max) % tf.maximum(limits, 1)[:, None]

    def dropout(self, values: tf.Tensor, rate: float) -> tf.Tensor:
        """Zero a share `rate` of each row of (n, width), and scale the rest up to keep the mean.

        Each row takes one of `MASKS` ready masks. A random number for each value would cost more than all the layers.
        """
        if not self.training or not rate:
            return values
        kept = np.arange(MASKS) >= rate * MASKS
        columns = np.tile((kept / kept.mean())[:, None], values.shape[1]).astype(np.float32)
        masks = np.random.default_rng(next(self._draws)).permuted(columns, axis=0)
        return tf.gather(masks, self._integers([tf.shape(values)[0]], MASKS)) * values

    def _integers(self, shape: list[tf.Tensor], limit: int) -> tf.Tensor:
        return tf.random.stateless_uniform(shape, [self.seed, next(self._draws)], 0, limit, dtype=tf.int32)
