"""Turns a document's lines into paragraphs, without what only belongs to the page."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise, takewhile

from zoneclf.provisions.language import fold, pattern
from zoneclf.provisions.outline import Marker, Outline, numbered_symbols, split_markers
from zoneclf.provisions.records import Line

_MARGIN_LINES = 3
_HEADING_WORDS = 16
_LEAD_IN_CHARACTERS = 200
_LEADER = re.compile(r"(?:[._…] ?){4}\s*(?:\w{1,4}[-.] ?)?\d+$")
_PAGE_REFERENCE = re.compile(r"[^\W\d]{3}.* (\d{1,3})$")


@dataclass
class Paragraph:
    """A paragraph, heading or table cell. `words` is its text after the markers."""

    markers: list[Marker]
    words: str
    page: int | None
    prominent: bool
    level: int | None
    in_contents: bool
    section: str | None = None
    lead_in: str = ""  # the words that introduce the list of which it is an item
    closes: int | None = None  # the position of the outermost earlier paragraph that this one is the successor of

    @property
    def text(self) -> str:
        """The paragraph as it is written."""
        return " ".join([*(marker.text.strip() for marker in self.markers), self.words]).strip()

    @property
    def opens_section(self) -> bool:
        """Whether it starts more than an item of a list."""
        return self.level is not None or any(marker.kind != "item" for marker in self.markers)

    @cached_property
    def folded(self) -> str:
        """`words` without case and accents."""
        return fold(self.words)

    @cached_property
    def is_heading(self) -> bool:
        """Whether it is a short title rather than a sentence."""
        most_words = _HEADING_WORDS // 2 if self.words.endswith(".") else _HEADING_WORDS
        if len(self.words.split()) > most_words or self.words.endswith((",", ";")) or self.words[:1].islower():
            return False
        purposes = pattern("purpose").finditer(self.folded)
        states_purpose = self.words.endswith(".") and any(self.words[word.start()].islower() for word in purposes)
        return not states_purpose and not pattern("verb").search(self.folded)

    @property
    def stands_out(self) -> bool:
        """Whether its type, capitals or number set it apart from the body."""
        return self.prominent or self.opens_section or self.words.isupper()


def paragraphs(lines: Sequence[Line], symbols: Iterable[str]) -> list[Paragraph]:
    """Join wrapped lines, and place each paragraph in the document's numbering."""
    running = _running_lines(lines)
    kept = [line for position, line in enumerate(lines) if position not in running]
    joined = list(_joined(kept, numbered_symbols(symbols)))
    outline = Outline()
    for position, paragraph in enumerate(joined):
        closed = [outline.add(marker, position) for marker in paragraph.markers if not paragraph.in_contents]
        paragraph.closes = min((start for start in closed if start is not None), default=None)
        paragraph.section = outline.section
        if position and paragraph.markers and not paragraph.opens_section:
            paragraph.lead_in = _lead_in(joined, position)
    return joined


def _lead_in(body: Sequence[Paragraph], position: int) -> str:
    item, above = body[position], body[position - 1]
    if item.closes is not None:
        return body[item.closes].lead_in
    if above.markers and above.markers[-1].style == item.markers[0].style:  # bullets
        return above.lead_in
    return above.words[-_LEAD_IN_CHARACTERS:] if above.is_heading or above.words.endswith(":") else ""


def _running_lines(lines: Sequence[Line]) -> set[int]:
    """Find headers, footers and page numbers: lines at a page's edge that recur, but for a number that counts pages."""
    pages = [list(group) for _, group in groupby(range(len(lines)), lambda position: lines[position].page)]
    recurring: dict[tuple[str, int | None], dict[int, int]] = defaultdict(dict)
    for page, positions in enumerate(pages):
        for position in positions[:_MARGIN_LINES] + positions[-_MARGIN_LINES:]:
            text = lines[position].text
            recurring[text, None].setdefault(page, position)
            for number in re.finditer(r"(?<![^ |(])\d{1,4}(?![^ |/)])", text):
                recurring[text[: number.start()] + text[number.end() :], int(number[0]) - page][page] = position
    running: set[int] = set()
    repeated: set[int] = set()
    for (text, offset), found in recurring.items():
        is_everywhere = len(found) > max(1, len(pages) / 2) and (offset is None or len(found) > 3 or len(text) > 30)
        if is_everywhere or (len(found) > 1 and not text.strip("-– ")):
            running.update(found.values())
        elif len(found) > (2 if offset is None else 3) and not text.endswith(":"):
            # A chapter's own header. Its first may be the chapter's title.
            later = (found[page] for before, page in pairwise(found) if page - before == 1)
            (repeated if offset is None else running).update(later)
    for positions in pages:  # further down, it is a rule that several districts share
        running.update(takewhile(lambda position: position in running or position in repeated, positions))
    return running


def _contents(lines: Sequence[Line]) -> set[int]:
    """Find the entries of contents pages: they have dot leaders, or end in numbers that rise from line to line."""
    pages = [int(found[1]) if (found := _PAGE_REFERENCE.search(line.text[-120:])) else 0 for line in lines]
    entries = {position for position, line in enumerate(lines) if _LEADER.search(line.text[-40:])}
    for start in range(len(lines) - 3):
        if pages[start] and (run := pages[start : start + 4]) == sorted(run):
            entries.update(range(start, start + 4))
    return entries


def _joined(lines: Sequence[Line], symbols: re.Pattern[str]) -> Iterator[Paragraph]:
    contents = _contents(lines)
    full_width = max(45, 0.7 * sorted(len(line.text) for line in lines)[len(lines) * 9 // 10]) if lines else 0
    current: Paragraph | None = None
    pieces: list[str] = []
    for position, line in enumerate(lines):
        markers, words = split_markers(line.text, symbols)
        following = Paragraph(markers, words, line.page, line.prominent, line.level, position in contents)
        if current and not any(pieces) and not following.opens_section:  # a number on a line of its own
            current.markers, current.prominent, pieces = current.markers + markers, line.prominent, [words]
            current.in_contents |= following.in_contents
        elif current and (
            (not current.in_contents and _wraps(lines[position - 1], following, full_width))
            or _completes_title(current, pieces, lines[position : position + 2])
        ):
            pieces.append(line.text)
        else:
            if current:
                yield replace(current, words=" ".join(pieces))
            current, pieces = following, [words]
    if current:
        yield replace(current, words=" ".join(pieces))


def _wraps(before: Line, line: Paragraph, full_width: float) -> bool:
    """Tell whether a line carries on the sentence of the one before."""
    if before.level or line.level or line.in_contents:
        return False
    last_word = before.text.rpartition(" ")[2]
    is_unfinished = before.text[-1] not in ".:;!?" and len(before.text) >= full_width
    if line.markers:  # a cross-reference may happen to start a line
        is_title = line.is_heading and line.words[-1:].isalnum() and len(line.text) < full_width
        is_reference = line.opens_section and not (line.prominent or line.words.isupper() or is_title)
        is_announced = (last_word.islower() and last_word[-1] != ",") or pattern("section", "table").fullmatch(
            fold(last_word)
        )
        return is_unfinished and is_reference and bool(is_announced)
    if before.text.endswith("÷"):
        return True
    if line.words[0].islower():
        return before.text[-1] not in ".:;" and (is_unfinished or any(map(str.islower, before.text)))
    if before.prominent != line.prominent or before.text.isupper() != line.words.isupper():
        return is_unfinished and (last_word.islower() or last_word.endswith(","))
    return is_unfinished or bool(pattern("and").fullmatch(fold(last_word)))


def _completes_title(title: Paragraph, pieces: Sequence[str], lines: Sequence[Line]) -> bool:
    """Tell whether a numbered title, broken in a narrow column, goes on until its word for `district`."""
    zone = pattern("zone")
    if not title.opens_section or len(pieces) > 2 or len(so_far := " ".join(pieces)) > 30 or zone.search(fold(so_far)):
        return False
    for line in lines:
        if len(line.text) > 25 or not re.match(r"[^\W\d]{3}", line.text) or not line.text[0].isupper():
            return False
        if found := zone.search(fold(line.text)):
            return found.start() == 0 or found.end() == len(line.text)
    return False
