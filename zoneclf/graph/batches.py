"""Loads zones, edges and vectors from the database into arrays."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from zoneclf.db import Row, Transaction
from zoneclf.embedding.store import describe
from zoneclf.errors import InputError, ZoneclfError
from zoneclf.graph.arrays import NO_LABEL, Floats, Indices, ZoneGraph
from zoneclf.graph.source import GraphSource
from zoneclf.knowledge.schemes import Scheme
from zoneclf.knowledge.weights import Encoder

# As sql/queries/batches.sql packs them.
_ZONE = np.dtype(
    [
        ("fid", ">i8"),
        ("key", ">i8"),
        ("plan", ">i4"),
        ("text", "S16"),
        ("whole_text", "S16"),
        ("shape", ">f4", 4),
        ("place", ">f4", 2),
    ]
)
_EDGE = np.dtype([("zone", ">i8"), ("neighbour", ">i8"), ("weight", ">f4")])
TEXTS_A_QUERY = 2000


def load_graph(tx: Transaction, source: GraphSource, scheme: Scheme, fids: Sequence[int] | None = None) -> ZoneGraph:
    """Load the dataset, or the zones in `fids`. A label that the scheme lacks counts as none.

    Regions are numbered in the order of their names, and texts in the order of their hashes, so the arrays do not
    depend on the order in which plans were ingested.
    """
    parts = tx.binary_rows("batches.zones", **asdict(source), fids=fids)
    if not parts:
        raise InputError(f"The dataset {source.dataset} has no zones. Ingest a plan into it first.")
    zones = _records(parts, _ZONE)
    order = np.lexsort((zones["fid"], zones["key"]))
    zones = zones[order]
    names = b"".join(part["names"] for part in parts).decode().split("\0")[:-1]
    (_, regions), (symbols, symbol_rows), (labels, label_rows) = (_numbered(names[start::3]) for start in range(3))
    encoder = describe(tx, source.encoder_id)
    hashes, text_rows = np.unique(np.r_[np.zeros(1, "S16"), zones["text"]], return_inverse=True)
    texts, vectors = _texts(tx, source.encoder_id, encoder["dimension"], hashes)
    classes = {name: number for number, name in enumerate(scheme.classes)}
    class_of_label = np.array([classes.get((label and scheme.translate(label)) or "", NO_LABEL) for label in labels])
    all_fids = zones["fid"].astype(np.int64)
    return ZoneGraph(
        fids=all_fids,
        keys=zones["key"].astype(np.int64),
        plans=zones["plan"].astype(np.int64),
        regions=regions[order],
        text_rows=text_rows[1:],
        texts=texts,
        vectors=vectors,
        symbols=np.array(symbols, dtype=object)[symbol_rows[order]],
        shapes=zones["shape"].astype(np.float32),
        weights=_weights(_records(tx.binary_rows("batches.edges", **asdict(source), fids=fids), _EDGE), all_fids),
        labels=class_of_label[label_rows[order]],
        classes=scheme.classes,
        encoder=Encoder(encoder["name"], encoder["revision"]),
        onward=_onward(tx, source, zones) if source.onward_words else None,
        places=zones["place"].astype(np.float32),
    )


def _records(parts: Sequence[Row], kind: np.dtype[Any]) -> NDArray[Any]:
    return np.frombuffer(b"".join(part["records"] for part in parts), kind)


def _numbered(values: Sequence[str]) -> tuple[list[str], Indices]:
    numbers = {value: number for number, value in enumerate(sorted(set(values)))}
    return list(numbers), np.fromiter(map(numbers.__getitem__, values), np.int64, len(values))


def _texts(tx: Transaction, encoder_id: int, dimension: int, hashes: NDArray[np.bytes_]) -> tuple[list[str], Floats]:
    texts, vectors = [""] * len(hashes), np.zeros((len(hashes), dimension), np.float32)
    for start in range(1, len(hashes), TEXTS_A_QUERY):
        wanted = hashes[start : start + TEXTS_A_QUERY]
        rows = tx.binary_rows("batches.texts", encoder_id=encoder_id, hashes=wanted.tobytes())
        if len(rows) < len(wanted):
            raise ZoneclfError("Some texts have no embedding yet. Run `zoneclf embed`, then try again.")
        for row in rows:
            texts[start + row["place"]] = row["text"]
            vectors[start + row["place"]] = np.frombuffer(row["vector"], ">f4", offset=4)
    return texts, vectors


def _onward(tx: Transaction, source: GraphSource, zones: NDArray[Any]) -> NDArray[np.object_]:
    """Give each zone the words that follow its cut, fetched once for each distinct text."""
    onward, longer = np.full(len(zones), "", dtype=object), np.flatnonzero(zones["text"] != zones["whole_text"])
    _, firsts, rows = np.unique(zones["whole_text"][longer], return_index=True, return_inverse=True)
    found = tx.column("batches.onward", **asdict(source), fids=zones["fid"][longer[firsts]].tolist())
    onward[longer] = np.array([" ".join(text.split()[source.words :]) for text in found], dtype=object)[rows]
    return onward


def _weights(edges: NDArray[Any], fids: Indices) -> csr_array:
    """Keep the edges whose two ends were loaded."""
    by_fid = np.argsort(fids)
    zones, neighbours = (
        by_fid[np.searchsorted(fids[by_fid], edges[end]).clip(max=len(fids) - 1)] for end in ("zone", "neighbour")
    )
    inside = fids[neighbours] == edges["neighbour"]
    entries = edges["weight"][inside].astype(np.float32), (zones[inside], neighbours[inside])
    return csr_array(entries, shape=(len(fids), len(fids))).sorted_indices()
