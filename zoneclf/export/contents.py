"""What a dataset has to export: a layer for each geometry type, and the classes."""

from dataclasses import dataclass

from zoneclf.db import Transaction
from zoneclf.errors import InputError
from zoneclf.knowledge.schemes import scheme_for_labels

Bounds = tuple[float, float, float, float]  # west, south, east, north


@dataclass(frozen=True)
class Layer:
    """The zones of one geometry type."""

    name: str
    view: str
    geometry_type: str
    measures: tuple[str, ...]


LAYERS = {
    "polygon": Layer("zones", "zone_predictions", "MultiPolygon", ("area_m2", "perimeter_m")),
    "line": Layer("lines", "line_predictions", "MultiLineString", ("length_m",)),
    "point": Layer("points", "point_predictions", "MultiPoint", ()),
}


@dataclass(frozen=True)
class MapClass:
    """A class, as a map shows it."""

    name: str
    colour: str | None
    hilucs: str | None


@dataclass(frozen=True)
class Contents:
    """A dataset as one transaction sees it."""

    tx: Transaction
    dataset: str
    layers: dict[Layer, int]  # with the zones of each
    bounds: Bounds  # in degrees
    classes: list[MapClass]

    @property
    def zones(self) -> int:
        return sum(self.layers.values())


def survey(tx: Transaction, dataset: str) -> Contents:
    """Find what there is to export."""
    if not (rows := tx.rows("export.contents", dataset=dataset)):
        raise InputError(f"The dataset {dataset} has no zones. Ingest a plan into it first.")
    west, south, east, north = zip(*(row["bounds"] for row in rows), strict=True)
    layers = {LAYERS[row["kind"]]: row["zones"] for row in rows}
    return Contents(tx, dataset, layers, (min(west), min(south), max(east), max(north)), _classes(tx, dataset))


def _classes(tx: Transaction, dataset: str) -> list[MapClass]:
    """List the classes of the last prediction, then any labels that have come since."""
    known = {row["name"]: MapClass(**row) for row in tx.rows("export.classes", dataset=dataset)}
    in_use = tx.column("export.final_classes", dataset=dataset)
    scheme = scheme_for_labels(in_use)
    others = {label: scheme.translate(label) or label for label in in_use if label not in known}
    return [*known.values(), *(MapClass(x, scheme.colour(name), scheme.hilucs(name)) for x, name in others.items())]
