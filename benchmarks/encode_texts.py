"""`python encode_texts.py BACKEND FOLDER TEXTS.json OUT.npz` times one way to encode, in a process of its own.

It also runs in the peers' environment, which has no zoneclf.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

Encode = Callable[[list[str]], Any]


def ours(folder: Path, _texts: list[str]) -> Encode:
    from zoneclf.embedding import encoder

    return partial(encoder.encode, encoder.open_folder(folder), long_text="truncate")


def stock(folder: Path, _texts: list[str]) -> Encode:
    from sentence_transformers import SentenceTransformer

    return partial(SentenceTransformer(str(folder), device="cpu").encode, normalize_embeddings=True)


def onnx(folder: Path, texts: list[str]) -> Encode:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    return _exported("onnx", folder, texts, provider="CPUExecutionProvider", session_options=options)


def openvino(folder: Path, texts: list[str]) -> Encode:
    return _exported("openvino", folder, texts, ov_config={"INFERENCE_NUM_THREADS": torch.get_num_threads()})


def _exported(backend: str, folder: Path, texts: list[str], **settings: Any) -> Encode:
    """Load a back end, exported once and kept, with the batch size that is quickest on a sample."""
    from sentence_transformers import SentenceTransformer

    export = Path(sys.prefix, "exports", f"{backend}-{folder.name}")
    if not export.exists():
        unfinished = export.with_suffix(".part")
        SentenceTransformer(str(folder), backend=backend, model_kwargs={"export": True}).save(str(unfinished))
        unfinished.rename(export)
    model = SentenceTransformer(str(export), backend=backend, model_kwargs=settings)
    model.encode(texts[:2])
    choices = [partial(model.encode, batch_size=size, normalize_embeddings=True) for size in (1, 2, 4, 8)]
    middle = sorted(texts, key=len)[len(texts) // 2 :][:8]
    return min(choices, key=lambda encode: _timed(encode, middle)[1])


def _timed(encode: Encode, texts: list[str]) -> tuple[Any, float]:
    started = time.perf_counter()
    return encode(texts), time.perf_counter() - started


def _main(backend: str, folder: str, source: str, out: str) -> None:
    os.environ |= {"HF_HUB_OFFLINE": "1", "CI": "true", "ORT_DISABLE_TELEMETRY": "1"}  # CI stops OpenVINO's telemetry
    texts = json.loads(Path(source).read_bytes())
    encode = {each.__name__: each for each in (ours, stock, onnx, openvino)}[backend](Path(folder), texts)
    encode(["The first call sets things up."])
    vectors, seconds = _timed(encode, texts)
    np.savez(out, vectors=vectors, seconds=seconds)


if __name__ == "__main__":
    _main(*sys.argv[1:])
