"""Finds the lines that belong to the printed pages and not to the text: running heads and lists of contents."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise, takewhile

from zoneclf.provisions.records import Line

_MARGIN_LINES = 3
_LEADER = re.compile(r"(?:[._…] ?){4}\s*(?:\w{1,4}[-.] ?)?\d+$")
_PAGE_REFERENCE = re.compile(r"[^\W\d]{3}\S*(?: \S{1,4})?\s(\d{1,3})$")


def without_furniture(lines: Sequence[Line]) -> list[Line]:
    """Give the other lines."""
    dropped = _running_heads(lines) | _contents(lines)
    return [line for position, line in enumerate(lines) if position not in dropped or line.level == 0]


def _running_heads(lines: Sequence[Line]) -> set[int]:
    """Find headers, footers and page numbers: lines at a page's edge that recur, but for a number that counts pages."""
    pages = [list(group) for _, group in groupby(range(len(lines)), lambda position: lines[position].page)]
    recurring: dict[tuple[str, int | None], dict[int, int]] = defaultdict(dict)
    for page, positions in enumerate(pages):
        for position in positions[:_MARGIN_LINES] + positions[-_MARGIN_LINES:]:
            text = lines[position].text[:300]
            recurring[text, None].setdefault(page, position)
            for number in re.finditer(r"(?<![^\s|(-])\d{1,4}(?![^\s|/)-])", text):
                recurring[text[: number.start()] + text[number.end() :], int(number[0]) - page][page] = position
    running: set[int] = set()
    repeated: set[int] = set()
    for (text, offset), found in recurring.items():
        is_everywhere = len(found) > max(1 + (len(pages) > 2), len(pages) / 2) and (
            offset is None or len(found) > 3 or len(text) > 30
        )
        if is_everywhere or (len(found) > 1 and not text.strip("-– ")):
            running.update(found.values())
        elif len(found) > (2 if offset is None else 3) and not text.endswith(":"):
            # A chapter's own header. Its first may be the chapter's title.
            later = (found[page] for before, page in pairwise(found) if page - before == 1)
            (repeated if offset is None else running).update(later)
    for positions in pages:  # further from the edge, a repeated line is a rule that several districts share
        for inwards in (positions, positions[:-2:-1]):
            running.update(takewhile(lambda position: position in running or position in repeated, inwards))
    return running


def _contents(lines: Sequence[Line]) -> set[int]:
    """Find the entries of contents pages: they have dot leaders, or end in numbers that rise from line to line."""
    pages = [int(found[1]) if (found := _PAGE_REFERENCE.search(line.text[-40:])) else 0 for line in lines]
    entries = {position for position, line in enumerate(lines) if _LEADER.search(line.text[-40:])}
    for start in range(len(lines) - 3):
        if pages[start] and (run := pages[start : start + 4]) == sorted(run) and run != list(range(run[0], run[0] + 4)):
            entries.update(range(start, start + 4))
    return entries | {position + 1 for position in entries if position + 2 in entries}
