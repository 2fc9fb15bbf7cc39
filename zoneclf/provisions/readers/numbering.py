"""Reads the numbers that open a document's lines, and tells which of the open lists each one carries on."""

import re
from collections import defaultdict
from collections.abc import Sequence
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


class Marker(NamedTuple):
    """`§ 7.`, `Section 2.4.1` or `b)`. Markers of one list share a style."""

    text: str
    style: str
    number: tuple[int, ...]
    is_item: bool = False
    symbol: str = ""  # the UA of `Article UA 1`

    @property
    def is_decimal(self) -> bool:
        """Whether it is `4.2`, `§ 4.2` or `Section 4.2`, which a document may mix in one series."""
        return self.style in ("dotted", "§", "sec") and len(self.number) > 1


def lists_kept(marker: Marker, outline: Sequence[Marker], *, stands_out: bool) -> int:
    """Give how many of the open lists stay open after a marker. Only an item that stands out can end a section."""
    kept = len(outline)
    for depth, earlier in reversed(list(enumerate(outline))):
        is_alike = marker.style == earlier.style or (marker.is_decimal and earlier.is_decimal)
        is_in_article = marker.style == "dotted" and earlier.style != "level" and not earlier.is_item  # Art. 7, 7.1
        if marker.style == "level":  # one of the same level may be a subheading, which only its wording tells
            is_top = marker.number == (0,) or (marker.number == (1,) and outline[0].style != "level")
            kept = depth if (is_alike and earlier.number > marker.number) or is_top else kept
        elif marker.is_item:
            if is_alike and any(
                0 < old < new <= old + 2 for new, old in zip(marker.number, earlier.number, strict=True)
            ):
                return depth
            if not (earlier.is_item or stands_out):
                break
        elif (is_alike or is_in_article) and marker.number[: len(earlier.number)] == earlier.number:
            return kept if marker.number == earlier.number else min(kept, depth + 1)
        elif is_alike and marker.number > earlier.number:
            kept = depth
            if len(earlier.number) <= len(marker.number):  # 2.5 closes 2.4.1, and then 2.4
                break
    return kept


class Markers:
    """Reads the markers at the start of a line. A word that often stands before changing numbers is one of them."""

    def __init__(self, lines: Sequence[Line], symbols: Symbols) -> None:
        self.symbols = symbols
        numbers = defaultdict(set)
        for line in lines:
            if (found := _NAMED.match(line.text) or _NAMED_AFTER.match(line.text)) and found["word"]:
                numbers[fold(found["word"])].add(found["number"] or found[0])
        self._known = {"§", *filter(pattern("section").fullmatch, numbers)}
        self._usual = {word for word, seen in numbers.items() if len(seen) > 2 and not pattern("zone").fullmatch(word)}

    def split(self, text: str) -> tuple[list[Marker], str]:
        """Give a line's markers and the rest of it. A symbol of the map, such as `1.MN`, is no marker."""
        markers: list[Marker] = []
        while len(markers) < 3 and (marker := self._named(text) or _unnamed(text)) and (marker.is_item or not markers):
            end = next((listing.end for listing in self.symbols.listings(text[:40]) if listing.start == 0), 0)
            is_loose = marker.is_item and marker.text.strip()[-1] not in ".)"  # `V - Village`, or a cell
            if end >= len(marker.text.rstrip(" \t.:-–)")) + (not is_loose) and self._has_symbol(text[:end]):
                break
            markers.append(marker)
            text = text[len(marker.text) :]
        return markers, text

    def _has_symbol(self, text: str) -> bool:
        return any(map(self.symbols.meanings, self.symbols.listings(text)))

    def _named(self, text: str) -> Marker | None:
        for found in filter(None, (_NAMED.match(text), _NAMED_AFTER.match(text))):
            parts, word, rest = found.groupdict(""), fold(found["word"] or "§"), text[found.end() :]
            symbol = parts.get("symbol", "").strip(" .-")
            runs_on = re.match("[a-z]", rest) and found[0].strip()[-1] not in ".:-–"
            is_reference = runs_on or (text[0].islower() and (rest or word not in self._known))
            is_usual = word in self._usual and not (symbol or self._has_symbol(found[0]))
            if (word in self._known or is_usual) and not is_reference:
                number = _numbers(parts["number"] + parts.get("letter", "")[-1:]) or (_ROMAN.get(parts["roman"], 0),)
                return Marker(found[0], word[:3] + symbol + "I" * bool(parts.get("roman")), number, symbol=symbol)
        return None


def _unnamed(text: str) -> Marker | None:
    if found := _DOTTED.match(text):
        is_measure = found[0].strip()[-1] != "." and re.match(r"[a-z%]|\d+\W", text[found.end() :])  # 2.5 acres
        if not is_measure:
            return Marker(found[0], "dotted", _numbers(found[1]))
    if (found := _ITEM.match(text)) and not re.match(r"\d+\.[A-Z]{1,4}(?![^\W\d]| [a-z])", text):
        label, sign = found[2], found[3].strip().replace("–", "-")
        alphabet = "1" if label.isdecimal() else "A" if label.isupper() else "a"
        # `I` and `V` may be letters or Roman numerals, so both values are kept.
        value = int(label) if label.isdecimal() else ord(label.lower()) - 96 if len(label) == 1 else 0
        return Marker(found[0], found[1] + alphabet + sign, (value, _ROMAN.get(label.upper(), 0)), is_item=True)
    return Marker(found[0], "-", (0,), is_item=True) if (found := _BULLET.match(text)) else None


def _numbers(text: str) -> tuple[int, ...]:
    return tuple(int(part) if part.isdecimal() else ord(part) for part in re.findall(r"\d+|[A-Za-z]", text))
