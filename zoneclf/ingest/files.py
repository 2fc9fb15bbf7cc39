"""Reads map files, through GDAL."""

import codecs
import json
import os
import re
import tempfile
import threading
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError

from zoneclf.errors import InputError
from zoneclf.ingest import workspace
from zoneclf.ingest.layers import BATCH_FEATURES, Batch, Layer, NoZonesError

_SINGLE_LAYER = (".geojson", ".geojsonl", ".shp", ".csv")
_ONE_READER = threading.RLock()  # GDAL's settings hold for the whole process
_GDAL_SETTINGS = {
    "GML_ATTRIBUTES_TO_OGR_FIELDS": "YES",  # standards keep names and codes in xlink attributes
    "GML_FIELDTYPES": "ALWAYS_STRING",  # or the symbol 1.10 becomes 1.1
    "GML_SKIP_RESOLVE_ELEMS": "ALL",
    "GML_DOWNLOAD_SCHEMA": "NO",
    "GML_USE_SCHEMA_IMPORT": "NO",
    "GDAL_HTTP_PROXY": "offline://nowhere",  # no such scheme exists, so any request fails before it is sent
    "GDAL_HTTPS_PROXY": "offline://nowhere",
    "OGR_GEOJSON_DATE_AS_STRING": "YES",
    "OGR_CSV_MAX_LINE_SIZE": "-1",
}


@contextmanager
def open_file(path: Path, encoding: str | None) -> Iterator[list[Layer]]:
    """Give the layers of a file, or of all files in an archive. What goes wrong in reading them is an InputError."""
    with tempfile.TemporaryDirectory(prefix="zoneclf-") as folder, _gdal_settings():
        try:
            copies = workspace.prepare(path, Path(folder), encoding)
            found = [(copy, layer) for copy in copies for layer in _layers(copy, encoding, optional=len(copies) > 1)]
            names = Counter(layer.name for _, layer in found)
            yield [
                replace(layer, name=f"{copy.relative_to(folder).as_posix()}/{layer.name}")
                if names[layer.name] > 1
                else layer
                for copy, layer in found
            ]
        except UnicodeError:
            raise InputError(
                f"The text is not {encoding or 'UTF-8'}. Pass its encoding, for example --encoding windows-1250."
            ) from None
        except (DataSourceError, DataLayerError, pa.ArrowException) as error:
            cause = str(error).replace(f"{folder}/", "").partition("; It might help")[0].rstrip(".")
            raise InputError(f"The file cannot be read: {cause}.") from None


@contextmanager
def _gdal_settings() -> Iterator[None]:
    with _ONE_READER, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # GDAL remarks on each faulty geometry; the summary counts them instead
        before = {name: pyogrio.get_gdal_config_option(name) for name in _GDAL_SETTINGS}
        exempt_hosts = {name: os.environ.pop(name) for name in ("no_proxy", "NO_PROXY") if name in os.environ}
        pyogrio.set_gdal_config_options(_GDAL_SETTINGS)
        try:
            yield
        finally:
            pyogrio.set_gdal_config_options(before)
            os.environ.update(exempt_hosts)


def _layers(path: Path, encoding: str | None, *, optional: bool) -> list[Layer]:
    suffix = path.suffix.lower()
    if suffix in (".parquet", ".geoparquet"):
        path = _parquet_as_geopackage(path)
    try:
        names = [0] if suffix in _SINGLE_LAYER else pyogrio.list_layers(path)[:, 0]  # opening may read the whole file
    except DataSourceError as error:
        if suffix not in (".xml", ".json") or "not recognized" not in str(error):
            raise
        if optional:
            return []
        raise NoZonesError("The file is in no known map format.") from None
    options: dict[str, Any] = {}
    if suffix == ".csv":
        options = {
            "GEOM_POSSIBLE_NAMES": ",".join(workspace.GEOMETRY_COLUMNS),
            "KEEP_GEOM_COLUMNS": "NO",
            "HEADERS": "YES",
        }
    elif suffix == ".shp":
        options = {"encoding": encoding or _undeclared_utf8(path)}
    return [_layer(path, name, options) for name in names]


def _undeclared_utf8(shapefile: Path) -> str | None:
    """Many programs write UTF-8, omit the .cpg, and leave a Latin-1 mark in the table. Latin-1 text is not UTF-8."""
    beside = {each.suffix.lower(): each for each in shapefile.parent.iterdir() if each.stem == shapefile.stem}
    if ".dbf" not in beside:
        raise InputError(f"{shapefile.name} has no .dbf beside it, which holds its fields. Copy all of its files.")
    if ".cpg" in beside:
        return None
    with beside[".dbf"].open("rb") as table:
        table.seek(int.from_bytes(table.read(10)[8:], "little"))  # the header's length
        try:
            for _ in codecs.iterdecode(iter(partial(table.read, 2**20), b""), "utf-8"):
                pass
        except UnicodeDecodeError:
            return None
    return "UTF-8"


def _layer(path: Path, name: str | int, options: dict[str, Any]) -> Layer:
    info = pyogrio.read_info(path, layer=name, **options)
    fields = list(info["fields"])
    row_id = info["fid_column"] if info["fid_column"] not in fields else None
    read = partial(_batches, path, layer=name, return_fids=bool(row_id), **options)
    return Layer(info["layer_name"], info["geometry_type"], info["crs"], fields, read, row_id or None)


def _batches(path: Path, where: str | None, **options: Any) -> Iterator[Batch]:
    first = 1
    try:
        with pyogrio.open_arrow(path, where=where, batch_size=BATCH_FEATURES, use_pyarrow=True, **options) as opened:
            meta, reader = opened
            for batch in reader:
                columns = {name: batch[index].to_pylist() for index, name in enumerate(batch.schema.names)}
                wkb = columns.pop(meta["geometry_name"] or "wkb_geometry", [None] * len(batch))
                yield Batch(range(first, first + len(batch)), columns, wkb)
                first += len(batch)
    except UnicodeError:
        raise
    except (ValueError, OSError) as error:
        subject = f"--where {where} cannot be applied" if where and first == 1 else "The file cannot be read to its end"
        raise InputError(f"{subject}: {re.sub(re.escape(str(path.parent)) + '.', '', str(error))}") from None


def _parquet_as_geopackage(path: Path) -> Path:
    """Convert GeoParquet, for which the GDAL in pyogrio has no driver."""
    from pyarrow import parquet

    file = parquet.ParquetFile(path)
    if not (metadata := (file.schema_arrow.metadata or {}).get(b"geo")):
        raise NoZonesError("The file is Parquet, but not GeoParquet: it declares no geometry column.")
    geo = json.loads(metadata)
    column = geo["columns"][geo["primary_column"]]
    if column["encoding"] != "WKB":
        raise InputError(f"The geometry is encoded as {column['encoding']}. Save the file with WKB geometry.")
    crs = column.get("crs", "OGC:CRS84")
    boxes = [box[0] for box in column.get("covering", {}).get("bbox", {}).values()]
    schema = pa.schema([each.remove_metadata() for each in file.schema_arrow if each.name not in boxes])
    batches = file.iter_batches(BATCH_FEATURES, columns=schema.names)
    pyogrio.write_arrow(
        pa.RecordBatchReader.from_batches(schema, (pa.record_batch(each.columns, schema=schema) for each in batches)),
        copy := path.with_name(".parquet.gpkg"),
        layer=path.stem,
        geometry_name=geo["primary_column"],
        geometry_type="Unknown",
        crs=json.dumps(crs) if isinstance(crs, dict) else crs,
        layer_options={"SPATIAL_INDEX": "NO", "FID": "row_number"},
    )
    return copy


def without_curves(wkb: list[bytes | None]) -> list[bytes | None]:
    """Turn arcs into short lines, as GDAL does when it reads features one by one."""
    file = BytesIO()
    geometries = np.array(wkb, dtype=object)
    pyogrio.raw.write(file, geometries, [], [], driver="GPKG", geometry_type="Unknown", promote_to_multi=False)
    return list(pyogrio.raw.read(file, force_2d=True)[2])
