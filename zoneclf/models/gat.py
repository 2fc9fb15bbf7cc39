"""The graph attention network (paper A, equations 4 and 5)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from scipy.sparse import csr_array

from zoneclf.models._tensorflow import tf
from zoneclf.models.convolution import (
    Convolutional,
    ConvolutionSettings,
    Edges,
    GraphLayer,
    Stack,
    widths,
    with_loops,
)
from zoneclf.models.noise import Noise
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
        attention = noise.dropout(self._attention(projected, edges), self.dropout)
        heads = zip(tf.unstack(attention, axis=1), tf.split(projected, self.heads, axis=1), strict=True)
        mixed = [edges._replace(values=values).times(features) for values, features in heads]
        return self.activation(tf.concat(mixed, axis=1) + self.bias)

    def _attention(self, projected: tf.Tensor, edges: Edges) -> tf.Tensor:
        """Give alpha, as (edges, heads)."""
        head_of_column = tf.repeat(tf.eye(self.heads), self.units, axis=0)
        own, neighbour = (
            projected @ (tf.reshape(half, [-1, 1]) * head_of_column)
            for half in (self.own_attention, self.neighbour_attention)
        )
        scores = tf.nn.leaky_relu(tf.gather(own, edges.rows) + tf.gather(neighbour, edges.columns), LEAKY_SLOPE)
        highest = tf.stop_gradient(tf.math.segment_max(scores, edges.rows))
        shares = tf.exp(scores - tf.gather(highest, edges.rows)) * edges.values[:, None]
        return shares / tf.gather(tf.math.segment_sum(shares, edges.rows), edges.rows)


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
