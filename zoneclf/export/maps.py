"""GeoPackage, GeoJSON and GeoParquet."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError

from zoneclf.errors import InputError, ZoneclfError
from zoneclf.export.batches import batches, schema
from zoneclf.export.contents import Contents, Layer
from zoneclf.export.qgis import layer_style


def write_geopackage(contents: Contents, path: Path) -> None:
    """Write a layer for each geometry type, each with the style that QGIS opens it in."""
    for layer in contents.layers:
        # Version 1.3 opens without a warning in the GDAL of long-term Linux releases.
        _write_layer(contents, [layer], path, layer=layer.name, driver="GPKG", dataset_options={"VERSION": "1.3"})
    styles = [
        {
            "f_table_catalog": "",
            "f_table_schema": "",
            "f_table_name": layer.name,
            "f_geometry_column": "geom",
            "styleName": "land use",
            "styleQML": layer_style(contents, layer),
            "styleSLD": "",
            "useAsDefault": True,
            "description": "Coloured by final_class",
            "owner": "",
            "ui": "",
            "update_time": "",
        }
        for layer in contents.layers
    ]
    pyogrio.write_arrow(pa.Table.from_pylist(styles), path, layer="layer_styles", driver="GPKG")


def write_geojson(contents: Contents, path: Path) -> None:
    """Write all zones as one collection."""
    if not (code := contents.crs.to_authority(min_confidence=100)):
        raise InputError("GeoJSON can only name a coordinate system by its code. Pass an EPSG code, or write .gpkg.")
    options = {"AUTODETECT_JSON_STRINGS": "NO"}  # a text such as [1] stays text
    _write_layer(contents, contents.layers, path, crs=":".join(code), driver="GeoJSON", layer_options=options)


def write_geoparquet(contents: Contents, path: Path) -> None:
    """Write all zones as one GeoParquet table."""
    column: dict[str, Any] = {"encoding": "WKB", "geometry_types": [layer.geometry_type for layer in contents.layers]}
    column["crs"] = contents.crs.to_json_dict()
    geo = {"version": "1.1.0", "primary_column": "geometry", "columns": {"geometry": column}}
    columns = schema(contents.layers).with_metadata({"geo": json.dumps(geo)})
    with pq.ParquetWriter(path, columns, compression="zstd") as writer:
        for batch in batches(contents, contents.layers):
            writer.write_batch(batch)


def _write_layer(contents: Contents, layers: Sequence[Layer], path: Path, **options: Any) -> None:
    failures: list[BaseException] = []

    def stream() -> Iterator[pa.RecordBatch]:
        try:
            yield from batches(contents, layers)
        except (Exception, KeyboardInterrupt) as error:  # GDAL would hide it behind a message of its own
            failures.append(error)

    kind = layers[0].geometry_type if len(layers) == 1 else "Unknown"
    options = {"crs": contents.crs.to_wkt(), "geometry_name": "geometry", "geometry_type": kind, **options}
    try:
        pyogrio.write_arrow(pa.RecordBatchReader.from_batches(schema(layers), stream()), path, **options)
    except (DataLayerError, DataSourceError) as error:
        raise ZoneclfError(f"{path.name} cannot be written: {error}") from None
    if failures:
        raise failures[0]
