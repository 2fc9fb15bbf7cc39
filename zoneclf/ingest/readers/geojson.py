"""Reads GeoJSON, also with a feature on each line, TopoJSON and Esri JSON, and refuses part of an answer."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from zoneclf.errors import InputError
from zoneclf.ingest.readers import esri, gdal, text
from zoneclf.ingest.readers.layers import Layer, NoZonesError, partial_answer

_HEAD_BYTES = 2**20
_ESRI = re.compile(rb'"esriGeometry|"(?:rings|paths|curveRings|curvePaths)"\s*:\s*\[')
_MAP = re.compile(
    rb'"(?:features|coordinates|arcs)"\s*:\s*\[(?!\s*")|"type"\s*:\s*"(?:Feature|FeatureCollection|Topology)"'
)
_NAME = re.compile(rb'\s*\{\s*(?:"type"\s*:\s*"FeatureCollection"\s*,\s*)?"name"\s*:\s*("(?:[^"\\]|\\.)+")')
_ESCAPED_NUL = re.compile(rb"(\\\\)|\\u0000")  # or an escaped backslash, which stays
_GEOMETRY = re.compile(rb'"geometry"\s*:\s*\{\s*"(?:type|coordinates)"')
_FEATURE = re.compile(rb'"type"\s*:\s*"Feature"')
_TOTAL = re.compile(rb'"(?:numberMatched|totalFeatures)"\s*:\s*(\d+)')
_CUT_OFF = re.compile(rb'"exceededTransferLimit"\s*:\s*true')
_NEXT_PAGE = re.compile(rb'"rel"\s*:\s*"next"')


def layers(copy: Path, encoding: str | None) -> list[Layer]:
    """Give the file's layers, whichever kind of JSON it is."""
    notes = text.rewrite_as_utf8(copy, encoding)
    with copy.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if re.match(rb'\s*\{\s*"error"\s*:', head):
        raise InputError(f"It holds a server's error in place of a map: {head[:200].decode(errors='ignore').strip()}")
    if not _MAP.search(head) and len(head) < _HEAD_BYTES and copy.suffix.lower() in (".json", ".ndjson", ".jsonl"):
        raise NoZonesError("The file is in no known map format.")
    if re.search(rb'"type"\s*:\s*"Topology"', head):  # the format has longitudes and latitudes unless it says otherwise
        found = [replace(layer, crs=layer.crs or "EPSG:4326") for layer in gdal.layers(copy, None)]
    elif _ESRI.search(head) and not _FEATURE.search(head):
        found = [esri.layer(copy)]
    else:
        features = _checked(copy)
        found = [
            gdal.parsed_layer(copy, json.loads(named[1], strict=False) if (named := _NAME.match(head)) else copy.stem)
        ]
        if b'"FeatureCollection"' not in head:
            _require_whole_lines(copy, features)
    return [replace(layer, notes=notes) for layer in found]


def _checked(copy: Path) -> int:
    """Count the features. GDAL ends a text at an escaped NUL, and passes over features with no type without a word."""
    geometries = features = total = 0
    is_cut_off = has_next_page = has_nuls = False
    for piece in _pieces(copy):
        geometries += len(_GEOMETRY.findall(piece))
        features += len(_FEATURE.findall(piece))
        total = max(total, 0, *map(int, _TOTAL.findall(piece)))
        is_cut_off |= bool(_CUT_OFF.search(piece))
        has_next_page |= bool(_NEXT_PAGE.search(piece))
        has_nuls |= rb"\u0000" in piece
    if geometries > features or total > features:  # a zone's own fields may have these names
        with suppress(ValueError, TypeError, KeyError, AttributeError):
            document = json.loads(copy.read_bytes(), strict=False)
            geometries = len(document.pop("features"))
            total = max(map(int, _TOTAL.findall(json.dumps(document).encode())), default=0)
    if geometries > features:
        raise InputError(
            f'Only {features:,} of its {geometries:,} features say "type": "Feature", as GeoJSON requires.'
        )
    if is_cut_off:
        raise partial_answer("exceededTransferLimit")
    if total > features or (has_next_page and not total):
        raise partial_answer(f"{features:,} of {total:,} features" if total else "it links to a next page")
    if has_nuls:
        original = copy.rename(copy.with_name(f".{copy.name}"))
        with copy.open("wb") as rewritten:
            rewritten.writelines(_ESCAPED_NUL.sub(rb"\1", piece) for piece in _pieces(original))
    return features


def _require_whole_lines(copy: Path, features: int) -> None:
    """Refuse a broken line in a file that has a feature on each, as GDAL would pass over it."""
    with copy.open("rb") as file:
        lines = ((number, line.strip(b"\x1e \r\n\t")) for number, line in enumerate(file, 1))
        for number, line in lines if features > 1 else ():
            try:
                line and json.loads(line)
            except ValueError:
                if number == 1 and len(_FEATURE.findall(line)) != 1:  # the features are laid out in another way
                    return
                raise InputError(f"Line {number:,} of {copy.name} is cut short or damaged.") from None


def _pieces(path: Path) -> Iterator[bytes]:
    """Read JSON, which may be one long line, in pieces that end at a brace."""
    rest = b""
    with path.open("rb") as file:
        for block in iter(partial(file.read, 2**22), b""):
            piece, brace, rest = (rest + block).rpartition(b"}")
            yield piece + brace
    yield rest
