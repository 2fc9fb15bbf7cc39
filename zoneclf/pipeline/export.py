"""Writes a dataset for other programs: maps, spreadsheets, a QGIS project, or the graph."""

import pkgutil
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypedDict, Unpack

from zoneclf.destination import draft_of
from zoneclf.errors import InputError
from zoneclf.options import checked
from zoneclf.pipeline import inputs
from zoneclf.pipeline.context import Context

if TYPE_CHECKING:
    import networkx as nx

    from zoneclf.graph.arrays import ZoneGraph

# The module and function that write each format, loaded only when they are needed.
ZONE_WRITERS = {
    ".gpkg": "zoneclf.export.maps:write_geopackage",
    ".parquet": "zoneclf.export.maps:write_geoparquet",
    ".geojson": "zoneclf.export.maps:write_geojson",
    ".csv": "zoneclf.export.spreadsheets:write_csv",
    ".xlsx": "zoneclf.export.spreadsheets:write_xlsx",
    ".qgz": "zoneclf.export.qgis:write_project",
}
GRAPH_WRITERS = {".graphml": "zoneclf.graph.exchange:write_graphml", ".graph": "zoneclf.graph.exchange:write_tables"}
WRITERS = ZONE_WRITERS | GRAPH_WRITERS


class ExportOptions(TypedDict, total=False):
    """How to write."""

    crs: Annotated[str, "The coordinate system, such as EPSG:2180. Default: EPSG:4326, and EPSG:3857 for a project."]
    overwrite: Annotated[bool, "Replace the file if it exists."]


@dataclass(frozen=True)
class ExportResult:
    """What was written."""

    path: Path
    zones: int


def export(context: Context, out: str | Path, **options: Unpack[ExportOptions]) -> ExportResult:
    """Write the dataset in the format that the suffix of `out` names."""
    options, path = checked(options, ExportOptions), Path(out).expanduser().resolve()
    suffix = path.suffix.lower()
    if suffix not in WRITERS:
        raise InputError(f"The name {path.name} does not tell the format. End it in one of: {', '.join(WRITERS)}.")
    if suffix in GRAPH_WRITERS and "crs" in options:
        raise InputError("The graph is written without coordinates. Leave --crs out.")
    context.settings()
    write = pkgutil.resolve_name(WRITERS[suffix])
    with draft_of(path, overwrite=options.get("overwrite", False), folder=suffix == ".graph") as draft:
        if suffix in GRAPH_WRITERS:
            write(graph := _graph(context), draft)
            return ExportResult(path, len(graph))
        from zoneclf.export.contents import STORED_CRS, survey

        with context.database.transaction(snapshot=True) as tx:
            # Degrees would squash the map on the screen.
            contents = survey(tx, context.name, options.get("crs", "EPSG:3857" if suffix == ".qgz" else STORED_CRS))
            write(contents, draft)
        return ExportResult(path, contents.zones)


def to_networkx(context: Context, *, embeddings: bool = True) -> "nx.DiGraph[int]":
    """Give the graph with a node for each zone, named by its fid, and a weighted edge for each direction."""
    from zoneclf.graph import exchange

    return exchange.to_networkx(_graph(context), embeddings)


def _graph(context: Context) -> "ZoneGraph":
    from zoneclf.graph.batches import load_graph

    with context.locked():
        source, scheme = inputs.refresh(context, inputs.dataset_inputs(context)), inputs.choose_scheme(context, None)
        with context.database.transaction(snapshot=True) as tx:
            return load_graph(tx, source, scheme)
