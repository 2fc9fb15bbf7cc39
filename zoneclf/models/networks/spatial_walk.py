"""Spatial walk: a bidirectional LSTM over the paths through a zone (paper B, Method III)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from zoneclf.graph.arrays import Indices, ZoneGraph
from zoneclf.graph.walks import Walker
from zoneclf.models.networks._tensorflow import tf
from zoneclf.models.networks.network import Network, NetworkSettings, Reader
from zoneclf.models.networks.noise import Noise
from zoneclf.models.networks.operations import take
from zoneclf.models.networks.training import Body
from zoneclf.models.settings import setting

GATES = 4


class BiLstm(Body):
    """softmax([h_forward | h_backward] W + b) for each path, where each h is an LSTM's state after the whole path.

    With [i | f | g | o] = x K + h R + b at each zone of the path, c = sigmoid(f + 1) c + sigmoid(i) tanh(g) and
    h = sigmoid(o) tanh(c). The input kernel [K_forward | K_backward] is (d, 8 units), so each text is projected to
    the gates once, however many paths cross it. Each R is (units, 4 units) and W is (2 units, classes).
    """

    def __init__(self, dimension: int, classes: int, settings: Any) -> None:
        super().__init__()
        self.settings, units = settings, settings.units
        self.structure = (
            tf.TensorSpec([None, 3 + 2 * settings.extension], tf.int32),  # the texts along each path, zone by zone
            tf.TensorSpec([None], tf.int32),  # how many paths each zone has
        )
        self.input_kernel = self.add_weight((dimension, 2 * GATES * units), name="kernel")
        self.gate_bias = self.add_weight((2 * GATES * units,), "zeros", name="bias")
        self.recurrent_kernels = [self.add_weight((units, GATES * units), name="kernel") for _ in range(2)]
        self.kernel = self.add_weight((2 * units, classes), name="kernel")
        self.bias = self.add_weight((classes,), "zeros", name="bias")

    def classify(self, projected: tf.Tensor, skipped: tf.Tensor, structure: Any, noise: Noise) -> tf.Tensor:
        """Average the paths' probabilities; in training their logarithms, so that each path is scored by itself."""
        paths, counts = structure
        if noise.training:
            paths = tf.gather(paths, tf.reshape(noise.members(counts, self.settings.training_paths), [-1]))
        states = noise.dropout(self.states(projected, paths), self.settings.dropout)
        logits = states @ self.kernel.value + self.bias + tf.gather(skipped, paths[:, paths.shape[1] // 2])
        if noise.training:
            by_zone = tf.reshape(tf.nn.log_softmax(logits), [-1, self.settings.training_paths, logits.shape[1]])
            return tf.reduce_mean(by_zone, axis=1)
        means = tf.math.segment_mean(tf.nn.softmax(logits), tf.repeat(tf.range(tf.size(counts)), counts))
        return tf.math.log(tf.maximum(means, np.finfo(np.float32).tiny))

    def states(self, projected: tf.Tensor, paths: tf.Tensor) -> tf.Tensor:
        """Read paths (p, length) of rows of `projected` in both directions, to (p, 2 units)."""
        forget_bias = np.tile(np.repeat(np.array([0, 1, 0, 0], dtype=np.float32), self.settings.units), 2)
        forward, backward = tf.split(projected + (self.gate_bias + forget_bias), 2, axis=1)
        steps = tf.unstack(paths, axis=1)
        kernels = [kernel.value for kernel in self.recurrent_kernels]
        return tf.concat([_lstm(forward, steps, kernels[0]), _lstm(backward, steps[::-1], kernels[1])], axis=1)


def _lstm(projected: tf.Tensor, steps: list[tf.Tensor], recurrent_kernel: tf.Tensor) -> tf.Tensor:
    # The first step depends only on the text, so it is taken once a text.
    state, cell = _update(projected, 0.0)
    carried, cell = take(state @ recurrent_kernel, steps[0]), take(cell, steps[0])
    for texts in steps[1:]:
        with tf.control_dependencies([carried]):  # fetched any earlier, the rows would have left the cache
            state, cell = _update(take(projected, texts) + carried, cell)
        carried = state @ recurrent_kernel
    return state


def _update(gates: tf.Tensor, cell: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    i, f, g, o = tf.split(gates, GATES, axis=1)
    cell = tf.sigmoid(f) * cell + tf.sigmoid(i) * tf.tanh(g)
    return tf.sigmoid(o) * tf.tanh(cell), cell


class SpatialWalk(Network):
    """It reads the embeddings along a path, never the zones' ids, so it works on zones that it has not seen."""

    @dataclass(frozen=True)
    class Settings(NetworkSettings):
        """A zone has at most `paths` paths, and each training step draws `training_paths` of them."""

        paths: int = setting(16, 1, 10_000)
        training_paths: int = setting(1, 1, 10_000)
        extension: int = setting(2, 0, 10)

    @property
    def hops(self) -> int:
        """A neighbour, and the walk from it."""
        return int(1 + self.settings.extension)

    @staticmethod
    def body(settings: Any, dimension: int, classes: int) -> BiLstm:
        return BiLstm(dimension, classes, settings)

    def reader(self, graph: ZoneGraph) -> Reader:
        walker = Walker(graph, self.seed, self.settings.boundary_weights)

        def read(rows: Indices) -> tuple[Indices, tuple[Any, ...]]:
            paths, counts = walker.spatial_paths(rows, self.settings.paths, self.settings.extension)
            texts, along_paths = np.unique(graph.text_rows[paths], return_inverse=True)
            return texts, (along_paths.astype(np.int32), counts.astype(np.int32))

        return read
