"""The graph convolutional network (paper A, equation 2, with D^-1/2 on both sides)."""

from __future__ import annotations

from typing import Any

from scipy.sparse import csr_array

from zoneclf.models.networks._tensorflow import tf
from zoneclf.models.networks.convolution import (
    Convolutional,
    ConvolutionSettings,
    GraphLayer,
    Stack,
    normalised,
    widths,
    with_loops,
)
from zoneclf.models.networks.noise import Noise
from zoneclf.models.networks.operations import Edges


class GcnLayer(GraphLayer):
    """activation(N X W + b).

    X is (n, inputs), N the (n, n) normalised adjacency with loops, and the kernel W is (inputs, units).
    """

    def __init__(self, inputs: int, units: int, activation: str | None = None) -> None:
        super().__init__(inputs, units, activation)
        self.bias = self.add_weight((units,), "zeros", name="bias")

    def mix(self, projected: tf.Tensor, edges: Edges, noise: Noise) -> tf.Tensor:
        return self.activation(edges.times(projected) + self.bias)


class Gcn(Convolutional):
    """Graph convolutions. They blend a zone with its neighbours, so the skip path matters most here."""

    Settings = ConvolutionSettings

    def operator(self, adjacency: csr_array) -> csr_array:
        """Give D^-1/2 (A + I) D^-1/2, where D holds the degrees of A + I."""
        return normalised(with_loops(adjacency), symmetric=not self.settings.boundary_weights)

    @staticmethod
    def body(settings: Any, dimension: int, classes: int) -> Stack:
        inner, last = widths(dimension, settings.units, settings.layers)
        hidden = [GcnLayer(inputs, settings.units, "relu") for inputs in inner]
        return Stack([*hidden, GcnLayer(last, classes)], settings.dropout)
