"""Texts to unit vectors, with any sentence-transformers model."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from zoneclf.embedding import sources, windows
from zoneclf.embedding.windows import Window

Floats = NDArray[np.float32]


class Network(Protocol):
    """Gives a vector for each window, of which it reads the first `limit` tokens."""

    tokenizer: Tokenizer
    limit: int

    def __call__(self, windows: Sequence[Window]) -> Floats: ...


@lru_cache(maxsize=2)
def load(name: str, revision: str) -> Network:
    """Load an encoder, once in each process."""
    from zoneclf.embedding.stock import StockNetwork

    return StockNetwork(sources.locate(name, revision))


def encode(network: Network, texts: Sequence[str], long_text: str = "windows") -> Floats:
    """Give a unit vector for each text: the mean of its windows' unit vectors, weighted by their tokens."""
    if long_text == "windows":
        parts = [windows.split(text, network.tokenizer, network.limit) for text in texts]
    else:
        parts = [[windows.whole(text, network.tokenizer)] for text in texts]
    flat = [window for part in parts for window in part]
    weights = np.array([[max(len(window.tokens), 1)] for window in flat], np.float32)
    starts = np.cumsum([0, *map(len, parts[:-1])])
    return _unit(np.add.reduceat(_unit(network(flat)) * weights, starts))


def _unit(vectors: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.maximum(lengths, np.float32(1e-12))
