"""Reads GeoParquet, for which the GDAL in pyogrio has no driver."""

import json
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from pathlib import Path

import pyarrow as pa
import pyogrio
from pyarrow.parquet import ParquetFile

from zoneclf.errors import InputError
from zoneclf.ingest.readers.layers import BATCH_FEATURES, Batch, Layer, NoZonesError


def layer(path: Path) -> Layer:
    """Give the file's one layer, with its primary geometry."""
    with ParquetFile(path) as file:
        schema = file.schema_arrow
    try:
        geo = json.loads((schema.metadata or {})[b"geo"])
        geometry, column = geo["primary_column"], geo["columns"][geo["primary_column"]]
    except (KeyError, ValueError):
        raise NoZonesError("The file is Parquet, but not GeoParquet: it declares no geometry column.") from None
    boxes = [box[0] for box in column.get("covering", {}).get("bbox", {}).values()]
    fields = [name for name in schema.names if name not in (*geo["columns"], *boxes, "__index_level_0__")]
    crs = column.get("crs", "OGC:CRS84")
    read = partial(_batches, path, fields, geometry, column.get("encoding", "WKB"))
    return Layer(path.stem, "Unknown", json.dumps(crs) if isinstance(crs, dict) else crs, fields, read)


def _batches(path: Path, fields: list[str], geometry: str, encoding: str, where: str | None) -> Iterator[Batch]:
    first = 1
    with ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
        for batch in file.iter_batches(BATCH_FEATURES, columns=[*fields, geometry]):
            kept = batch.take(_rows_that_meet(where, batch.select(fields))) if where else batch
            wkb = kept[geometry].to_pylist() if encoding == "WKB" else _as_wkb(kept[geometry], encoding)
            yield Batch(range(first, first + len(kept)), kept.select(fields).to_pydict(), wkb)
            first += len(kept)


def _rows_that_meet(where: str, batch: pa.RecordBatch) -> pa.Array:
    """Let GDAL apply the condition, so that it means what it does for a GeoPackage."""
    pyogrio.write_arrow(batch, file := BytesIO(), driver="GPKG", layer_options={"FID": "zoneclf_row"})
    try:
        return pa.array(pyogrio.raw.read(file, where=where, columns=[], return_fids=True)[1] - 1)
    except ValueError as error:
        raise InputError(f"--where {where} cannot be applied: {error}") from None


def _as_wkb(shapes: pa.Array, encoding: str) -> list[bytes | None]:
    from geopandas import GeoDataFrame

    field = pa.field("geometry", shapes.type, metadata={"ARROW:extension:name": f"geoarrow.{encoding}"})
    return (
        list(GeoDataFrame.from_arrow(pa.table([shapes], pa.schema([field]))).geometry.to_wkb()) if len(shapes) else []
    )
