"""Writes a dataset for other programs: maps, spreadsheets, the crosswalk, INSPIRE, a QGIS project, or the graph."""

import logging
import pkgutil
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict, Unpack

from zoneclf.destination import draft_of
from zoneclf.errors import InputError
from zoneclf.literal_paths import printable_name
from zoneclf.options import checked, flag, pick
from zoneclf.pipeline import inputs
from zoneclf.pipeline.classes import choose_scheme
from zoneclf.pipeline.context import Context

if TYPE_CHECKING:
    import networkx as nx
    import pyarrow as pa
    from pandas import DataFrame

    from zoneclf.export.contents import Contents
    from zoneclf.export.tables import Tables
    from zoneclf.graph.arrays import ZoneGraph

log = logging.getLogger(__name__)

# The module and function that write each format, loaded only when they are needed.
SHEET_WRITERS = {".csv": "zoneclf.export.spreadsheets:write_csv", ".xlsx": "zoneclf.export.spreadsheets:write_xlsx"}
TABLE_WRITERS = {
    ".gpkg": "zoneclf.export.maps:write_geopackage",
    ".parquet": "zoneclf.export.maps:write_geoparquet",
    ".geojson": "zoneclf.export.maps:write_geojson",
    ".fgb": "zoneclf.export.maps:write_flatgeobuf",
    **dict.fromkeys((".shp.zip", ".zip"), "zoneclf.export.shapefile:write_shapefiles"),
    **SHEET_WRITERS,
}
GRAPH_WRITERS = {".graphml": "zoneclf.graph.exchange:write_graphml", ".graph": "zoneclf.graph.exchange:write_tables"}
FORMATS = (*TABLE_WRITERS, ".gml", ".qgz", *GRAPH_WRITERS)


class InspireOptions(TypedDict, total=False):
    """What an INSPIRE file states, and the data cannot tell."""

    namespace: Annotated[str, "For .gml: the namespace of the INSPIRE ids. Default: urn:zoneclf:DATASET."]
    plan_level: Annotated[
        Literal["infraLocal", "local", "supraLocal", "infraRegional", "regional", "supraRegional", "national", "other"],
        "For .gml: the plans' level. Default: local.",
    ]
    plan_type: Annotated[str, "For .gml: the plans' type, as a name or a code list's address. Default: landUsePlan."]
    regulation_nature: Annotated[
        Literal[
            "generallyBinding",
            "bindingForDevelopers",
            "bindingOnlyForAuthorities",
            "nonBinding",
            "definedInLegislation",
        ],
        "For .gml: whom the zones bind. Default: definedInLegislation.",
    ]
    process_step: Annotated[
        Literal["elaboration", "adoption", "legalForce", "obsolete"],
        "For .gml: where the plans stand. Default: void. An expired plan is always obsolete.",
    ]
    code_lists: Annotated[
        str, "For .gml: the address of your code lists of local classes. Default: NAMESPACE/codelist."
    ]
    document_url: Annotated[
        str, "For .gml: the address of the plan's document or, ending in /, of the documents' folder."
    ]


class _Writing(TypedDict, total=False):
    crosswalk: Annotated[bool, "Write a row for each legend entry, to be reviewed in a spreadsheet."]
    crs: Annotated[str, "The coordinate system. Default: EPSG:4326; for .qgz EPSG:3857; for .gml in Europe EPSG:4258."]
    overwrite: Annotated[bool, "Replace the file if it exists."]


class ExportOptions(_Writing, InspireOptions, total=False):
    """How to write."""


@dataclass(frozen=True)
class ExportResult:
    """What was written. An INSPIRE file has the shares of its land that no person has reviewed, and that need it."""

    path: Path
    zones: int
    entries: int | None = None
    unreviewed_share: float | None = None
    needs_review_share: float | None = None
    notes: list[str] = field(default_factory=list)


def export(context: Context, out: str | Path, **options: Unpack[ExportOptions]) -> ExportResult:
    """Write the dataset in the format that the suffix of `out` names."""
    options = checked(options, ExportOptions)
    path, suffix = target(out, SHEET_WRITERS if options.get("crosswalk") else FORMATS)
    if (suffix in GRAPH_WRITERS or options.get("crosswalk")) and "crs" in options:
        raise InputError("The graph and the crosswalk are written without coordinates. Leave --crs out.")
    if suffix != ".gml" and (stray := pick(options, InspireOptions)):
        raise InputError(f"{flag(min(stray))} is for INSPIRE files. Leave it out, or write .gml.")
    context.settings()
    with draft_of(path, overwrite=options.get("overwrite", False), folder=suffix == ".graph") as draft:
        if suffix in GRAPH_WRITERS:
            graph, names = _graph(context)
            pkgutil.resolve_name(GRAPH_WRITERS[suffix])(graph, draft, names)
            return ExportResult(path, len(graph))
        from zoneclf.export.contents import survey

        with context.database.transaction(snapshot=True) as tx:
            contents = survey(tx, context.name)
            return ExportResult(path, contents.zones, **_write(contents, draft, suffix, options))


def target(out: str | Path, suffixes: Collection[str]) -> tuple[Path, str]:
    """Give the path to write to, and the suffix that names its format."""
    path = Path(out).expanduser().absolute()
    if suffix := next((each for each in suffixes if path.name.lower().endswith(each)), None):
        return path, suffix
    if path.suffix.lower() == ".shp" and ".shp.zip" in suffixes:
        raise InputError("A Shapefile is several files, which are written as one archive. End the name in .shp.zip.")
    name = printable_name(path.name)
    raise InputError(f"The name {name} does not tell the format. End it in one of: {', '.join(suffixes)}.")


def write_frame(frame: "DataFrame", name: str, path: Path, suffix: str, *, overwrite: bool) -> None:
    """Write the answer to a question, such as the areas or the changes."""
    from zoneclf.export.tables import from_frame

    with draft_of(path, overwrite=overwrite) as draft:
        notes = _write_tables(from_frame(name, frame), draft, suffix)
    for note in (f"Wrote {len(frame):,} rows to {printable_name(path)}", *notes):
        log.info("%s", note)


def to_networkx(context: Context, *, embeddings: bool = True) -> "nx.DiGraph[int]":
    """Give the graph with a node for each zone, named by its fid, and a weighted edge for each direction."""
    from zoneclf.graph import exchange

    graph, names = _graph(context)
    return exchange.to_networkx(graph, embeddings, names)


def _write(contents: "Contents", draft: Path, suffix: str, options: ExportOptions) -> dict[str, Any]:
    """Write the file, and give what the result says beyond its path and zones."""
    from zoneclf.export import qgis, review_sheets, zones
    from zoneclf.export.tables import STORED_CRS, read_crs

    if suffix == ".gml":
        from zoneclf.export.inspire import geometry, writer

        crs = read_crs(options["crs"]) if "crs" in options else geometry.default_crs(contents.bounds)
        return vars(writer.write_inspire(contents, crs, pick(options, InspireOptions), draft))
    if suffix == ".qgz":
        qgis.write_project(contents, read_crs(options.get("crs", "EPSG:3857")), draft)  # degrees would squash the map
        return {}
    if options.get("crosswalk"):
        _write_tables(tables := review_sheets.crosswalk(contents), draft, suffix)
        return {"entries": tables.whole.rows}
    tables = zones.zone_tables(contents, read_crs(options.get("crs", STORED_CRS)), for_review=suffix in SHEET_WRITERS)
    return {"notes": _write_tables(tables, draft, suffix)}


def _write_tables(tables: "Tables", draft: Path, suffix: str) -> list[str]:
    """Write tables as a map or a spreadsheet, and give the writer's notes."""
    return pkgutil.resolve_name(TABLE_WRITERS[suffix])(tables, draft) or []


def _graph(context: Context) -> "tuple[ZoneGraph, pa.Table]":
    """Load the dataset's graph, and the names of each zone's plan and region."""
    from zoneclf.graph.batches import load_graph
    from zoneclf.graph.exchange import load_names

    with context.locked():
        source, scheme = inputs.refresh(context, inputs.dataset_inputs(context)), choose_scheme(context, None)
        with context.database.transaction(snapshot=True) as tx:
            graph = load_graph(tx, source, scheme)
            return graph, load_names(tx, graph)
