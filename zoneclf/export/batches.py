"""Streams zones out of the database as Arrow batches."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import shapely
from psycopg import sql
from psycopg.rows import tuple_row
from psycopg.types.json import Jsonb

from zoneclf.db import files
from zoneclf.errors import InputError
from zoneclf.export.contents import LAYERS, STORED_CRS, Contents, Layer
from zoneclf.progress import track

BATCH_ZONES = 10_000
MEASURES = [name for layer in LAYERS.values() for name in layer.measures]
_TEXTS = "dataset plan region zone_id symbol final_class class_source hilucs label reviewed_label predicted"
_COLUMNS = pa.schema(  # as export.zones gives them
    {
        "fid": pa.int64(),
        **dict.fromkeys(_TEXTS.split(), pa.string()),
        "confidence": pa.float64(),
        "runner_up": pa.string(),
        **dict.fromkeys(("needs_review", "calibrated", "unfamiliar"), pa.bool_()),
        "model_id": pa.int32(),
        **dict.fromkeys(MEASURES, pa.float64()),
        "text": pa.string(),
        "attributes": pa.string(),
        "geometry": pa.binary(),
    }
)


def schema(layers: Sequence[Layer]) -> pa.Schema:
    """Give the columns that these layers share a file under. The geometry is last, as WKB."""
    unused = set(MEASURES).difference(*(layer.measures for layer in layers))
    return pa.schema(column for column in _COLUMNS if column.name not in unused)


def batches(contents: Contents, layers: Sequence[Layer]) -> Iterator[pa.RecordBatch]:
    """Give the zones of these layers, so few at a time that memory does not grow with the dataset."""
    for layer in layers:
        with track(f"Exporting {layer.name}") as advance:
            for batch in _read(contents, layer):
                yield _reprojected(batch.select(schema(layers).names), contents)
                advance(len(batch))


def shapes(batch: pa.RecordBatch) -> np.ndarray:
    """Give a batch's geometries as Shapely's."""
    return np.asarray(shapely.from_wkb(batch["geometry"].to_numpy(zero_copy_only=False)))


def _read(contents: Contents, layer: Layer) -> Iterator[pa.RecordBatch]:
    measures = {name: sql.Identifier(name) if name in layer.measures else sql.NULL for name in MEASURES}
    query = sql.SQL(files.query("export.zones")).format(view=sql.Identifier(layer.view), **measures)
    codes = Jsonb({entry.name: entry.hilucs for entry in contents.legend})
    with contents.tx.connection.cursor("export", binary=True, row_factory=tuple_row) as cursor:
        cursor.execute(query, {"dataset": contents.dataset, "hilucs": codes})
        while rows := cursor.fetchmany(BATCH_ZONES):
            yield pa.record_batch(list(zip(*rows, strict=True)), schema=_COLUMNS)


def _reprojected(batch: pa.RecordBatch, contents: Contents) -> pa.RecordBatch:
    if contents.crs.equals(STORED_CRS, ignore_axis_order=True):
        return batch
    moved = shapely.transform(shapes(batch), contents.transformer.transform, interleaved=False)
    if not np.isfinite(shapely.get_coordinates(moved)).all():
        raise InputError(f"Some zones lie outside what {contents.crs.name} can show. Pass another --crs.")
    return batch.set_column(batch.num_columns - 1, "geometry", pa.array(shapely.to_wkb(moved), pa.binary()))
