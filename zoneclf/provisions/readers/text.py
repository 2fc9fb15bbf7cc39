"""Reads plain text and Markdown."""

import re
from collections.abc import Iterator

from zoneclf.provisions.records import Line

_ODD_SPACE = re.compile("[\x00\xa0\u2000-\u200a\u202f\u3000]")
_CELL = re.compile(r"[^\s|](?:[^\s|]| {1,2}(?=[^\s|]))*")


def read_text(text: str) -> Iterator[Line]:
    """Give the lines. A form feed starts a page, and tabs, bars or three spaces separate cells."""
    pages = _ODD_SPACE.sub(" ", text).split("\f")
    for number, page in enumerate(pages, 1):
        lines = page.splitlines()
        is_double_spaced = sum(not line.strip() for line in lines) > 0.45 * len(lines)
        for above, line in zip(["", *lines], lines, strict=False):
            level = len(line) - len(line.lstrip("#"))  # converters write Markdown's headings into text files too
            cells = list(_CELL.finditer(line[level:].replace("\t", "   \t").expandtabs(40)))
            yield Line(
                "\t".join(cell[0] for cell in cells),
                number if len(pages) > 1 else None,
                level > 0,
                level or None,
                apart=not above.strip() and not is_double_spaced,
                columns=[(cell.start() + cell.end()) / 2 for cell in cells],
            )


def markdown_as_html(text: str) -> str:
    """Render Markdown. Lists stay as they are typed, because a plan's own numbers must not be counted anew."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"]).disable(["list", "code"])
    return str(parser.render(_ODD_SPACE.sub(" ", text)))
