"""The auto-regressive moving average network (paper A, equations 6 and 7)."""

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


class ArmaLayer(GraphLayer):
    """The mean over K stacks of H_T, where H_0 = X and H_(t+1) = activation(N H_t W_t + X V_t + b_t).

    X is (n, inputs) and N the (n, n) normalised adjacency. The kernel [W_0 | V_0 | ... | V_(T-1)] is
    (inputs, (T + 1) K units), each block with the K stacks side by side. A later W_t is (K, units, units).
    """

    def __init__(self, inputs: int, units: int, k: int, t: int, activation: str | None = None) -> None:
        super().__init__(inputs, (t + 1) * k * units, activation)
        self.k, self.t, self.units = k, t, units
        self.later_kernels = [self.add_weight((k, units, units), name="kernel") for _ in range(t - 1)]
        self.biases = [self.add_weight((k * units,), "zeros", name="bias") for _ in range(t)]

    def mix(self, projected: tf.Tensor, edges: Edges, noise: Noise) -> tf.Tensor:
        stacks, *skips = tf.split(projected, self.t + 1, axis=1)
        for kernel, skip, bias in zip([None, *self.later_kernels], skips, self.biases, strict=True):
            if kernel is not None:
                stacks = tf.concat([stack @ kernel[k] for k, stack in enumerate(tf.split(stacks, self.k, 1))], axis=1)
            stacks = self.activation(edges.times(stacks) + skip + bias)
        return tf.add_n(tf.split(stacks, self.k, axis=1)) / self.k


class Arma(Convolutional):
    """ARMA layers. The last has one stack, because without an activation several would add nothing."""

    @dataclass(frozen=True)
    class Settings(ConvolutionSettings):
        """`k` stacks, each of `t` skip layers."""

        k: int = setting(2, 1, 16)
        t: int = setting(1, 1, 8)

    @property
    def reach(self) -> int:
        return int(self.settings.layers * self.settings.t)

    def operator(self, adjacency: csr_array) -> csr_array:
        """Give D^-1/2 A D^-1/2."""
        return normalised(adjacency, symmetric=not self.settings.boundary_weights)

    @staticmethod
    def body(settings: Any, dimension: int, classes: int) -> Stack:
        inner, last = widths(dimension, settings.units, settings.layers)
        hidden = [ArmaLayer(inputs, settings.units, settings.k, settings.t, "relu") for inputs in inner]
        return Stack([*hidden, ArmaLayer(last, classes, 1, settings.t)], settings.dropout)
