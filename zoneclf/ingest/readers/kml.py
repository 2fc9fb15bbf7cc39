"""Reads KML, where folders sort the zones and their fields often stand in a table in each placemark's description."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from lxml import etree, html

from zoneclf.ingest.readers import gdal, markup
from zoneclf.ingest.readers.layers import Batch, Layer, NoZonesError

_FOLDER_FIELD, _OUTER_FOLDER_FIELD = "folder", "outer_folder"
_NUMBER = re.compile(r"\s*([-+]?[\d.]+(e[-+]?\d+)?)?\s*", re.IGNORECASE)
_DISPLAY_FIELDS = ("altitudeMode", "tessellate", "extrude", "visibility", "drawOrder", "icon", "snippet")
_OWN_FIELDS = ("id", "name", "description", "timestamp", "begin", "end", *map(str.lower, _DISPLAY_FIELDS))
_NULL = re.compile(r"<Null>|&lt;Null&gt;")  # as ArcGIS writes an empty field
_TAG = re.compile(r"</?[a-zA-Z][^>]*>")
_LABELLED_LINE = re.compile(r"([^\W\d][\w .-]{0,39}?)\s*[:=]\s+(.+)")
_LINE_BREAKS = ("br", "p", "div", "li", "tr", "td", "table", "h1", "h2", "h3", "h4", "dd")


def layers(copy: Path, encoding: str | None) -> list[Layer]:
    """Give one layer with the placemarks of all folders, and each of several folders as a part of it."""
    notes = markup.rewrite_as_utf8(copy, encoding)
    root = markup.document(copy).getroot()
    placemarks = list(root.iter("{*}Placemark"))
    if links := sum(1 for _ in root.iter("{*}NetworkLink")):
        notes.append(f"its {links:,} links to other files were not followed")
    if not placemarks:
        raise NoZonesError("It holds no placemark." + (f" {gdal.LINKS_REFUSAL}" if links else ""))
    titles = {each: each.findtext("{*}name", "").strip() for each in {mark.getparent() for mark in placemarks}}
    folders = [titles[each.getparent()] or copy.stem for each in placemarks]
    names = list(dict.fromkeys(folders))
    copy = copy.rename(copy.with_suffix(".kml"))  # GDAL knows the format by its suffix alone
    _flatten(root, placemarks, folders).write(copy, encoding="utf-8", xml_declaration=True)
    whole = gdal.parsed_layer(copy, names[0] if len(names) == 1 else copy.stem)
    whole = replace(whole, fields=[name for name in whole.fields if name not in _DISPLAY_FIELDS], notes=notes)
    if len(names) == 1:
        return [whole]
    parts = [replace(whole, name=name, read=partial(_batches, whole.read, {name}), is_part=True) for name in names]
    with_areas = {
        name for name, each in zip(folders, placemarks, strict=True) if each.find(".//{*}Polygon") is not None
    }
    with_lines = {name for name, each in zip(folders, placemarks, strict=True) if each.find(".//{*}Point") is None}
    if (kept := with_areas or with_lines) and (others := [name for name in names if name not in kept]):
        note = f"the folders with no polygon were left out: {', '.join(others)}"
        whole = replace(whole, read=partial(_batches, whole.read, kept), notes=[*notes, note])
    return [replace(whole, name=f"{whole.name} (all)") if whole.name in names else whole, *parts]


def _batches(read: Callable[[str | None], Iterator[Batch]], folders: set[str], where: str | None) -> Iterator[Batch]:
    for batch in read(where):
        if rows := [row for row, folder in enumerate(batch.columns[_FOLDER_FIELD]) if folder in folders]:
            yield batch.take(rows)


def _flatten(root: Any, placemarks: list[Any], folders: list[str]) -> Any:
    """Make one document of all placemarks, so that GDAL reads them as one layer with every field."""
    namespace = root.tag.removesuffix(markup.name(root))
    flat = etree.Element(f"{namespace}kml", nsmap=root.nsmap)
    document = etree.SubElement(flat, f"{namespace}Document")
    kinds = {each.get("name"): each.get("type", "string") for each in root.iter("{*}SimpleField")}
    schema = etree.SubElement(document, f"{namespace}Schema", name="zones", id="zones")
    names: dict[str, str] = {}
    filed = {_FOLDER_FIELD: folders, _OUTER_FOLDER_FIELD: _outer_folders(placemarks)}
    filed = {name: values for name, values in filed.items() if len(set(values)) > 1}
    for number, placemark in enumerate(placemarks):
        fields = _take_fields(placemark) | {name: values[number] for name, values in filed.items()}
        extended = etree.SubElement(placemark, f"{namespace}ExtendedData")
        data = etree.SubElement(extended, f"{namespace}SchemaData", schemaUrl="#zones")
        for name, value in fields.items():
            etree.SubElement(data, f"{namespace}SimpleData", name=_field_name(name, names)).text = value
            if not _NUMBER.fullmatch(value) and kinds.get(name) != "bool":  # or GDAL makes 2 of 2a
                kinds.pop(name, None)
        for style in list(placemark.iterchildren("{*}Style", "{*}StyleMap", "{*}styleUrl")):
            placemark.remove(style)
        document.append(placemark)
    for name in names.values():
        etree.SubElement(schema, f"{namespace}SimpleField", name=name, type=kinds.get(name, "string"))
    return etree.ElementTree(flat)


def _outer_folders(placemarks: list[Any]) -> list[str]:
    """Name the folder around each placemark's own, as a legend may have a folder for each use with others inside."""
    holders = [each.getparent() for each in placemarks]
    outer = {each: next(each.iterancestors("{*}Folder"), None) for each in set(holders)}
    titles = {each: "" if folder is None else folder.findtext("{*}name", "").strip() for each, folder in outer.items()}
    return [titles[each] for each in holders]


def _field_name(name: str, names: dict[str, str]) -> str:
    """Spell a field in one way throughout, and keep it apart from a placemark's own name and description."""
    return names.setdefault(name.lower(), f"{name}2" if name.lower() in _OWN_FIELDS else name)


def _take_fields(placemark: Any) -> dict[str, str]:
    """Take a placemark's fields out of its data and its description, which keeps its words with no markup."""
    fields: dict[str, str] = {}
    if (description := placemark.find("{*}description")) is not None:
        inner = "".join([description.text or "", *(etree.tostring(each, encoding="unicode") for each in description)])
        if _TAG.search(inner):
            description.clear()
            fields, description.text = _read_balloon(inner)
        elif "\n" in inner.strip():
            fields = _read_balloon(inner)[0]
    for each in placemark.iter("{*}Data", "{*}SimpleData"):
        fields[each.get("name", "")] = each.findtext("{*}value") if len(each) else each.text
    for each in placemark.findall("{*}ExtendedData"):
        placemark.remove(each)
    return {name: value for name, value in fields.items() if name and value and value != "<Null>"}


def _read_balloon(markup_text: str) -> tuple[dict[str, str], str]:
    """Give the fields in a description's table or lines such as `Zone: R-1`, and its words without their names."""
    page = html.fromstring(f"<div>{_NULL.sub('', markup_text)}</div>")
    etree.strip_elements(page, "script", "style", "title", with_tail=False)
    fields = {}
    for table in [each for each in page.iter("table") if each.find(".//table") is None]:
        rows = [[" ".join(cell.text_content().split()) for cell in row.iter("th", "td")] for row in table.iter("tr")]
        is_across = (
            len(rows) == 2 and len(rows[0]) == len(rows[1]) and (len(rows[0]) > 2 or table.xpath(".//tr[1]/th[2]"))
        )
        pairs = list(zip(*rows, strict=True)) if is_across else [row for row in rows if len(row) == 2]
        fields.update({name.rstrip(":= "): value for name, value in pairs})
        names = table.xpath("(.//tr)[1]/*" if is_across else ".//tr[count(th | td) = 2]/*[1]")
        for cell in names:
            cell.drop_tree()
    for element in page.iter(*_LINE_BREAKS):
        element.text, element.tail = (f"\n{each or ''}" for each in (element.text, element.tail))
    lines = [line for each in page.text_content().splitlines() if (line := " ".join(each.split()))]
    labelled = [found for line in lines if (found := _LABELLED_LINE.fullmatch(line))]
    if len(labelled) > 1:
        fields.update({found[1]: found[2] for found in labelled})
        lines = [found[2] if (found := _LABELLED_LINE.fullmatch(line)) else line for line in lines]
    return fields, "\n".join(lines)
