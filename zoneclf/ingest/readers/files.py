"""Opens a map file, or all those in an archive, each with the reader of its format."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from pathlib import Path

import pyarrow as pa
import shapely
from pyogrio.errors import DataLayerError, DataSourceError

from zoneclf.errors import InputError, some
from zoneclf.ingest.readers import gdal, geometry, outlines, text
from zoneclf.ingest.readers.layers import Layer, NoZonesError
from zoneclf.ingest.sources import formats, workspace
from zoneclf.literal_paths import plain_folder

# The module whose `layers(copy, encoding)` reads each format. GDAL takes all others as they are.
_READERS = {
    ".shp": "shapefile",
    ".gdb": "geodatabase",
    ".kml": "kml",
    **dict.fromkeys((".gpkg", ".sqlite"), "geopackage"),
    **dict.fromkeys((".geojson", ".geojsonl", ".geojsons", ".ndjson", ".jsonl", ".json", ".topojson"), "geojson"),
    **dict.fromkeys((".gml", ".xml"), "gml"),
    **dict.fromkeys((".csv", ".tsv", ".txt"), "delimited"),
    **dict.fromkeys((".parquet", ".geoparquet"), "parquet"),
    **dict.fromkeys((".dxf", ".dgn"), "drawings"),
    **dict.fromkeys((".tab", ".mif"), "mapinfo"),
}
_BEST_FIRST = (".gpkg", ".gdb", ".fgb", ".parquet", ".geojson", ".json", ".gml", ".shp", ".tab", ".kml", ".csv", ".dxf")
_KEPT_BYTES = 2**30  # of private copies; files beyond that are opened anew each time


@dataclass
class _Kept:
    cleanup: ExitStack
    opened: dict[tuple[Path, str | None], tuple[Path, list[Layer]]] = field(default_factory=dict)
    size: int = 0


_kept: ContextVar[_Kept | None] = ContextVar("kept", default=None)


@contextmanager
def keeping_open() -> Iterator[None]:
    """Within this, a file that is opened again is not copied, unpacked and checked again."""
    with ExitStack() as cleanup:
        cleanup.callback(_kept.reset, _kept.set(_Kept(cleanup)))
        yield


@contextmanager
def open_file(path: Path, encoding: str | None) -> Iterator[list[Layer]]:
    """Give the layers of a file, or of all files in an archive. What goes wrong in reading them is an InputError."""
    kept = _kept.get()
    with ExitStack() as cleanup:
        folder, layers = kept.opened.get((path, encoding), (None, None)) if kept else (None, None)
        folder = folder or cleanup.enter_context(plain_folder())
        with gdal.settings(), _as_input_error(folder, encoding):
            if layers is None:
                layers = _all_layers(path, folder, encoding)
                if kept and kept.size < _KEPT_BYTES:
                    kept.opened[path, encoding] = folder, layers
                    kept.size += sum(each.stat().st_size for each in folder.rglob("*"))
                    kept.cleanup.enter_context(cleanup.pop_all())
            yield layers


@contextmanager
def _as_input_error(folder: Path, encoding: str | None) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise text.not_decodable(encoding) from None
    except (DataSourceError, DataLayerError, pa.ArrowException) as error:
        cause = str(error).replace(f"{folder}{os.sep}", "").partition("; It might help")[0].rstrip(".")
        advice = " Unpack it, or export it as a GeoPackage." if "not recognized" in cause else ""
        raise InputError(f"The file cannot be read: {cause}.{advice}") from None
    except InputError as error:
        error.args = (str(error).replace(f"{folder}{os.sep}", ""),)
        raise


def _all_layers(path: Path, folder: Path, encoding: str | None) -> list[Layer]:
    copies, unknown = workspace.copy_or_unpack(path, folder)
    found = []
    for copy in copies:
        try:
            found += [(copy.relative_to(folder).as_posix(), layer) for layer in _layers(copy, encoding)]
        except NoZonesError:
            if len(copies) == 1 and not unknown:
                raise
    unread = some([each.relative_to(folder).as_posix() for each in unknown])
    if unknown and not found:
        raise NoZonesError(f"It holds no map in a format that is read, only {unread}. Export that as a GeoPackage.")
    notes = [f"it also holds {unread}, in no format that is read"] if unknown else []
    return list(map(outlines.as_polygons, _named_apart(found, notes)))


def _named_apart(found: list[tuple[str, Layer]], notes: list[str]) -> list[Layer]:
    """Set aside an archive's copies of a map, and name a layer by its file where its own name is not enough."""
    files = {Path(file) for file, layer in found if layer.geometry_type}
    by_stem = defaultdict(list)
    for path in files:
        by_stem[path.stem].append(path)
    extent = cache(lambda path: _extent([layer for file, layer in found if Path(file) == path]))
    spare = {
        path.as_posix()
        for path in files
        if any(_stands_for(other, path) and _coincide(extent(other), extent(path)) for other in by_stem[path.stem])
    }
    current = [(file, layer) for file, layer in found if file not in spare]
    copies = [replace(layer, name=f"{file}/{layer.name}", is_part=True) for file, layer in found if file in spare]
    notes = [*notes, *([f"its other copies of the map were not read: {some(sorted(spare))}"] if spare else [])]
    names = Counter(layer.name for _, layer in current)
    return [
        replace(layer, name=f"{file}/{layer.name}" if names[layer.name] > 1 else layer.name, notes=layer.notes + notes)
        for file, layer in current
    ] + copies


def _stands_for(file: Path, other: Path) -> bool:
    """Tell whether `other` has the same name in a poorer format, or is an older copy left in an inner archive."""
    if file.suffix != other.suffix and {file.suffix, other.suffix} <= set(_BEST_FIRST):
        return _BEST_FIRST.index(file.suffix) < _BEST_FIRST.index(other.suffix)
    depths = [sum(each.suffix.lower() in formats.ARCHIVES for each in path.parents) for path in (file, other)]
    return depths[0] < depths[1]


def _extent(layers: list[Layer]) -> shapely.Geometry | None:
    """Give the rectangle around some layers in degrees, or None if that cannot be told."""
    try:
        boxes = [
            shapely.envelope(shapely.from_wkb(geometry.clean(batch.wkb, geometry.Projection(layer.crs)).ewkb))
            for layer in layers
            if layer.crs
            for batch in layer.read(None)
        ]
    except InputError:
        return None
    return shapely.GeometryCollection([box for each in boxes for box in each if box]).envelope or None


def _coincide(one: shapely.Geometry | None, other: shapely.Geometry | None) -> bool:
    """Tell two copies of a map from the maps of two towns, whose files may well have one name."""
    return one is None or other is None or 2 * one.intersection(other).area >= min(one.area, other.area)


def _layers(copy: Path, encoding: str | None) -> list[Layer]:
    gdal.refuse_links(copy)
    by_content = formats.suffix_by_content(copy) if copy.is_file() else None  # GDAL too goes by the content
    name = _READERS.get(by_content or "") or _READERS.get(copy.suffix.lower(), "gdal")
    layers: list[Layer] = import_module(f"{__package__}.{name}").layers(copy, encoding)
    return layers
