"""Puts an OpenDocument text into HTML's terms."""

import io
import zipfile
from collections import defaultdict
from typing import Any

from lxml import etree

from zoneclf.provisions.readers.markup import integer, numeral, parse_xml

_UNREAD = ("tracked-changes", "annotation", "note", "table-of-content", "covered-table-cell", "desc", "title")
_AS_HTML = {"table-row": "tr", "table-cell": "td", "line-break": "br", "table": "table", "p": "p"}


def as_html(data: bytes) -> Any:
    """Give the body, without footnotes, comments and what is deleted or struck out."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = [parse_xml(archive.read(name)) for name in ("styles.xml", "content.xml") if name in archive.namelist()]
    styles = {style.get("name"): style for part in parts for style in part.iter("style", "list-style")}
    body = parts[-1].find("body")
    etree.strip_elements(body, *_UNREAD, with_tail=False)
    _number(body, styles, next(parts[0].iter("outline-style"), None))
    for element in body.iter():
        name = element.get("style-name")
        if element.tag in ("s", "tab"):
            element.text = " "
        if element.tag == "h":
            element.tag = f"h{min(9, max(1, integer(element.get('outline-level'), 1)))}"
        else:
            element.tag = _AS_HTML.get(element.tag, "span")
        element.set("colspan", element.get("number-columns-spanned", "1"))
        element.set("rowspan", element.get("number-rows-spanned", "1"))
        if _property(styles, name, "text-line-through-style") not in ("", "none"):
            element.tag = "del"
        elif _property(styles, name, "font-weight") == "bold":
            element.set("bold", "yes")
    return body


def _property(styles: dict[str, Any], name: str | None, wanted: str) -> str:
    """Look in a style, and then in those that it is based on."""
    for _ in range(20):
        if name not in styles:
            break
        if value := styles[name].xpath(f"string(text-properties/@{wanted})"):
            return str(value)
        name = styles[name].get("parent-style-name")
    return ""


def _number(body: Any, styles: dict[str, Any], outline: Any) -> None:
    """Write out the numbers of headings and list items."""
    counts: dict[Any, list[int]] = defaultdict(list)
    for element in body.iter("list", "list-item", "h"):
        lists = list(element.iterancestors("list"))
        if element.tag == "list":
            if not (lists or element.get("continue-numbering") == "true" or element.get("continue-list")):
                counts.pop(styles.get(element.get("style-name")), None)
            continue
        if element.tag == "h":
            style, depth, target = None if lists else outline, integer(element.get("outline-level"), 1), element
        else:
            style, depth = styles.get(lists[-1].get("style-name")) if lists else None, len(lists)
            target = next(element.iterchildren("p", "h"), None)
        if style is None or target is None or not 0 < depth <= len(style):
            continue
        level = style[depth - 1]
        counts[style] = numbers = [*counts[style], *[0] * depth][:depth]
        numbers[-1] = numbers[-1] + 1 if numbers[-1] else integer(level.get("start-value"), 1)
        if level.get("num-format"):
            written = [
                numeral(number or 1, each.get("num-format", "1")) for number, each in zip(numbers, style, strict=False)
            ]
            shown = ".".join(written[-integer(level.get("display-levels"), 1) :])
            target.text = f"{level.get('num-prefix', '')}{shown}{level.get('num-suffix', '')} {target.text or ''}"
