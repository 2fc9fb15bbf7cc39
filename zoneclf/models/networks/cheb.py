"""The Chebyshev network (paper A, equations 8 to 10)."""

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
    normalised,
    widths,
)
from zoneclf.models.networks.noise import Noise
from zoneclf.models.networks.operations import Edges
from zoneclf.models.settings import setting


class ChebLayer(GraphLayer):
    """activation(sum over k < K of T_k(L) X W_k + b), with T_0 = I, T_1 = L and T_k = 2 L T_(k-1) - T_(k-2).

    X is (n, inputs), L the (n, n) rescaled Laplacian, and the kernel [W_0 | ... | W_(K-1)] is (inputs, K units).
    """

    def __init__(self, inputs: int, units: int, k: int, activation: str | None = None) -> None:
        super().__init__(inputs, k * units, activation)
        self.k = k
        self.bias = self.add_weight((units,), "zeros", name="bias")

    def mix(self, projected: tf.Tensor, edges: Edges, noise: Noise) -> tf.Tensor:
        # Clenshaw's recurrence sums the series from its last term, with K - 1 products.
        terms = tf.split(projected, self.k, axis=1)
        total, previous = terms[-1], 0.0
        for k in reversed(range(self.k - 1)):
            total, previous = terms[k] + (2.0 if k else 1.0) * edges.times(total) - previous, total
        return self.activation(total + self.bias)


class Cheb(Convolutional):
    """Chebyshev layers, with the Laplacian's largest eigenvalue fixed at 2 so that no plan changes another's result."""

    @dataclass(frozen=True)
    class Settings(ConvolutionSettings):
        """`k` counts terms, so 2 reaches one edge."""

        k: int = setting(2, 1, 10)

    @property
    def reach(self) -> int:
        return int(self.settings.layers * (self.settings.k - 1))

    def operator(self, adjacency: csr_array) -> csr_array:
        """Give 2 (I - D^-1/2 A D^-1/2) / 2 - I."""
        return -normalised(adjacency, symmetric=not self.settings.boundary_weights)

    @staticmethod
    def body(settings: Any, dimension: int, classes: int) -> Stack:
        inner, last = widths(dimension, settings.units, settings.layers)
        hidden = [ChebLayer(inputs, settings.units, settings.k, "relu") for inputs in inner]
        return Stack([*hidden, ChebLayer(last, classes, settings.k)], settings.dropout)
