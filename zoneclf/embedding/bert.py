"""The fast path: BERT's forward pass on a CPU, with neither transformers nor sentence-transformers loaded.

The windows of a batch lie end to end in one matrix, so no work goes into padding and no window sees another.
"""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, groupby

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from zoneclf.embedding.bert_layout import Layout
from zoneclf.embedding.windows import Window, uncut

BATCH_TOKENS = 1024  # enough to keep the multipliers busy
ATTENTION_TOKENS = 256  # few enough for the scores to stay in the processor's cache

Weights = Mapping[str, Tensor]


class BertNetwork:
    """Multiplies in the given precision. The residual stream and the normalisations stay in float32."""

    def __init__(self, layout: Layout, precision: torch.dtype) -> None:
        self.tokenizer = uncut(Tokenizer.from_file(str(layout.folder / "tokenizer.json")))
        self._start, self._end = self.tokenizer.encode("").ids
        self.limit = layout.max_tokens - 2
        self._layout = layout
        weights = load_file(layout.folder / "model.safetensors")  # mapped, so only the words in use are ever read
        self._words = weights["embeddings.word_embeddings.weight"]
        positions = weights["embeddings.position_embeddings.weight"][layout.first_position :]
        self._positions = positions.float() + weights["embeddings.token_type_embeddings.weight"][0]
        self._norm = _Norm(weights, "embeddings", layout)
        self._layers = [_Layer(weights, f"encoder.layer.{n}", layout, precision) for n in range(layout.layers)]
        self._dense = layout.dense_weights and _Linear(load_file(layout.dense_weights), ["linear"], torch.float32)

    def __call__(self, windows: Sequence[Window]) -> NDArray[np.float32]:
        sequences = [[self._start, *window.tokens.ids[: self.limit], self._end] for window in windows]
        order = np.argsort([len(sequence) for sequence in sequences], kind="stable")
        batches, threads = list(_batches([sequences[each] for each in order])), torch.get_num_threads()
        lanes = min(threads, len(batches))  # a batch for each core, as cores that share one wait for each other
        try:
            with ThreadPoolExecutor(lanes, initializer=torch.set_num_threads, initargs=(threads // lanes,)) as pool:
                vectors = torch.cat(list(pool.map(self._forward, batches)))
        finally:
            torch.set_num_threads(threads)
        return np.asarray(vectors.numpy()[np.argsort(order)], np.float32)

    @torch.inference_mode()
    def _forward(self, sequences: list[list[int]]) -> Tensor:
        lengths = [len(sequence) for sequence in sequences]
        tokens = torch.tensor([token for sequence in sequences for token in sequence])
        positions = torch.tensor([position for length in lengths for position in range(length)])
        states = self._norm(self._words[tokens] + self._positions[positions])
        for layer in self._layers[:-1]:
            states = layer(states, lengths)
        if self._layout.pooling == "cls":
            pooled = self._layers[-1](states, lengths, first_only=True)
        else:
            pooled = torch.stack([each.mean(0) for each in self._layers[-1](states, lengths).split(lengths)])
        return torch.tanh(self._dense(pooled)) if self._dense else pooled


def _batches(sequences: list[list[int]]) -> Iterator[list[list[int]]]:
    ends = accumulate(map(len, sequences))
    for _, batch in groupby(zip(sequences, ends, strict=True), key=lambda pair: pair[1] // BATCH_TOKENS):
        yield [sequence for sequence, _ in batch]


def _stacks(rows: Tensor, lengths: list[int]) -> Iterator[Tensor]:
    """Give the windows' rows in order as (windows, tokens, width), a few windows of one length at a time."""
    runs = [(len(list(run)), length) for length, run in groupby(lengths)]
    for part, (count, length) in zip(rows.split([count * length for count, length in runs]), runs, strict=True):
        yield from part.unflatten(0, (count, length)).split(max(1, ATTENTION_TOKENS // length))


class _Layer:
    """Self-attention, then the feed-forward block, each added to its input and normalised."""

    def __init__(self, weights: Weights, name: str, layout: Layout, precision: torch.dtype) -> None:
        self._heads = layout.heads
        projections = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        self._project = _Linear(weights, projections, precision)
        self._mix = _Linear(weights, [f"{name}.attention.output.dense"], precision)
        self._attention_norm = _Norm(weights, f"{name}.attention.output", layout)
        self._widen = _Linear(weights, [f"{name}.intermediate.dense"], precision, gelu=True)
        self._narrow = _Linear(weights, [f"{name}.output.dense"], precision)
        self._output_norm = _Norm(weights, f"{name}.output", layout)

    def __call__(self, states: Tensor, lengths: list[int], *, first_only: bool = False) -> Tensor:
        """Give the next state of every token, or with `first_only` of each window's first."""
        attended = [self._attend(stack, first_only) for stack in _stacks(self._project(states), lengths)]
        if first_only:
            states = states[[0, *accumulate(lengths[:-1])], :]
        states = self._attention_norm(states.add_(self._mix(torch.cat(attended))))
        return self._output_norm(states.add_(self._narrow(self._widen(states))))

    def _attend(self, projected: Tensor, first_only: bool) -> Tensor:
        # Each is (windows, heads, tokens, width). At these lengths plain products beat PyTorch's fused attention.
        query, key, value = projected.unflatten(2, (3, self._heads, -1)).permute(2, 0, 3, 1, 4).contiguous()
        query = (query[:, :, :1] if first_only else query) * query.shape[-1] ** -0.5
        attention = (key @ query.mT).softmax(-2).mT  # a softmax down the columns is the quicker one
        return (attention @ value).transpose(1, 2).flatten(2).flatten(0, 1)


class _Linear:
    """One or more linear layers with the same input, as one product."""

    def __init__(self, weights: Weights, names: list[str], precision: torch.dtype, *, gelu: bool = False) -> None:
        weight, self._bias = (
            torch.cat([weights[f"{name}.{part}"].to(precision) for name in names]) for part in ("weight", "bias")
        )
        self._gelu = gelu
        # These two oneDNN operators are what torch.compile emits. The public call lays the weights out anew each time.
        packed = precision == torch.bfloat16
        self._weight = torch.ops.mkldnn._reorder_linear_weight(weight, BATCH_TOKENS) if packed else weight

    def __call__(self, inputs: Tensor) -> Tensor:
        if self._weight.is_mkldnn:
            activation, variant = ("gelu", "none") if self._gelu else ("none", "")
            product = torch.ops.mkldnn._linear_pointwise
            return product(inputs.bfloat16(), self._weight, self._bias, activation, [], variant)
        outputs = functional.linear(inputs, self._weight, self._bias)
        return functional.gelu(outputs) if self._gelu else outputs


class _Norm:
    def __init__(self, weights: Weights, name: str, layout: Layout) -> None:
        self._weight, self._bias = (weights[f"{name}.LayerNorm.{part}"].float() for part in ("weight", "bias"))
        self._epsilon = layout.epsilon

    def __call__(self, states: Tensor) -> Tensor:
        return functional.layer_norm(states, self._weight.shape, self._weight, self._bias, self._epsilon)
