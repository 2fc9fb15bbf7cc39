"""Puts structured legal XML into HTML's terms: France's CNIG règlement, and formats that nest numbered divisions."""

from typing import Any

from lxml import etree

from zoneclf.provisions.readers.markup import BLOCKS, HEADINGS, parse_xml

_NUMBERS = ("no", "num", "nr", "number", "label")
_TITLES = ("heading", "title", "titel", "opschrift")
_UNREAD = ("metadata", "meta", "parentattributes", "repealed", "repealedtxt", "historynote", "authorialNote")
_AS_HTML = {"row": "tr", "entry": "td", "head": "div", "ol": "div"}
_INLINE = {"b", "i", "u", "em", "strong", "span", "a", "sup", "sub", "br", "del", "s", "strike", "style", "script"}


def as_html(data: bytes) -> Any:
    """Give a tree in which each division's number and title are a heading, as deep as the division lies."""
    root = parse_xml(data)
    etree.strip_elements(root, *_UNREAD, with_tail=False)
    _convert(root, 0, "", is_inline=False)
    return root


def _convert(element: Any, depth: int, zones: str, *, is_inline: bool) -> None:
    """Rename an element and those within it. The parser refuses a tree that is too deep to recurse into."""
    children = list(element)
    has_words = any((text or "").strip() for text in (element.text, *(child.tail for child in children)))
    own_zones = element.get("idZone", zones)
    tagged = own_zones.replace(",", ", ") if own_zones not in (zones, "porteeGenerale") else ""
    title = _title(element, tagged)
    if title or (tagged and element.tag == "Contenu"):
        depth += 1
        element.insert(0, heading := etree.Element(f"h{min(depth, len(HEADINGS))}"))
        heading.text = title or tagged
        heading.tail, element.text = element.text, None
    for child in children:
        if child.getparent() is element:
            _convert(child, depth, own_zones, is_inline=is_inline or (has_words and not title))
    if element.tag in HEADINGS:
        element.tag = f"h{min(depth + HEADINGS[element.tag], len(HEADINGS))}"
    elif element.tag in _AS_HTML or element.tag not in BLOCKS | _INLINE:
        element.tag = _AS_HTML.get(element.tag, "span" if is_inline else "div")


def _title(element: Any, zones: str) -> str:
    """Take a division's number and title out of its attributes or its first children. CNIG may tag it with zones."""
    if title := element.get("intitule"):
        return str(title) if zones in title else f"{title} ({zones})"
    holder = next(element.iterchildren("head", "kop"), element)
    parts = [child for child in holder[:3] if child.tag.lower() in (*_NUMBERS, *_TITLES)]
    if all(part.tag.lower() in _NUMBERS for part in parts):
        return ""
    title = " ".join("".join(part.itertext()) for part in parts)
    for part in parts:
        part.clear(keep_tail=True)
    return title
