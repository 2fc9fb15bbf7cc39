"""QGIS projects and layer styles."""

import zipfile
from pathlib import Path

from psycopg import sql
from psycopg.conninfo import conninfo_to_dict
from pyproj import CRS

from zoneclf.db import files
from zoneclf.export.contents import Contents, Layer
from zoneclf.export.tables import STORED_CRS, transformer
from zoneclf.export.templating import TEMPLATES

# All that a project may know of a connection: no password, and no key.
ADDRESS = ("service", "host", "port", "dbname", "user", "sslmode")


def write_project(contents: Contents, crs: CRS, path: Path) -> None:
    """Write a project whose layers read the views, so it always shows the current predictions and totals."""
    plans = contents.tx.column("qgis.plans_by_age", dataset=contents.dataset)
    project = TEMPLATES.get_template("project.qgs.jinja").render(
        contents=contents,
        crs=crs,
        stored_crs=CRS(STORED_CRS),
        extent=transformer(crs).transform_bounds(*contents.bounds),
        address=_address(contents),
        this_dataset=_sql("qgis.this_dataset", contents),
        in_force=_sql("qgis.in_force", contents),
        totals=_sql("qgis.totals", contents).replace("\\", "\\\\").replace('"', '\\"'),
        plans_by_age=", ".join(map(_quoted, plans)),
        columns={layer.name: contents.tx.column("qgis.columns", view=layer.view) for layer in contents.layers},
    )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(path.with_suffix(".qgs").name, project)


def layer_style(contents: Contents, layer: Layer) -> str:
    """Give the QML that colours a layer by its final class, and hatches its overlays."""
    return TEMPLATES.get_template("style.qml.jinja").render(contents=contents, layer=layer)


def _sql(name: str, contents: Contents) -> str:
    """Give a piece of SQL that QGIS will run, on one line."""
    lines = (line.strip() for line in files.query(name).splitlines() if not line.startswith("--"))
    return sql.SQL(" ".join(lines).strip(" ;")).format(dataset=contents.dataset).as_string()


def _quoted(text: str) -> str:
    """Quote a text as QGIS does, in a connection and in an expression."""
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def _address(contents: Contents) -> str:
    """Write the connection as QGIS does. A service stands alone, so that each user's own file fills in the rest."""
    given = conninfo_to_dict(contents.tx.connection.info.dsn)
    keys = ["service"] if "service" in given else [key for key in ADDRESS if key in given]
    return " ".join(f"{key}={_quoted(str(given[key]))}" for key in keys)
