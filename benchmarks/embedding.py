"""Embedding distinct texts, beside sentence-transformers and its ONNX and OpenVINO back ends.

Both sides truncate at the token limit, so they read the same tokens. The first run also builds the peers' environment
and exports the model, which takes some minutes and about 6 GB in zoneclf's cache folder.
"""

import csv
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pyogrio
from tokenizers import Tokenizer

from benchmarks.harness import REAL_SETS, ZONECLF, Comparison, Timing, main, measure, scratch_database, scratch_folder
from zoneclf import Dataset
from zoneclf.db.binaries import cache_folder
from zoneclf.embedding import sources, store
from zoneclf.embedding.bert_layout import read_layout

LABSE = "sentence-transformers/LaBSE"
MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LEAST_COSINE = 0.999
AVX2_ONLY = {"ONEDNN_MAX_CPU_ISA": "AVX2", "MKL_ENABLE_INSTRUCTIONS": "AVX2", "ATEN_CPU_CAPABILITY": "avx2"}
# The back ends need an older transformers than ours.
PEER_PACKAGES = [
    "sentence-transformers==5.7.0",
    "optimum-onnx==0.1.0",
    "optimum-intel[openvino]==1.27.0",
    "onnxruntime==1.32.0",
    "openvino==2026.4.1",
    f"torch=={version('torch').partition('+')[0]}",
]


@dataclass(frozen=True)
class Encoded:
    vectors: np.ndarray
    encoding: Timing
    process: Timing


@dataclass(frozen=True)
class Case:
    encoder: str
    what: str
    texts: tuple[str, ...]
    avx2_only: bool = False

    def __str__(self) -> str:
        return f"{len(self.texts)} {self.what}, {self.encoder.partition('/')[2]}" + ", AVX2 only" * self.avx2_only

    @property
    def folder(self) -> Path:
        return sources.locate(self.encoder, sources.find_revision(self.encoder))


def run(data: Path) -> Iterator[Comparison]:
    with (data / "documents/poland/provisions.csv").open(encoding="utf-8") as file:
        provisions = tuple(dict.fromkeys(" ".join(row["text"].split()[:200]) for row in csv.DictReader(file)))
    names = pyogrio.read_dataframe(data / REAL_SETS["bayarea"], columns=["text"], read_geometry=False).text
    polish = Case(LABSE, "Polish provisions", provisions[::2])
    yield _compare(polish, "stock", "sentence-transformers", 5)
    yield _compare(polish, "onnx", "its ONNX back end", 1)
    yield _compare(polish, "openvino", "its OpenVINO back end", 1)
    yield _whole_command(polish)
    for case, target in [
        (replace(polish, texts=provisions[::4], avx2_only=True), 1),
        (Case(LABSE, "Bay Area zone names", tuple(sorted(set(names.dropna())))), None),
        (Case(MINILM, "Polish provisions", provisions), None),
    ]:
        yield _compare(case, "stock", "sentence-transformers", target)


def _compare(case: Case, backend: str, peer: str, target: float | None) -> Comparison:
    ours, theirs = _encode(case, "ours"), _encode(case, backend)
    agreement = f"{_fidelity(case, ours.vectors)}; {_tokens(case) / ours.encoding.seconds:.0f} tokens/s"
    if backend != "stock":
        agreement += f"; the peer's {_fidelity(case, theirs.vectors)}"
    return Comparison("Embedding", str(case), peer, theirs.encoding, ours.encoding, target, agreement)


def _whole_command(case: Case) -> Comparison:
    point = {"type": "Point", "coordinates": [19, 50]}
    features = [{"type": "Feature", "geometry": point, "properties": {"text": text}} for text in case.texts]
    plan = scratch_folder() / "texts.geojson"
    plan.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    with scratch_database() as database:
        dataset = Dataset("texts", database.url)
        dataset.ingest(plan)
        command = [*ZONECLF, "embed", "--dataset", "texts", "--encoder", case.encoder, "--long-text", "truncate"]
        _, ours = measure(lambda: _call(command, {"ZONECLF_DATABASE_URL": database.url}))
        vectors = store.embedder(database, dataset.settings()["encoder_id"])(case.texts)
    stage, theirs = "`zoneclf embed`, process start included", _encode(case, "stock").process
    return Comparison(stage, str(case), "sentence-transformers", theirs, ours, None, _fidelity(case, vectors))


@cache
def _encode(case: Case, backend: str) -> Encoded:
    source, out = scratch_folder() / "texts.json", scratch_folder() / "vectors.npz"
    source.write_text(json.dumps(case.texts))
    python = sys.executable if backend in ("ours", "stock") else _peer_python()
    # -P keeps this folder, whose modules share names with libraries, off the import path.
    command = [python, "-P", Path(__file__).with_name("encode_texts.py"), backend, case.folder, source, out]
    _, process = measure(lambda: _call(command, AVX2_ONLY if case.avx2_only else {}))
    with np.load(out) as result:
        return Encoded(result["vectors"], Timing(float(result["seconds"]), process.peak_mb), process)


def _fidelity(case: Case, vectors: np.ndarray) -> str:
    cosine = (vectors * _encode(case, "stock").vectors).sum(axis=1).min()
    return f"least cosine to float32 {cosine:.5f}" + ("" if cosine >= LEAST_COSINE else ", TOO LOW")


def _tokens(case: Case) -> int:
    tokenizer = Tokenizer.from_file(str(case.folder / "tokenizer.json"))
    tokenizer.enable_truncation(read_layout(case.folder).max_tokens)
    return sum(len(tokenizer.encode(text)) for text in case.texts)


def _peer_python() -> Path:
    prefix = cache_folder() / "encoder-peers"
    python, installed = prefix / "bin" / "python", prefix / "installed.txt"
    if not installed.exists() or installed.read_text().split() != PEER_PACKAGES:
        _call([sys.executable, "-m", "venv", "--clear", prefix], {})
        _call([python, "-m", "pip", "install", "--quiet", *PEER_PACKAGES], {})
        installed.write_text("\n".join(PEER_PACKAGES))
    return python


def _call(command: list[str | Path], variables: Mapping[str, str]) -> None:
    result = subprocess.run(command, env={**os.environ, **variables}, capture_output=True, text=True, check=False)
    if result.returncode:
        raise RuntimeError(result.stderr)


if __name__ == "__main__":
    main(run)
