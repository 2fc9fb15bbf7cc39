"""Hectares by class: of a dataset, of its regions or plans, or inside each feature of the user's own layer."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict, Unpack

from zoneclf.errors import InputError
from zoneclf.options import checked, valid
from zoneclf.pipeline import export
from zoneclf.pipeline.context import Context
from zoneclf.pipeline.frames import read_frame, reading

if TYPE_CHECKING:
    from geopandas import GeoDataFrame, GeoSeries
    from pandas import DataFrame


class AreasOptions(TypedDict, total=False):
    """The options of `areas`."""

    by: Annotated[Literal["dataset", "region", "plan"], "What to total. Default: dataset."]
    on_day: Annotated[date | str, "The day on which the plans must be in force, as YYYY-MM-DD. Default: today."]
    layer: Annotated[str, "The layer of --within, if its file has several."]
    crs: Annotated[str, "The coordinate system of --within, if its file names none."]
    encoding: Annotated[str, "The encoding of --within, if its file names none."]
    out: Annotated[str | Path, "Also write the table: as .csv, .xlsx or .parquet or, with --within, as a map."]
    overwrite: Annotated[bool, "Replace that file if it exists."]


def areas(
    context: Context, *, within: "str | Path | GeoDataFrame | GeoSeries | None" = None, **options: Unpack[AreasOptions]
) -> "DataFrame":
    """Give the hectares of each class, with the share that still needs review. Overlays are totalled apart.

    With `within`, each of its polygons has its own rows, with its number (`feature`), its fields and its outline.
    """
    options = checked(options, AreasOptions)
    destination = export.target(options["out"], export.TABLE_WRITERS) if "out" in options else None
    by = None if options.get("by") == "dataset" else options.get("by")
    on_day = valid("--on-day", options["on_day"], date) if "on_day" in options else None
    features = None if within is None else _features(within, options)
    outlines = None if features is None else list(features.geometry.to_wkb(include_srid=True))
    with reading(context) as tx:
        totals = read_frame(tx, "export.areas", dataset=context.name, by=by, within=outlines, on_day=on_day)
    totals = totals.drop(columns=[name for name in ("region", "plan") if name != by])
    totals = totals.drop(columns="feature") if features is None else _beside(features, totals)
    if destination:
        path, suffix = destination
        table = totals.drop(columns="geometry", errors="ignore") if suffix in export.SHEET_WRITERS else totals
        export.write_frame(table, "areas", path, suffix, overwrite=options.get("overwrite", False))
    return totals


def _features(within: Any, options: AreasOptions) -> "GeoDataFrame":
    """Read the user's polygons as a plan's are read: in any format and coordinate system, and repaired."""
    import geopandas
    import pandas as pd

    from zoneclf.ingest.readers.files import open_file

    if not isinstance(within, str | Path):
        if getattr(within, "crs", None) is None:
            raise InputError(
                "`within` needs a coordinate system. Pass a file, or such as GeoSeries([shape], crs=2180)."
            )
        fields = pd.DataFrame(within.drop(columns=within.geometry.name) if within.ndim > 1 else {}, index=within.index)
        fields = fields.reset_index(drop=fields.index.name in (None, *fields.columns))
        outlines = _polygons([list(within.geometry.to_wkb())], within.crs.to_wkt())
        return geopandas.GeoDataFrame(fields.drop(columns="geometry", errors="ignore"), geometry=outlines, crs=4326)
    if not (path := Path(within).expanduser()).exists():
        raise InputError(f"There is no file {path}. Pass a map file of polygons, such as --within parcels.gpkg.")
    try:
        with open_file(path, options.get("encoding")) as layers:
            maps = {each.name: each for each in layers if each.geometry_type}
            if (name := options.get("layer", min(maps) if len(maps) == 1 else None)) not in maps:
                raise InputError(
                    f"Pass --layer with one of its layers of polygons: {', '.join(maps) or 'it has none'}."
                )
            if not (crs := options.get("crs") or maps[name].crs):
                raise InputError("It has no coordinate system. Pass one, for example --crs EPSG:2180.")
            batches = list(maps[name].read(None))
        outlines = _polygons((batch.wkb for batch in batches), crs)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    columns = {key: _column([x for batch in batches for x in batch.columns[key]]) for key in batches[0].columns}
    columns.pop("geometry", None)
    return geopandas.GeoDataFrame(columns, geometry=outlines, crs=4326)


def _polygons(batches: Iterable[list[bytes | None]], crs: str) -> list[Any]:
    """Give each feature's outline in longitude and latitude, or None if it has no area."""
    import shapely

    from zoneclf.ingest.readers.geometry import Projection, clean

    projection = Projection(crs)
    shapes = (shape for wkb in batches if wkb for shape in shapely.from_wkb(clean(wkb, projection).ewkb))
    outlines = [shape if isinstance(shape, shapely.MultiPolygon) else None for shape in shapes]
    if not any(outlines):
        raise InputError("The layer has no polygons. Around points or lines, draw a buffer first.")
    return outlines


def _column(values: list[Any]) -> Any:
    import pandas as pd

    from zoneclf.ingest.readers.values import as_text

    if all(value is None or isinstance(value, int | float) for value in values) and set(values) != {None}:
        return pd.array(values)
    return pd.array([None if isinstance(value, bytes) else as_text(value) for value in values], dtype="str")


def _beside(features: "GeoDataFrame", totals: "DataFrame") -> "GeoDataFrame":
    """Put each feature's fields before its totals. One that touches no zone keeps a row, with no hectares."""
    taken = {"fid", "x", "y", "wkt", "geom", *totals.columns}
    features = features.rename(columns=lambda name: f"feature_{name}" if str(name).lower() in taken else str(name))
    features.insert(0, "feature", range(1, len(features) + 1))
    joined = features.merge(totals, how="left", on="feature")
    joined = joined.fillna({"hectares": 0.0, "area_m2": 0.0, "overlay": False, "overlap": False})
    return joined[[*joined.columns.drop("geometry"), "geometry"]]
