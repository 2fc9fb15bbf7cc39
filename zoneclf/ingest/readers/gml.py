"""Reads GML without its schema. GDAL would then take a label point for the zone, or heights for coordinates."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from lxml import etree

from zoneclf.errors import InputError
from zoneclf.ingest.readers import gdal, kml, markup
from zoneclf.ingest.readers.layers import Layer, NoZonesError, partial_answer

_MEMBERS = ("{*}featureMember", "{*}featureMembers", "{*}member", "{*}cityObjectMember")
_DIMENSIONS = {
    **dict.fromkeys(("Point", "MultiPoint"), 0),
    **dict.fromkeys(("LineString", "Curve", "CompositeCurve", "OrientableCurve", "MultiCurve", "MultiLineString"), 1),
    **dict.fromkeys(("Polygon", "Surface", "CompositeSurface", "MultiSurface", "MultiPolygon", "MultiGeometry"), 2),
}
_GEOMETRY_PROPERTY = re.compile(r"geom|^position$|^shape$", re.IGNORECASE)
_ROOT = re.compile(rb"<(?![?!])(?:[\w.-]+:)?([\w.-]+)")
_METADATA = (b"MD_Metadata", b"MI_Metadata", b"metadata", b"schema", b"StyledLayerDescriptor", b"FC_FeatureCatalogue")


def layers(copy: Path, encoding: str | None) -> list[Layer]:
    """Give a layer for each kind of feature."""
    notes = markup.rewrite_as_utf8(copy, encoding)
    with copy.open("rb") as file:
        head = file.read(2**16)
    root = found[1] if (found := _ROOT.search(re.sub(rb"(?s)<!--.*?-->", b"", head))) else b""
    if root == b"kml":
        return kml.layers(copy, None)
    if root.endswith(b"ExceptionReport"):
        words = re.sub(rb"(<[^>]*>|\s)+", b" ", head).decode(errors="ignore").strip()
        raise InputError(f"It holds a server's error in place of a map: {words[:200]}")
    if copy.suffix.lower() == ".xml" and (root in _METADATA or b"opengis.net/gml" not in head):
        raise NoZonesError("The file is in no known map format.")
    if _check(copy):
        document = markup.document(copy)
        for member in list(document.iter(*_MEMBERS)):
            _mend(member)
        document.write(copy, encoding="utf-8", xml_declaration=True)
    return [replace(layer, notes=notes) for layer in gdal.layers(copy, None)]


def _check(copy: Path) -> bool:
    """Refuse part of an answer, and tell whether the file needs mending. Only then must it fit into memory."""
    needs_mending, features = False, 0
    collection: dict[str, str] = {}
    for member in markup.elements(copy, (*_MEMBERS, "{*}truncatedResponse")):
        collection = collection or dict(member.getroottree().getroot().attrib)
        if markup.name(member) == "truncatedResponse":
            raise partial_answer("truncatedResponse")
        needs_mending = needs_mending or _mend(member)
        features += len(member) or 1
    total = collection.get("numberMatched", "")
    if total.isdecimal() and int(total) > features:
        raise partial_answer(f"{features:,} of {int(total):,} features")
    if collection.get("next") and not total.isdecimal():
        raise partial_answer("it links to a next page")
    return needs_mending


def _mend(member: Any) -> bool:
    """Mend the features of one member element, and tell whether that changed any."""
    changes = [_keep_the_area(feature) for feature in member.iterchildren("*")]
    changes += [_state_the_dimension(positions) for positions in member.iter("{*}posList")]
    return any(changes)


def _geometries(element: Any) -> Iterator[Any]:
    """Find a feature's own geometries, and not those of the features inside it."""
    for child in element.iterchildren("*"):
        name = markup.name(child)
        if name in _DIMENSIONS and "opengis.net/gml" in child.tag:
            yield child
        elif len(child) and name != "boundedBy" and f"{{*}}{name}" not in _MEMBERS:
            yield from _geometries(child)


def _keep_the_area(feature: Any) -> bool:
    """Leave a feature its main geometry, with those in properties of the same name."""
    shapes = list(_geometries(feature))
    if len(shapes) < 2:
        return False
    best = max(shapes, key=_rank)
    holder, namespace = best.getparent(), best.tag.partition("}")[0] + "}"
    alike = [shape for shape in shapes if shape.getparent().tag == holder.tag]
    for shape in shapes:
        if shape is not best:
            shape.getparent().remove(shape)
    if len(alike) > 1:
        stated = {key: value for key, value in best.attrib.items() if key.startswith("srs")}
        together = etree.SubElement(holder, f"{namespace}MultiGeometry", stated)
        for shape in alike:
            etree.SubElement(together, f"{namespace}geometryMember").append(shape)
    return True


def _rank(shape: Any) -> tuple[int, bool]:
    """Put areas before lines and points, and a property such as `geometry` before one such as `extent`."""
    return _DIMENSIONS[markup.name(shape)], bool(_GEOMETRY_PROPERTY.search(markup.name(shape.getparent())))


def _state_the_dimension(positions: Any) -> bool:
    """Read numbers in threes or twos, whichever keeps neighbouring points far closer together, whatever is stated."""
    try:
        numbers = [float(each) for each in (positions.text or "").split(maxsplit=12)[:12]]
    except ValueError:
        return False
    if len(numbers) < 6:
        return False
    spread = {n: max(max(numbers[axis::n]) - min(numbers[axis::n]) for axis in (0, 1)) for n in (2, 3)}
    stating = (each.get("srsDimension") for each in (positions, *positions.iterancestors()))
    stated = 3 if next(filter(None, stating), None) == "3" else 2
    other = 5 - stated
    if spread[other] * 10 >= spread[stated] or len(positions.text.split()) % other:
        return False
    positions.set("srsDimension", str(other))
    return True
