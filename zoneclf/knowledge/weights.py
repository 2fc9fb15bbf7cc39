"""Where the fitted knowledge is kept. `python -m zoneclf.knowledge.weights` fits the files that ship.

A file is used only if it was fitted on the examples as they are now. Otherwise, and for an encoder that has no shipped
head, the weights are fitted once and kept in the user's cache.
"""

from __future__ import annotations

import hashlib
import json
import logging
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from zoneclf.knowledge import corpus
from zoneclf.knowledge.corpus import Kind
from zoneclf.knowledge.networks import Floats, Head

if TYPE_CHECKING:
    from zoneclf.knowledge.fitting import Arrays, Fitting

log = logging.getLogger(__name__)

SHIPPED = Path(__file__).parent / "fitted"
SHIPPED_ENCODERS = tuple(
    f"sentence-transformers/{name}"
    for name in ("paraphrase-multilingual-MiniLM-L12-v2", "paraphrase-multilingual-mpnet-base-v2", "LaBSE")
)
TEXTS_A_CALL = 2000


class Encoder(NamedTuple):
    """An encoder's full name and revision."""

    name: str
    revision: str


class Shared:
    """The weights that hold for any encoder."""

    def __init__(self, arrays: Arrays) -> None:
        """Unpack what `Fitting.shared` gave."""
        listed = json.loads(arrays["listed"].tobytes())
        self.kinds = tuple(map(Kind.parse, listed["kinds"]))
        self.conventions: dict[str, dict[str, list[int]]] = listed["conventions"]
        self.examples: NDArray[np.int64] = arrays["examples"]  # of each kind
        self.attributes: Floats = arrays["attributes"].astype(np.float32)
        self.term_bias: Floats = arrays["term_bias"]
        ends = np.r_[0, arrays["term_lengths"].cumsum(dtype=np.int32)]
        table = arrays["term_steps"] * arrays["term_step"], arrays["term_attributes"], ends
        self.term_weights = csr_array(table, shape=(len(ends) - 1, len(self.attributes)))


@cache
def shared() -> Shared:
    """Load the n-grams and symbols."""
    return Shared(_load("shared", lambda: _fitting().shared()))


@cache
def head(encoder: Encoder) -> Head:
    """Load the network that reads this encoder's vectors."""
    arrays = _load(_file_name(encoder), lambda: _fitting().head(partial(_embed, encoder)))
    return Head(*(arrays[name].astype(np.float32) for name in Head._fields))


def stale_files() -> list[str]:
    """Name the shipped files that were fitted on other examples."""
    names = ["shared", *(_file_name(Encoder(name, "")) for name in SHIPPED_ENCODERS)]
    return [name for name in names if not _read(SHIPPED / f"{name}.npz")]


def fit_shipped() -> None:
    """Fit all the files that ship."""
    from zoneclf.embedding.sources import find_revision

    _write(SHIPPED / "shared.npz", _fitting().shared())
    for encoder in (Encoder(name, find_revision(name)) for name in SHIPPED_ENCODERS):
        _write(SHIPPED / f"{_file_name(encoder)}.npz", _fitting().head(partial(_embed, encoder)))


def _file_name(encoder: Encoder) -> str:
    if encoder.name in SHIPPED_ENCODERS:
        return encoder.name.partition("/")[2]
    return hashlib.sha256(repr(tuple(encoder)).encode()).hexdigest()[:16]


def _load(name: str, fit: Callable[[], Arrays]) -> Arrays:
    if arrays := _read(SHIPPED / f"{name}.npz"):
        return arrays
    from filelock import FileLock

    file = _cache() / f"{name}-{corpus.digest()[:16]}.npz"
    with FileLock(file.with_suffix(".lock")):
        if not _read(file):
            log.info("Learning the example wordings. This is done once, and can take some minutes.")
            _write(file, fit())
        return _read(file)


def _read(file: Path) -> Arrays:
    """Give a file's arrays; none if it is missing or was fitted on other examples."""
    if not file.exists():
        return {}
    with np.load(file) as archive:
        return dict(archive) if archive["examples_digest"] == corpus.digest() else {}


def _write(file: Path, arrays: dict[str, Any]) -> None:
    file.parent.mkdir(exist_ok=True)
    with (unfinished := file.with_suffix(".part")).open("wb") as opened:
        np.savez_compressed(opened, examples_digest=corpus.digest(), **arrays)
    unfinished.replace(file)


def _cache() -> Path:
    from platformdirs import user_cache_path

    folder = user_cache_path("zoneclf") / "knowledge"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@cache
def _fitting() -> Fitting:
    from zoneclf.knowledge.fitting import Fitting

    return Fitting(list(corpus.examples()))


def _embed(encoder: Encoder, texts: Sequence[str]) -> Floats:
    from zoneclf.embedding.encoder import encode, load
    from zoneclf.progress import track

    parts = []
    with track("Embedding the examples", len(texts)) as advance:
        for start in range(0, len(texts), TEXTS_A_CALL):
            parts.append(encode(load(*encoder), texts[start : start + TEXTS_A_CALL]))
            advance(len(parts[-1]))
    return np.concatenate(parts)


if __name__ == "__main__":
    fit_shipped()
