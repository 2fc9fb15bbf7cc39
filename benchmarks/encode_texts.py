"""`encode_texts.py zoneclf|bfloat16|float32 ENCODER TEXTS.json OUT.npz` times one way to encode, in its own process.

The two precisions are those of sentence-transformers.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from zoneclf.embedding import sources


def _load(way: str, name: str) -> Callable[[list[str]], Any]:
    revision = sources.find_revision(name)
    if way == "zoneclf":
        from zoneclf.embedding import encoder

        return partial(encoder.encode, encoder.load(name, revision), long_text="truncate")
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(str(sources.locate(name, revision)), device="cpu", model_kwargs={"dtype": way})
    return partial(model.encode, batch_size=8)


def main(way: str, name: str, source: str, out: str) -> None:
    texts = json.loads(Path(source).read_bytes())
    started = time.perf_counter()
    encode = _load(way, name)
    encode(["Forest"])
    ready = time.perf_counter()
    vectors = encode(texts)
    np.savez(out, vectors=vectors, loading_s=ready - started, encoding_s=time.perf_counter() - ready)


if __name__ == "__main__":
    main(*sys.argv[1:])
