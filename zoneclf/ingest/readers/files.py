"""Reads map files, through GDAL."""

import os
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
from zoneclf.ingest.readers import parquet, quirks
from zoneclf.ingest.readers.layers import BATCH_FEATURES, Batch, Layer, NoZonesError
from zoneclf.ingest.sources import workspace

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
            yield _named_apart(workspace.copy_or_unpack(path, Path(folder)), Path(folder), encoding)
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


def _named_apart(copies: list[Path], folder: Path, encoding: str | None) -> list[Layer]:
    """Open each file, and name a layer by its place in the archive where its own name is not enough."""
    found = []
    for copy in copies:
        try:
            found += [(copy.relative_to(folder).as_posix(), layer) for layer in _layers(copy, encoding)]
        except NoZonesError:
            if len(copies) == 1:
                raise
    names = Counter(layer.name for _, layer in found)
    return [replace(layer, name=f"{file}/{layer.name}") if names[layer.name] > 1 else layer for file, layer in found]


def _layers(copy: Path, encoding: str | None) -> list[Layer]:
    suffix = copy.suffix.lower()
    if suffix in (".parquet", ".geoparquet"):
        return [parquet.layer(copy)]
    workspace.refuse_links(copy)
    options = quirks.ready(copy, encoding)
    workspace.refuse_links(copy)  # again, as rewriting may have brought one to light
    try:
        names = [0] if suffix in _SINGLE_LAYER else pyogrio.list_layers(copy)[:, 0]  # opening may read the whole file
    except DataSourceError as error:
        if suffix in (".xml", ".json") and "not recognized" in str(error):
            raise NoZonesError("The file is in no known map format.") from None
        raise
    return [_layer(copy, name, encoding, options) for name in names]


def _layer(copy: Path, name: str | int, encoding: str | None, options: dict[str, Any]) -> Layer:
    info = pyogrio.read_info(copy, layer=name, **options)
    fields = list(info["fields"])
    row_id = info["fid_column"] if info["fid_column"] not in fields else None
    read = partial(_batches, copy, encoding, {"layer": name, "return_fids": bool(row_id), **options})
    return Layer(info["layer_name"], info["geometry_type"], info["crs"], fields, read, row_id or None)


def _batches(copy: Path, encoding: str | None, options: dict[str, Any], where: str | None) -> Iterator[Batch]:
    first = 1
    try:
        with pyogrio.open_arrow(copy, where=where, batch_size=BATCH_FEATURES, use_pyarrow=True, **options) as opened:
            meta, reader = opened
            for batch in reader:
                columns = {name: _values(batch[index], encoding) for index, name in enumerate(batch.schema.names)}
                wkb = columns.pop(meta["geometry_name"] or "wkb_geometry", [None] * len(batch))
                yield Batch(range(first, first + len(batch)), columns, wkb)
                first += len(batch)
    except UnicodeError:
        raise
    except (ValueError, OverflowError, OSError) as error:
        subject = f"--where {where} cannot be applied" if where and first == 1 else "The file cannot be read to its end"
        raise InputError(f"{subject}: {str(error).replace(f'{copy.parent}{os.sep}', '')}") from None


def _values(column: pa.Array, encoding: str | None) -> list[Any]:
    if pa.types.is_date(column.type):  # files hold years that Python's dates do not reach
        column = column.cast(pa.string())
    try:
        return list(column.to_pylist())
    except UnicodeDecodeError:  # GDAL hands on the bytes of a file that states no encoding
        return [value and value.decode(encoding or "utf-8") for value in column.cast(pa.binary()).to_pylist()]


def without_curves(wkb: list[bytes | None]) -> list[bytes | None]:
    """Turn arcs into short lines, as GDAL does when it reads features one by one."""
    file = BytesIO()
    geometries = np.array(wkb, dtype=object)
    pyogrio.raw.write(file, geometries, [], [], driver="GPKG", geometry_type="Unknown", promote_to_multi=False)
    return list(pyogrio.raw.read(file, force_2d=True)[2])
