"""Puts a DOCX file, strict or transitional, into HTML's terms, with the numbers that Word sets before paragraphs."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from lxml import etree

from zoneclf.provisions.readers.markup import integer, numeral, parse_xml

_UNREAD = ("del", "moveFrom", "Fallback", "instrText", "posOffset", "align", "pctWidth", "pctHeight")
_FORMS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_SIGNS = {"tab": " ", "noBreakHyphen": "-"}


class _Level(NamedTuple):
    """A level of a list. A `template` such as `%1.%2` holds the counts of the levels."""

    start: int
    format: str
    template: str


def as_html(data: bytes) -> Any:
    """Give the body, without what is hidden, struck out, or deleted by a tracked change."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        relations = parse_xml(archive.read("_rels/.rels"))
        [main] = [each.get("Target") for each in relations if each.get("Type", "").endswith("/officeDocument")]
        document, styles, lists = (
            parse_xml(archive.read(name) if name in archive.namelist() else b"<none/>")
            for name in (main.lstrip("/"), "word/styles.xml", "word/numbering.xml")
        )
    for paragraph in document.xpath("//p[pPr/rPr/del or pPr/rPr/moveFrom][not(r/t or ins)]"):
        paragraph.tag = "del"
    for row in document.xpath("//tr[trPr/del]"):
        row.tag = "del"
    etree.strip_elements(document, *_UNREAD, with_tail=False)
    converter = _Converter(styles, lists)
    converter.convert(document, root := etree.Element("div"))
    return root


class _Converter:
    """Knows a document's styles, and counts its lists. Lists of one definition count on unless one restarts."""

    def __init__(self, styles: Any, lists: Any) -> None:
        self._styles = {style.get("styleId"): style for style in styles.iter("style")}
        self._inherited: dict[tuple[str, str], str | None] = {}
        self._definitions = {each.get("abstractNumId"): _levels(each) for each in lists.iter("abstractNum")}
        self._lists = {each.get("numId"): each for each in lists.iter("num")}
        self._counts: dict[str | None, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[str | None, int]] = set()

    def convert(self, source: Any, target: Any) -> None:
        """Add to `target` the paragraphs and tables that lie within `source`."""
        for child in source:
            if child.tag == "p":
                self._paragraph(child, target)
            elif child.tag in ("tbl", "tr", "tc"):
                tag = {"tbl": "table", "tr": "tr", "tc": "td"}[child.tag]
                self.convert(child, etree.SubElement(target, tag, colspan=_value(child, "tcPr/gridSpan") or "1"))
            elif not child.tag.endswith("Pr"):
                self.convert(child, target)

    def _paragraph(self, source: Any, target: Any) -> None:
        style = _value(source, "pPr/pStyle") or ""
        named = re.fullmatch(r"heading (\d)", (self._in_style(style, "name") or "").lower())
        level = int(named[1]) if named else integer(self._setting(source, "pPr/outlineLvl", style), 9) + 1
        paragraph = etree.SubElement(target, f"h{level}" if 0 < level < 10 else "p", {"class": style})
        number = self._next_number(source, style)
        runs = list(_runs(source))
        for run in runs:
            own_style = _value(run, "rPr/rStyle") or ""
            if any(self._is_on(run, name, own_style, style) for name in ("strike", "dstrike", "vanish")):
                continue
            is_raised = _value(run, "rPr/vertAlign") == "superscript"
            tag = "sup" if is_raised else "b" if self._is_on(run, "b", own_style, style) else "span"
            for part in run:
                if part.tag in ("br", "cr"):
                    etree.SubElement(paragraph, "br")
                elif text := _text(part):
                    etree.SubElement(paragraph, tag).text = text
        paragraph.text = f"{number} " if number and len(paragraph) else None
        for box in source.xpath("r//txbxContent[not(.//txbxContent)]"):
            self.convert(box, target)

    def _is_on(self, run: Any, name: str, *styles: str) -> bool:
        return self._setting(run, f"rPr/{name}", *styles) not in (None, "0", "false", "off")

    def _setting(self, element: Any, path: str, *styles: str) -> str | None:
        """Look in the element, and then in its styles."""
        value = _value(element, path)
        for style in styles:
            value = self._in_style(style, path) if value is None else value
        return value

    def _in_style(self, style: str, path: str) -> str | None:
        if (style, path) not in self._inherited:
            self._inherited[style, path] = None  # ends a cycle of styles that are based on each other
            if (own := self._styles.get(style)) is not None:
                self._inherited[style, path] = self._setting(own, path, _value(own, "basedOn") or "")
        return self._inherited[style, path]

    def _next_number(self, paragraph: Any, style: str) -> str:
        """Count a paragraph, and give its number as Word shows it."""
        list_id = self._setting(paragraph, "pPr/numPr/numId", style)
        depth = integer(self._setting(paragraph, "pPr/numPr/ilvl", style), 0)
        if (own := self._lists.get(list_id)) is None:
            return ""
        definition = _value(own, "abstractNumId")
        levels, counts = self._definitions.get(definition, {}) | _levels(own), self._counts[definition]
        if depth not in levels:
            return ""
        counts[depth] = counts.get(depth, levels[depth].start - 1) + 1
        if (list_id, depth) not in self._begun:
            self._begun.add((list_id, depth))
            for restart in own.xpath(f"lvlOverride[@ilvl={depth}]/startOverride/@val"):
                counts[depth] = integer(restart, 1)
        self._counts[definition] = {level: count for level, count in counts.items() if level <= depth}
        written = {str(n + 1): _written(counts.get(n, level.start), level.format) for n, level in levels.items()}
        template = "-" if levels[depth].format == "bullet" else levels[depth].template
        return re.sub(r"%(\d)", lambda found: written.get(found[1], ""), template)


def _runs(element: Any) -> Iterator[Any]:
    """Give a paragraph's own runs, also those in links, fields and tracked insertions."""
    for child in element:
        yield from [child] if child.tag == "r" else _runs(child)


def _text(part: Any) -> str:
    if part.tag == "sym":
        return chr(int(part.get("char", "20"), 16))
    return (part.text or "") if part.tag == "t" else _SIGNS.get(part.tag, "")


def _value(element: Any, path: str) -> str | None:
    found = element.find(path)
    return None if found is None else str(found.get("val", ""))


def _levels(element: Any) -> dict[int, _Level]:
    return {
        integer(level.get("ilvl"), 0): _Level(
            integer(_value(level, "start"), 0), _value(level, "numFmt") or "", _value(level, "lvlText") or ""
        )
        for level in element.iter("lvl")
    }


def _written(count: int, form: str) -> str:
    return {"none": "", "decimalZero": f"{count:02}"}.get(form, numeral(count, _FORMS.get(form, "1")))
