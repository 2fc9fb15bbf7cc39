"""GeoPackage, GeoJSON, FlatGeobuf and GeoParquet."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError

from zoneclf.errors import InputError, ZoneclfError
from zoneclf.export.tables import Table, Tables


def write_geopackage(tables: Tables, path: Path) -> None:
    """Write a layer for each geometry type, each with the style that QGIS opens it in."""
    for layer in tables.layers:
        # Version 1.3 opens without a warning in the GDAL of long-term Linux releases.
        write_layer(layer, tables.crs.to_wkt(), path, driver="GPKG", dataset_options={"VERSION": "1.3"})
    styles = [
        {
            "f_table_catalog": "",
            "f_table_schema": "",
            "f_table_name": layer.name,
            "f_geometry_column": "geom",
            "styleName": "land use",
            "styleQML": layer.style,
            "styleSLD": "",
            "useAsDefault": True,
            "description": "Coloured by final_class",
            "owner": "",
            "ui": "",
            "update_time": "",
        }
        for layer in tables.layers
        if layer.style
    ]
    if styles:
        pyogrio.write_arrow(pa.Table.from_pylist(styles), path, layer="layer_styles", driver="GPKG")


def write_geojson(tables: Tables, path: Path) -> None:
    """Write all rows as one collection."""
    if not (code := tables.crs.to_authority(min_confidence=100)):
        raise InputError("GeoJSON can only name a coordinate system by its code. Pass an EPSG code, or write .gpkg.")
    options = {"AUTODETECT_JSON_STRINGS": "NO"}  # a text such as [1] stays text
    write_layer(tables.whole, ":".join(code), path, driver="GeoJSON", layer=path.stem, layer_options=options)


def write_flatgeobuf(tables: Tables, path: Path) -> None:
    """Write all rows as one layer, in the order of its spatial index."""
    write_layer(tables.whole, tables.crs.to_wkt(), path, driver="FlatGeobuf")


def write_geoparquet(tables: Tables, path: Path) -> None:
    """Write all rows as one GeoParquet table."""
    kinds = [layer.geometry_type for layer in tables.layers]
    column = {"encoding": "WKB", "geometry_types": kinds, "crs": tables.crs.to_json_dict()}
    geo = {"version": "1.1.0", "primary_column": "geometry", "columns": {"geometry": column}}
    columns = tables.whole.schema.with_metadata({"geo": json.dumps(geo)} if tables.whole.geometry_type else {})
    with pq.ParquetWriter(path, columns, compression="zstd") as writer:
        for batch in tables.whole.batches():
            writer.write_batch(batch)


def write_layer(table: Table, crs: str, path: Path, **options: Any) -> None:
    """Stream a table through one of GDAL's drivers."""
    if not table.geometry_type:
        raise InputError("This table has no outlines to put on a map. End its name in .csv, .xlsx or .parquet.")
    failures: list[BaseException] = []

    def stream() -> Iterator[pa.RecordBatch]:
        try:
            yield from table.batches()
        except (Exception, KeyboardInterrupt) as error:  # GDAL would hide it behind a message of its own
            failures.append(error)

    options = {"layer": table.name, "geometry_name": "geometry", "geometry_type": table.geometry_type, **options}
    try:
        pyogrio.write_arrow(pa.RecordBatchReader.from_batches(table.schema, stream()), path, crs=crs, **options)
    except (DataLayerError, DataSourceError) as error:
        raise ZoneclfError(f"{path.name} cannot be written: {error}") from None
    if failures:
        raise failures[0]
