"""Turns a sentence-transformers folder into the form that ONNX Runtime runs, once for each user."""

import json
import logging
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from filelock import FileLock
from safetensors import safe_open
from tokenizers import Tokenizer

from zoneclf.embedding import onnx_graph, vocabulary
from zoneclf.embedding.layout import Layout
from zoneclf.embedding.runtime import OnnxNetwork

log = logging.getLogger(__name__)

LEAST_COSINE = 0.998  # An encoder whose int8 vectors stray further on the trial texts stays in float32.
TRIAL_TEXTS = [
    "Forest",
    "Detached houses with gardens, at most 9.5 m high. Shops and workshops must not disturb them.",
    "Tereny zabudowy usługowej",
    "Zone agricole protégée",
]


class UnsuitableError(Exception):
    """The model is sound, but only sentence-transformers can run it."""


def prepare(layout: Layout, target: Path) -> None:
    """Write the target folder whole or not at all, unless another process has done so meanwhile."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")), TemporaryDirectory(dir=target.parent) as scratch:
        if not target.exists():
            log.info("Preparing the encoder, once")
            (folder := Path(scratch, "encoder")).mkdir()
            _write(layout, folder)
            folder.rename(target)


def _write(layout: Layout, folder: Path) -> None:
    tokenizer = _tokenizer(layout.folder)
    vocabulary.save(tokenizer, folder)
    settings = {"marks": tokenizer.encode("").ids, "max_tokens": layout.max_tokens, "truncate_dim": layout.truncate_dim}
    (folder / "encoder.json").write_text(json.dumps(settings))
    _write_words(layout.folder / "model.safetensors", folder / "words.npy")
    weights: Any = safe_open(layout.folder / "model.safetensors", "numpy")
    vectors = {}
    for name in ("float32", "int8"):
        onnx_graph.write(layout, weights.get_tensor, folder / f"{name}.onnx", int8=name == "int8")
        vectors[name] = _trial_vectors(OnnxNetwork(folder, f"{name}.onnx"))
    close = (vectors["int8"] * vectors["float32"]).sum(axis=1).min() >= LEAST_COSINE
    kept, dropped = ("int8", "float32") if close else ("float32", "int8")
    (folder / f"{kept}.onnx").rename(folder / "encoder.onnx")
    for path in folder.glob(f"{dropped}.*"):
        path.unlink()


def _write_words(source: Path, target: Path, rows_at_once: int = 20_000) -> None:
    """Copy the word vectors in half precision, a part at a time, since they are most of a multilingual encoder."""
    weights: Any = safe_open(source, "numpy")
    words = weights.get_slice("embeddings.word_embeddings.weight")
    rows, width = words.get_shape()
    with target.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f2", "fortran_order": False, "shape": (rows, width)})
        for start in range(0, rows, rows_at_once):
            file.write(words[start : min(start + rows_at_once, rows)].astype("<f2").tobytes())


def _tokenizer(folder: Path) -> Tokenizer:
    """Have transformers build the tokenizer, since its settings may override tokenizer.json, as for letter case."""
    logging.getLogger("transformers").addFilter(lambda record: "PyTorch was not found" not in record.getMessage())
    from transformers import AutoTokenizer

    wrapper = AutoTokenizer.from_pretrained(folder, local_files_only=True, trust_remote_code=False)
    tokenizer: Tokenizer = wrapper.backend_tokenizer
    tokenizer.no_padding()
    trial = tokenizer.encode(TRIAL_TEXTS[0])
    if trial.ids[1:-1] != tokenizer.encode(TRIAL_TEXTS[0], add_special_tokens=False).ids or any(trial.type_ids):
        raise UnsuitableError("the tokenizer does not put one mark before a text and one after it")
    return tokenizer


def _trial_vectors(network: OnnxNetwork) -> np.ndarray:
    vectors = network(network.tokenize(TRIAL_TEXTS))
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
