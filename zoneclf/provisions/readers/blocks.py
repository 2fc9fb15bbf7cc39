"""Joins a document's lines into blocks, and reads their numbering."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from zoneclf.knowledge.symbols import Symbols
from zoneclf.knowledge.text import fold
from zoneclf.provisions.readers.markup import numeral
from zoneclf.provisions.records import Line
from zoneclf.provisions.vocabulary import pattern

_ROMAN = {numeral(value, "I"): value for value in range(1, 90)}
_END = r"(?:\s?(?::|\.(?!\d[\d.]*[),(])|[-–—](?=\s)|\))(?:\s?[-–—]\s)?|(?=\s|$))\s*"
_NUMBER = r"\d{1,5}(?:[.-]\d{1,3}(?:[A-Z](?![^\W\d]))?){0,5}"
_NAMED = re.compile(
    rf"(?:(?P<word>[^\W\d_]{{3,14}})\.?\s?|§+\.?\s?)"
    r"(?P<symbol>(?<=[\s.])\d?[A-Z]{1,4}[a-z]{0,2}[ .-]{0,3}(?=\d))?"
    rf"(?:(?P<number>{_NUMBER})(?:[º°]|(?P<letter>[a-z]|\s?bis))?|(?<=\s)(?P<roman>[IVXL]{{1,7}})){_END}"
)
_NAMED_AFTER = re.compile(r"(?P<number>\d{1,4})\.?\s?(?:§\.?\s*|(?P<word>[^\W\d_]{3,10})$)")  # 12. § and 12. člen
_DOTTED = re.compile(
    rf"(?:[A-Z]\.)?(\d{{1,4}}(?:\.\d{{1,3}}){{1,6}}|\d{{1,3}}(?:-\d{{1,3}}[A-Z]?){{2,3}})(?:\.(?!\d)\s*|{_END})"
)
_ITEM = re.compile(
    r"(\(?)(\d{1,4}|[A-Za-z]|[IVX]{2,5}|[ivx]{2,5})(\)|\.(?!\d)|\s?/(?=\s)|(?<=[IVX\d])\s[-–](?=\s)|(?=\t))\s*"
)
_BULLET = re.compile(r"[-–—•▪●○◦■□*·✓♦➢►>]\s*")
_INLINE_ITEM = re.compile(r"(?<=[^\W\d]{3}[.;:]) (?=\d{1,2}\) ?\w)")
_OPEN_LISTS = 40


class Marker(NamedTuple):
    """`§ 7.`, `Section 2.4.1` or `b)`. Markers of one list share a style."""

    text: str
    style: str
    number: tuple[int, ...]
    is_item: bool = False
    symbol: str = ""  # the UA of `Article UA 1`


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
        numbering = [
            (marker.style, len(marker.number)) for marker in (self.markers[:1] if self.is_title else self.markers[-1:])
        ]
        return (
            *numbering,
            self.line.level,
            self.line.prominent,
            self.line.style,
            self.is_in_capitals and not numbering,
        )


def read_blocks(lines: Sequence[Line], symbols: Symbols) -> list[Block]:
    """Join wrapped lines, and place each block in the outline. `symbols` keeps `1.MN` from being read as an item."""
    blocks: list[Block] = []
    outline: list[tuple[Marker, int]] = []
    for block in (part for whole in _joined(lines, _Markers(lines, symbols)) for part in _split_items(whole)):
        position = len(blocks)
        level = [Marker("", "level", (block.line.level,))] if block.line.level is not None else []
        markers = [marker for marker in block.markers if marker.style != "-"]
        if markers and _repeats_title(block, ((marker, blocks[start]) for marker, start in reversed(outline))):
            continue
        blocks.append(block)
        depth = min((_depth(marker, block, outline) for marker in [*level, *markers[:1]]), default=len(outline))
        if (
            0 < depth < len(outline)
            and outline[depth - 1][0].style == "level"
            and outline[depth - 1][1] == outline[depth][1]
        ):
            depth -= 1  # the number of a heading takes its level with it
        block.parent = outline[depth - 1][1] if depth else None
        block.closes = [start for _, start in outline[depth:] if start != block.parent]
        outline = [*outline[:depth][-_OPEN_LISTS:], *((marker, position) for marker in [*level, *markers])]
        named = (marker.text for marker, _ in reversed(outline) if marker.text and not marker.is_item)
        block.section = " ".join(next(named, "").split()).rstrip(" .:-–—") or None
    _mark_report(blocks)
    return blocks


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


def _depth(marker: Marker, block: Block, outline: Sequence[tuple[Marker, int]]) -> int:
    """Give how many of the open lists stay open after a marker."""
    kept = len(outline)
    for depth in reversed(range(len(outline))):
        earlier = outline[depth][0]
        is_under_article = marker.style == "dotted" and earlier.style != "level" and not earlier.is_item  # Art. 7, 7.1
        if marker.style == "level":  # one of the same level may be a subheading, which only its wording tells
            is_lower = earlier.style == "level" and earlier.number > marker.number
            kept = depth if is_lower or marker.number == (0,) else kept
        elif marker.is_item:
            if marker.style == earlier.style and 0 < marker.number[0] - earlier.number[0] <= 2:
                return depth
            if not earlier.is_item and not (block.line.prominent or block.words.isupper() or not block.words):
                break
        elif (marker.style == earlier.style or is_under_article) and marker.number[
            : len(earlier.number)
        ] == earlier.number:
            return min(kept, depth + 1 if marker.number != earlier.number else kept)
        elif marker.style == earlier.style and marker.number > earlier.number:
            kept = depth
            if len(earlier.number) <= len(marker.number):  # 2.5 closes 2.4.1, and then 2.4
                break
    return kept


class _Markers:
    """Reads the markers at the start of a line. A word that often stands before changing numbers is one of them."""

    def __init__(self, lines: Sequence[Line], symbols: Symbols) -> None:
        self.symbols = symbols
        numbers = defaultdict(set)
        for line in lines:
            if (found := _NAMED.match(line.text) or _NAMED_AFTER.match(line.text)) and found["word"]:
                numbers[fold(found["word"])].add(found["number"] or found[0])
        usual = (word for word, seen in numbers.items() if len(seen) > 2 and not pattern("zone").fullmatch(word))
        self._known = {"§", *filter(pattern("section").fullmatch, numbers)}
        self._words = self._known.union(usual)

    def split(self, text: str) -> tuple[list[Marker], str]:
        markers: list[Marker] = []
        while len(markers) < 3 and (marker := self._marker(text)) and (marker.is_item or not markers):
            listings = self.symbols.listings(text[:40])
            label = marker.text.rstrip(" \t.:-–)")
            is_loose = marker.is_item and marker.text.strip()[-1] not in ".)"  # `V - Village`, or a cell
            if (
                listings
                and listings[0].start == 0
                and listings[0].end >= len(label) + (not is_loose)
                and self._has_symbol(text[: listings[0].end])
            ):
                break
            markers.append(marker)
            text = text[len(marker.text) :]
        return markers, text

    def _has_symbol(self, text: str) -> bool:
        return any(map(self.symbols.meanings, self.symbols.listings(text)))

    def _marker(self, text: str) -> Marker | None:
        for found in filter(None, (_NAMED.match(text), _NAMED_AFTER.match(text))):
            parts, word = found.groupdict(""), fold(found["word"] or "§")
            is_reference = (text[0].islower() and (word not in self._known or len(found[0]) < len(text))) or (
                re.match("[a-z]", text[found.end() :]) and found[0].strip()[-1] not in ".:-–"
            )
            symbol = parts.get("symbol", "").strip(" .-")
            if (
                word in self._words
                and not is_reference
                and (word in self._known or not (symbol or self._has_symbol(found[0])))
            ):
                number = _numbers(parts["number"] + parts.get("letter", "")[-1:]) or (_ROMAN.get(parts["roman"], 0),)
                return Marker(found[0], word[:3] + symbol + "I" * bool(parts.get("roman")), number, symbol=symbol)
        if (found := _DOTTED.match(text)) and (
            found[0].strip()[-1] == "." or not re.match(r"[a-z%]|\d+\W", text[found.end() :])
        ):
            return Marker(found[0], "dotted", _numbers(found[1]))
        if (found := _ITEM.match(text)) and not re.match(r"\d+\.[A-Z]{1,4}(?![^\W\d]| [a-z])", text):
            label = found[2]
            alphabet = "1" if label.isdecimal() else "A" if label.isupper() else "a"
            if len(label) > 1 or (found[3].strip() in ("-", "–") and alphabet == "A"):
                value = int(label) if label.isdecimal() else _ROMAN.get(label.upper(), 0)
            else:
                value = int(label) if label.isdecimal() else ord(label.lower()) - 96
            return Marker(found[0], found[1] + alphabet + found[3].strip().replace("–", "-"), (value,), is_item=True)
        return Marker(found[0], "-", (0,), is_item=True) if (found := _BULLET.match(text)) else None


def _numbers(text: str) -> tuple[int, ...]:
    return tuple(int(part) if part.isdecimal() else ord(part) for part in re.findall(r"\d+|[A-Za-z]", text))


def _joined(lines: Sequence[Line], markers: _Markers) -> Iterator[Block]:
    full_width = max(45, 0.7 * min(110, sorted(len(line.text) for line in lines)[len(lines) * 9 // 10])) if lines else 0
    current: Block | None = None
    pieces: list[str] = []
    was_symbols = False
    for before, line in zip([None, *lines], lines, strict=False):
        block = Block(*markers.split(line.text), line)
        listings = [] if line.columns or re.search("[a-z]{5}", line.text) else markers.symbols.listings(line.text)
        is_symbols = len(listings) == 1 and listings[0].end - listings[0].start >= len(line.text.strip(" ,;÷"))
        if (
            current
            and not any(pieces)
            and (not block.markers or block.markers[0].style[-1:] in ".)")
            and line.level != 0
            and not (line.level and current.line.level and line.level != current.line.level)
        ):
            # A number on a line of its own.
            current.markers[-1] = current.markers[-1]._replace(text=current.markers[-1].text.strip() + " ")
            current.markers += block.markers
            current.line = line._replace(page=current.line.page, level=current.line.level or line.level)
            pieces = [block.words]
        elif (
            current
            and before
            and (
                (was_symbols and is_symbols)
                or _wraps(before, block, full_width, title_lines=len(pieces) // 2 + 1 if current.opens_section else 0)
            )
        ):
            is_subtitle = line.prominent and before.text.isupper() != line.text.isupper()
            pieces += [
                ", " if was_symbols and is_symbols and before.text[-1].isalnum() else "\t" if is_subtitle else " ",
                line.text,
            ]
        else:
            if current:
                yield replace(current, words="".join(pieces))
            current, pieces = block, [block.words]
        current.is_symbols = is_symbols and (current is block or current.is_symbols)
        was_symbols = is_symbols
    if current:
        yield replace(current, words="".join(pieces))


def _wraps(before: Line, block: Block, full_width: float, title_lines: int) -> bool:
    """Tell whether a line carries on the one before. `title_lines` counts those of a numbered title so far."""
    line, last_word = block.line, before.text.rpartition(" ")[2]
    if before.level is not None or line.level is not None or (line.columns and before.columns and line.apart):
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
    if line.apart or (line.page is None and len(before.text) > 130) or line.style != before.style:
        return False
    if before.prominent != line.prominent or (before.text.isupper() != line.text.isupper() and not line.prominent):
        is_bracket = len(line.text) < 12 and line.text[0] in "[(" and is_open
        return is_bracket or (is_unfinished and (last_word.islower() or last_word.endswith(",")))
    is_narrow = (
        line.page is not None
        and 0 < title_lines < 4
        and max(len(before.text), len(line.text)) < 22
        and not line.prominent
    )
    is_title = (
        line.page is not None
        and line.prominent
        and (
            len(before.text) > 35
            or before.text.isupper() != line.text.isupper()
            or (title_lines == 0 and len(before.text) < 15)
            or line.style != ""
        )
    )
    return is_unfinished or (is_open and (is_narrow or is_title or (last_word.islower() and len(last_word) < 4)))


def _split_items(block: Block) -> Iterator[Block]:
    """Take apart a list whose items run on within one paragraph."""
    first, *items = _INLINE_ITEM.split(block.words)
    yield replace(block, words=first)
    for item in items:
        number, _, words = item.partition(")")
        marker = Marker(f"{number}) ", "1)", (int(number),), is_item=True)
        yield Block([marker], words.strip(), Line(item, block.line.page))
