"""Reads GeoParquet, for which the GDAL in pyogrio has no driver."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import shapely
from pyarrow.parquet import ParquetFile

from zoneclf.ingest.readers import tables
from zoneclf.ingest.readers.layers import BATCH_FEATURES, Batch, Layer, NoZonesError


def layers(path: Path, _encoding: str | None) -> list[Layer]:
    """Give the file's one layer, with its primary geometry unless only another holds areas."""
    with ParquetFile(path) as file:
        schema, first = file.schema_arrow, next(file.iter_batches(100), None)
    try:
        geo = json.loads((schema.metadata or {})[b"geo"])
        columns = {geo["primary_column"]: geo["columns"][geo["primary_column"]], **geo["columns"]}
    except (KeyError, ValueError):
        columns = {name: {"crs": None} for name in schema.names if first and _highest_dimension(first[name]) >= 0}
    if not columns:
        raise NoZonesError("The file is Parquet, but not GeoParquet: it has no geometry column.")
    geometry = max(columns, key=lambda name: _highest_dimension(_wkb(first[name], columns[name])) if first else 0)
    boxes = [box[0] for each in columns.values() for box in each.get("covering", {}).get("bbox", {}).values()]
    fields = [name for name in schema.names if name not in (*columns, *boxes, "__index_level_0__")]
    crs = columns[geometry].get("crs", "OGC:CRS84")
    read = partial(_batches, path, fields, geometry, columns[geometry])
    return [Layer(path.stem, "Unknown", json.dumps(crs) if isinstance(crs, dict) else crs, fields, read)]


def _highest_dimension(column: pa.Array) -> int:
    cells = [cell for cell in column.to_pylist() if isinstance(cell, bytes)]
    try:
        return (
            int(shapely.get_dimensions(shapely.from_wkb(cells, on_invalid="ignore")).max(initial=-1)) if cells else -1
        )
    except NotImplementedError:  # arcs
        return 2


def _batches(path: Path, fields: list[str], geometry: str, column: Any, where: str | None) -> Iterator[Batch]:
    def marked(batch: pa.RecordBatch) -> pa.RecordBatch:
        wkb = _wkb(batch[geometry], column)
        return batch.select(fields).append_column(pa.field(geometry, wkb.type, metadata=tables.GEOMETRY), wkb)

    with ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
        rows = map(marked, file.iter_batches(BATCH_FEATURES, columns=[*fields, geometry]))
        yield from tables.batches(tables.filtered(rows, where))


def _wkb(shapes: pa.Array, column: Any) -> pa.Array:
    if (encoding := column.get("encoding", "WKB")) == "WKB":
        return shapes.storage if isinstance(shapes, pa.ExtensionArray) else shapes
    from geopandas import GeoDataFrame

    field = pa.field("geometry", shapes.type, metadata={"ARROW:extension:name": f"geoarrow.{encoding}"})
    return pa.array(GeoDataFrame.from_arrow(pa.table([shapes], pa.schema([field]))).geometry.to_wkb(), pa.binary())
