"""The zones on the report's map, with all that a click shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.neighbors import NearestNeighbors

from zoneclf.db import Row, Transaction
from zoneclf.db.arrays import array_literal
from zoneclf.errors import InputError, some
from zoneclf.graph.arrays import NO_TEXT, ZoneGraph
from zoneclf.graph.batches import load_graph
from zoneclf.graph.source import GraphSource
from zoneclf.knowledge.schemes import Scheme

MOST_ZONES = 40_000
MOST_CHARACTERS = 2500
MOST_LISTED = 8  # neighbours, or classes
SIMILAR_TEXTS = 5
NO_CLASS = "no class"


@dataclass(frozen=True)
class MapZones:
    """`rows` are in drawing order, and `places` gives the row of each of the graph's zones."""

    rows: list[Row]
    graph: ZoneGraph
    places: list[int]
    texts: dict[Any, str]
    dataset_zones: int

    @property
    def fids(self) -> list[int]:
        """The zones' keys."""
        return [row["fid"] for row in self.rows]

    def examples(self) -> dict[int, int]:
        """Give, for each text of the graph, the row of one zone that has it."""
        places = dict(zip(self.graph.text_rows.tolist(), self.places, strict=True))
        return {text: places[text] for text in sorted(places) if text != NO_TEXT}


def load_zones(tx: Transaction, source: GraphSource, scheme: Scheme, regions: Sequence[str]) -> MapZones:
    """Load the given regions, else all, up to MOST_ZONES."""
    sizes = {row["region"]: row["zones"] for row in tx.rows("report.regions", dataset=source.dataset)}
    if unknown := sorted(set(regions) - sizes.keys()):
        raise InputError(f"There is no region {unknown[0]!r}. The regions are: {some([*sizes])}.")
    rows = tx.rows("report.zones", dataset=source.dataset, regions=list(regions or sizes), limit=MOST_ZONES)
    places = {row["fid"]: place for place, row in enumerate(rows)}
    graph = load_graph(tx, source, scheme, array_literal(places))
    texts = tx.rows("report.texts", fids=list(places), characters=MOST_CHARACTERS)
    by_hash = {row["text_hash"]: row["text"] for row in texts}
    return MapZones(rows, graph, [places[fid] for fid in graph.fids.tolist()], by_hash, sum(sizes.values()))


def map_data(zones: MapZones, classes: Sequence[str], held_out: Mapping[int, Row]) -> dict[str, Any]:
    """Put the zones in the form that map.js reads. Zones refer to texts, and to each other, by position."""
    text_numbers = {text_hash: number for number, text_hash in enumerate(zones.texts)}
    shown = ("fid", "region", "plan", "zone_id", "symbol", "class_source", "predicted", "needs_review", "unfamiliar")
    records = [
        {key: row[key] for key in (*shown, "geometry")}
        | {
            "class": row["final_class"] or NO_CLASS,
            "confidence": row["confidence"] and round(row["confidence"], 3),
            "text": text_numbers.get(row["text_hash"]),
            "probabilities": _largest(classes, row["probabilities"]) if row["probabilities"] else [],
            "held_out": (found := held_out.get(row["fid"])) and [found["label"], found["predicted"]],
        }
        for row in zones.rows
    ]
    weights, places = zones.graph.weights, np.array(zones.places)
    for row, place in enumerate(zones.places):
        edges = slice(*weights.indptr[row : row + 2])
        records[place]["neighbours"] = _largest(places[weights.indices[edges]].tolist(), weights.data[edges].tolist())
        records[place]["similar"] = int(zones.graph.text_rows[row])
    return {
        "fields": list(records[0]),
        "zones": [list(record.values()) for record in records],
        "texts": list(zones.texts.values()),
        "similar": _similar(zones),
    }


def _largest(names: Sequence[Any], values: Sequence[float]) -> list[tuple[Any, float]]:
    pairs = sorted(zip(names, values, strict=True), key=lambda pair: -pair[1])
    return [(name, round(value, 3)) for name, value in pairs[:MOST_LISTED] if value >= 0.0005]


def _similar(zones: MapZones) -> dict[int, list[tuple[int, float]]]:
    """Give, for each text, a zone for each of the nearest other texts on the map."""
    examples = zones.examples()
    if len(examples) < 2:
        return {}
    search = NearestNeighbors(n_neighbors=min(SIMILAR_TEXTS, len(examples) - 1), algorithm="brute")
    distances, nearest = search.fit(zones.graph.vectors[list(examples)]).kneighbors()
    places, cosines = np.array(list(examples.values()))[nearest].tolist(), (1 - distances**2 / 2).tolist()
    return {text: _largest(*found) for text, *found in zip(examples, places, cosines, strict=True)}
