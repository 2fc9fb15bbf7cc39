"""The views as pandas tables, for notebooks. A table with a geometry is a GeoDataFrame in EPSG:4326."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import psycopg
from psycopg import sql
from psycopg.rows import tuple_row

from zoneclf.db import Transaction, files
from zoneclf.errors import InputError
from zoneclf.pipeline.context import Context

if TYPE_CHECKING:
    from datetime import date

    from geopandas import GeoDataFrame, GeoSeries
    from pandas import DataFrame

# pandas' own types would turn a column with a NULL into floats or objects.
NULLABLE_TYPES = {"bool": "boolean", "int4": "Int64", "int8": "Int64", "float4": "float64", "float8": "float64"}


def zones(context: Context) -> GeoDataFrame:
    """Give the polygons, lines and points with their texts and labels, by fid."""
    return _all_types(context, "zones", "line_zones", "point_zones")


def predictions(context: Context) -> GeoDataFrame:
    """Give the zones with their current predictions and final classes, by fid."""
    return _all_types(context, "zone_predictions", "line_predictions", "point_predictions")


def neighbours(context: Context) -> GeoDataFrame:
    """Give a row for each direction between neighbours, with a line from the zone to its neighbour."""
    import geopandas
    import numpy as np
    import shapely

    with reading(context) as tx:
        edges = read_frame(tx, "frames.view", "zone_neighbours", dataset=context.name).drop(columns="fid")
        points = read_frame(tx, "frames.points", dataset=context.name)
    ends = [points.set_index("fid").loc[edges[end]].to_numpy(float) for end in ("zone_fid", "neighbour_fid")]
    return geopandas.GeoDataFrame(edges, geometry=shapely.linestrings(np.stack(ends, axis=1)), crs=4326)


def view(context: Context, name: str) -> DataFrame:
    """Give the dataset's rows in any view of the schema zoneclf."""
    with reading(context) as tx:
        if name not in (known := tx.column("frames.views")):
            raise InputError(f"There is no view {name!r}. The views are: {', '.join(known)}.")
        return read_frame(tx, "frames.view", name, dataset=context.name)


def area_by_class(
    context: Context,
    *,
    region: str | None = None,
    polygon: GeoSeries | GeoDataFrame | None = None,
    on_day: str | date | None = None,
) -> DataFrame:
    """Give the area of each class, counting ground once: in a region, or inside the shapes of `polygon`."""
    with reading(context) as tx:
        outline = {"polygon": None, "srid": None} if polygon is None else _outline(polygon)
        return read_frame(tx, "frames.area_by_class", dataset=context.name, region=region, on_day=on_day, **outline)


def plan_overlaps(context: Context) -> GeoDataFrame:
    """Give each pair of plans that cover the same ground, with that ground."""
    with reading(context) as tx:
        return read_frame(tx, "frames.plan_overlaps", dataset=context.name)


def reasons(context: Context, fid: int, how_many: int = 5) -> DataFrame:
    """Give a zone's predicted class and runner-up, its most similar labelled zones, and its neighbours."""
    with reading(context) as tx:
        return read_frame(tx, "frames.reasons", fid=int(fid), how_many=max(how_many, 0))


@contextmanager
def reading(context: Context) -> Iterator[Transaction]:
    """Open a transaction that sees one state of the dataset, and in which a wrong value is an InputError."""
    context.settings()
    try:
        with context.database.transaction(snapshot=True) as tx:
            yield tx
    except psycopg.DataError as error:
        raise InputError(error.diag.message_primary) from None


def _all_types(context: Context, *views: str) -> GeoDataFrame:
    import pandas as pd

    with reading(context) as tx:
        parts = [read_frame(tx, "frames.view", name, dataset=context.name) for name in views]
    return pd.concat([part for part in parts if len(part)] or parts[:1]).set_index("fid").sort_index()


def _outline(polygon: GeoSeries | GeoDataFrame) -> dict[str, Any]:
    if getattr(polygon, "crs", None) is None:
        raise InputError("The polygon needs a coordinate system. Pass one such as GeoSeries([shape], crs=2180).")
    if not (srid := polygon.crs.to_epsg()):
        polygon, srid = polygon.segmentize(polygon.length.sum() / 1000).to_crs(4326), 4326
    return {"polygon": polygon.make_valid().union_all().wkb, "srid": srid}


def read_frame(tx: Transaction, query: str, view: str = "", /, **parameters: Any) -> DataFrame:
    """Give a query's rows, as a GeoDataFrame if they have a `geom`."""
    import geopandas
    import pandas as pd

    cursor = tx.connection.cursor(binary=True, row_factory=tuple_row)
    rows = cursor.execute(sql.SQL(files.query(query)).format(view=sql.Identifier(view)), parameters).fetchall()
    types = {column.name: NULLABLE_TYPES.get(column.type_display) for column in cursor.description or ()}
    columns = zip(*rows, strict=True) if rows else [()] * len(types)
    frame = pd.DataFrame({name: pd.Series(x, dtype=types[name]) for name, x in zip(types, columns, strict=True)})
    if "geom" not in frame:
        return frame
    shapes = geopandas.GeoSeries.from_wkb(frame.pop("geom"), crs=4326)
    return geopandas.GeoDataFrame(frame, geometry=shapes)
