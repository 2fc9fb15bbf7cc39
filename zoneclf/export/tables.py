"""What the writers of maps and spreadsheets take: tables whose rows come in Arrow batches."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import shapely
from psycopg import sql
from psycopg.rows import tuple_row
from pyproj import CRS, Transformer
from pyproj.exceptions import ProjError

from zoneclf.db import Transaction
from zoneclf.errors import InputError

STORED_CRS = "EPSG:4326"
BATCH_ROWS = 10_000
BATCH_BYTES = 2**25


@dataclass(frozen=True)
class Table:
    """Rows to write. If they have a geometry, it is the last column, as WKB."""

    name: str
    schema: pa.Schema
    rows: int
    batches: Callable[[], Iterator[pa.RecordBatch]]  # can be called again
    geometry_type: str | None = None
    style: str | None = None  # QGIS's QML
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)  # for the columns that people fill in


@dataclass(frozen=True)
class Tables:
    """The same rows twice: as one table, and as a layer for each geometry type."""

    whole: Table
    layers: Sequence[Table]
    crs: CRS

    @classmethod
    def of(cls, table: Table, crs: CRS | str = STORED_CRS) -> "Tables":
        """Wrap a table that has at most one geometry type."""
        return cls(table, [table], CRS(crs))


def from_frame(name: str, frame: Any) -> Tables:
    """Take a DataFrame, or a GeoDataFrame of polygons."""
    rows = pa.Table.from_pandas(frame.drop(columns="geometry", errors="ignore"), preserve_index=False)
    as_text = (pa.null(), pa.large_string())
    rows = rows.cast(pa.schema([(c.name, pa.string() if c.type in as_text else c.type) for c in rows.schema]))
    kind = "MultiPolygon" if "geometry" in frame else None
    if kind:
        outlines = [shapely.MultiPolygon(shapely.get_parts(x).tolist()) if x else None for x in frame.geometry]
        rows = rows.append_column("geometry", pa.array([x and x.wkb for x in outlines], pa.binary()))
    table = Table(name, rows.schema, len(rows), lambda: iter(rows.to_batches(BATCH_ROWS)), kind)
    return Tables.of(table, frame.crs if kind else STORED_CRS)


def fetch(tx: Transaction, query: sql.Composable | str, parameters: Mapping[str, Any]) -> Iterator[list[Any]]:
    """Give a query's rows as tuples, so few at a time that memory grows neither with their number nor their size."""
    with tx.connection.cursor("export", binary=True, row_factory=tuple_row) as cursor:
        cursor.execute(query, parameters)  # type: ignore[arg-type]
        count = min(BATCH_ROWS, 100)
        while rows := cursor.fetchmany(count):
            yield rows
            sample = rows[::20]
            size = sum(len(value) for row in sample for value in row if isinstance(value, str | bytes)) // len(sample)
            count = max(1, min(BATCH_ROWS, 4 * count, BATCH_BYTES // (size + 1)))


def as_batch(rows: Sequence[Sequence[Any]], schema: pa.Schema) -> pa.RecordBatch:
    """Turn rows into columns."""
    return pa.record_batch(list(zip(*rows, strict=True)), schema=schema)


def shapes(batch: pa.RecordBatch) -> np.ndarray:
    """Give a batch's geometries as Shapely's."""
    return np.asarray(shapely.from_wkb(batch["geometry"].to_numpy(zero_copy_only=False)))


def read_crs(name: str) -> CRS:
    """Read the coordinate system that an option names."""
    try:
        crs = CRS(name).to_2d()
        if crs.is_geographic or crs.is_projected:
            transformer(crs)
            return crs
    except ProjError:
        pass
    raise InputError(f"{name!r} is no coordinate system for a map. Pass one such as --crs EPSG:2180.")


def transformer(crs: CRS) -> Transformer:
    """Give the way from stored coordinates to those of a map, with east first."""
    return Transformer.from_crs(STORED_CRS, crs, always_xy=True)


def transformed(geometries: np.ndarray, way: Transformer) -> np.ndarray:
    """Reproject geometries, unless some have no place in the target."""
    moved = shapely.transform(geometries, way.transform, interleaved=False)
    if not np.isfinite(shapely.get_coordinates(moved)).all():
        raise InputError("Some zones lie outside what this coordinate system can show. Pass another --crs.")
    return np.asarray(moved)
