"""QGIS projects and layer styles."""

import zipfile
from pathlib import Path
from typing import Any

import jinja2
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict
from pyproj import CRS

from zoneclf.export.batches import schema
from zoneclf.export.contents import STORED_CRS, Contents, Layer

# All that a project may know of a connection: no password, and no key.
ADDRESS = ("service", "host", "port", "dbname", "user", "sslmode")


def write_project(contents: Contents, path: Path) -> None:
    """Write a project whose layers read the views, so it always shows the current predictions."""
    project = _render(
        "project.qgs.jinja",
        contents=contents,
        stored_crs=CRS(STORED_CRS),
        extent=contents.transformer.transform_bounds(*contents.bounds),
        address=_address(contents),
        this_dataset=sql.SQL("{} = {}").format(sql.Identifier("dataset"), contents.dataset).as_string(),
        columns={layer.name: schema([layer]).names for layer in contents.layers},
    )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(path.with_suffix(".qgs").name, project)


def layer_style(contents: Contents, layer: Layer) -> str:
    """Give the QML that colours a layer by its final class."""
    return _render("style.qml.jinja", contents=contents, layer=layer)


def _render(template: str, **values: Any) -> str:
    loader = jinja2.PackageLoader(__package__)
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    return environment.get_template(template).render(values)


def _address(contents: Contents) -> str:
    """Write the connection as QGIS does. A service stands alone, so that each user's own file fills in the rest."""
    given = conninfo_to_dict(contents.tx.connection.info.dsn)
    keys = ["service"] if "service" in given else [key for key in ADDRESS if key in given]
    escaped = {key: str(given[key]).replace("\\", "\\\\").replace("'", "\\'") for key in keys}
    return " ".join(f"{key}='{value}'" for key, value in escaped.items())
