"""Turns Arrow data into batches and layers."""

from collections.abc import Iterable, Iterator
from functools import partial
from io import BytesIO
from typing import Any

import pyarrow as pa
import pyogrio

from zoneclf.errors import InputError
from zoneclf.ingest.readers import text
from zoneclf.ingest.readers.layers import BATCH_FEATURES, Batch, Layer, dimension

GEOMETRY = {b"ARROW:extension:name": b"geoarrow.wkb"}  # the metadata that marks a column of geometries
_CUT_AT_BYTES = 254  # the width of a shapefile's fields, through which many texts have been


def is_geometry(field: pa.Field) -> bool:
    """Tell a column of geometries by its mark, as its name may be any."""
    name = getattr(field.type, "extension_name", None) or (field.metadata or {}).get(b"ARROW:extension:name", b"")
    return "wkb" in str(name)


def batches(arrow_batches: Iterable[pa.RecordBatch], encoding: str | None = None) -> Iterator[Batch]:
    """Give numbered features. Of several geometries, such as an outline and a label point, each keeps the area."""
    first = 1
    for batch in filter(len, arrow_batches):
        columns = list(zip(batch.schema, batch.columns, strict=True))
        shapes = [column.to_pylist() for field, column in columns if is_geometry(field)] or [[None] * len(batch)]
        wkb = shapes[0] if len(shapes) == 1 else [max(row, key=dimension) for row in zip(*shapes, strict=True)]
        values = {field.name: _values(column, encoding) for field, column in columns if not is_geometry(field)}
        yield Batch(range(first, first + len(batch)), values, wkb)
        first += len(batch)


def _values(column: pa.Array, encoding: str | None) -> list[Any]:
    if pa.types.is_date(column.type):  # files hold years that Python's dates do not reach
        column = column.cast(pa.string())
    try:
        return list(column.to_pylist())
    except UnicodeDecodeError:  # GDAL hands on the bytes of a format that it takes to be UTF-8
        cells = column.cast(pa.binary()).to_pylist()
        cells = [text.whole_letters(cell) if cell and len(cell) >= _CUT_AT_BYTES else cell for cell in cells]
        codec = text.encoding_of(dict.fromkeys(filter(None, cells)), encoding)
        return [cell and text.whole_letters(cell, codec).decode(codec) for cell in cells]


def filtered(arrow_batches: Iterable[pa.RecordBatch], where: str | None) -> Iterator[pa.RecordBatch]:
    """Keep the rows that meet a condition. GDAL applies it, so that it means what it does for a GeoPackage."""
    for batch in arrow_batches:
        if not where:
            yield batch
            continue
        fields = batch.select([number for number, field in enumerate(batch.schema) if not is_geometry(field)])
        pyogrio.write_arrow(fields, file := BytesIO(), driver="GPKG", layer_options={"FID": "zoneclf_row"})
        try:
            yield batch.take(pyogrio.raw.read(file, where=where, columns=[], return_fids=True)[1] - 1)
        except ValueError as error:
            raise InputError(f"--where {where} cannot be applied: {error}") from None


def layer(name: str, fields: dict[str, pa.Array], wkb: Iterable[bytes | None], crs: str | None) -> Layer:
    """Make a layer of columns that are in memory."""
    schema = [
        *(pa.field(key, each.type) for key, each in fields.items()),
        pa.field("", pa.large_binary(), True, GEOMETRY),
    ]
    table = pa.table([*fields.values(), pa.array(wkb, pa.large_binary())], pa.schema(schema))
    return Layer(name, "Unknown", crs, list(fields), partial(_read, table))


def _read(table: pa.Table, where: str | None) -> Iterator[Batch]:
    return batches(filtered(table.to_batches(BATCH_FEATURES), where))
