"""Finds the paragraphs that may open a district's provisions."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from zoneclf.provisions import titles
from zoneclf.provisions.language import fold, pattern
from zoneclf.provisions.layout import Paragraph
from zoneclf.provisions.names import Names, name_words
from zoneclf.provisions.records import District
from zoneclf.provisions.symbols import EXACT, REPREFIXED, Listing, Symbols, shape

_LEAST_NAME_FIT = 0.6
_SCANNED_CHARACTERS = 10_000  # of one paragraph: room for a list of a thousand symbols


class Form(IntEnum):
    """How a paragraph names a district, from the weakest claim to the strongest."""

    SENTENCE = 1  # The areas marked 1MN are intended for
    SUBJECT = 2  # 1MN - housing; The Village District is
    HEADING = 3  # 2.4 Village District (VL); or symbols alone


class Fit(NamedTuple):
    """How closely an opening names a district, from 0 to 1, and by what: symbol, name, both, or the symbol's class."""

    closeness: float
    matched_by: str


@dataclass
class Opening:
    """The paragraphs `start` to `last`, and the districts that they name. These may be none of the map's."""

    start: int
    last: int
    form: Form
    fits: dict[District, Fit]
    listings: list[Listing]
    title: str
    stack: list[set[District]] = field(default_factory=list)  # for lines of symbols alone, the districts of each

    @property
    def prefixes(self) -> set[str]:
        """The prefixes that the document has and the map lacks."""
        return {listing.prefix for listing in self.listings if listing.prefix}

    def extend(self, below: "Opening") -> None:
        """Take in the next line of symbols."""
        self.last = below.last
        self.fits |= below.fits
        self.listings += below.listings
        self.stack += below.stack


class OpeningFinder:
    """Knows a map's symbols and names. `aliases` are the names that the document's legend gives to symbols."""

    def __init__(self, districts: Sequence[District], aliases: Iterable[tuple[District, str]] = ()) -> None:
        self._symbols = Symbols(districts)
        self._names = Names(districts, aliases)

    def find(self, body: Sequence[Paragraph]) -> list[Opening]:
        """Give the openings in order. Symbols that stand one below the other form one, with the line that leads in."""
        openings: list[Opening] = []
        for position, paragraph in enumerate(body):
            below = body[position + 1].words if position + 1 < len(body) else ""
            if paragraph.in_contents or not (opening := self._read(position, paragraph, below)):
                continue
            before = openings[-1] if openings and openings[-1].last == position - 1 else None
            is_in_stack = bool(opening.stack) and position > 0 and not paragraph.opens_section
            if is_in_stack and before and before.stack:
                before.extend(opening)
                continue
            if is_in_stack and _leads_in(body[position - 1]):
                opening.start -= 1
                opening.fits |= _announced(openings.pop()) if before else {}
            if opening.form is Form.HEADING and not body[opening.start].opens_section and opening.listings:
                opening.start = _with_title(body, opening.start, openings[-1].last + 1 if openings else 0)
            openings.append(opening)
        return openings

    def _read(self, position: int, paragraph: Paragraph, below: str) -> Opening | None:
        def opening(form: Form, named: Sequence[Listing] = (), title: str = "") -> Opening:
            by_name = self._fits_by_name(paragraph, title, named) if title else {}
            return Opening(position, position, form, self._fits(named, by_name), list(named), title)

        listings = self._symbols.listings(paragraph.words[:_SCANNED_CHARACTERS])
        is_bare = bool(listings) and titles.says_nothing(rest := titles.without(paragraph.words, listings))
        if is_bare or (titles.looks_like_symbols(paragraph.words) and not self._names.fits(paragraph.words)):
            bare = opening(Form.HEADING, listings if is_bare else [])
            is_title = is_bare and titles.has_zone_word(rest) and ":" not in rest
            bare.stack = [] if is_title else [set(bare.fits)]
            return bare
        if titles.enumerates(paragraph, listings):
            return None
        readings = _readings(paragraph)
        for form, title in readings:
            named = [listing for listing in listings if titles.is_titled(paragraph, listing, title)]
            titled = opening(form, named, title)
            if named and form is Form.SUBJECT and _only_refers(paragraph, titled):
                break
            if titled.fits or named:
                return titled
        articles = [marker.symbol for marker in paragraph.markers if marker.number == (1,)]  # Article UA 1
        if named := titles.designated(paragraph, listings, below):
            return opening(Form.SENTENCE, named)
        if named := self._symbols.listings("".join(articles)):
            return opening(Form.SENTENCE, [listing._replace(start=0, end=0) for listing in named])
        return next((opening(form) for form, title in readings if titles.looks_like_district(title)), None)

    def _fits_by_name(self, paragraph: Paragraph, title: str, named: Sequence[Listing]) -> dict[District, float]:
        plain = titles.plain(title, named)
        fits = self._names.fits(title, plain)
        if not (named or titles.has_zone_word(title)):  # `Commercial` may be a kind of use, and `Village` any village
            is_set_off = re.match(r" ?(?:[-–—.:]|$)", paragraph.words[len(title) :])
            weight = 0.9 if paragraph.stands_out else 0.75
            return {district: fit * weight for district, fit in fits.items() if fit > 0.8 and is_set_off}
        if max(fits.values(), default=0) < 0.8:  # Village and Hamlet Districts; Village District Uses
            for part in re.split(rf",|&|{pattern('and').pattern}", _up_to_zone_word(fold(plain))):
                fits |= {district: 0.7 for district, fit in self._names.fits(part).items() if fit == 1}
        return fits

    def _fits(self, named: Sequence[Listing], by_name: dict[District, float]) -> dict[District, Fit]:
        """Weigh symbols and names together. A name gives a paragraph only to the districts that it fits best."""
        by_symbol = {key: value for listing in named for key, value in self._symbols.meanings(listing).items()}
        numbered = {shape(symbol) for listing in named for symbol in listing.symbols if "#" in shape(symbol)}
        both = {district: (by_symbol.get(district, 0), by_name.get(district, 0)) for district in by_symbol | by_name}
        best = max(map(sum, both.values()), default=0)
        names_another = len(by_symbol) == 1 and max(by_name.values(), default=0) > 0.9
        fits = {}
        for district, (symbol, name) in both.items():
            is_sibling = shape(district.symbol or "") in numbered  # 1MN has the name of 11MN
            if symbol and name >= _LEAST_NAME_FIT / 2:
                fits[district] = Fit(1 - (1 - symbol) * (1 - name), "symbol and name")
            elif symbol and not (names_another and district.name):
                unconfirmed = 0.85 if district.name else 1
                fits[district] = Fit(symbol * unconfirmed, "symbol" if symbol >= REPREFIXED else "class")
            elif name >= _LEAST_NAME_FIT and name >= best - 0.01 and not is_sibling:
                fits[district] = Fit(0.95 * name, "name")
        return fits


def _with_title(body: Sequence[Paragraph], start: int, earliest: int) -> int:
    """Move a start up to the section's title, where the symbols stand just below it."""
    title = body[start - 1]
    is_title = start > earliest and title.is_heading and any(marker.kind == "section" for marker in title.markers)
    return start - 1 if is_title and not body[start].markers and titles.has_zone_word(title.words) else start


def _leads_in(paragraph: Paragraph) -> bool:
    return paragraph.words.endswith(":") and bool(pattern("symbol").search(paragraph.folded))


def _only_refers(paragraph: Paragraph, opening: Opening) -> bool:
    is_named = any("name" in fit.matched_by for fit in opening.fits.values())
    return opening.listings[0].start > 0 and not is_named and titles.is_reference(paragraph, opening.listings[0])


def _announced(lead_in: Opening) -> dict[District, Fit]:
    """Give the district whose symbol, and no other, a line announces before it lists the numbered ones."""
    is_single = sum(len(listing.symbols) for listing in lead_in.listings) == 1
    return {district: fit for district, fit in lead_in.fits.items() if is_single and fit.closeness == EXACT}


def _up_to_zone_word(title: str) -> str:
    ends = (word.end() for word in pattern("zone").finditer(title) if name_words(title[: word.start()]))
    return title[: max(ends, default=len(title))]


def _readings(paragraph: Paragraph) -> list[tuple[Form, str]]:
    """Give what may be a paragraph's title: all of it, or its subject."""
    readings = [(Form.SUBJECT, titles.subject(paragraph))]
    if paragraph.is_heading and not pattern("reference").search(paragraph.folded):
        is_clear = paragraph.stands_out or pattern("zone").search(paragraph.folded)
        readings.insert(0, (Form.HEADING if is_clear else Form.SUBJECT, paragraph.words))
    return readings
