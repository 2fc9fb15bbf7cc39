"""Reads CAD drawings, where a zone is a closed line or a hatch, and its symbol is its layer or a text inside it."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import shapely
from numpy.typing import NDArray

from zoneclf.errors import InputError
from zoneclf.ingest.readers import gdal, geometry, outlines, tables, text
from zoneclf.ingest.readers.layers import Layer

_UNUSED = ("ULink", "MSLink", "EntityNum")  # links from a DGN file to a database


def layers(copy: Path, encoding: str | None) -> list[Layer]:
    """Give the drawing's one layer. A `.prj` beside it states its coordinate system."""
    is_dxf = copy.suffix.lower() == ".dxf"
    notes, settings = _ready_dxf(copy, encoding) if is_dxf else ([], {})
    with gdal.settings(**settings):
        drawing = gdal.parsed_layer(copy, "entities" if is_dxf else "elements")
    batches = list(drawing.read(None))
    if not batches:
        return [drawing]
    columns = {
        name: np.array([v for b in batches for v in b.columns[name]] + [None], object)[:-1]
        for name in drawing.fields
        if name not in _UNUSED
    }
    shapes = geometry.parse([wkb for batch in batches for wkb in batch.wkb])[0]
    areas = outlines.enclosed(shapes)
    is_closed = ~shapely.is_missing(areas)
    shapes[is_closed] = areas[is_closed]
    is_kept = ~columns.get("PaperSpace", np.zeros(len(shapes))).astype(bool)  # the title block and frame of a printout
    is_kept &= ~_repeats(shapes, columns.get("Layer", np.zeros(len(shapes))), is_kept)
    if "Text" in columns:
        is_kept &= ~_move_captions(shapes, columns["Text"], is_kept)
    fields = {name: pa.array(values[is_kept].tolist()) for name, values in columns.items()}
    fields = {name: each.cast(pa.string()) if each.type == pa.null() else each for name, each in fields.items()}
    crs = projection.read_text(errors="replace") if (projection := copy.with_suffix(".prj")).exists() else None
    found = tables.layer(drawing.name, fields, shapely.to_wkb(shapes[is_kept]), crs)
    return [replace(found, notes=[*notes, *([outlines.NOTE] if is_closed.any() else [])])]


def _ready_dxf(copy: Path, encoding: str | None) -> tuple[list[str], dict[str, str]]:
    with copy.open("rb") as file:
        head = file.read(2**12)
        file.seek(max(0, copy.stat().st_size - 2**12))
        if b"EOF" not in file.read():
            raise InputError(f"{copy.name} is cut short or damaged. Copy or export it again.")
    if head.startswith(b"AutoCAD Binary"):
        return [], {}
    if b"HEADER" not in head:  # without one, GDAL takes no notice of the encoding
        copy.write_bytes(b"0\nSECTION\n2\nHEADER\n0\nENDSEC\n" + copy.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    stated = re.search(rb"\$DWGCODEPAGE\s+3\s+(\w+)", head)
    return text.rewrite_as_utf8(copy, encoding, stated and text.codec_named(stated[1].decode())), {
        "DXF_ENCODING": "UTF-8"
    }


def _repeats(shapes: NDArray[Any], levels: NDArray[Any], is_kept: NDArray[Any]) -> NDArray[Any]:
    """Find the second of two equal areas on one layer of the drawing, such as the hatch that fills an outline."""
    seen, repeats = set(), np.zeros(len(shapes), dtype=bool)
    for number in np.flatnonzero(is_kept & (shapely.get_dimensions(shapes) == 2)):
        key = (levels[number], np.unique(shapely.get_coordinates(shapes[number]).round(6), axis=0).tobytes())
        repeats[number] = key in seen
        seen.add(key)
    return repeats


def _move_captions(shapes: NDArray[Any], texts: NDArray[Any], is_kept: NDArray[Any]) -> NDArray[Any]:
    """Give each text to the smallest area that it lies in. Mark the texts, if there are areas: they are no zones."""
    areas = np.flatnonzero(is_kept & (shapely.get_dimensions(shapes) == 2))
    areas = areas[np.argsort(shapely.area(shapes[areas]), kind="stable")]
    is_caption = is_kept & (shapely.get_dimensions(shapes) == 0) & texts.astype(bool) & bool(len(areas))
    captions = np.flatnonzero(is_caption)
    inner, outer = shapely.STRtree(shapes[areas]).query(shapes[captions], "intersects")
    holders = dict(sorted(zip(inner.tolist(), outer.tolist(), strict=True), reverse=True))
    words: dict[Any, dict[Any, None]] = {}
    for caption, holder in sorted(holders.items()):
        words.setdefault(areas[holder], {})[texts[captions[caption]]] = None
    texts[areas] = [" ".join(words.get(area, ())) or None for area in areas]
    return np.asarray(is_caption)
