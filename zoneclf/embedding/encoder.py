"""Texts to unit vectors, with any sentence-transformers model."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from zoneclf.embedding import sources, windows
from zoneclf.embedding.bert_layout import read_layout
from zoneclf.embedding.windows import Window
from zoneclf.errors import InputError

Floats = NDArray[np.float32]


class Network(Protocol):
    """Gives a vector for each window, of which it reads the first `limit` tokens."""

    tokenizer: Tokenizer
    limit: int

    def __call__(self, windows: Sequence[Window]) -> Floats: ...


@lru_cache(maxsize=2)
def load(name: str, revision: str) -> Network:
    """Load an encoder, once in each process."""
    folder = sources.locate(name, revision)
    try:
        return open_folder(folder)
    except Exception as error:  # a damaged or foreign folder fails in four libraries, some with a bare Exception
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"Cannot load the encoder {name}: {reason}. "
            "It must be a sentence-transformers model with safetensors weights and no code of its own."
        ) from error


def open_folder(folder: Path) -> Network:
    """Take the fast path where it applies, else the stock library."""
    from zoneclf.embedding import hardware

    if not hardware.has_gpu() and (layout := read_layout(folder)):
        from zoneclf.embedding.bert import BertNetwork

        with suppress(KeyError, ValueError):  # other weight names or start marks, which the stock library may know
            return BertNetwork(layout, hardware.cpu_precision())
    from zoneclf.embedding.stock import StockNetwork

    return StockNetwork(folder)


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
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12), np.float32)
