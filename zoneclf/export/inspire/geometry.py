"""Coordinate systems and geometries as INSPIRE asks for them."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely
from markupsafe import Markup
from pyproj import CRS

from zoneclf.errors import InputError
from zoneclf.export.contents import Bounds
from zoneclf.export.tables import STORED_CRS, transformed, transformer

ETRS89 = "EPSG:4258"
# For each Shapely type: the aggregate, its member and that member's geometry.
_ELEMENTS = {
    shapely.GeometryType.MULTIPOINT: ("MultiPoint", "pointMember", "Point"),
    shapely.GeometryType.MULTILINESTRING: ("MultiCurve", "curveMember", "LineString"),
    shapely.GeometryType.MULTIPOLYGON: ("MultiSurface", "surfaceMember", "Polygon"),
}


def default_crs(bounds: Bounds) -> CRS:
    """Choose ETRS89 for a dataset whose middle lies where that is defined, and WGS 84 elsewhere."""
    europe = CRS(ETRS89).area_of_use
    middle = shapely.box(*bounds).centroid
    return CRS(ETRS89 if europe and shapely.box(*europe.bounds).contains(middle) else STORED_CRS)


class Geometries:
    """Writes stored geometries as GML 3.2, in the axis order that EPSG gives the system: mostly north first."""

    def __init__(self, crs: CRS) -> None:
        if not (code := crs.to_epsg(min_confidence=100)):
            raise InputError("INSPIRE names a coordinate system by its EPSG code. Pass one such as --crs EPSG:3035.")
        self.srs_name = f"http://www.opengis.net/def/crs/EPSG/0/{code}"
        self._way = transformer(crs)
        self._north_first = [axis.direction for axis in CRS.from_epsg(code).axis_info] == ["north", "east"]

    def as_gml(self, wkb: Sequence[bytes], ids: Sequence[str]) -> list[Markup]:
        """Write each geometry, with gml:ids that follow from that of its feature."""
        geometries = shapely.orient_polygons(transformed(shapely.from_wkb(np.array(wkb, object)), self._way))
        kinds, written = shapely.get_type_id(geometries), [Markup()] * len(wkb)
        for kind, (aggregate, member, part) in _ELEMENTS.items():
            rows = np.flatnonzero(kinds == kind)
            for row, parts in zip(rows.tolist(), self._parts(geometries[rows]) if len(rows) else (), strict=True):
                members = "".join(
                    f'<gml:{member}><gml:{part} gml:id="{ids[row]}.g{number}">{inside}</gml:{part}></gml:{member}>'
                    for number, inside in enumerate(parts, 1)
                )
                start = f'<gml:{aggregate} gml:id="{ids[row]}.g" srsName="{self.srs_name}" srsDimension="2">'
                written[row] = Markup(f"{start}{members}</gml:{aggregate}>")
        return written

    def _parts(self, geometries: np.ndarray) -> list[list[str]]:
        """Give what stands inside each part of each geometry. Arrow turns the numbers into text, with no loss."""
        kind, coordinates, offsets = shapely.to_ragged_array(geometries)
        axes = [pa.array(axis).cast(pa.string()) for axis in coordinates.T[:: -1 if self._north_first else 1]]
        texts = pc.binary_join_element_wise(*axes, " ")
        if kind == shapely.GeometryType.MULTIPOINT:
            parts = [f"<gml:pos>{text}</gml:pos>" for text in texts.to_pylist()]
        else:
            lines = pc.binary_join(pa.ListArray.from_arrays(offsets[0], texts), " ").to_pylist()
            parts = [f"<gml:posList>{line}</gml:posList>" for line in lines]
        if kind == shapely.GeometryType.MULTIPOLYGON:
            parts = [
                _ring("exterior", outer) + "".join(_ring("interior", hole) for hole in holes)
                for outer, *holes in _split(parts, offsets[1])
            ]
        return _split(parts, offsets[-1])


def _ring(side: str, positions: str) -> str:
    return f"<gml:{side}><gml:LinearRing>{positions}</gml:LinearRing></gml:{side}>"


def _split(items: list[str], offsets: np.ndarray) -> list[list[str]]:
    return [items[start:end] for start, end in zip(offsets[:-1].tolist(), offsets[1:].tolist(), strict=True)]
