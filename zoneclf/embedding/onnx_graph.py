"""Writes a BERT-like encoder as an ONNX graph, straight from its weights, so that PyTorch is never needed.

The graph takes the word vectors of windows of one length, as (windows, tokens, width), and gives a vector for each
window. Nothing is padded and each token is quantised by itself, so a window's vector does not depend on its batch.
"""

from collections.abc import Callable
from math import gcd
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from safetensors.numpy import load_file
from scipy.linalg import hadamard

from zoneclf.embedding.layout import Layout

Weights = Callable[[str], NDArray[Any]]  # This reads an array by its name.

ROTATED_TOGETHER = 32
_RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators


def write(layout: Layout, weights: Weights, path: Path, *, int8: bool) -> None:
    """Write the graph, and beside it the file that holds its weights."""
    graph = _Graph(weights, layout, int8)
    positions = weights("embeddings.position_embeddings.weight")[layout.first_position :].astype(np.float32)
    positions += weights("embeddings.token_type_embeddings.weight")[0]
    positions_in_use = graph.add("Slice", positions, [0], graph.add("Shape", "words", start=1, end=2))
    states = graph.norm(graph.add("Add", "words", positions_in_use), "embeddings")
    for number in range(layout.layers):
        first_only = layout.pooling == "cls" and number == layout.layers - 1
        states = graph.layer(states, f"encoder.layer.{number}", first_only)
    vectors = graph.add("ReduceMean", states, [1], keepdims=0)
    if layout.dense_weights:
        dense = load_file(layout.dense_weights)
        weight, bias = (dense[f"linear.{part}"].astype(np.float32) for part in ("weight", "bias"))
        vectors = graph.add("Tanh", graph.add("Gemm", vectors, weight, bias, transB=1))
    graph.save(vectors, path)


class _Graph:
    def __init__(self, weights: Weights, layout: Layout, int8: bool) -> None:
        self._weights, self._layout, self._int8 = weights, layout, int8
        versions = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME, 1)]
        self._model = helper.make_model(helper.make_graph([], "encoder", [], []), ir_version=10, opset_imports=versions)
        self._nodes, self._constants = self._model.graph.node, self._model.graph.initializer

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node, and give its output's name. An input is another output's name, or a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(helper.make_node(operator, names, [output := f"node{len(self._nodes)}"], **attributes))
        return output

    def layer(self, states: str, name: str, first_only: bool) -> str:
        """Add self-attention and the feed-forward block. With `first_only`, only each first token goes on."""
        projections = self._linear(states, *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        attended = self.add("MultiHeadAttention", *projections, num_heads=self._layout.heads, domain=_RUNTIME)
        if first_only:
            states, attended = (self.add("Slice", each, [0], [1], [1]) for each in (states, attended))
        [mixed] = self._linear(attended, f"{name}.attention.output.dense")
        states = self.norm(self.add("Add", states, mixed), f"{name}.attention.output")
        [widened] = self._linear(states, f"{name}.intermediate.dense")
        [narrowed] = self._linear(self.add("Gelu", widened), f"{name}.output.dense")
        return self.norm(self.add("Add", states, narrowed), f"{name}.output")

    def norm(self, states: str, name: str) -> str:
        scale, bias = self._weight_and_bias(f"{name}.LayerNorm")
        return self.add("LayerNormalization", states, scale, bias, epsilon=self._layout.epsilon)

    def save(self, output: str, path: Path) -> None:
        words = helper.make_tensor_value_info("words", onnx.TensorProto.FLOAT, ["windows", "tokens", "width"])
        vectors = helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, ["windows", "dimension"])
        self._model.graph.input.append(words)
        self._model.graph.output.append(vectors)
        onnx.save(self._model, path, save_as_external_data=True, location=f"{path.stem}.weights")

    def _linear(self, inputs: str, *names: str) -> list[str]:
        """Add linear layers that have the same input."""
        layers = [self._weight_and_bias(name) for name in names]
        if not self._int8:
            return [self.add("Add", self.add("MatMul", inputs, weight.T), bias) for weight, bias in layers]
        # A few of a token's numbers are far larger than the rest, and would leave those only a few of the 256 steps.
        # Rotating inputs and weights alike spreads them out, and does not change the product.
        width = layers[0][0].shape[1]
        size = gcd(width, ROTATED_TOGETHER)
        rotation = (hadamard(size) / np.sqrt(size)).astype(np.float32)
        rotated = self.add("MatMul", self.add("Reshape", inputs, [-1, size]), rotation)
        rotated = self.add("Reshape", rotated, self.add("Shape", inputs))
        largest = self.add("Max", self.add("ReduceMax", self.add("Abs", rotated), [-1]), np.float32(1e-12))
        step, one, zero_point = self.add("Div", largest, np.float32(127)), np.float32(1), np.uint8(128)
        quantised = self.add("QuantizeLinear", self.add("Div", rotated, step), one, zero_point)
        outputs = []
        for weight, bias in layers:
            whole, steps = _quantised((weight.reshape(-1, size) @ rotation).reshape(weight.shape))
            product = self.add("MatMulIntegerToFloat", quantised, whole.T, one, steps, zero_point, domain=_RUNTIME)
            outputs.append(self.add("Add", self.add("Mul", product, step), bias))
        return outputs

    def _weight_and_bias(self, name: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        weight, bias = (self._weights(f"{name}.{part}").astype(np.float32, copy=False) for part in ("weight", "bias"))
        return weight, bias

    def _constant(self, value: Any) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), name := f"constant{len(self._constants)}"))
        return name


def _quantised(weight: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Give whole numbers, and the step of each row.

    An x86 processor without VNNI adds each two neighbouring products in 16 bits. Keeping the sum of two neighbouring
    weights within 128 rules out an overflow there, so that all processors compute the same vectors.
    """
    pairs = np.add.reduceat(weight, np.arange(0, weight.shape[1], 2), axis=1)
    steps = (np.maximum(np.abs(weight).max(axis=1), np.abs(pairs).max(axis=1)) / 127).clip(min=1e-12)
    return np.rint(weight / steps[:, None]).astype(np.int8), steps
