"""Joins a document's lines into blocks, and places them in its outline."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from zoneclf.knowledge.symbols import Symbols
from zoneclf.knowledge.text import fold
from zoneclf.provisions.readers.numbering import Marker, Markers, lists_kept
from zoneclf.provisions.records import Line
from zoneclf.provisions.vocabulary import pattern

_INLINE_ITEM = re.compile(r"(?<=[^\W\d]{3}[.;:]) (?=\d{1,2}\) ?\w)")
_OPEN_LISTS = 40


@dataclass
class Block:
    """A paragraph, heading or table row. `words` is its text after the markers, and `line` its first line."""

    markers: list[Marker]
    words: str
    line: Line
    is_symbols: bool = False  # holds nothing but symbols
    in_report: bool = False  # stands in the plan's explanatory report
    section: str | None = None
    parent: int | None = None  # the block whose number or level it stands under
    closes: list[int] = field(default_factory=list)  # the blocks whose parts end where this one starts

    @property
    def text(self) -> str:
        return "".join(marker.text for marker in self.markers) + self.words

    @property
    def opens_section(self) -> bool:
        """Whether it starts more than an item of a list."""
        return self.line.level is not None or any(not marker.is_item for marker in self.markers)

    @cached_property
    def length(self) -> int:
        """The number of words."""
        return len(self.words.split())

    @cached_property
    def is_heading(self) -> bool:
        """Whether it is a short title rather than a sentence."""
        most = 8 if self.words.endswith(".") and not self.words.isupper() else 18
        is_clause = self.words.endswith((",", ";")) or re.match("[a-z]{2}", self.words)
        return bool(self.line.level) or self.is_symbols or (self.length <= most and not is_clause)

    @property
    def is_title(self) -> bool:
        """Whether it is a heading that cannot be a short sentence."""
        return self.is_heading and (not self.words.endswith(".") or self.line.prominent or self.words.isupper())

    @cached_property
    def is_in_capitals(self) -> bool:
        """Whether it starts with words in capitals, and not only with a symbol."""
        return bool(re.search("[A-ZÀ-ÞА-Я]{5}", self.words[:30]))

    @property
    def is_row(self) -> bool:
        """Whether it is a table's row, and not a title with a wide gap in it."""
        is_title = self.words.count("\t") == 1 and (self.opens_section or self.is_in_capitals or self.line.prominent)
        return "\t" in self.words and not is_title

    @property
    def is_labelled_purpose(self) -> bool:
        """Whether it is, or begins with, a subheading such as `Purpose and intent`."""
        label = re.split(r"[:.\t]", self.words[:60])[0].split()
        return 0 < len(label) < 5 and bool(pattern("purpose").search(fold(" ".join(label))))

    @property
    def stands_out(self) -> bool:
        """Whether its type or its capitals set it apart from the body."""
        return self.line.prominent or self.is_in_capitals or self.words.isupper()

    @cached_property
    def look(self) -> tuple[object, ...]:
        """What siblings share."""
        markers = self.markers[:1] if self.is_title else self.markers[-1:]
        numbering = [(marker.style, len(marker.number)) for marker in markers]
        return *numbering, self.line.level, self.line.prominent, self.line.style, self.is_in_capitals and not markers


def read_blocks(lines: Sequence[Line], symbols: Symbols) -> list[Block]:
    """Join wrapped lines, and place each block in the outline. `symbols` keeps `1.MN` from being read as an item."""
    blocks: list[Block] = []
    outline: list[tuple[Marker, int]] = []
    parts = [part for whole in _joined(lines, Markers(lines, symbols)) for part in _split_items(whole)]
    uses = Counter(marker.style for block in parts for marker in block.markers[:1])
    for block in parts:
        position = len(blocks)
        level = [Marker("", "level", (block.line.level,))] if block.line.level is not None else []
        markers = [marker for marker in block.markers if marker.style != "-"]
        if markers and _repeats_title(block, ((marker, blocks[start]) for marker, start in reversed(outline))):
            continue
        blocks.append(block)
        lists, stands_out = (
            [each for each, _ in outline],
            block.line.prominent or block.words.isupper() or not block.words,
        )
        depth = min(
            (lists_kept(each, lists, stands_out=stands_out) for each in level + markers[:1]), default=len(lists)
        )
        if 0 < depth < len(lists) and lists[depth - 1].style == "level" and outline[depth - 1][1] == outline[depth][1]:
            depth -= 1  # the number of a heading takes its level with it
        if markers and depth < len(lists) - 1 and _is_division(lists[-1], markers[0], uses):
            start = outline[-1][1]
            is_untold = start > position - 4 and all(each.is_title for each in blocks[start:position])
            if is_untold and all(each.style != "level" for each in lists[depth:]):
                # The title above has no text yet, so it heads this section, and it is what ended the one before.
                blocks[start].closes += [earlier for _, earlier in outline[depth:-1]]
                outline[depth:], depth = outline[-1:], depth + 1
        block.parent = outline[depth - 1][1] if depth else None
        block.closes = [start for _, start in outline[depth:] if start != block.parent]
        outline = [*outline[:depth][-_OPEN_LISTS:], *((marker, position) for marker in [*level, *markers])]
        named = (marker.text for marker, _ in reversed(outline) if marker.text and not marker.is_item)
        block.section = " ".join(next(named, "").split()).rstrip(" .:-–—") or None
    _mark_report(blocks)
    return blocks


def _is_division(title: Marker, marker: Marker, uses: Counter[str]) -> bool:
    """Tell whether a title such as `Article 8` outranks a marker such as `Section 801`, as the rarer of the two."""
    is_named = not (title.is_item or marker.is_item or title.style.startswith(("dotted", "tab", "fig", "map")))
    return is_named and uses[title.style] < uses[marker.style]


def _mark_report(blocks: Sequence[Block]) -> None:
    """Mark what follows the title of an explanatory report, up to that of the binding part or the next division."""
    title = None
    for position, block in enumerate(blocks):
        words = fold(block.words) if block.length < 6 and block.is_title else ""
        is_division = all(marker.style != "dotted" for marker in block.markers)
        if title is None and is_division and pattern("report").match(words):
            title = position
        elif (title in block.closes and block.is_title) or (is_division and pattern("binding").fullmatch(words)):
            title = None
        block.in_report = title is not None
    if sum(block.in_report for block in blocks) > 0.95 * len(blocks):  # the title was only on the cover
        for block in blocks:
            block.in_report = False


def _repeats_title(block: Block, outline: Iterable[tuple[Marker, Block]]) -> bool:
    """Tell whether a block only heads a new page of the open section, as `4.2 Village (continued)` does."""
    own = block.markers[0]
    for marker, title in outline if block.is_heading and not own.is_item else ():
        if marker.style == own.style:
            is_same = marker.number == own.number and title.line.page != block.line.page
            return is_same and bool(re.search(r"(?i)\((?:cont|forts|suite|c\.? ?d)", block.words))
    return False


def _joined(lines: Sequence[Line], markers: Markers) -> Iterator[Block]:
    full_width = max(45, 0.7 * min(110, sorted(len(line.text) for line in lines)[len(lines) * 9 // 10])) if lines else 0
    current: Block | None = None
    pieces: list[str] = []
    was_symbols = False
    for before, line in zip([None, *lines], lines, strict=False):
        block = Block(*markers.split(line.text), line)
        listings = [] if line.columns or re.search("[a-z]{5}", line.text) else markers.symbols.listings(line.text)
        is_symbols = len(listings) == 1 and listings[0].end - listings[0].start >= len(line.text.strip(" ,;÷"))
        title_lines = len(pieces) // 2 + 1 if current and current.opens_section else 0
        if current and not any(pieces) and _completes_number(current, block):
            current.markers[-1] = current.markers[-1]._replace(text=current.markers[-1].text.strip() + " ")
            current.markers += block.markers
            current.line = line._replace(page=current.line.page, level=current.line.level or line.level)
            pieces = [block.words]
        elif current and before and was_symbols and is_symbols:
            pieces += [", " if before.text[-1].isalnum() else " ", line.text]
        elif current and before and _wraps(before, block, full_width, title_lines):
            is_subtitle = line.prominent and before.text.isupper() != line.text.isupper()
            pieces += ["\t" if is_subtitle else " ", line.text]
        else:
            if current:
                yield replace(current, words="".join(pieces))
            current, pieces = block, [block.words]
        current.is_symbols = is_symbols and (current is block or current.is_symbols)
        was_symbols = is_symbols
    if current:
        yield replace(current, words="".join(pieces))


def _completes_number(number: Block, block: Block) -> bool:
    """Tell whether a block belongs to the number that stands alone on the line before."""
    levels = {number.line.level, block.line.level} - {None}
    return len(levels) < 2 and 0 not in levels and (not block.markers or block.markers[0].style[-1] in ".)")


def _wraps(before: Line, block: Block, full_width: float, title_lines: int) -> bool:
    """Tell whether a line carries on the one before. `title_lines` counts those of a numbered title so far."""
    line, last_word = block.line, before.text.rpartition(" ")[2]
    is_next_row = line.columns and before.columns and (line.apart or not line.text[0].islower())
    if before.level is not None or line.level is not None or is_next_row:
        return False
    is_open = before.text[-1] not in ".:;!?"
    is_unfinished = is_open and len(before.text) >= full_width
    if block.markers:  # a cross-reference may happen to start a line
        is_reference = not (line.prominent or line.apart or block.words.isupper() or block.markers[0].is_item)
        is_title = block.is_title and block.length > 1 and len(line.text) < full_width
        is_bracketed = before.text.count("(") > before.text.count(")") and ")" in line.text
        return is_reference and (
            is_bracketed or (is_unfinished and (last_word.isalpha() or last_word[-1] == ",") and not is_title)
        )
    if before.text.endswith(("÷", "/")) and not line.apart:
        return True
    if re.match(r"[^\W\d_]{2}|[^\W\d_] ", line.text) and line.text[0].islower():
        return is_open and (is_unfinished or not (before.prominent and not line.prominent))
    if is_open and not line.apart and pattern("zone").fullmatch(fold(line.text)) and title_lines:
        return True  # the `District` of a title that is broken before it
    if line.apart or (line.page is None and len(before.text) > 130) or line.style != before.style:
        return False
    if before.prominent != line.prominent or (before.text.isupper() != line.text.isupper() and not line.prominent):
        is_bracket = len(line.text) < 12 and line.text[0] in "[(" and is_open
        return is_bracket or (is_unfinished and (last_word.islower() or last_word.endswith(",")))
    is_narrow = 0 < title_lines < 4 and max(len(before.text), len(line.text)) < 22  # a title in a table's cell
    is_subtitle = before.text.isupper() != line.text.isupper() or (not title_lines and len(before.text) < 15)
    is_title = (len(before.text) > 35 or is_subtitle or bool(line.style)) if line.prominent else is_narrow
    ends_in_particle = last_word.islower() and len(last_word) < 4
    return is_unfinished or (is_open and (ends_in_particle or (is_title and line.page is not None)))


def _split_items(block: Block) -> Iterator[Block]:
    """Take apart a list whose items run on within one paragraph."""
    first, *items = _INLINE_ITEM.split(block.words)
    yield replace(block, words=first)
    for item in items:
        number, _, words = item.partition(")")
        marker = Marker(f"{number}) ", "1)", (int(number), 0), is_item=True)
        yield Block([marker], words.strip(), Line(item, block.line.page))
