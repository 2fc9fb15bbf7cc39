"""Reads HTML, and the other tagged formats once they are put into its terms."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from lxml import etree, html

from zoneclf.provisions.records import Line

HEADINGS = {f"h{level}": level for level in range(1, 10)}
BLOCKS = {*HEADINGS, "p", "div", "li", "ol", "ul", "dt", "dd", "table", "tr", "td", "th", "caption", "section"}
BLOCKS |= {"article", "blockquote", "pre", "header", "footer", "summary", "center", "hr", "figcaption"}
_UNREAD = {"head", "script", "style", "nav", "del", "s", "strike", "template", "select", "svg"}
_BOLD = {"b", "strong", *HEADINGS}
_BOLD_STYLE = re.compile(r"font-weight\s*:\s*(?:bold|[6-9]00)", re.IGNORECASE)
_STRUCK_STYLE = re.compile("line-through", re.IGNORECASE)
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_LONGEST_CELL = 200  # characters; a row with a longer cell is read as paragraphs
_ROMAN = [(100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")]


def parse_xml(data: bytes) -> Any:
    """Parse XML without reading any other file, and drop the namespaces from its tags and attributes."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(data, parser)
    etree.strip_elements(root, etree.Entity, with_tail=False)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        for name, value in element.items():
            if name[0] == "{":
                element.set(name.rpartition("}")[2], value)
    return root


def numeral(count: int, form: str) -> str:
    """Write an item's number in the form `1`, `a`, `A`, `i` or `I`."""
    text = str(count)
    if form in ("a", "A"):
        text = chr(ord("a") + (count - 1) % 26)
    elif form in ("i", "I") and 0 < count < 400:
        text = ""
        for value, letters in _ROMAN:
            times, count = divmod(count, value)
            text += letters * times
    return text.upper() if form.isupper() else text


def integer(text: str | None, default: int) -> int:
    """Read an attribute that ought to be a small whole number."""
    return int(text) if text and text.isdecimal() and len(text) < 7 else default


def read_html(text: str) -> Iterator[Line]:
    """Give a page's lines, with the numbers that a browser sets before the items of lists."""
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = html.document_fromstring(_CONTROL.sub(" ", text).encode() + b"<p>", parser)
    _apply_styles(root)
    for numbered in root.iter("ol"):
        depth = sum(1 for _ in numbered.iterancestors("ol"))
        for count, item in enumerate(numbered.iterchildren("li"), integer(numbered.get("start"), 1)):
            if not re.match(r"\s*\(?\w{1,3}[.)]", next(filter(str.strip, item.itertext()), "")):
                item.text = f"{numeral(count, numbered.get('type') or '1aiAI'[depth % 5])}. {item.text or ''}"
    return read_tree(root)


def _apply_styles(root: Any) -> None:
    """Mark what a style sheet's classes or an element's own style set in bold or strike out."""
    rules: dict[str, str] = {}
    for rule in "".join(sheet.text or "" for sheet in root.iter("style")).split("}"):
        selectors, _, declarations = rule.rpartition("{")
        for selector in selectors.split(","):
            if found := re.fullmatch(r"\w*\.([\w-]+)", selector.strip()):
                rules[found[1]] = declarations
    for element in root.xpath("//*[@style or @class]"):
        style = " ".join(
            [element.get("style", ""), *(rules.get(name, "") for name in element.get("class", "").split())]
        )
        if _STRUCK_STYLE.search(style):
            element.tag = "del"
        elif _BOLD_STYLE.search(style):
            element.set("bold", "yes")


@dataclass
class _Row:
    """The cells of a table's row so far: the middle of each, counted in columns, and its lines."""

    taken: dict[int, int]  # for how many more rows a cell from above fills each column
    cells: list[tuple[float, list[Line]]] = field(default_factory=list)
    width: int = 0

    def open_cell(self, element: Any) -> list[Line]:
        while self.taken.get(self.width, 0) > 0:
            self.width += 1
        span = min(100, integer(element.get("colspan"), 1))
        self.taken.update(dict.fromkeys(range(self.width, self.width + span), integer(element.get("rowspan"), 1)))
        self.cells.append((self.width + span / 2, []))
        self.width += span
        return self.cells[-1][1]

    def lines(self) -> list[Line]:
        """Give a row of short cells as one line, and any other cell by cell."""
        filled = [(column, lines) for column, lines in self.cells if lines]
        texts = [" ".join(" ".join(line.text.split()) for line in lines[:5]) for _, lines in filled]
        is_short = all(len(lines) < 4 and not any(line.level for line in lines) for _, lines in filled)
        if len(filled) > 1 and is_short and max(map(len, texts)) <= _LONGEST_CELL:
            first = filled[0][1][0]
            return [first._replace(text="\t".join(texts), apart=True, columns=[column for column, _ in filled])]
        return [line._replace(apart=line.apart or not n) for _, lines in filled for n, line in enumerate(lines)]


def read_tree(root: Any) -> Iterator[Line]:
    """Give the lines of a tree of HTML's tags."""
    etree.strip_elements(root, *_UNREAD, with_tail=False)
    targets: list[list[Line]] = [[]]  # the document, and then the open cells
    tables: list[_Row] = [_Row({})]
    blocks = [root]
    pieces: list[tuple[str, bool]] = []
    bold = verbatim = 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        tag, step = element.tag, 1 if event == "start" else -1
        if tag in BLOCKS:
            if step < 0 or tag in ("li", "table") or not re.fullmatch(r"\w{1,4}\.\s*", pieces[0][0] if pieces else ""):
                targets[-1] += _joined(pieces, blocks)
                pieces = []
            blocks.append(element) if step > 0 else blocks.pop()
            _follow_table(element, step, tables, targets)
        bold += step * (tag in _BOLD or element.get("bold") == "yes")
        verbatim += step * (tag == "pre")
        if tag == "br" and step > 0:
            pieces.append(("\n", False))
        if piece := element.text if step > 0 else element.tail:
            piece = piece.translate(_RAISED) if tag == "sup" and step > 0 else piece
            pieces.append((piece if verbatim else re.sub(r"\s+", " ", piece), bold > 0))
    yield from targets[0]
    yield from _joined(pieces, blocks)


def _follow_table(element: Any, step: int, tables: list[_Row], targets: list[list[Line]]) -> None:
    if element.tag in ("td", "th"):
        targets.append(tables[-1].open_cell(element)) if step > 0 else targets.pop()
    elif element.tag == "table" and step > 0:
        tables.append(_Row({}))
    elif element.tag in ("tr", "table") and step < 0:
        row = tables.pop()
        targets[-1] += row.lines()
        if element.tag == "tr":
            tables.append(_Row({column: rows - 1 for column, rows in row.taken.items() if rows > 1}))


def _joined(pieces: list[tuple[str, bool]], blocks: list[Any]) -> Iterator[Line]:
    """Give the lines of a paragraph. Each is prominent if its first word is bold."""
    level = next((HEADINGS[block.tag] for block in blocks[-2:] if block.tag in HEADINGS), None)
    style = blocks[-1].get("class", "")[:40]
    lines: list[list[tuple[str, bool]]] = [[]]
    for text, bold in pieces:
        first, *others = (text.replace("\n", " ") if level else text).split("\n")
        lines[-1].append((first, bold))
        lines += [[(other, bold)] for other in others]
    for line in lines:
        if (text := "".join(text for text, _ in line)).strip():
            prominent = next((bold for text, bold in line if re.search(r"[^\W\d]\w|[A-Z](?![.)])", text)), line[-1][1])
            yield Line(text, None, prominent, level, style)
