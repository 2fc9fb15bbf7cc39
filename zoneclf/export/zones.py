"""A dataset's zones as tables that stream out of the database."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import pyarrow as pa
import shapely
from psycopg import sql
from psycopg.types.json import Jsonb
from pyproj import CRS

from zoneclf.db import files
from zoneclf.export import review_sheets
from zoneclf.export.contents import LAYERS, Contents, Layer
from zoneclf.export.qgis import layer_style
from zoneclf.export.tables import STORED_CRS, Table, Tables, as_batch, fetch, shapes, transformed, transformer
from zoneclf.progress import track

_MEASURES = [name for layer in LAYERS.values() for name in layer.measures]
_TEXTS = "dataset plan region zone_id symbol name final_class class_source hilucs label reviewed_label predicted"
_COLUMNS = pa.schema(  # as export.zones gives them
    {
        "fid": pa.int64(),
        **dict.fromkeys(_TEXTS.split(), pa.string()),
        "confidence": pa.float64(),
        **dict.fromkeys(("runner_up", "further_classes", "evidence", "review_reason"), pa.string()),
        **dict.fromkeys(("needs_review", "calibrated", "unfamiliar", "overlay"), pa.bool_()),
        "overlay_source": pa.string(),
        "model_id": pa.int32(),
        **dict.fromkeys(_MEASURES, pa.float64()),
        **dict.fromkeys(("text", "attributes", "entry", "stamp", "point"), pa.string()),
        "geometry": pa.binary(),
    }
)


def zone_tables(contents: Contents, crs: CRS, *, for_review: bool) -> Tables:
    """Give all zones. A table `for_review` also has the columns by which `review --from` takes it back."""

    def table(name: str, layers: Sequence[Layer]) -> Table:
        unused = set(_MEASURES).difference(*(layer.measures for layer in layers))
        unused |= set() if for_review else {"stamp", "point"}
        schema = pa.schema(column for column in _COLUMNS if column.name not in unused)
        return Table(
            name,
            schema,
            sum(contents.layers[layer] for layer in layers),
            partial(_batches, contents, layers, schema.names, crs),
            layers[0].geometry_type if len(layers) == 1 else "Unknown",
            choices={"reviewed_label": review_sheets.label_choices(contents)},
        )

    layers = [replace(table(x.name, [x]), style=layer_style(contents, x)) for x in contents.layers]
    return Tables(table("zones", list(contents.layers)), layers, crs)


def _batches(contents: Contents, layers: Sequence[Layer], columns: list[str], crs: CRS) -> Iterator[pa.RecordBatch]:
    way = None if crs.equals(STORED_CRS, ignore_axis_order=True) else transformer(crs)
    codes = Jsonb({each.name: each.hilucs for each in contents.classes})
    given = {"dataset": contents.dataset, "hilucs": codes, "for_review": "stamp" in columns}
    given["origin"] = contents.tx.value("export.origin", dataset=contents.dataset)
    for layer in layers:
        measures = {name: sql.Identifier(name) if name in layer.measures else sql.NULL for name in _MEASURES}
        query = sql.SQL(files.query("export.zones")).format(view=sql.Identifier(layer.view), **measures)
        with track(f"Exporting {layer.name}", contents.layers[layer]) as advance:
            for rows in fetch(contents.tx, query, given):
                batch = as_batch(rows, _COLUMNS).select(columns)
                if way:
                    moved = pa.array(shapely.to_wkb(transformed(shapes(batch), way)), pa.binary())
                    batch = batch.set_column(len(columns) - 1, "geometry", moved)
                yield batch
                advance(len(batch))
