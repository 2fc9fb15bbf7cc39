"""Zipped Shapefiles, whose field names hold 10 characters and whose values hold 254 bytes."""

import csv
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from zoneclf.errors import InputError
from zoneclf.export.maps import write_layer
from zoneclf.export.spreadsheets import as_text
from zoneclf.export.tables import Table, Tables
from zoneclf.literal_paths import plain_folder

NAME_BYTES = 10
VALUE_BYTES = 254
FILE_BYTES = 2**31 - 1  # most programs read no further into a .shp or .dbf
LONG_VALUES = "long_values.csv"
_CUT = "…"
_NUMBER_BYTES = 24
_SHORT_NAMES = {
    "final_class": "class",
    "class_source": "class_src",
    "reviewed_label": "reviewed",
    "further_classes": "further",
    "review_reason": "reason",
    "needs_review": "to_review",
    "needs_review_ha": "review_ha",
    "needs_review_share": "review_shr",
    "overlay_source": "overl_src",
    "perimeter_m": "perim_m",
}


def write_shapefiles(tables: Tables, path: Path) -> list[str]:
    """Write a Shapefile for each geometry type, and say what did not fit.

    A value that is too long ends in an ellipsis, and stands whole in a table beside the Shapefiles.
    """
    names = _short_names(tables.whole.schema.names)
    with plain_folder(path.parent) as folder:
        cut = _list_long_values(tables, names, folder)
        with (folder / "fields.txt").open("w", encoding="utf-8") as file:
            file.writelines(f"{short:<{NAME_BYTES}}  {name}\n" for name, short in names.items() if name != "geometry")
        for layer, widths in zip(tables.layers, cut.widths, strict=True):
            shapefile, options = folder / f"{layer.name}.shp", {"ENCODING": "UTF-8", "2GB_LIMIT": "YES"}
            fitted = _fitted(layer, names, widths)
            write_layer(fitted, tables.crs.to_wkt(), shapefile, driver="ESRI Shapefile", layer_options=options)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for member in sorted(folder.iterdir()):
                archive.write(member, member.name)
    note = f"{cut.values:,} values are longer than the {VALUE_BYTES} bytes that a Shapefile holds."
    return [f"{note} They end in {_CUT}, and stand whole in {LONG_VALUES} in the archive."] if cut.values else []


class _Sizes:
    """How many values are too long, and for each layer the width that each text field needs."""

    def __init__(self) -> None:
        self.values = 0
        self.widths: list[dict[str, int]] = []


def _list_long_values(tables: Tables, names: dict[str, str], folder: Path) -> _Sizes:
    """Read the rows once before they are written, as GDAL would rewrite the whole file for each wider value."""
    sizes, key = _Sizes(), tables.whole.schema.names[0]
    with (folder / LONG_VALUES).open("w", encoding="utf-8-sig", newline="") as file:
        (writer := csv.writer(file)).writerow([names[key], "field", "value"])
        for layer in tables.layers:
            widths, outline_bytes = {each.name: 1 for each in layer.schema if each.type == pa.string()}, 0
            for batch in layer.batches():
                outline_bytes += batch["geometry"].nbytes if layer.geometry_type else 0
                for name, width in widths.items():
                    lengths = pc.binary_length(batch[name])
                    widths[name] = min(max(width, pc.max(lengths).as_py() or 0), VALUE_BYTES)
                    long = batch.filter(pc.greater(lengths, VALUE_BYTES))
                    rows = zip(as_text(long[key]).to_pylist(), as_text(long[name]).to_pylist(), strict=True)
                    writer.writerows((row, names[name], value) for row, value in rows)
                    sizes.values += len(long)
            row_bytes = sum(widths.get(name, _NUMBER_BYTES) for name in layer.schema.names)
            if max(row_bytes * layer.rows, outline_bytes) > FILE_BYTES:
                raise InputError("This is more than the 2 GB that a Shapefile holds. Write .gpkg, .fgb or .parquet.")
            sizes.widths.append(widths)
    if not sizes.values:
        (folder / LONG_VALUES).unlink()
    return sizes


def _short_names(names: list[str]) -> dict[str, str]:
    """Give each column a name that fits, and that differs from the others in any letter case."""
    short: dict[str, str] = {}
    for name in names:
        start, taken = _SHORT_NAMES.get(name, name), {each.casefold() for each in short.values()}
        endings = ("", *(f"_{number}" for number in range(2, len(names) + 2)))
        short[name] = next(x for end in endings if (x := _ending_in(start, end, NAME_BYTES)).casefold() not in taken)
    return short


def _fitted(layer: Table, names: dict[str, str], widths: dict[str, int]) -> Table:
    schema = pa.schema(
        pa.field(names[each.name], pa.string(), metadata={"GDAL:OGR:width": str(widths.get(each.name, 32))})
        if each.name in widths or pa.types.is_timestamp(each.type)  # the format has no field for a time
        else each.with_name(names[each.name])
        for each in layer.schema
    )

    def batches() -> Iterator[pa.RecordBatch]:
        for batch in layer.batches():
            columns = [_cut(batch[x]) if widths.get(x) == VALUE_BYTES else batch[x] for x in layer.schema.names]
            yield pa.record_batch(columns, names=schema.names).cast(schema)

    return replace(layer, schema=schema, batches=batches)


def _cut(column: pa.Array) -> pa.Array:
    texts = column.to_pylist()
    return pa.array([_ending_in(x, _CUT, VALUE_BYTES) if x and len(x.encode()) > VALUE_BYTES else x for x in texts])


def _ending_in(text: str, end: str, size: int) -> str:
    """Cut a text between letters, so that with its new end it has at most `size` bytes."""
    return text.encode()[: size - len(end.encode())].decode(errors="ignore") + end
