"""Fetches a feature type of a WFS 2.0, 1.1 or 1.0, as GML, which every such server offers."""

import re
from pathlib import Path
from typing import IO, Any

from lxml import etree

from zoneclf import web
from zoneclf.errors import InputError
from zoneclf.ingest.sources.services.session import Session, Tally, choose

SUFFIX = ".gml"
_VERSIONS = ("2.0.0", "1.1.0", "1.0.0")
_OWN_PARAMETERS = ("acceptVersions", "typeName", "typeNames", "count", "maxFeatures", "startIndex", "resultType")
_START = (
    b'<?xml version="1.0" encoding="UTF-8"?>\n<FeatureCollection xmlns="http://www.opengis.net/wfs/2.0" '
    b'xmlns:gml="http://www.opengis.net/gml/3.2">\n'
)


def fetch(session: Session, layer: str | None, target: Path, _known_version: Any) -> None:
    """Write the features to a file. Filters in the user's address, such as BBOX, stay in force."""
    query = _Query(session, layer)
    session.asked.clear()
    with target.open("wb") as file:
        file.write(_START)
        query.write_all(file)
        file.write(b"</FeatureCollection>\n")


def _document(session: Session, **parameters: Any) -> Any:
    unset = dict.fromkeys((*_OWN_PARAMETERS, "outputFormat", "srsName"))
    address = session.address(**unset | {"service": "WFS"} | parameters)
    for attempt in web.attempts():
        with attempt:
            try:
                root = etree.parse(
                    session.file(address), etree.XMLParser(resolve_entities=False, huge_tree=True)
                ).getroot()
            except etree.XMLSyntaxError:
                session.asked.pop()
                raise web.BusyServerError("The answer was cut short, or is no XML.") from None
            if etree.QName(root).localname not in ("WFS_Capabilities", "FeatureCollection"):
                session.asked.pop()
                raise InputError(f"The service reports: {' '.join(' '.join(root.itertext()).split())[:300]}")
            return root
    raise AssertionError("the last attempt returns or raises")


def _number(text: str | None) -> int | None:
    return int(text) if text and text.strip().isdecimal() else None


class _Query:
    """A request for one feature type, in the newest version that the server speaks."""

    def __init__(self, session: Session, wanted: str | None) -> None:
        self._session = session
        offer = _document(session, request="GetCapabilities", version=None, acceptVersions=",".join(_VERSIONS))
        self._version = offer.get("version", _VERSIONS[0])
        has_filter = session.parameter(
            "filter", "bbox", "cql_filter", "featureid"
        )  # their syntax depends on the version
        if has_filter and session.parameter("version"):
            self._version = session.parameter("version")
        types = {each.findtext("{*}Name").strip(): each for each in offer.iter("{*}FeatureType")}
        names = session.parameter("typename", "typenames") or wanted
        self._parameters: dict[str, Any] = {"request": "GetFeature", "version": self._version}
        if not session.parameter("storedquery_id"):
            titles = {name: each.findtext("{*}Title") or "" for name, each in types.items()}
            chosen = [choose(titles, name) for name in names.split(",")] if names else [choose(titles, None)]
            self._parameters["typeNames" if self._version >= "2" else "typeName"] = ",".join(chosen)
            self._parameters["srsName"] = self._crs(types[chosen[0]])
        limits = (
            each for each in offer.iter("{*}Constraint") if each.get("name") in ("CountDefault", "DefaultMaxFeatures")
        )
        self._page_size = next((_number("".join(each.itertext())) for each in limits), None)

    def _crs(self, feature_type: Any) -> str | None:
        """Ask for the type's own coordinate system by its URN, as only that spelling settles the order of the axes."""
        stated = feature_type.findtext("{*}DefaultCRS") or feature_type.findtext("{*}DefaultSRS") or ""
        code = re.search(r"(?i)epsg.*?(\d+)\s*$", stated)
        return f"urn:ogc:def:crs:EPSG::{code[1]}" if code and self._version >= "1.1" else None

    def write_all(self, file: IO[bytes]) -> None:
        """Write pages until one adds nothing. A server's own count may be capped as its pages are."""
        tally, page = Tally(), self._ask()
        stated = _number(page.get("numberMatched"))
        size = self._write(page, tally, file)
        if stated == size and not page.get("next") and size != self._page_size:
            return
        total = stated if stated is not None or self._version < "1.1" else self._hits()
        while size:
            try:
                page = self._ask(startIndex=tally.count, **{"count" if self._version >= "2" else "maxFeatures": size})
            except InputError:
                if not self._is_whole(tally.count, total):
                    raise
                break
            if not self._write(page, tally, file):
                if total is None and _features(page) and not self._is_whole(tally.count, total):
                    raise InputError(
                        f"The service stops at {tally.count:,} features and has no paging, so some may be missing. "
                        "Ask its publisher for a file."
                    )
                break
        tally.require(None if total == size and tally.count > size else total)

    def _is_whole(self, count: int, total: int | None) -> bool:
        """Judge an answer that cannot be paged on. With no count to go by, a round number is likely a cap."""
        return count != self._page_size and (count == total or (total is None and count % 100 > 0))

    def _ask(self, **parameters: Any) -> Any:
        return _document(self._session, **self._parameters | parameters)

    def _hits(self) -> int | None:
        answer = self._ask(resultType="hits")
        return _number(answer.get("numberMatched") or answer.get("numberOfFeatures"))

    def _write(self, page: Any, tally: Tally, file: IO[bytes]) -> int:
        """Write a page's new features, and count them."""
        if page.find("{*}truncatedResponse") is not None:
            raise InputError("The service broke its answer off, so nothing was changed. Try again later.")
        features = _features(page)
        ids = [next((value for key, value in each.items() if key.endswith(("}id", "fid"))), None) for each in features]
        new = tally.new(list(zip(ids, features, strict=True)), (text for each in features for text in each.itertext()))
        asked = self._parameters.get("srsName")
        on_page = next(iter(page.xpath("*[local-name() = 'boundedBy']/*/@srsName")), asked)
        for feature in new:
            for shape in feature.xpath("descendant::*[@srsName]") or feature.xpath(
                "*/*[contains(namespace-uri(), '/gml')]"
            ):
                stated = shape.get("srsName", on_page)
                if stated:  # MapServer answers a URN in its axis order, but under the short name
                    shape.set("srsName", asked if asked and stated == f"EPSG:{asked.rpartition(':')[2]}" else stated)
            file.write(b"<member>" + etree.tostring(feature, encoding="utf-8", with_tail=False) + b"</member>\n")
        return len(new)


def _features(collection: Any) -> list[Any]:
    """List a page's features. An answer for several feature types holds a collection for each."""
    members = collection.iterchildren("{*}member", "{*}featureMember", "{*}featureMembers")
    children = (child for member in members for child in member.iterchildren("*"))
    return [
        feature
        for child in children
        for feature in (_features(child) if etree.QName(child).localname == "FeatureCollection" else [child])
    ]
