"""Reads a DOCX file's paragraphs, with the numbers that Word sets before them."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.text.paragraph import Paragraph

from zoneclf.provisions.outline import ROMAN
from zoneclf.provisions.records import Line

_NUMERALS = {value: numeral for numeral, value in ROMAN.items()}


class _Level(NamedTuple):
    """A level of a list. A `template` such as `%1.%2` holds the counts of the levels."""

    start: int
    format: str
    template: str


def read_docx(data: bytes) -> Iterator[Line]:
    """Give the lines, without text boxes and what tracked changes have deleted."""
    document = docx.Document(io.BytesIO(data))
    numbering = _Numbering(document)
    headings = {style.style_id: re.fullmatch(r"Heading (\d)", style.name or "") for style in document.styles}
    for element in document.element.body.xpath(".//w:p[not(ancestor::w:txbxContent)]"):
        runs = [run for run in element.xpath(".//w:r[not(ancestor::w:del or ancestor::w:moveFrom)]") if run.text]
        if not runs and element.xpath("w:pPr/w:rPr/w:del | w:pPr/w:rPr/w:moveFrom"):
            continue
        heading = headings.get(element.style)
        prominent = bool(heading) or any(run.bold for run in Paragraph(element, document).runs[:1])
        for text in f"{numbering.next(element)} {''.join(run.text for run in runs)}".splitlines():
            yield Line(text, None, prominent, int(heading[1]) if heading else None)


class _Numbering:
    """Counts the items of a document's lists. Lists of one definition count on together, unless one restarts."""

    def __init__(self, document: Any) -> None:
        self._styles = {style.style_id: style.element for style in document.styles}
        parts = [rel.target_part for rel in document.part.rels.values() if rel.reltype == RELATIONSHIP_TYPE.NUMBERING]
        self._lists = {each.get(qn("w:numId")): each for part in parts for each in part.element.findall(qn("w:num"))}
        self._definitions = {
            each.get(qn("w:abstractNumId")): _levels(each)
            for part in parts
            for each in part.element.findall(qn("w:abstractNum"))
        }
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[str, int]] = set()

    def next(self, paragraph: Any) -> str:
        """Count a paragraph, and give its number as Word shows it."""
        list_id, depth = self._setting(paragraph, "numId"), int(self._setting(paragraph, "ilvl") or 0)
        if (own := self._lists.get(list_id)) is None:
            return ""
        definition = _value(own, "abstractNumId")
        levels, counts = self._definitions.get(definition, {}) | _levels(own), self._counts[definition]
        if depth not in levels:
            return ""
        counts[depth] = counts.get(depth, levels[depth].start - 1) + 1
        if (list_id, depth) not in self._begun:
            self._begun.add((list_id, depth))
            for restart in own.xpath(f"w:lvlOverride[@w:ilvl={depth}]/w:startOverride/@w:val"):
                counts[depth] = int(restart)
        self._counts[definition] = {level: count for level, count in counts.items() if level <= depth}
        written = {str(n + 1): _written(counts.get(n, level.start), level.format) for n, level in levels.items()}
        template = "-" if levels[depth].format == "bullet" else levels[depth].template
        return re.sub(r"%(\d)", lambda found: written.get(found[1], ""), template)

    def _setting(self, element: Any, name: str) -> str:
        """Look in the paragraph, then in its style and those that the style is based on."""
        for _ in range(len(self._styles) + 1):
            if value := _value(element, "pPr", "numPr", name):
                return value
            element = self._styles.get(_value(element, "pPr", "pStyle") or _value(element, "basedOn"))
            if element is None:
                break
        return ""


def _value(element: Any, *path: str) -> str:
    found = element.find("/".join(qn(f"w:{tag}") for tag in path))
    return "" if found is None else str(found.get(qn("w:val"), ""))


def _levels(element: Any) -> dict[int, _Level]:
    return {
        int(level.get(qn("w:ilvl"))): _Level(
            int(_value(level, "start") or 0), _value(level, "numFmt"), _value(level, "lvlText")
        )
        for level in element.iter(qn("w:lvl"))
    }


def _written(count: int, form: str) -> str:
    if form.endswith("Letter"):
        text = chr(ord("a") + (count - 1) % 26)
    elif form.endswith("Roman"):
        text = _NUMERALS.get(count, str(count))
    else:
        text = {"none": "", "decimalZero": f"{count:02}"}.get(form, str(count))
    return text.upper() if form.startswith("upper") else text
