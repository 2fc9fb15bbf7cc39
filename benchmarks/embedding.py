"""Encoding distinct texts beside sentence-transformers, and how close the vectors stay to its float32 ones.

Both sides truncate at the token limit, so they read the same tokens.
"""

import csv
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyogrio

from benchmarks.harness import REAL_SETS, Comparison, Timing, call, main, measure, precisions, scratch_folder
from zoneclf.embedding import encoder, sources

ENCODERS = ("paraphrase-multilingual-MiniLM-L12-v2", "LaBSE")


@dataclass(frozen=True)
class Encoded:
    vectors: np.ndarray
    loading: Timing
    encoding: Timing


def run(data: Path) -> Iterator[Comparison]:
    with (data / "documents/poland/provisions.csv").open(encoding="utf-8") as file:
        provisions = list(dict.fromkeys(" ".join(row["text"].split()[:200]) for row in csv.DictReader(file)))
    names = pyogrio.read_dataframe(data / REAL_SETS["bayarea"], columns=["text"], read_geometry=False).text
    texts = provisions[::4] + sorted(set(names.dropna()))[::2]
    for short_name in ENCODERS:
        name = sources.full_name(short_name)
        network = encoder.load(name, sources.find_revision(name))  # This prepares it, if that is still to do.
        tokens = sum(min(len(window.tokens), network.limit) + 2 for window in network.tokenize(texts))
        ours, theirs = _encode("zoneclf", name, texts), {way: _encode(way, name, texts) for way in precisions()}
        exact = theirs["float32"].vectors
        cosines = np.vecdot(ours.vectors, exact) / np.linalg.norm(exact, axis=1)
        agreement = (
            f"{tokens / ours.encoding.seconds:,.0f} tokens/s; "
            f"cosine to float32 {cosines.mean():.4f}, at least {cosines.min():.4f}"
        )
        yield Comparison(
            "To the first vector", short_name, "sentence-transformers", theirs["float32"].loading, ours.loading
        )
        for way, peer in theirs.items():
            what = f"{len(texts)} Polish provisions and Bay Area names, {short_name}"
            yield Comparison("Encoding", what, f"sentence-transformers, {way}", peer.encoding, ours.encoding, agreement)


def _encode(way: str, name: str, texts: list[str]) -> Encoded:
    source, out = scratch_folder() / "texts.json", scratch_folder() / "vectors.npz"
    source.write_text(json.dumps(texts))
    _, process = measure(partial(call, [sys.executable, "-m", "benchmarks.encode_texts", way, name, source, out]))
    with np.load(out) as result:
        loading, encoding = Timing(float(result["loading_s"])), Timing(float(result["encoding_s"]), process.peak_mb)
        return Encoded(result["vectors"], loading, encoding)


if __name__ == "__main__":
    main(run)
