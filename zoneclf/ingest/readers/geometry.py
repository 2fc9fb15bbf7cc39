"""Turns a source's geometries into valid, flat multi-geometries in longitude and latitude, and measures them."""

import struct
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pyproj
import shapely
from numpy.typing import NDArray

from zoneclf.errors import InputError
from zoneclf.ingest import limits
from zoneclf.ingest.readers import places
from zoneclf.ingest.readers.gdal import without_curves

Array = NDArray[Any]

_EARTH = pyproj.Geod(ellps="WGS84")
_HAS_SRID = 0x20000000
# By a geometry's type, the start of its multi-geometry in EWKB: a point, line or polygon becomes the only part of one.
_HEADERS = {
    **{kind: struct.pack("<BIII", 1, _HAS_SRID | kind + 3, 4326, 1) for kind in (1, 2, 3)},
    **{kind: struct.pack("<BII", 1, _HAS_SRID | kind, 4326) for kind in (4, 5, 6)},
}
_LARGEST_COORDINATE = 1e8
_NEAR_DEGREES = 1.0
_FAR_DEGREES = 15.0  # countries stretch one UTM zone well past its area of use
_FLAT_DEGREES = 0.2  # a local plane measures within 0.1% while the meridians across a shape converge by less


@dataclass(frozen=True)
class Shapes:
    """A batch of cleaned geometries. Those with a `fault` cannot be used."""

    ewkb: Array
    dimension: Array
    area_m2: Array
    perimeter_m: Array
    repaired: Array
    fault: Array
    middle: tuple[float, float] | None  # longitude and latitude

    @property
    def place(self) -> str | None:
        """Say where on earth the shapes lie."""
        return places.describe(*self.middle) if self.middle else None


class Projection:
    """Takes the coordinates of one layer to longitude and latitude. Its first batch settles the axis order."""

    def __init__(self, crs: str, *, swapped: bool = False) -> None:
        self.crs, self._transformer = _transformer(crs)
        self.swapped = self._asked_to_swap = swapped
        self.settled = False
        self._area = self.crs.area_of_use.bounds if self.crs.area_of_use else (-180, -90, 180, 90)
        self.name = str(self.crs.srs if len(self.crs.srs) < 40 else self.crs.name)

    def __call__(self, shapes: Array) -> tuple[Array, Array]:
        """Give the shapes in longitude and latitude, and say which lie where the coordinate system can reach."""
        if not self.settled:
            self._settle(shapely.bounds(shapes))
        points, owner = shapely.get_coordinates(shapes, return_index=True)
        points = points if self.changes_nothing else self._degrees(points[:, ::-1] if self.swapped else points)
        astray = ~self._covers(points, _FAR_DEGREES)
        shapes, placed = shapes.copy(), np.ones(len(shapes), dtype=bool)
        placed[owner[astray]] = False
        shapes[~placed] = None
        if not self.changes_nothing:
            shapely.set_coordinates(shapes, points[placed[owner]] if astray.any() else points)
        return shapes, placed

    @property
    def changes_nothing(self) -> bool:
        return self._transformer.name == "noop" and not self.swapped

    def notes(self) -> list[str]:
        """Say so if the axes were swapped unasked."""
        is_news = self.swapped and not self._asked_to_swap
        return [f"its axes were swapped, as the coordinates fit {self.name} only that way"] if is_news else []

    def _settle(self, bounds: Array) -> None:
        bounds = bounds[np.isfinite(bounds).all(axis=1)]
        if not len(bounds):
            return
        middle = np.median(bounds[:, :2], axis=0)
        size = np.median((bounds[:, 2:] - bounds[:, :2]).max(axis=1)) or np.ptp(bounds, axis=0).max()
        both = self._degrees(np.array([middle, middle[::-1]])[:: -1 if self.swapped else 1])
        near, swapped_near = self._covers(both, _NEAR_DEGREES)
        like_degrees = self.crs.is_projected and 0 < size < 0.5 and (np.abs(middle) <= 180).all()
        if swapped_near and not (near or like_degrees or self.swapped):
            self.swapped = True
        elif like_degrees or not self._covers(both, _FAR_DEGREES)[0]:
            raise InputError(
                f"Coordinates such as ({middle[0]:.8g}, {middle[1]:.8g}) cannot lie in {self.name}. Pass the true "
                f"coordinate system, for example --crs {'EPSG:4326' if like_degrees else 'EPSG:2180'}."
            )
        self.settled = True

    def _degrees(self, points: Array) -> Array:
        points = np.where(np.abs(points) < _LARGEST_COORDINATE, points, np.nan)  # some projections wrap around
        return np.column_stack(self._transformer.transform(points[:, 0], points[:, 1]))

    def _covers(self, points: Array, margin: float) -> Array:
        west, south, east, north = self._area
        half_width = (east - west if east > west else east - west + 360) / 2
        longitude, latitude = points.T
        off_centre = np.abs(longitude - (west + half_width))
        within = (np.minimum(off_centre, 360 - off_centre) <= half_width + margin) & (np.abs(longitude) <= 180)
        return np.asarray(within & (latitude >= max(south - margin, -90)) & (latitude <= min(north + margin, 90)))


@cache
def _transformer(definition: str) -> tuple[pyproj.CRS, pyproj.Transformer]:
    try:
        crs = pyproj.CRS(definition)
        return crs, pyproj.Transformer.from_crs(crs, 4326, always_xy=True)
    except pyproj.exceptions.ProjError:
        raise InputError(
            f"The coordinate system {definition[:60]} is unknown, or is not tied to the Earth. "
            "Pass one, for example --crs EPSG:2180."
        ) from None


def clean(wkb: list[bytes | None], projection: Projection) -> Shapes:
    """Flatten, reproject and repair geometries, in that order: reprojection can make a valid polygon invalid."""
    shapes, repaired = parse(wkb)
    fault = np.full(len(shapes), None, dtype=object)
    fault[shapely.is_missing(shapes) | shapely.is_empty(shapes)] = "the geometry is missing or cannot be read"
    if (most := shapely.get_num_coordinates(shapes).max()) > limits.ZONE_VERTICES:
        raise InputError(
            f"A feature has {most:,} vertices; the limit is {limits.ZONE_VERTICES:,}. Simplify or split it."
        )
    shapes, placed = projection(shapes)
    fault[~placed] = f"the coordinates cannot lie in {projection.name}"
    dimension = shapely.get_dimensions(shapes)
    faulty = ~fault.astype(bool) & (~shapely.is_valid(shapes) | (shapely.get_type_id(shapes) == 7))
    shapes[faulty] = [_repair(shape) for shape in shapes[faulty]]
    fault[faulty & shapely.is_empty(shapes)] = "the geometry has no area or length"
    shapes[fault.astype(bool)] = None
    dimension[faulty] = shapely.get_dimensions(shapes[faulty])
    corners = shapely.bounds(shapes[~fault.astype(bool)]).reshape(-1, 2)
    middle = tuple(np.median(corners, axis=0).tolist()) if len(corners) else None
    as_read = np.array(wkb, dtype=object)
    as_read[repaired | faulty | fault.astype(bool) | (not projection.changes_nothing)] = None
    return Shapes(_multi_ewkb(shapes, as_read), dimension, *_measure(shapes), repaired | faulty, fault, middle)


def parse(wkb: list[bytes | None]) -> tuple[Array, Array]:
    """Give the shapes, and say which had open rings. Arcs become short lines."""
    try:
        shapes = shapely.from_wkb(np.array(wkb, dtype=object), on_invalid="ignore")
    except NotImplementedError:
        return parse(without_curves(wkb))
    unread = shapely.is_missing(shapes)
    shapes[unread] = shapely.from_wkb(np.array(wkb, dtype=object)[unread], on_invalid="fix")
    return shapes, unread


def _repair(shape: shapely.Geometry) -> shapely.Geometry:
    """Make a shape valid. Of a collection, keep the parts of the highest dimension."""
    valid = shapely.make_valid(shapely.force_2d(shape), method="structure", keep_collapsed=False)
    if not isinstance(valid, shapely.GeometryCollection) or valid.is_empty:
        return valid
    parts = np.array([_repair(part) for part in valid.geoms if not part.is_empty])
    return shapely.union_all(parts[shapely.get_dimensions(parts) == shapely.get_dimensions(parts).max()])


def _multi_ewkb(shapes: Array, known_wkb: Array) -> Array:
    """Give each shape as a multi-geometry with its SRID. Only the header changes, so no shape needs copying."""
    is_new = np.array([not each or each[0] != 1 or any(each[2:5]) or each[1] > 6 for each in known_wkb], dtype=bool)
    known_wkb[is_new] = shapely.to_wkb(shapes[is_new], output_dimension=2, byte_order=1)
    ewkb = np.empty(len(shapes), dtype=object)
    ewkb[:] = [wkb and _HEADERS[wkb[1]] + (wkb if wkb[1] <= 3 else wkb[5:]) for wkb in known_wkb]
    return ewkb


def _measure(shapes: Array) -> tuple[Array, Array]:
    """Give geodesic areas and lengths: on a sinusoidal plane through each shape's middle, if it is small."""
    west, south, east, north = shapely.bounds(shapes).T
    latitude = np.radians((south + north) / 2)
    flattening = 1 - _EARTH.es * np.sin(latitude) ** 2
    across_m = np.radians(_EARTH.a / np.sqrt(flattening))  # a degree's length, from the two radii of curvature
    along_m = across_m * (1 - _EARTH.es) / flattening
    points, owner = shapely.get_coordinates(shapes, return_index=True)
    points[:, 0] = (points[:, 0] - ((west + east) / 2)[owner]) * np.cos(np.radians(points[:, 1])) * across_m[owner]
    points[:, 1] = (points[:, 1] - south[owner]) * along_m[owner]
    flat = shapely.set_coordinates(shapes.copy(), points)
    area_m2, length_m = shapely.area(flat), shapely.length(flat)
    convergence = (east - west) * np.abs(np.sin(latitude))
    for index in np.flatnonzero((convergence > _FLAT_DEGREES) | (np.maximum(east - west, north - south) > 1)):
        area_m2[index], length_m[index] = _geodesic(shapes[index])
    return area_m2, length_m


def _geodesic(shape: shapely.Geometry) -> tuple[float, float]:
    if shapely.get_dimensions(shape) < 2:
        return 0.0, _EARTH.geometry_length(shape)
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(shape)))
    area_m2, length_m = np.sum([_EARTH.polygon_area_perimeter(*shapely.get_coordinates(r).T) for r in rings], axis=0)
    return area_m2, length_m
