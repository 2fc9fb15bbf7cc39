"""Runs a prepared encoder on the CPU with ONNX Runtime."""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zoneclf.embedding.vocabulary import Vocabulary
from zoneclf.embedding.windows import Window

BATCH_TOKENS = 256  # Enough to keep the multipliers busy, and few enough for the processor's cache.

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Unless this is set before its import, ONNX Runtime reports to its maker.


class OnnxNetwork:
    """Reads the folder that `prepare` wrote."""

    def __init__(self, folder: Path, graph: str = "encoder.onnx") -> None:
        settings = json.loads((folder / "encoder.json").read_bytes())
        self._start, self._end = settings["marks"]
        self.limit: int = settings["max_tokens"] - 2
        self.dimension: int | None = settings["truncate_dim"]
        self.tokenize = Vocabulary(folder).tokenize
        self._words = np.load(folder / "words.npy", mmap_mode="r")  # Only the rows in use are ever read.
        self._session = _session(folder / graph)

    def __call__(self, windows: Sequence[Window]) -> NDArray[np.float32]:
        sequences = [[self._start, *window.tokens[: self.limit], self._end] for window in windows]
        batches = _batches([len(sequence) for sequence in sequences])
        # Each core takes whole batches, since cores that share one wait for each other while the server works too.
        with ThreadPoolExecutor(_cores()) as pool:
            vectors = np.vstack(list(pool.map(lambda rows: self._run([sequences[row] for row in rows]), batches)))
        return np.asarray(vectors[np.argsort(np.concatenate(batches))], np.float32)

    def _run(self, sequences: list[list[int]]) -> Any:
        return self._session.run(None, {"words": self._words[np.array(sequences)].astype(np.float32)})[0]


def _batches(lengths: list[int]) -> list[list[int]]:
    """Group the positions of windows of equal length. The longest come first, so that the cores finish together."""
    by_length = defaultdict(list)
    for position, length in enumerate(lengths):
        by_length[length].append(position)
    return [
        positions[start : start + size]
        for length, positions in sorted(by_length.items(), reverse=True)
        for size in [max(1, BATCH_TOKENS // length)]
        for start in range(0, len(positions), size)
    ]


def _cores() -> int:
    """Count the cores to use. Dask and batch schedulers give each process its share in OMP_NUM_THREADS."""
    share = os.environ.get("OMP_NUM_THREADS", "")
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return (int(share) if share.isdecimal() else 0) or available or 1


def _session(path: Path) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # This is for a program that has imported it earlier.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # Batches seldom repeat a shape.
    # The fused operator is several times slower than the two that it replaces.
    return onnxruntime.InferenceSession(
        path, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )
