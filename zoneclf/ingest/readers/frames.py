"""Reads a GeoDataFrame."""

from typing import Any

import pyarrow as pa
import shapely

from zoneclf.errors import InputError
from zoneclf.ingest.readers import outlines, tables
from zoneclf.ingest.readers.layers import Layer


def layer(frame: Any, name: str) -> Layer:
    """Give a frame's active geometry and its other columns. An index that has a name is a field too."""
    if frame.active_geometry_name not in frame.columns:
        raise InputError("It has no active geometry column. Choose one with set_geometry().")
    if frame.columns.map(str).has_duplicates:
        raise InputError("Two of its columns have the same name. Rename or drop one.")
    indexes = {key: frame.index.get_level_values(key).to_series() for key in frame.index.names if key is not None}
    columns = {**indexes, **{key: each for key, each in frame.items() if each.dtype.name != "geometry"}}
    fields = {str(key): _array(column) for key, column in columns.items()}
    wkb = shapely.to_wkb(frame.geometry.to_numpy())
    return outlines.as_polygons(tables.layer(name, fields, wkb, frame.crs and frame.crs.to_string()))


def _array(column: Any) -> pa.Array:
    """Write a column of mixed kinds, such as the symbols 1 and "2a", as text."""
    try:
        array = pa.array(column.astype(object) if column.dtype == "category" else column, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        array = pa.array(column.astype(object).map(str, na_action="ignore"), from_pandas=True)
    return array.cast(pa.string()) if array.type == pa.null() else array
