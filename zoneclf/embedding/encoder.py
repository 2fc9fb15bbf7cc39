"""Texts to unit vectors, with any sentence-transformers model."""

import atexit
import os
import shutil
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from zoneclf.embedding import sources, windows
from zoneclf.embedding.runtime import OnnxNetwork
from zoneclf.embedding.windows import Tokenize, Window
from zoneclf.errors import InputError, ZoneclfError, first_line

Floats = NDArray[np.float32]

_loading = threading.Lock()


class Network(Protocol):
    """Gives a vector for each window, of which it reads the first `limit` tokens."""

    @property
    def tokenize(self) -> Tokenize: ...

    @property
    def limit(self) -> int: ...

    @property
    def dimension(self) -> int | None:
        """How many of a vector's first numbers the model asks to keep, if not all."""

    def __call__(self, windows: Sequence[Window]) -> Floats: ...


def load(name: str, revision: str) -> Network:
    """Load an encoder, once in each process. A thread that asks while another loads waits for it."""
    with _loading:
        return _load(name, revision)


def encode(network: Network, texts: Sequence[str], long_text: str = "windows", dimension: int | None = None) -> Floats:
    """Give a unit vector for each text: the mean of its windows' unit vectors, weighted by their tokens."""
    if long_text == "windows":
        parts = windows.split(texts, network.tokenize, network.limit)
    else:
        parts = [[window] for window in network.tokenize(texts)]
    flat = [window for part in parts for window in part]
    weights = np.array([[max(len(window.tokens), 1)] for window in flat], np.float32)
    starts = np.cumsum([0, *map(len, parts[:-1])])
    return _unit(np.add.reduceat(_unit(network(flat)[:, : dimension or network.dimension]) * weights, starts))


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12), np.float32)


@lru_cache(maxsize=2)
def _load(name: str, revision: str) -> Network:
    prepared, on_gpu = sources.prepared_folder(revision), _has_gpu()
    if sources.is_folder(name):
        sources.locate(name, revision)  # This refuses a folder that has changed.
    try:
        if prepared.exists() and not on_gpu:
            return _open_prepared(prepared)
        return _open_original(sources.locate(name, revision), None if on_gpu else prepared)
    except ZoneclfError:
        raise
    except Exception as error:  # A damaged or foreign folder fails in four libraries, some with a bare Exception.
        if isinstance(error, OSError) and error.errno:
            raise ZoneclfError(f"Cannot prepare the encoder {name} in {prepared.parent}: {error}.") from error
        raise InputError(
            f"Cannot load the encoder {name}: {first_line(error)}. "
            "It must be a sentence-transformers model with safetensors weights and no code of its own."
        ) from error


def _open_prepared(folder: Path) -> Network:
    try:
        return OnnxNetwork(folder)
    except Exception as error:
        raise ZoneclfError(
            f"Cannot read the prepared encoder: {first_line(error)}. Delete {folder}, and it is made again."
        ) from error


def _open_original(folder: Path, prepared: Path | None) -> Network:
    """Prepare the encoder for ONNX Runtime where that is wanted and possible, else give it to the library."""
    from zoneclf.embedding.layout import read_layout

    for pickled in folder.rglob("pytorch_model*.bin"):
        if not any(pickled.parent.glob("*.safetensors")):
            raise ValueError(f"{pickled} holds pickled weights, which could run code")
    if prepared and (layout := read_layout(folder)):
        from zoneclf.embedding.prepare import UnsuitableError, prepare

        with suppress(UnsuitableError):
            prepare(layout, prepared := _writable(prepared))
            return OnnxNetwork(prepared)
    if not find_spec("sentence_transformers"):
        raise InputError(
            f"The encoder in {folder} is not a plain BERT, RoBERTa or XLM-RoBERTa model, so it needs PyTorch. "
            "In zoneclf's folder, run: .venv/bin/pip install --constraint constraints.txt '.[torch]'"
        )
    from zoneclf.embedding.stock import StockNetwork

    return StockNetwork(folder)


def _writable(target: Path) -> Path:
    """Give the target or, where the cache is read-only, as in some containers, a place that lasts for this process."""
    if os.access(next(parent for parent in target.parents if parent.exists()), os.W_OK):
        return target
    atexit.register(shutil.rmtree, scratch := tempfile.mkdtemp(prefix="zoneclf-"), ignore_errors=True)
    return Path(scratch, target.name)


def _has_gpu() -> bool:
    """Tell whether PyTorch can use a GPU. It takes a second to import, so it is asked only where a driver is seen."""
    if not (any(map(shutil.which, ["nvidia-smi", "rocm-smi"])) and find_spec("sentence_transformers")):
        return False
    import torch

    return bool(torch.cuda.is_available())
