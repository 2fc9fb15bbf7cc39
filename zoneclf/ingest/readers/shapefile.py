"""Reads shapefiles, whose parts may be cut short or out of step, and whose encoding is often misstated."""

import struct
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyogrio
from numpy.typing import NDArray

from zoneclf.errors import InputError
from zoneclf.ingest.readers import gdal, text
from zoneclf.ingest.readers.layers import Batch, Layer

_HEADER_BYTES = 100  # of a .shp and a .shx
_GDAL_NAMES = {"big5hkscs": "BIG5-HKSCS", "utf-8-sig": "UTF-8"}
_COMBINING = ("cp1255", "cp1258")  # GDAL loses their texts' last letter, which iconv holds back for a mark to follow
# The code pages that byte 29 of a dBASE table stands for.
_LANGUAGE_DRIVERS = {
    **{0x01: 437, 0x02: 850, 0x03: 1252, 0x13: 932, 0x1F: 852, 0x26: 866, 0x4D: 936, 0x4E: 949, 0x4F: 950, 0x50: 874},
    **{0x57: 1252, 0x58: 1252, 0x59: 1252, 0x64: 852, 0x65: 866, 0x66: 865, 0x6A: 737, 0x6B: 857, 0x78: 950, 0x79: 949},
    **{0x7A: 936, 0x7B: 932, 0x7C: 874, 0x7D: 1255, 0x7E: 1256, 0xC8: 1250, 0xC9: 1251, 0xCA: 1254, 0xCB: 1253},
    0xCC: 1257,
}


def layers(copy: Path, encoding: str | None) -> list[Layer]:
    """Give the file's one layer."""
    if not (table := copy.with_suffix(".dbf")).exists():
        raise InputError(f"{copy.name} has no .dbf beside it, which holds its fields. Copy all of its files.")
    with table.open("rb") as file:
        rows, header_bytes, row_bytes, language = struct.unpack("<4xIHH17xB2x", file.read(32).ljust(32, b"\xff"))
        descriptors = file.read(max(0, header_bytes - 32))
    if not _is_whole(copy) or table.stat().st_size < header_bytes + rows * row_bytes:
        raise InputError(f"{copy.name} or its .dbf is cut short or damaged. Copy or export it again.")
    if (shapes := _shape_count(copy)) != rows:
        raise InputError(
            f"{copy.name} has {shapes:,} shapes and its .dbf {rows:,} rows, so fields would land on the wrong shapes. "
            "A table that was edited on its own does this. Export the map again."
        )
    stated = _stated_encoding(copy.with_suffix(".cpg"), language)
    cells = np.memmap(table, np.uint8, "r", header_bytes, (rows, row_bytes)) if rows * row_bytes else np.zeros((0, 0))
    columns = list(_columns(descriptors, cells))
    names = [descriptors[start : start + 11].partition(b"\0")[0] for start in range(0, len(descriptors) - 31, 32)]
    codec = text.encoding_of(_texts(names, columns, stated), encoding, stated)
    if codec == "utf-8":
        _drop_half_letters(np.memmap(table, np.uint8, "r+", 32, (len(names), 32))[:, :10])
    gdal.refuse_links(copy)
    if codec in _COMBINING:
        layer = _decoded(gdal.layer(copy, 0, codec, encoding="ISO-8859-1"), codec)
    else:
        name = _GDAL_NAMES.get(codec, codec.upper().replace("ISO8859", "ISO-8859"))
        layer = gdal.layer(copy, 0, codec, encoding=name)
    return [replace(layer, notes=text.notes(codec, encoding, stated))]


def _decoded(layer: Layer, codec: str) -> Layer:
    """Decode the texts of a layer that was read with one character for each byte."""

    def decode(value: Any) -> Any:
        return value.encode("latin-1").decode(codec, "replace") if isinstance(value, str) else value

    def read(where: str | None) -> Iterator[Batch]:
        for batch in layer.read(where and where.encode(codec, "replace").decode("latin-1")):
            yield replace(batch, columns={decode(key): list(map(decode, each)) for key, each in batch.columns.items()})

    return replace(layer, fields=list(map(decode, layer.fields)), read=read)


def _is_whole(path: Path) -> bool:
    with path.open("rb") as file:
        [words] = struct.unpack(">24xI", file.read(28).ljust(28, b"\xff"))
    return bool(path.stat().st_size >= max(2 * words, _HEADER_BYTES))


def _shape_count(copy: Path) -> int:
    """Count the shapes by their index, which GDAL makes anew if it is missing or cut short."""
    if not ((index := copy.with_suffix(".shx")).exists() and _is_whole(index)):
        with gdal.settings(SHAPE_RESTORE_SHX="YES"):
            pyogrio.list_layers(copy)
    with index.open("rb") as file:
        return int(2 * struct.unpack(">24xI", file.read(28))[0] - _HEADER_BYTES) // 8


def _stated_encoding(label: Path, language: int) -> str | None:
    in_label = text.codec_named(label.read_text("utf-8", "ignore")[:40]) if label.exists() else None
    return in_label or text.codec_named(str(_LANGUAGE_DRIVERS.get(language)))


def _columns(descriptors: bytes, cells: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Give the bytes of each column that holds more than ASCII."""
    offset = 1  # after the mark of a deleted row
    for width in descriptors[16::32]:
        column, offset = cells[:, offset : offset + width], offset + width
        if column.size and column.max() > 127:
            yield column


def _texts(names: list[bytes], columns: list[NDArray[Any]], stated: str | None) -> Iterator[bytes]:
    """Give the distinct names and cells. One that fills its width may end in half a letter."""
    for width, cells in [(10, names), *((each.shape[1], map(bytes, each[each.max(axis=1) > 127])) for each in columns)]:
        for cell in dict.fromkeys(each.rstrip(b" \0") for each in cells):
            whole = text.whole_letters(text.whole_letters(cell), stated or "utf-8") if len(cell) == width else cell
            yield cell if whole.isascii() and stated != "utf-8" else whole


def _drop_half_letters(names: NDArray[Any]) -> None:
    """Mend the names of fields, which are cut to 10 bytes."""
    for row in np.flatnonzero(names[:, -1] > 127):
        names[row, len(text.whole_letters(bytes(names[row]))) :] = 0
