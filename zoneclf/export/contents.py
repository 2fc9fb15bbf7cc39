"""What a dataset has to export: a layer for each geometry type, and the classes."""

from dataclasses import dataclass

from pyproj import CRS, Transformer
from pyproj.exceptions import ProjError

from zoneclf.db import Transaction
from zoneclf.errors import InputError
from zoneclf.knowledge.schemes import scheme_for_labels

STORED_CRS = "EPSG:4326"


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
class LegendEntry:
    """A class, as a map shows it."""

    name: str
    colour: str | None
    hilucs: str | None


@dataclass(frozen=True)
class Contents:
    """A dataset as one transaction sees it, and the coordinate system to write it in."""

    tx: Transaction
    dataset: str
    crs: CRS
    layers: list[Layer]
    zones: int
    bounds: tuple[float, float, float, float]  # west, south, east, north, in degrees
    legend: list[LegendEntry]

    @property
    def transformer(self) -> Transformer:
        return _transformer(self.crs)


def survey(tx: Transaction, dataset: str, crs: str) -> Contents:
    """Find what there is to export."""
    target, rows = _read_crs(crs), tx.rows("export.contents", dataset=dataset)
    if not rows:
        raise InputError(f"The dataset {dataset} has no zones. Ingest a plan into it first.")
    west, south, east, north = zip(*(row["bounds"] for row in rows), strict=True)
    bounds = min(west), min(south), max(east), max(north)
    layers, zones = [LAYERS[row["kind"]] for row in rows], sum(row["zones"] for row in rows)
    return Contents(tx, dataset, target, layers, zones, bounds, _legend(tx, dataset))


def _read_crs(name: str) -> CRS:
    try:
        crs = CRS(name).to_2d()
        if crs.is_geographic or crs.is_projected:
            _transformer(crs)
            return crs
    except ProjError:
        pass
    raise InputError(f"{name!r} is no coordinate system for a map. Pass one such as --crs EPSG:2180.")


def _transformer(crs: CRS) -> Transformer:
    return Transformer.from_crs(STORED_CRS, crs, always_xy=True)


def _legend(tx: Transaction, dataset: str) -> list[LegendEntry]:
    """List the classes of the last prediction, then any labels that have come since."""
    known = {row["name"]: LegendEntry(**row) for row in tx.rows("export.classes", dataset=dataset)}
    in_use = tx.column("export.final_classes", dataset=dataset)
    scheme = scheme_for_labels(in_use)
    others = {label: scheme.translate(label) or label for label in in_use if label not in known}
    return [*known.values(), *(LegendEntry(x, scheme.colour(name), scheme.hilucs(name)) for x, name in others.items())]
