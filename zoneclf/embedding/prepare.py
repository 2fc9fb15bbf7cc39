"""Turns a sentence-transformers folder into the form that ONNX Runtime runs, once for each user."""

import json
import logging
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from filelock import FileLock
from safetensors.numpy import load_file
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
    start, end = tokenizer.encode("").ids
    settings = {"marks": [start, end], "max_tokens": layout.max_tokens, "truncate_dim": layout.truncate_dim}
    (folder / "encoder.json").write_text(json.dumps(settings))
    weights = load_file(layout.folder / "model.safetensors")
    np.save(folder / "words.npy", weights.pop("embeddings.word_embeddings.weight").astype(np.float16))
    vectors = {}
    for name in ("float32", "int8"):
        onnx_graph.write(layout, weights, folder / f"{name}.onnx", int8=name == "int8")
        vectors[name] = _trial_vectors(OnnxNetwork(folder, f"{name}.onnx"))
    close = (vectors["int8"] * vectors["float32"]).sum(axis=1).min() >= LEAST_COSINE
    kept, dropped = ("int8", "float32") if close else ("float32", "int8")
    (folder / f"{kept}.onnx").rename(folder / "encoder.onnx")
    for path in folder.glob(f"{dropped}.*"):
        path.unlink()


def _tokenizer(folder: Path) -> Tokenizer:
    """Have transformers build the tokenizer, since its settings may override tokenizer.json, as for letter case."""
    logging.getLogger("transformers").addFilter(lambda record: "PyTorch was not found" not in record.getMessage())
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True, trust_remote_code=False).backend_tokenizer
    tokenizer.no_padding()
    return tokenizer


def _trial_vectors(network: OnnxNetwork) -> np.ndarray:
    vectors = network(network.tokenize(TRIAL_TEXTS))
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
