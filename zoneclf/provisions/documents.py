"""Reads PDF, HTML, DOCX and plain text into lines."""

import re
from collections.abc import Iterator
from pathlib import Path

from zoneclf.errors import InputError
from zoneclf.provisions import files
from zoneclf.provisions.records import Line

_WEB_ENCODINGS = (*files.WINDOWS_ENCODINGS, "iso8859-2", "iso8859-15")
_HEADING_TAGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BOLD_TAGS = {"b", "strong", "th", *_HEADING_TAGS}
_BLOCK_TAGS = {"p", "div", "br", "li", "tr", "td", "th", "dt", "dd", "table", "section", "caption", *_HEADING_TAGS}


def read_document(path: Path, data: bytes, encoding: str | None) -> list[Line]:
    """Give the lines that hold text, in reading order."""
    lines = []
    characters = 0
    for line in _lines(path, data, encoding):
        characters += len(line.text)
        files.require_within(path, characters, files.MAX_DOCUMENT_CHARACTERS, "characters")
        if text := files.clean(line.text):
            lines.append(line._replace(text=text))
    if not lines:
        raise InputError(f"{path} holds no text. If its pages are scanned pictures, run OCR on them first.")
    return lines


def _lines(path: Path, data: bytes, encoding: str | None) -> Iterator[Line]:
    suffix = path.suffix.lower()
    if suffix == ".pdf" or data.startswith(b"%PDF"):
        from zoneclf.provisions.pdf import read_pdf

        return read_pdf(path, data)
    if suffix == ".docx":
        from zoneclf.provisions.word import read_docx

        return read_docx(data)
    if suffix in (".html", ".htm", ".xhtml"):
        return _html(files.decode(path, data, encoding, _WEB_ENCODINGS))
    if suffix in (".txt", ".text", ".md", ""):
        return _text(files.decode(path, data, encoding))
    raise InputError(f"{path} is of a kind that cannot be read. Save it as PDF, HTML, DOCX, TXT, CSV or XLSX.")


def _text(text: str) -> Iterator[Line]:
    pages = text.split("\f")
    for number, page in enumerate(pages, 1):
        for line in page.splitlines():
            level = len(line) - len(line.lstrip("#"))  # Markdown's headings
            yield Line(line[level:], number if len(pages) > 1 else None, level > 0, level or None)


def _html(text: str) -> Iterator[Line]:
    from lxml import etree, html

    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = html.document_fromstring(text.encode(), parser)
    etree.strip_elements(root, "head", "script", "style", "nav", "del", "s", "strike", with_tail=False)
    pieces: list[tuple[str, bool]] = []
    bold = verbatim = 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        step = 1 if event == "start" else -1
        if element.tag in _BLOCK_TAGS:
            yield from _joined(pieces, int(element.tag[1]) if element.tag in _HEADING_TAGS and step < 0 else None)
            pieces = []
        bold += step * (element.tag in _BOLD_TAGS)
        verbatim += step * (element.tag == "pre")
        if piece := element.text if event == "start" else element.tail:
            pieces.append((piece if verbatim else re.sub(r"\s+", " ", piece), bold > 0))
    yield from _joined(pieces, None)


def _joined(pieces: list[tuple[str, bool]], level: int | None) -> Iterator[Line]:
    prominent = next((bold for text, bold in pieces if text.strip()), False)
    return (Line(line, None, prominent, level) for line in "".join(text for text, _ in pieces).splitlines())
