"""Reads a document of any known format into lines that keep their style."""

import re
from collections.abc import Iterable
from pathlib import Path

from zoneclf.errors import InputError
from zoneclf.provisions import files
from zoneclf.provisions.records import Line

SUFFIXES = (".pdf", ".docx", ".odt", ".html", ".htm", ".xhtml", ".xml", ".md", ".markdown", ".txt", ".text")
_WEB_ENCODINGS = (*files.WINDOWS_ENCODINGS, "iso8859-2", "iso8859-15")
_HYPHEN = re.compile(r"[\u2010-\u2012\u2212]")  # the forms that keep a symbol such as R-1 on one line

# The ticks, crosses and bullets of the fonts Wingdings and Symbol, which lie in Unicode's area for private use.
_DINGBAT = re.compile(r"(?<!\S)[\uf020-\uf0b7\uf0b9-\uf0ff](?!\S)")
_DINGBATS = dict(zip("\uf0fc\uf0fe\uf0fb\uf0fd\uf0b7\uf06c\uf06e\uf074\uf075\uf02d", "✓✓✗✗•●■♦♦–", strict=True))


def read_document(path: Path, data: bytes, encoding: str | None) -> list[Line]:
    """Give the lines that hold text, in reading order."""
    lines = []
    characters = 0
    for line in _lines(path, data, encoding):
        characters += len(line.text)
        files.require_within(path, characters, files.MAX_DOCUMENT_CHARACTERS, "characters")
        if (line := _cleaned(line)).text:
            lines.append(line)
    if not lines:
        raise InputError(f"{path} holds no text. Pictures of pages are read only from a PDF, by OCR.")
    return lines


def _cleaned(line: Line) -> Line:
    text = _DINGBAT.sub(lambda sign: _DINGBATS.get(sign[0], "◦"), line.text)
    line = line._replace(text=_HYPHEN.sub("-", text))
    if not line.columns:
        return line._replace(text=files.clean(line.text))
    cells = zip(map(files.clean, line.text.split("\t")), line.columns, strict=True)
    filled = [(cell, column) for cell, column in cells if cell]
    columns = [column for _, column in filled] if len(filled) > 1 else []
    return line._replace(text="\t".join(cell for cell, _ in filled), columns=columns)


def _lines(path: Path, data: bytes, encoding: str | None) -> Iterable[Line]:
    suffix = path.suffix.lower()
    if suffix == ".pdf" or data.startswith(b"%PDF"):
        from zoneclf.provisions.readers.pdf import read_pdf

        return read_pdf(path, data)
    from zoneclf.provisions.readers import legal_xml, markup, odt, text, word

    if suffix == ".docx":
        return markup.read_tree(word.as_html(data))
    if suffix == ".odt":
        return markup.read_tree(odt.as_html(data))
    if suffix == ".xml":
        return markup.read_tree(legal_xml.as_html(data))
    if suffix in (".html", ".htm", ".xhtml"):
        return markup.read_html(files.decode(path, data, encoding, _WEB_ENCODINGS))
    if suffix in (".md", ".markdown"):
        return markup.read_html(text.markdown_as_html(files.decode(path, data, encoding)))
    if suffix in (".txt", ".text", ""):
        return text.read_text(files.decode(path, data, encoding))
    raise InputError(
        f"{path} is of a kind that cannot be read. Save it as PDF, HTML, DOCX, ODT, XML, Markdown, TXT, CSV or XLSX."
    )
