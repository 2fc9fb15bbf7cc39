"""The graph attention network (paper A, equations 4 and 5)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from scipy.sparse import csr_array

from zoneclf.models.networks._tensorflow import tf
from zoneclf.models.networks.convolution import (
    Convolutional,
    ConvolutionSettings,
    GraphLayer,
    Stack,
    widths,
    with_loops,
)
from zoneclf.models.networks.noise import Noise
from zoneclf.models.networks.operations import Edges, take
from zoneclf.models.settings import setting

LEAKY_SLOPE = 0.2


class GatLayer(GraphLayer):
    """For each head, activation(alpha X W + b), with alpha_ij proportional to A_ij exp(LeakyReLU(a . [XW_i | XW_j])).

    X is (n, inputs), A the (n, n) adjacency with loops, the kernel W is (inputs, heads units), and the two halves of
    a are (heads, units) each. The heads' outputs lie side by side: (n, heads units).
    """

    def __init__(self, inputs: int, units: int, heads: int, activation: str | None = None, dropout: float = 0) -> None:
        super().__init__(inputs, heads * units, activation)
        self.heads, self.units, self.dropout = heads, units, dropout
        self.own_attention = self.add_weight((heads, units), name="attention")
        self.neighbour_attention = self.add_weight((heads, units), name="attention")
        self.bias = self.add_weight((heads * units,), "zeros", name="bias")

    def mix(self, projected: tf.Tensor, edges: Edges, noise: Noise) -> tf.Tensor:
        heads = []
        for head, features in enumerate(tf.split(projected, self.heads, axis=1)):
            shares = self._shares(features, head, edges)
            totals = tf.math.unsorted_segment_sum(shares, edges.rows, tf.shape(features)[0])
            heads.append(edges._replace(values=noise.dropout(shares, self.dropout)).times(features) / totals[:, None])
        return self.activation(tf.concat(heads, axis=1) + self.bias)

    def _shares(self, features: tf.Tensor, head: int, edges: Edges) -> tf.Tensor:
        """Give each edge's alpha, before it is divided by the zone's total."""
        own, neighbour = tf.unstack(
            tf.matmul(tf.stack([self.own_attention[head], self.neighbour_attention[head]]), features, transpose_b=True)
        )
        scores = tf.nn.leaky_relu(take(own, edges.rows) + take(neighbour, edges.columns), LEAKY_SLOPE)
        highest = tf.stop_gradient(tf.gather(tf.math.segment_max(scores, edges.rows), edges.rows))
        return tf.exp(scores - highest) * edges.values


class Gat(Convolutional):
    """Attention layers. The last has one head."""

    @dataclass(frozen=True)
    class Settings(ConvolutionSettings):
        """`units` is the width of each of the `heads`."""

        units: int = setting(8, 1, 4096)
        heads: int = setting(2, 1, 64)

    @property
    def hops(self) -> int:
        """It reads no degree."""
        return self.reach

    def operator(self, adjacency: csr_array) -> csr_array:
        """Give A + I: a zone attends to itself too, so an isolated one has an answer."""
        return with_loops(adjacency)

    @staticmethod
    def body(settings: Any, dimension: int, classes: int) -> Stack:
        inner, last = widths(dimension, settings.units * settings.heads, settings.layers)
        hidden = [GatLayer(inputs, settings.units, settings.heads, "elu", settings.dropout) for inputs in inner]
        return Stack([*hidden, GatLayer(last, classes, 1, dropout=settings.dropout)], settings.dropout)
