"""Reads the private copy of a file through GDAL, which is kept from other files and from the network."""

import os
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyogrio
from pyogrio.errors import DataSourceError

from zoneclf.errors import InputError
from zoneclf.ingest.readers import tables
from zoneclf.ingest.readers.layers import BATCH_FEATURES, Batch, Layer, NoZonesError

_ONE_READER = threading.RLock()  # GDAL's settings hold for the whole process
_SETTINGS = {
    "GML_ATTRIBUTES_TO_OGR_FIELDS": "YES",  # standards keep names and codes in xlink attributes
    "GML_FIELDTYPES": "ALWAYS_STRING",  # or the symbol 1.10 becomes 1.1
    "GML_SKIP_RESOLVE_ELEMS": "ALL",
    "GML_DOWNLOAD_SCHEMA": "NO",
    "GML_USE_SCHEMA_IMPORT": "NO",
    "GDAL_HTTP_PROXY": "offline://nowhere",  # no such scheme exists, so any request fails before it is sent
    "GDAL_HTTPS_PROXY": "offline://nowhere",
    "LIBKML_LAUNDER_FIELD_NAMES": "NO",  # or all names in another alphabet become underscores
    "OGR_GEOJSON_DATE_AS_STRING": "YES",
    "OGR_GEOJSON_MAX_OBJ_SIZE": "0",
    "OGR_CSV_MAX_LINE_SIZE": "-1",
    "SHAPE_RESTORE_SHX": "NO",
}
_EXACT_COUNTS = ("OpenFileGDB", "FlatGeobuf")  # other formats count deleted rows, or may be out of date
_HEAD_BYTES = 2**16  # GDAL tells formats apart by content, whatever the suffix, and looks no further than this
_LINKS = re.compile(
    rb"<OGRVRTDataSource|<OGRWFSDataSource|WFS_Capabilities|gdal_streamed_alg|<!ENTITY"
    rb"|\\IsSeamless|^[ \t]*Open[ \t]+Table[ \t]+\"|^[ \t]*File[ \t]+\"[^\"]*[/\\]",  # MapInfo's
    re.IGNORECASE | re.MULTILINE,
)
LINKS_REFUSAL = "The file takes its content from other files or a server. Pass the data itself."


@contextmanager
def settings(**others: str) -> Iterator[None]:
    """Set GDAL up for reading, and put back what the rest of the process had."""
    chosen = _SETTINGS | others
    with _ONE_READER, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # GDAL remarks on each faulty geometry; the summary counts them instead
        before = {name: pyogrio.get_gdal_config_option(name) for name in chosen}
        exempt_hosts = {name: os.environ.pop(name) for name in ("no_proxy", "NO_PROXY") if name in os.environ}
        pyogrio.set_gdal_config_options(chosen)
        try:
            yield
        finally:
            pyogrio.set_gdal_config_options(before)
            os.environ.update(exempt_hosts)


def refuse_links(copy: Path) -> None:
    """Refuse a file that would make GDAL open another, or a server."""
    for file in filter(Path.is_file, copy.iterdir() if copy.is_dir() else [copy]):
        with file.open("rb") as stream:
            if _LINKS.search(stream.read(_HEAD_BYTES)):
                raise InputError(LINKS_REFUSAL)


def layers(copy: Path, asked_encoding: str | None, **options: str) -> list[Layer]:
    """Give each layer of a file, to be read when it is wanted. `options` are the driver's."""
    refuse_links(copy)
    try:
        listed = pyogrio.list_layers(copy)
    except DataSourceError as error:
        if copy.suffix.lower() in (".xml", ".json") and "not recognized" in str(error):
            raise NoZonesError("The file is in no known map format.") from None
        raise
    found = []
    for name, geometry_type in listed:
        try:
            found.append(layer(copy, name, asked_encoding, **options))
        except (UnicodeError, RuntimeError):
            if geometry_type:  # a table that cannot be opened must not keep the map beside it from being read
                raise
    return found


def layer(copy: Path, name: str | int, asked_encoding: str | None, **options: str) -> Layer:
    """Give one layer of a file, to be read when it is wanted."""
    info = pyogrio.read_info(copy, layer=name, **options)
    fields = list(info["fields"])
    row_id = info["fid_column"] if info["fid_column"] not in fields else None
    stated = info["features"] if info["driver"] in _EXACT_COUNTS else 0
    read = partial(_batches, copy, asked_encoding, {"layer": name, "return_fids": bool(row_id), **options}, stated)
    return Layer(info["layer_name"], info["geometry_type"], info["crs"], fields, read, row_id or None)


def parsed_layer(copy: Path, name: str, driver: str = "", **options: str) -> Layer:
    """Give the only layer of a text format. It is parsed once, into an Arrow file that is quick to read again."""
    refuse_links(copy)
    parsed, path = copy.with_name(f".{copy.name}.arrow"), f"{driver}:{copy}" if driver else copy
    with _opened(path, None, {"layer": 0, **options}) as (meta, reader):
        with pa.OSFile(str(parsed), "wb") as file, pa.ipc.new_stream(file, reader.schema) as writer:
            for batch in reader:
                writer.write_batch(batch)
        fields = [field.name for field in reader.schema if not tables.is_geometry(field)]

    def read(where: str | None) -> Iterator[Batch]:
        if where:
            yield from _batches(path, None, {"layer": 0, **options}, 0, where)
        else:
            with pa.OSFile(str(parsed)) as file:
                yield from tables.batches(pa.ipc.open_stream(file))

    return Layer(name, meta["geometry_type"], meta["crs"], fields, read)


@contextmanager
def _opened(path: Path | str, where: str | None, options: dict[str, Any]) -> Iterator[tuple[Any, Any]]:
    try:
        with pyogrio.open_arrow(path, where=where, batch_size=BATCH_FEATURES, use_pyarrow=True, **options) as opened:
            yield opened
    except UnicodeError:
        raise
    except (ValueError, OverflowError, OSError) as error:
        subject = f"--where {where} cannot be applied" if where else "The file cannot be read to its end"
        raise InputError(f"{subject}: {error}") from None


def _batches(
    path: Path | str, encoding: str | None, options: dict[str, Any], stated: int, where: str | None
) -> Iterator[Batch]:
    count = 0
    with _opened(path, where, options) as (_, reader):
        for batch in tables.batches(map(_with_codes, reader), encoding):
            count += len(batch)
            yield batch
    if count < stated and not where:
        raise InputError(f"The file is cut short or damaged: {count:,} of its {stated:,} features can be read.")


def _with_codes(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Keep the whole-number codes of a field with a domain, which GDAL gives as indexes into their descriptions."""
    for number, field in enumerate(batch.schema):
        if pa.types.is_dictionary(field.type):
            batch = batch.set_column(number, field.name, batch[number].indices)
    return batch


def without_curves(wkb: list[bytes | None]) -> list[bytes | None]:
    """Turn arcs into short lines, as GDAL does when it reads features one by one."""
    file = BytesIO()
    geometries = np.array(wkb, dtype=object)
    pyogrio.raw.write(file, geometries, [], [], driver="GPKG", geometry_type="Unknown", promote_to_multi=False)
    return list(pyogrio.raw.read(file, force_2d=True)[2])
