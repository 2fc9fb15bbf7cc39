"""Tells by a file's name, or else its first bytes, what it is and which other files belong to it."""

import re
from pathlib import Path

ZIPS = (".zip", ".kmz", ".shz")
TARS = (".tar", ".tgz")
STREAMS = (".gz", ".bz2", ".xz")  # one compressed file
ARCHIVES = (*ZIPS, *TARS, *STREAMS, ".7z")
# The formats that are read in a folder or an archive, each with the files that belong to it.
SIDECARS = {
    ".shp": (".shx", ".dbf", ".prj", ".cpg"),
    ".tab": (".dat", ".dbf", ".map", ".id", ".ind"),
    ".mif": (".mid",),
    ".gpkg": (".gpkg-wal", ".gpkg-journal"),
    ".sqlite": (".sqlite-wal", ".sqlite-journal"),
    **dict.fromkeys((".csv", ".tsv"), (".prj", ".csvt")),
    **dict.fromkeys((".dxf", ".dgn"), (".prj",)),
    **dict.fromkeys((".geojson", ".geojsonl", ".geojsons", ".ndjson", ".jsonl", ".json", ".topojson"), ()),
    **dict.fromkeys((".gml", ".xml", ".kml", ".fgb", ".parquet", ".geoparquet", ".gdb", *ARCHIVES), ()),
}
# What lies beside maps and is no map: documents, tables, pictures, styles, projects, indexes and programs.
_NO_MAP = re.compile(
    r"\.(pdf|docx?|odt|rtf|txt|md|rst|html?|xlsx?|xlsm|ods|pptx?|log|toml|ya?ml|ini|bak|tmp|lock|md5|sha\d+"
    r"|png|jpe?g|gif|bmp|svg|tiff?|jp2|ecw|[a-z]{2}w|wld|ovr|aux|qml|qmd|sld|lyrx?|qg[sz]|qlr|mxd|aprx|wor|xslt?|css"
    r"|sb[nx]|qix|qpj|idx|atx|ai[hn]|fb[nx]|ixs|mxs|fix|xsd|gfs|shp\.xml|aux\.xml|\w+-(wal|shm|journal)"
    r"|prj|cpg|cst|csvt|py|r|sh|sql|js|ipynb)$|^(readme|licen[cs]e|makefile|thumbs\.db)$",
    re.IGNORECASE,
)
_SIGNATURES = {
    rb"PK\x03\x04": ".zip",
    rb"7z\xbc\xaf": ".7z",
    rb"\x1f\x8b": ".gz",
    rb"SQLite format 3\0.{52}GP": ".gpkg",
    rb"SQLite format 3\0": ".sqlite",
    rb"PAR1": ".parquet",
    rb"fgb": ".fgb",
    rb"\s*\{": ".json",
    rb"\s*<.*?<(\w+:)?kml[\s>]|\s*<kml[\s>]": ".kml",
    rb"(?i:\s*(<\?xml[^>]*>\s*)?(<!doctype html|<html))": ".html",
    rb"\s*<.*?opengis\.net/(gml|wfs|ows|ogc)": ".gml",
}


def is_map(path: Path) -> bool:
    """Tell whether a file's name is that of a format which is read."""
    return path.suffix.lower() in SIDECARS and not _NO_MAP.search(path.name)


def is_known_to_be_no_map(path: Path) -> bool:
    """Tell whether a file's name is that of a document, a picture or the like."""
    return bool(_NO_MAP.search(path.name))


def is_never_read(name: str) -> bool:
    """Tell an archive's members that need no unpacking. GDAL must not see schemas, as they may include other files."""
    return name.lower().endswith((".xsd", ".gfs", ".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff"))


def suffix_by_content(path: Path) -> str | None:
    """Give the usual suffix of the format that a file starts in."""
    with path.open("rb") as file:
        head = file.read(4096).removeprefix(b"\xef\xbb\xbf")
    return next((suffix for start, suffix in _SIGNATURES.items() if re.match(start, head, re.DOTALL)), None)


def without_suffix(name: str) -> str:
    """Take the format off a file's name, as in `plan.shp.zip`."""
    bare = Path(name).with_suffix("") if Path(name).name else Path(name)
    return (bare.with_suffix("") if bare.suffix.lower() in SIDECARS else bare).as_posix()
