"""Reads Esri file geodatabases, with their coded-value domains and subtypes."""

from pathlib import Path
from typing import Any

import pyogrio
from lxml import etree

from zoneclf.ingest.readers import gdal
from zoneclf.ingest.readers.domains import Domains
from zoneclf.ingest.readers.layers import Layer


def layers(copy: Path, encoding: str | None) -> list[Layer]:
    """Give each feature class and table."""
    found, items = gdal.layers(copy, encoding), _catalogue(copy)
    codes = {
        item.findtext("DomainName"): {each.findtext("Code"): each.findtext("Name") for each in item.iter("CodedValue")}
        for item in items
    }
    definitions = {item.findtext("Name"): item for item in items}
    return [
        _domains(definitions[layer.name], codes).applied(layer) if layer.name in definitions else layer
        for layer in found
    ]


def _catalogue(copy: Path) -> list[Any]:
    """Give the XML definition of each item. Geodatabases from before ArcGIS 10 have none."""
    try:
        _, items = pyogrio.read_arrow(copy, layer="GDB_Items", columns=["Definition"], LIST_ALL_TABLES="YES")
    except pyogrio.errors.DataLayerError:
        return []
    parser = etree.XMLParser(resolve_entities=False, recover=True)
    parsed = (etree.fromstring(each.encode(), parser) for each in items["Definition"].to_pylist() if each)
    return [each for each in parsed if each is not None]


def _domains(definition: Any, codes: dict[str, dict[str, str]]) -> Domains:
    domains = Domains(definition.findtext("SubtypeFieldName"))
    for field in definition.iterfind(".//GPFieldInfoEx[DomainName]"):
        domains.add(field.findtext("Name"), codes.get(field.findtext("DomainName"), {}))
    for subtype in definition.iter("Subtype"):
        code = subtype.findtext("SubtypeCode")
        domains.add(domains.subtype_field or "", {code: subtype.findtext("SubtypeName")})
        for field in subtype.iterfind(".//SubtypeFieldInfo[DomainName]"):
            domains.add(field.findtext("FieldName"), codes.get(field.findtext("DomainName"), {}), code)
    return domains
