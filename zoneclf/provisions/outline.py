"""Reads a document's numbering: which marker opens a paragraph, and which earlier paragraph it follows on from."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from zoneclf.provisions.language import fold, pattern

ROMAN = {
    tens + ones: 10 * t + o
    for t, tens in enumerate(["", "x", "xx", "xxx"])
    for o, ones in enumerate(["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"])
    if tens + ones
}
_END = r"(?:\s?:|\s?\.(?!\d[\d.]*[),(])|\s?[-–—](?= )|(?= |$))\s*"
_DOTTED = re.compile(rf"(\d{{1,4}}(?:\.\d{{1,3}})+)(?:\.\s*|{_END})(?=[^\da-z]|$|\d+[A-Z]|(?<=\. ))")
_HYPHENATED = re.compile(r"\d{1,3}(?:-\d{1,3}[A-Z]?){2,3}: ")
_ITEM = re.compile(r"(\(?)(\d{1,4}|[A-Za-z]|[IVX]{2,5}|[ivx]{2,5})(\)|\.(?!\d)| ?/(?= ))\s*")
_BULLET = re.compile(r"[-–—•▪●○■*·]\s*")
_GLUED_SYMBOL = r"\d+\.[A-Z]{1,4}(?! [a-z])"
_REACH = 40  # how many open lists a marker may close


class Marker(NamedTuple):
    """`§ 7.`, `Section 2.4.1` or `b)`. Markers of one list share a style."""

    text: str
    kind: str  # division, section, table or item
    style: str
    number: tuple[int, ...]
    symbol: str = ""  # the UA of `Article UA 1`


@cache
def _named() -> re.Pattern[str]:
    keywords = "|".join(f"(?P<{kind}>{pattern(kind).pattern})" for kind in ("division", "section", "table"))
    number = rf"(?P<number>\d{{1,5}}(?:[.-]\d{{1,3}})*)(?P<letter>[a-z]| [a-z](?=:))?|(?P<roman>{'|'.join(ROMAN)})"
    return re.compile(rf"(?:{keywords}|§)\.? ?(?:(?P<symbol>\d?[a-z]{{1,4}})[ .-]{{0,3}})??(?:{number}){_END}")


def numbered_symbols(symbols: Iterable[str]) -> re.Pattern[str]:
    """Match the symbols that start as a marker does, such as `1.MN` and `A. 2U`, whatever their numbers."""
    parts = (
        re.findall(r"\d+|\S", symbol)
        for symbol in symbols
        if "." in symbol[:5] and _marker(symbol.replace(".", ". ", 1))
    )
    shapes = {" ?".join(r"\d+" if part.isdigit() else re.escape(part) for part in symbol) for symbol in parts}
    return re.compile(rf"(?:{'|'.join([_GLUED_SYMBOL, *sorted(shapes)])})(?![^\W\d])")


def split_markers(text: str, symbols: re.Pattern[str]) -> tuple[list[Marker], str]:
    """Give the markers that a line opens with, and the rest of it."""
    markers: list[Marker] = []
    while len(markers) < 4 and not symbols.match(text) and (marker := _marker(text)):
        if markers and marker.kind != "item":
            break
        markers.append(marker)
        text = text[len(marker.text) :]
    return markers, text


def _marker(text: str) -> Marker | None:
    if found := _named().match(fold(text[:60])):
        kind = next((kind for kind in ("division", "table") if found[kind]), "section")
        number = [ROMAN[found["roman"]]] if found["roman"] else list(map(int, re.findall(r"\d+", found["number"])))
        number += [ord(found["letter"][-1])] if found["letter"] else []
        symbol = text[slice(*found.span("symbol"))] if found["symbol"] else ""
        style = "section" if found["section"] and len(number) > 1 else found[kind] or "section"
        return Marker(text[: found.end()], kind, style + symbol, tuple(number), symbol)
    if found := _DOTTED.match(text):
        return Marker(found[0], "section", "section", tuple(map(int, found[1].split("."))))
    if found := _HYPHENATED.match(text):
        parts = (int(part) if part.isdigit() else ord(part) for part in re.findall(r"\d+|[A-Z]", found[0]))
        return Marker(found[0], "section", "section", tuple(parts))
    if found := _ITEM.match(text):
        label = found[2]
        value = (
            int(label) if label.isdigit() else ord(label.lower()) - 96 if len(label) == 1 else ROMAN.get(fold(label))
        )
        alphabet = "1" if label.isdigit() else "A" if label.isupper() else "a"
        return Marker(found[0], "item", found[1] + alphabet + found[3].strip(), (value or 0,))
    if found := _BULLET.match(text):
        return Marker(found[0], "item", "-", (0,))
    return None


class Outline:
    """The lists that are open at some point of a document."""

    def __init__(self) -> None:
        self._open: list[tuple[Marker, int]] = []

    @property
    def section(self) -> str | None:
        """The innermost open section, as the document numbers it."""
        named = (marker for marker, _ in reversed(self._open) if marker.kind != "item")
        return next((marker.text.rstrip(" .:-–—") for marker in named), None)

    def add(self, marker: Marker, position: int) -> int | None:
        """Note a paragraph's marker, and give the position of the outermost paragraph that it closes."""
        if marker.style == "-":  # a bullet does not tell which list it belongs to
            return None
        closed = None
        for depth in reversed(range(len(self._open))):
            earlier, start = self._open[depth]
            if _follows(marker, earlier):
                closed = start
                del self._open[depth:]
                if len(earlier.number) <= len(marker.number):  # 2.5 closes 2.4.1, and then 2.4
                    break
        self._open = [*self._open[-_REACH:], (marker, position)]
        return closed


def _follows(marker: Marker, earlier: Marker) -> bool:
    if marker.kind == "item":
        return marker.style == earlier.style and 0 < marker.number[0] - earlier.number[0] <= 2
    is_part = marker.number[: len(earlier.number)] == earlier.number
    return marker.style == earlier.style and marker.number > earlier.number and not is_part
