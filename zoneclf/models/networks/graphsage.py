"""GraphSAGE with the mean aggregator (paper A, section 3)."""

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


class SageLayer(GraphLayer):
    """activation([X W_own | M X W_neighbours] + b).

    X is (n, inputs) and the kernel [W_own | W_neighbours] is (inputs, units). M, (n, n), takes the mean of `samples`
    neighbours drawn with replacement in training, and otherwise of all neighbours.
    """

    def __init__(self, inputs: int, units: int, samples: int, activation: str | None = None) -> None:
        super().__init__(inputs, units, activation)
        self.halves, self.samples = [units - units // 2, units // 2], samples
        self.bias = self.add_weight((units,), "zeros", name="bias")

    def mix(self, projected: tf.Tensor, edges: Edges, noise: Noise) -> tf.Tensor:
        own, neighbours = tf.split(projected, self.halves, axis=1)
        mean = self._sampled(edges, noise) if noise.training else edges
        return self.activation(tf.concat([own, mean.times(neighbours)], axis=1) + self.bias)

    def _sampled(self, edges: Edges, noise: Noise) -> Edges:
        """Weigh each edge by how often it is drawn."""
        _, zone_of_edge, degrees = tf.unique_with_counts(edges.rows)
        drawn = tf.math.bincount(noise.members(degrees, self.samples), minlength=tf.size(edges.rows), dtype=tf.float32)
        values = edges.values * drawn
        totals = tf.gather(tf.math.segment_sum(values, zone_of_edge), zone_of_edge)
        return edges._replace(values=tf.math.divide_no_nan(values, totals))


class Readout(GraphLayer):
    """X W + b: the fully connected layer at the end. X is (n, inputs) and the kernel W is (inputs, units)."""

    def __init__(self, inputs: int, units: int) -> None:
        super().__init__(inputs, units, None)
        self.bias = self.add_weight((units,), "zeros", name="bias")

    def mix(self, projected: tf.Tensor, edges: Edges, noise: Noise) -> tf.Tensor:
        return projected + self.bias


class GraphSage(Convolutional):
    """Aggregating layers and a readout. A zone draws once a step for each layer, and all who read it share that."""

    @dataclass(frozen=True)
    class Settings(ConvolutionSettings):
        """The classified zone draws `samples` neighbours, and each zone beyond it `far_samples`."""

        units: int = setting(32, 2, 4096)
        samples: int = setting(10, 1, 1000)
        far_samples: int = setting(5, 1, 1000)

    @property
    def hops(self) -> int:
        """It reads no degree but a zone's own."""
        return self.reach

    def operator(self, adjacency: csr_array) -> csr_array:
        """Give D^-1 A."""
        return normalised(adjacency, symmetric=False)

    @staticmethod
    def body(settings: Any, dimension: int, classes: int) -> Stack:
        inner, last = widths(dimension, settings.units, settings.layers)
        far = [SageLayer(inputs, settings.units, settings.far_samples, "relu") for inputs in inner]
        near = SageLayer(last, settings.units, settings.samples)
        return Stack([*far, near, Readout(settings.units, classes)], settings.dropout)
