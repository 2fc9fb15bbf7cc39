"""What the graph convolutional networks share: sparse operators, the layer's form, and the stack of layers."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array

from zoneclf.graph.arrays import Indices, ZoneGraph, plain_adjacency
from zoneclf.models.networks._tensorflow import keras, tf
from zoneclf.models.networks.network import Network, NetworkSettings, Reader
from zoneclf.models.networks.noise import Noise
from zoneclf.models.networks.operations import Edges
from zoneclf.models.networks.training import Body
from zoneclf.models.settings import setting


def with_loops(adjacency: csr_array) -> csr_array:
    """Give A + I."""
    return adjacency + eye_array(adjacency.shape[0], dtype=np.float32, format="csr")


def normalised(adjacency: csr_array, symmetric: bool) -> csr_array:
    """Give D^-1/2 A D^-1/2, or else D^-1 A. The row of an isolated zone stays zero.

    Boundary weights take the second form, which has the same eigenvalues. The first would be unbounded for them.
    """
    degrees = adjacency.sum(axis=1)
    scale = diags_array(np.where(degrees > 0, degrees, 1) ** (-0.5 if symmetric else -1.0))
    return csr_array(scale @ adjacency @ scale if symmetric else scale @ adjacency)


class GraphLayer(keras.layers.Layer):
    """A layer that first multiplies its input by one kernel, and then mixes the rows of neighbours.

    The papers propagate first. The result is the same, but this way the rows that move are narrow.
    """

    def __init__(self, inputs: int, projections: int, activation: str | None) -> None:
        super().__init__()
        self.kernel = self.add_weight((inputs, projections), name="kernel")
        self.activation = keras.activations.get(activation)

    def call(self, features: tf.Tensor, edges: Edges) -> tf.Tensor:
        """Turn (n, inputs) into (n, outputs)."""
        return self.mix(tf.matmul(features, self.kernel), edges, Noise())

    def mix(self, projected: tf.Tensor, edges: Edges, noise: Noise) -> tf.Tensor:
        """Turn (n, projections) into (n, outputs)."""
        raise NotImplementedError


class Stack(Body):
    """Graph layers in a row, with dropout between them. The last gives logits."""

    structure = (
        tf.TensorSpec([None], tf.int32),  # the text of each zone that is read
        tf.TensorSpec([None], tf.int32),  # which of these zones are classified
        Edges(tf.TensorSpec([None], tf.int32), tf.TensorSpec([None], tf.int32), tf.TensorSpec([None])),
    )

    def __init__(self, layers: Sequence[GraphLayer], dropout: float) -> None:
        super().__init__()
        self.layers, self.dropout = list(layers), dropout

    @property
    def input_kernel(self) -> keras.Variable:
        return self.layers[0].kernel

    def classify(self, projected: tf.Tensor, skipped: tf.Tensor, structure: Any, noise: Noise) -> tf.Tensor:
        texts, targets, edges = structure
        features = self.layers[0].mix(tf.gather(projected, texts), edges, noise)
        for layer in self.layers[1:]:
            features = layer.mix(noise.dropout(features, self.dropout) @ layer.kernel.value, edges, noise)
        return tf.nn.log_softmax(tf.gather(features + tf.gather(skipped, texts), targets))


@dataclass(frozen=True)
class ConvolutionSettings(NetworkSettings):
    """Settings of every graph convolutional network."""

    layers: int = setting(2, 1, 8)


class Convolutional(Network):
    """A stack of graph layers on one operator. A batch holds its zones and all within `reach` edges of them."""

    @property
    def reach(self) -> int:
        """How many edges a zone's text travels."""
        return int(self.settings.layers)

    @property
    def hops(self) -> int:
        """One beyond the reach, because the farthest zones' degrees are read too."""
        return self.reach + 1

    @abstractmethod
    def operator(self, adjacency: csr_array) -> csr_array:
        """Give the (n, n) matrix that the layers take."""

    def reader(self, graph: ZoneGraph) -> Reader:
        operator = self.operator(graph.weights if self.settings.boundary_weights else plain_adjacency(graph.weights))

        def read(rows: Indices) -> tuple[Indices, tuple[Any, ...]]:
            zones = graph.surroundings(rows, self.reach)
            texts, text_of_zone = np.unique(graph.text_rows[zones], return_inverse=True)
            targets = np.searchsorted(zones, rows)
            return texts, (text_of_zone.astype(np.int32), targets.astype(np.int32), Edges.of(operator[zones][:, zones]))

        return read


def widths(dimension: int, hidden: int, layers: int) -> tuple[list[int], int]:
    """Give the input widths of the hidden layers, and that of the last layer."""
    *inner, last = [dimension] + [hidden] * (layers - 1)
    return inner, last
