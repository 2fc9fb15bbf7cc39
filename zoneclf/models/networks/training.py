"""The compiled steps that train and apply any of the networks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from zoneclf.graph.arrays import Floats
from zoneclf.models.networks._tensorflow import keras, tf
from zoneclf.models.networks.noise import Noise

STARTS_AT_ZERO = ("bias", "skip")


class Batch(NamedTuple):
    """What a network reads to classify `m` zones, and what it should answer."""

    vectors: tf.Tensor  # (d, t) a column for each distinct text that is read
    structure: tuple[tf.Tensor, ...]  # as the body's `structure` declares
    labels: tf.Tensor  # (m,)
    weights: tf.Tensor  # (m,)


class Body(keras.layers.Layer):
    """The part in which networks differ. It never sees an embedding, only that embedding times `input_kernel`."""

    structure: tuple[tf.TensorSpec, ...]
    input_kernel: keras.Variable  # (d, width)

    def classify(self, projected: tf.Tensor, skipped: tf.Tensor, structure: Any, noise: Noise) -> tf.Tensor:
        """Give log probabilities (m, classes). Each text has a row of `projected`, and of logits in `skipped`."""
        raise NotImplementedError


class Trainer:
    """A body with its skip path and Adam. It is traced once, for batches of any size, and serves many fits."""

    def __init__(self, body: Body, classes: int, settings: Any) -> None:
        self.body, self.settings = body, settings
        dimension = body.input_kernel.shape[0]
        self.skip = keras.Variable("zeros", (dimension, classes), name="skip")
        self.variables = [*body.trainable_variables, self.skip]
        self.optimizer = keras.optimizers.Adam(settings.learning_rate)
        self.optimizer.build(self.variables)
        self._fresh_optimizer = [variable.numpy() for variable in self.optimizer.variables]
        batch = Batch(
            tf.TensorSpec([dimension, None]), body.structure, tf.TensorSpec([None], tf.int32), tf.TensorSpec([None])
        )
        self.step = tf.function(self._step, input_signature=[batch, tf.TensorSpec([], tf.int32)], autograph=False)
        self.apply = tf.function(self._apply, input_signature=[batch], autograph=False)

    def reset(self, random: np.random.Generator) -> None:
        """Forget all training, and draw the kernels as Glorot and Bengio do."""
        for variable, value in zip(self.optimizer.variables, self._fresh_optimizer, strict=True):
            variable.assign(value)
        for variable in self.variables:
            limit = 0 if variable.name in STARTS_AT_ZERO else (6 / sum(variable.shape[-2:])) ** 0.5
            variable.assign(random.uniform(-limit, limit, variable.shape).astype(np.float32))

    def get_weights(self) -> list[Floats]:
        """Copy the weights out."""
        return [variable.numpy() for variable in self.variables]

    def set_weights(self, weights: Sequence[Floats]) -> None:
        """Copy the weights in."""
        for variable, value in zip(self.variables, weights, strict=True):
            variable.assign(value)

    def _step(self, batch: Batch, seed: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            _, loss = self._forward(batch, Noise(seed))
        gradients = tape.gradient(loss, [variable.value for variable in self.variables])
        self.optimizer.apply(
            [
                gradient if variable.name == "bias" else gradient + 2 * self.settings.l2 * variable
                for gradient, variable in zip(gradients, self.variables, strict=True)
            ]
        )
        return loss

    def _apply(self, batch: Batch) -> tuple[tf.Tensor, tf.Tensor]:
        log_probabilities, loss = self._forward(batch, Noise())
        return tf.exp(log_probabilities), loss

    def _forward(self, batch: Batch, noise: Noise) -> tuple[tf.Tensor, tf.Tensor]:
        # The one product with the wide embeddings is most of the work, so the body and the skip path share it.
        kernels = [self.body.input_kernel.value, self.skip.value * float(self.settings.skip)]
        vectors, kernel = noise.dropout_factors(batch.vectors, tf.concat(kernels, axis=1), self.settings.dropout)
        both = tf.transpose(tf.transpose(kernel) @ vectors)
        projected, skipped = tf.split(both, [kernel.shape[1] for kernel in kernels], axis=1)
        log_probabilities = self.body.classify(projected, skipped, batch.structure, noise)
        answers = tf.one_hot(batch.labels, self.skip.shape[1]) * batch.weights[:, None]
        return log_probabilities, -tf.reduce_sum(answers * log_probabilities)
