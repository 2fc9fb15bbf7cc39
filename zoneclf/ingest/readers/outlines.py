"""Reads closed lines as the areas that they enclose, as drawings and their exports hold zones that way."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from zoneclf.ingest.readers import geometry
from zoneclf.ingest.readers.layers import Batch, Layer, dimension

NOTE = "its closed lines were read as polygons"
_GAP_SHARE = 1e-6  # of a line's length; ends that lie closer than this were meant to meet


def enclosed(shapes: NDArray[Any]) -> NDArray[Any]:
    """Give the area of each line whose parts are all closed, where a ring inside another is a hole, and else None."""
    areas = np.full(len(shapes), None, dtype=object)
    for number in np.flatnonzero((shapely.get_dimensions(shapes) == 1) & ~shapely.is_empty(shapes)):
        lines = shapely.get_parts(shapely.force_2d(shapes[number]))
        lines = lines if shapely.is_closed(lines).all() else shapely.get_parts(shapely.line_merge(shapes[number]))
        gaps = shapely.distance(shapely.get_point(lines, 0), shapely.get_point(lines, -1))
        if (
            len(lines)
            and (gaps <= _GAP_SHARE * shapely.length(lines)).all()
            and shapely.get_num_points(lines).min() > 3
        ):
            rings = [shapely.make_valid(shapely.Polygon(shapely.get_coordinates(line))) for line in lines]
            area = rings[0]
            for ring in rings[1:]:
                area = area.symmetric_difference(ring)
            areas[number] = area if area.area else None
    return areas


def as_polygons(layer: Layer) -> Layer:
    """Read a layer's lines as areas, if it starts with closed lines and nothing else but points."""
    if not layer.geometry_type or "Polygon" in layer.geometry_type or "Point" in layer.geometry_type:
        return layer
    return replace(layer, read=partial(_batches, layer))


def _batches(layer: Layer, where: str | None) -> Iterator[Batch]:
    are_outlines = None
    for batch in layer.read(where):
        if are_outlines is not False and (kinds := np.array([dimension(each) for each in batch.wkb])).max() > 0:
            if are_outlines is None and kinds.max() == 2:
                are_outlines = False
            else:
                areas = enclosed(geometry.parse(batch.wkb)[0])
                is_area = ~shapely.is_missing(areas)
                are_outlines = are_outlines or bool(is_area[kinds == 1].all())
                if are_outlines:
                    layer.notes[:] = dict.fromkeys([*layer.notes, NOTE])
                    batch = replace(
                        batch, wkb=np.where(is_area, shapely.to_wkb(areas), np.array(batch.wkb, object)).tolist()
                    )
        yield batch
