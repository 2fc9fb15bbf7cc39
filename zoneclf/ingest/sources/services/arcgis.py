"""Fetches a layer of an ArcGIS feature or map service, in Esri's JSON, which keeps its coordinates and domains."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from zoneclf.errors import InputError
from zoneclf.ingest.sources.services.session import Session, Tally, choose, write_features

SUFFIX = ".json"
_IDS_A_REQUEST = 200  # more would make the address too long for some servers
_MEANINGS = ("name", "typeIdField", "subtypeField", "types", "subtypes")
_OWN_PARAMETERS = (
    "resultOffset",
    "resultRecordCount",
    "returnCountOnly",
    "returnIdsOnly",
    "returnGeometry",
    "callback",
)


def fetch(session: Session, layer: str | None, target: Path, known_version: Any) -> Any:
    """Write the layer to a file, unless its time of last edit is the known one. Give that time, if it has one."""
    path, description = _layer(session, layer)
    version = (description.get("editingInfo") or {}).get("lastEditDate")
    if version and version == known_version:
        return version
    deciding = list(session.asked)
    query = _Query(session, path, description)
    total, tally = query.ask(returnCountOnly="true").get("count"), Tally()
    pages = query.pages(total, tally)
    first = next(pages)
    fields = {each["name"]: each for each in description.get("fields") or []}
    head = {
        **{key: description[key] for key in _MEANINGS if key in description},
        "geometryType": description["geometryType"],
        "spatialReference": first.get("spatialReference") or (description.get("extent") or {}).get("spatialReference"),
        "drawingInfo": {"renderer": _legend(description)},
        "fields": [
            each | fields.get(each["name"], {})
            for each in first.get("fields") or fields.values()
            if each.get("type") != "esriFieldTypeGeometry"
        ],
    }
    write_features(target, head, (feature for page in chain([first], pages) for feature in page["features"]))
    tally.require(total)
    if version:  # the description changes with every edit, so it alone tells whether the layer has changed
        session.asked = deciding[-1:]
    return version


def _layer(session: Session, wanted: str | None) -> tuple[str, dict[str, Any]]:
    """Give the path and description of the layer that the address names, or of one in the service that it names."""
    path = re.sub(r"(?i)/query$", "", session.path)
    description = session.json(session.address(path, f="json", callback=None))
    if not description.get("geometryType") and (layers := description.get("layers") or description.get("subLayers")):
        leaves = [each for each in layers if not each.get("subLayerIds")]
        areas = [each for each in leaves if each.get("geometryType", "esriGeometryPolygon") == "esriGeometryPolygon"]
        key = choose({str(each["id"]): each["name"] for each in (leaves if wanted else areas or leaves)}, wanted)
        path = re.sub(r"(/\d+)?$", "", path, count=1) + f"/{key}"
        description = session.json(session.address(path, f="json", callback=None))
    if not description.get("geometryType"):
        raise InputError("The address is no layer of features. Pass one that ends like FeatureServer/0 or MapServer/0.")
    return path, description


def _legend(description: dict[str, Any]) -> dict[str, Any]:
    renderer = (description.get("drawingInfo") or {}).get("renderer") or {}
    entries = [{key: each.get(key) for key in ("value", "label")} for each in renderer.get("uniqueValueInfos") or []]
    return {"field1": renderer.get("field1"), "field2": renderer.get("field2"), "uniqueValueInfos": entries}


class _Query:
    """The user's query, or one for all features."""

    def __init__(self, session: Session, path: str, description: dict[str, Any]) -> None:
        self._session, self._path = session, f"{path}/query"
        fields = description.get("fields") or []
        ids = (each["name"] for each in fields if each.get("type") == "esriFieldTypeOID")
        self._id_field = description.get("objectIdField") or next(ids, None)
        self._page_size = description.get("maxRecordCount") or 1000
        self._can_page = (description.get("advancedQueryCapabilities") or {}).get("supportsPagination")

    def ask(self, **parameters: Any) -> dict[str, Any]:
        usual = {"f": "json", "where": self._session.parameter("where") or "1=1", **dict.fromkeys(_OWN_PARAMETERS)}
        return self._session.json(self._session.address(self._path, **usual | parameters))

    def pages(self, total: int | None, tally: Tally) -> Iterator[dict[str, Any]]:
        """Give at least one page, each with only its new features. Old servers page by object id alone."""
        page = self._page(tally, **self._offset(0) if self._can_page else {})
        yield page
        ids = None
        while (page.get("exceededTransferLimit") if total is None else tally.count < total) and page["features"]:
            if ids is None:
                ids = sorted(self._listed_ids() - {self._id(each) for each in page["features"]})
            batch, ids = ids[: (size := min(self._page_size, _IDS_A_REQUEST))], ids[size:]
            page = self._page(tally, **{"objectIds": ",".join(map(str, batch))} if batch else self._offset(tally.count))
            yield page
        if page.get("exceededTransferLimit") and total is None:
            raise InputError(
                "The service cuts its answer off and does not give the rest. Ask its publisher for a file."
            )

    def _listed_ids(self) -> set[Any]:
        """List the object ids, if the server gives them and does not say that it pages by offset."""
        with suppress(InputError):
            return set() if self._can_page else set(self.ask(returnIdsOnly="true").get("objectIds") or [])
        return set()

    def _offset(self, offset: int) -> dict[str, Any]:
        return {"resultOffset": offset, "resultRecordCount": self._page_size, "orderByFields": self._id_field}

    def _page(self, tally: Tally, **parameters: Any) -> dict[str, Any]:
        page = self.ask(outFields=self._session.parameter("outfields") or "*", returnGeometry="true", **parameters)
        features = page["features"]
        return page | {"features": tally.new([(self._id(each), each) for each in features], map(json.dumps, features))}

    def _id(self, feature: dict[str, Any]) -> Any:
        return (feature.get("attributes") or {}).get(self._id_field)
