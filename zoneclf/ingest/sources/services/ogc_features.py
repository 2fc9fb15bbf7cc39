"""Fetches a collection of OGC API Features, or any GeoJSON that links to its next page."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urljoin

from zoneclf.errors import InputError
from zoneclf.ingest.sources.services.session import Session, Tally, choose, write_features

SUFFIX = ".geojson"
COLLECTION = re.compile(r"(.*/collections)(?:/([^/]+)(/items(?:\.(?:geo)?json|\.html)?)?)?")
_PAGE_SIZE = 1000
_GEOJSON = "application/geo+json, application/json;q=0.9"


def fetch(session: Session, layer: str | None, target: Path, _known_version: Any) -> None:
    """Write the collection to a file, in longitudes and latitudes."""
    form = session.parameter("f") if "json" in (session.parameter("f") or "").lower() else None
    name, session.path = _items(session, layer, form)
    session.asked.clear()
    start = {"f": form, "crs": None, "offset": None, "startindex": None}
    address = session.address(session.path, **start, limit=session.parameter("limit") or _PAGE_SIZE)
    try:
        page = session.json(address, _GEOJSON)
    except InputError as error:
        if not str(error).startswith("The server answers 400"):  # some servers refuse a limit above their own
            raise
        page = session.json(address := session.address(session.path, **start, limit=None), _GEOJSON)
    head = {"type": "FeatureCollection", "name": name, **({"crs": page["crs"]} if page.get("crs") else {})}
    write_features(target, head, _features(session, address, page))


def _items(session: Session, wanted: str | None, form: str | None) -> tuple[str, str]:
    """Give the name of the collection and the path of its items, starting from any page of the service."""
    if not (found := COLLECTION.fullmatch(session.path)):
        if "features" in session.json(session.address(f=form)):
            return unquote(session.path.rpartition("/")[2]), session.path
    elif found[2]:
        return unquote(found[2]), f"{found[1]}/{found[2]}{(found[3] or '/items').removesuffix('.html')}"
    path = found[1] if found else f"{session.path}/collections"
    offered = session.json(session.address(path, f=form))["collections"]
    titles = {each["id"]: each.get("title") or "" for each in offered if each.get("itemType", "feature") == "feature"}
    return (name := choose(titles, wanted)), f"{path}/{quote(name, safe=':')}/items"


def _features(session: Session, address: str, page: dict[str, Any]) -> Iterator[Any]:
    tally = Tally()
    total = next((page[key] for key in ("numberMatched", "totalFeatures") if isinstance(page.get(key), int)), None)
    while True:
        features = [{key: value for key, value in each.items() if key != "links"} for each in page["features"]]
        yield from (new := tally.new([(each.get("id"), each) for each in features], map(json.dumps, features)))
        links = [each for each in page.get("links") or [] if each.get("rel") == "next"]
        if not links or not features or tally.count == total:
            break
        if not new:
            raise InputError("The service gives the same page again and again. Ask its publisher for a file.")
        link = max(links, key=lambda each: "json" in (each.get("type") or "json"))
        page = session.json(address := session.own(urljoin(address, link["href"])), _GEOJSON)
    tally.require(total)
