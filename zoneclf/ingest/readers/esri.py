"""Reads Esri's JSON, as ArcGIS services give it, with its curves and the meanings of its codes."""

import cmath
import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from zoneclf.errors import InputError
from zoneclf.ingest.readers import gdal
from zoneclf.ingest.readers.domains import Domains
from zoneclf.ingest.readers.layers import Layer, NoZonesError, partial_answer

_STEP = math.radians(4)  # of an arc, as GDAL has it for other formats
_BEZIER_STEPS = 32
_TYPES = {"rings": "Polygon", "paths": "Polyline", "points": "Multipoint", "x": "Point"}


def layer(copy: Path) -> Layer:
    """Give the file's one layer. GDAL takes no curves, so they become short lines first."""
    try:
        document = json.loads(copy.read_bytes().replace(rb"\\", rb"\u005c").replace(rb"\u0000", b""), strict=False)
        if not isinstance(document, dict) or "features" not in document:
            raise NoZonesError("It describes an ArcGIS layer, and holds no features. Pass the layer's address.")
        if document.get("exceededTransferLimit"):
            raise partial_answer("exceededTransferLimit")
        copy.write_text(json.dumps(_for_gdal(document)), encoding="utf-8")
        domains = _domains(document)
    except (ValueError, TypeError, KeyError, IndexError, AttributeError) as error:
        raise InputError(f"{copy.name} is cut short or damaged: {error}.") from None
    return domains.applied(gdal.parsed_layer(copy, str(document.get("name") or copy.stem), "ESRIJSON"))


def _for_gdal(document: dict[str, Any]) -> dict[str, Any]:
    shapes = [feature["geometry"] for feature in document["features"] if feature.get("geometry")]
    for shape in shapes:
        for curved, straight in (("curveRings", "rings"), ("curvePaths", "paths")):
            if curved in shape:
                shape[straight] = [_straightened(path) for path in shape.pop(curved)]
    kind = next((f"esriGeometry{_TYPES[key]}" for shape in shapes for key in shape if key in _TYPES), None)
    reference = document.get("spatialReference") or next((shape.get("spatialReference") for shape in shapes), None)
    kept = {key: document[key] for key in ("objectIdFieldName", "fields", "features") if document.get(key)}
    head = {"geometryType": kind or document.get("geometryType"), "spatialReference": reference}
    return {key: value for key, value in head.items() if value} | kept | {"features": document["features"]}


def _domains(document: dict[str, Any]) -> Domains:
    """Gather meanings from the legend, the subtypes and the fields' domains, the last of which count most."""
    domains = Domains(document.get("subtypeField") or document.get("typeIdField"))
    renderer = (document.get("drawingInfo") or {}).get("renderer") or {}
    if renderer.get("field1") and not renderer.get("field2"):
        legend = {each.get("value"): each.get("label") for each in renderer.get("uniqueValueInfos") or []}
        domains.add(renderer["field1"], {code: label for code, label in legend.items() if str(code) != label})
    for subtype in [*(document.get("types") or []), *(document.get("subtypes") or [])]:
        code = subtype.get("id", subtype.get("code"))
        domains.add(domains.subtype_field or "", {code: subtype["name"]} if str(code) != subtype["name"] else {})
        for name, domain in (subtype.get("domains") or {}).items():
            domains.add(name, _codes(domain), code)
    for field in document.get("fields") or []:
        domains.add(field["name"], _codes(field.get("domain")))
    return domains


def _codes(domain: dict[str, Any] | None) -> dict[Any, str]:
    return {each["code"]: each["name"] for each in (domain or {}).get("codedValues", [])}


def _straightened(path: list[Any]) -> list[list[float]]:
    """Give a path's points, with each curve as short lines. Points are complex numbers here, as those rotate easily."""
    curves: dict[str, Callable[..., list[complex]]] = {"c": _circular_arc, "a": _elliptic_arc, "b": _bezier_curve}
    points: list[complex] = []
    for step in path:
        if isinstance(step, list):
            points.append(_point(step))
            continue
        [(kind, (end, *rest))] = step.items()
        points += [*curves[kind](points[-1], _point(end), *rest), _point(end)]
    return [[point.real, point.imag] for point in points]


def _point(coordinates: list[float]) -> complex:
    return complex(*coordinates[:2])


def _circular_arc(start: complex, end: complex, through: list[float]) -> list[complex]:
    inner, chord = _point(through) - start, end - start
    turn = (inner.conjugate() * chord).imag
    if chord and abs(turn) <= 1e-12 * abs(inner) * abs(chord):
        return []
    centre = start + (1j * (inner * abs(chord) ** 2 - chord * abs(inner) ** 2) / (2 * turn) if chord else inner / 2)
    return _elliptic_arc(start, end, [centre.real, centre.imag], 0, turn <= 0)


def _elliptic_arc(
    start: complex,
    end: complex,
    centre: list[float],
    _is_minor: int,
    is_clockwise: int,
    rotation: float = 0,
    _axis: float = 0,
    ratio: float = 1,
) -> list[complex]:
    """Squeeze the ellipse into a circle, walk along that, and stretch the points back. Equal ends make a whole turn."""
    middle, turned, ratio = _point(centre), cmath.rect(1, rotation), abs(ratio) or 1
    first, last = (
        complex(each.real, each.imag / ratio) for each in ((start - middle) / turned, (end - middle) / turned)
    )
    direction = -1 if is_clockwise else 1
    sweep = (direction * (cmath.phase(last) - cmath.phase(first))) % math.tau or math.tau
    angles = np.linspace(0, direction * sweep, math.ceil(sweep / _STEP) + 1)[1:-1]
    circle = first * np.exp(1j * angles)
    return list(middle + turned * (circle.real + 1j * ratio * circle.imag))


def _bezier_curve(start: complex, end: complex, first: list[float], second: list[float]) -> list[complex]:
    t = np.linspace(0, 1, _BEZIER_STEPS + 1)[1:-1]
    return list((1 - t) ** 3 * start + 3 * t * (1 - t) * ((1 - t) * _point(first) + t * _point(second)) + t**3 * end)
