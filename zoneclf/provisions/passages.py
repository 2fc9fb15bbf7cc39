"""Finds each district's own passage in a document.

Every paragraph that names a district may open its passage. A passage runs until the numbering moves on or another
district opens. Of a district's candidates, the one that reads most like provisions wins, if it is good enough.
Where a plan states purposes and rules in two places, the passage is both, with the purpose first.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from zoneclf.provisions import titles
from zoneclf.provisions.candidates import Candidate, find_candidates
from zoneclf.provisions.files import MAX_TEXT_CHARACTERS
from zoneclf.provisions.language import pattern
from zoneclf.provisions.layout import Paragraph, paragraphs
from zoneclf.provisions.names import name_words
from zoneclf.provisions.openings import Fit, Form, Opening, OpeningFinder
from zoneclf.provisions.records import District, Line, Passage
from zoneclf.provisions.symbols import REPREFIXED, shape, unprefixed

MIN_CONFIDENCE = 0.4
_COMPANION_CONFIDENCE = 0.45
_STATEMENT_WORDS = 20  # more than a line of a legend
_RIVALS = 20
_LIST_WORDS = 40


class _Option(NamedTuple):
    confidence: float
    candidate: Candidate


def find_passages(document: str, lines: Sequence[Line], districts: Iterable[District]) -> dict[District, Passage]:
    """Give the passage of each district that has one."""
    districts = list(districts)
    body = paragraphs(lines, (district.symbol for district in districts if district.symbol))
    openings = OpeningFinder(districts).find(body)
    chosen = _choose(body, openings)
    if aliases := [alias for alias in _legend(body, openings) if alias[0] not in chosen or not alias[0].name]:
        chosen = _choose(body, OpeningFinder(districts, aliases).find(body))
    starts = {option.candidate.opening.start: option.candidate.opening for parts in chosen.values() for option in parts}
    found = {}
    for district, parts in chosen.items():
        texts = [(part.candidate, _text(body, part.candidate, starts, district)) for part in parts]
        texts.sort(key=lambda part: (not part[0].states_purpose, len(part[1])))
        opening = texts[0][0].opening
        first, text = body[opening.start], " ".join(text for _, text in texts)[:MAX_TEXT_CHARACTERS]
        matched_by = opening.fits[district].matched_by
        found[district] = Passage(text, document, first.page, first.section, matched_by, parts[0].confidence)
    return found


def _legend(body: Sequence[Paragraph], openings: Sequence[Opening]) -> Iterator[tuple[District, str]]:
    """Give the names that lines such as `HM Hamlet District` give to the map's symbols."""
    for opening in openings:
        paragraph = body[opening.last]
        if len(opening.listings) != 1 or len(opening.fits) != 1 or opening.title != paragraph.words:
            continue
        [(district, fit)] = opening.fits.items()
        name = titles.without(opening.title, opening.listings)
        is_name = len(name_words(name)) <= 5 and not name.endswith(":") and not pattern("rule").search(paragraph.folded)
        is_name &= titles.has_zone_word(name) or not paragraph.opens_section  # Article 10 UA - Height
        if is_name and fit.matched_by == "symbol" and unprefixed(district.symbol or "")[0].isalpha():
            yield district, name


def _choose(body: Sequence[Paragraph], openings: Sequence[Opening]) -> dict[District, list[_Option]]:
    ranked = _ranked(body, find_candidates(body, openings), _numbered_classes(body, openings))
    firsts = [options[0].candidate for options in ranked.values()]
    sections = {(one.opening.last, one.end) for one in firsts if one.opening.form is Form.HEADING and one.score > 0.6}
    taken = {position for last, end in sections for position in range(last + 1, end)}
    chosen = {}
    for district, every in ranked.items():  # within a district's section, a sentence only refers to another
        options = [
            o for o in every if o.candidate.opening.form is Form.HEADING or o.candidate.opening.start not in taken
        ]
        if options and options[0].confidence >= MIN_CONFIDENCE and not _is_disputed(district, options):
            chosen[district] = [options[0], *_companions(body, district, options)][:2]
    return chosen


def _companions(body: Sequence[Paragraph], district: District, options: Sequence[_Option]) -> Iterator[_Option]:
    """Give the other half of a district's provisions, where a plan states all purposes first and all rules later."""
    best = options[0].candidate
    for option in options[1:]:
        other = option.candidate
        is_apart = other.end <= best.opening.start or best.end <= other.opening.start
        is_own = other.opening.fits[district].closeness >= 0.7 * best.opening.fits[district].closeness
        is_own &= other.opening.prefixes == best.opening.prefixes and option.confidence >= _COMPANION_CONFIDENCE
        if is_apart and is_own and _completes(body, best, other):
            yield option


def _completes(body: Sequence[Paragraph], best: Candidate, other: Candidate) -> bool:
    """Tell whether one of two candidates gives the purpose, and the other the rules."""
    for purpose, rules in (best, other), (other, best):
        is_listed = titles.is_listed_purpose(body[purpose.opening.start])
        if is_listed and not rules.states_purpose and body[rules.opening.start].opens_section:
            return True
    if best.states_purpose and not (other.opening.listings or titles.has_zone_word(other.opening.title)):
        return False
    is_statement = other.states_purpose or (best.states_purpose and other.opening.form is Form.HEADING)
    words = sum(len(paragraph.words.split()) for paragraph in body[other.opening.start : other.end])
    return other.in_series and is_statement and words >= _STATEMENT_WORDS


def _numbered_classes(body: Sequence[Paragraph], openings: Sequence[Opening]) -> set[str]:
    """Give the shapes of the numbered symbols that have provisions of their own, such as that of `11MN`."""
    return {
        shape(unprefixed(symbol))
        for opening in openings
        if opening.form is Form.HEADING
        or body[opening.start].opens_section
        or pattern("purpose").search(body[opening.last].folded)
        for listing in opening.listings
        for symbol in listing.symbols
        if "#" in shape(unprefixed(symbol))
    }


def _ranked(
    body: Sequence[Paragraph], candidates: Sequence[Candidate], numbered: set[str]
) -> dict[District, list[_Option]]:
    """Give each district's options: the surest first, and among equals the earliest."""
    ranked: dict[District, list[_Option]] = defaultdict(list)
    for candidate in candidates:
        for district, fit in candidate.opening.fits.items():
            if fit.matched_by != "class" or _inherits(body, unprefixed(district.symbol or ""), candidate, numbered):
                ranked[district].append(_Option(round(min(fit.closeness * candidate.score, 0.99), 2), candidate))
    return {district: _closest(district, options) for district, options in ranked.items()}


def _closest(district: District, options: Sequence[_Option]) -> list[_Option]:
    """Sort the options. Where a section bears the whole name, those that bear a part of it are other districts'."""
    fits = [option.candidate.opening.fits[district] for option in options]
    pairs = list(zip(options, fits, strict=True))
    has_own = any(
        option.candidate.in_series and option.confidence >= 0.5 and fit.closeness > 0.9 for option, fit in pairs
    )
    kept = (option for option, fit in pairs if not has_own or fit.closeness > 0.7)
    sections = [option.candidate for option in options if option.candidate.states_purpose and option.confidence > 0.6]
    whole = (option for option in kept if not _is_proviso(option.candidate, sections[:_RIVALS]))
    return sorted(whole, key=lambda option: -option.confidence)


def _is_proviso(candidate: Candidate, sections: Sequence[Candidate]) -> bool:
    """Tell whether a candidate only adds a rule for one zone to the section of its group."""
    start = candidate.opening.start
    return not candidate.states_purpose and any(section.opening.last < start < section.end for section in sections)


def _inherits(body: Sequence[Paragraph], symbol: str, candidate: Candidate, numbered: set[str]) -> bool:
    """Tell whether a zone may take its class's passage: `1MN` if no `MN` has its own, `UAb` if `UA`'s names it."""
    if not symbol[-1].islower():
        return shape(symbol) not in numbered
    named = re.compile(rf"\b{re.escape(symbol)}\b")
    return any(named.search(paragraph.words) for paragraph in body[candidate.opening.start : candidate.end])


def _is_disputed(district: District, options: Sequence[_Option]) -> bool:
    """Tell whether two different things fit about as well, as `A.1MN` and `B.1MN` do for `1MN`."""
    best, *others = options
    opening = best.candidate.opening
    fit = opening.fits[district]
    return fit.closeness <= REPREFIXED and any(
        other.opening.fits[district] == fit
        and confidence > 0.75 * best.confidence
        and not opening.start <= other.opening.start < best.candidate.end
        and _wording(other.opening, fit) != _wording(opening, fit)
        for confidence, other in others
    )


def _wording(opening: Opening, fit: Fit) -> set[str]:
    return set(name_words(opening.title)) if fit.matched_by == "name" else opening.prefixes


def _text(body: Sequence[Paragraph], candidate: Candidate, chosen: dict[int, Opening], district: District) -> str:
    opening = candidate.opening
    inside = (chosen[n] for n in range(opening.last + 1, candidate.end) if n in chosen)
    rivals = (other.start for other in inside if other.form >= opening.form and district not in other.fits)
    end = next(rivals, candidate.end)
    while end - 1 > opening.last + 1 and _announces(body[end - 1]):
        end -= 1
    head = [paragraph.text for paragraph in body[opening.start : opening.last + 1]]
    rest = [paragraph.text for paragraph in body[opening.last + 1 : end]]
    repeats = [
        n for n, text in enumerate(rest) if len(opening.stack) > 1 and name_words(text)[:3] == name_words(rest[0])[:3]
    ]
    if len(repeats) == len(opening.stack) > 1:  # a cell of symbols beside a cell with the provisions of each in turn
        turn = next((n for n, districts in enumerate(opening.stack) if district in districts), 0)
        rest = rest[repeats[turn] : [*repeats, len(rest)][turn + 1]]
    if opening.stack:
        head[-len(opening.stack) :] = [_shortened(" ".join(head[-len(opening.stack) :]))]
    for listing in [] if opening.stack else opening.listings:
        written = body[opening.last].words[listing.start : listing.end]
        head[-1] = head[-1].replace(written, _shortened(written))
    return " ".join(head + rest)


def _announces(paragraph: Paragraph) -> bool:
    """Tell whether a paragraph belongs to what follows it."""
    return paragraph.words.endswith(":") or (paragraph.is_heading and paragraph.prominent and paragraph.opens_section)


def _shortened(listed: str) -> str:
    """Cut a long list of symbols, as it would fill the words that get embedded."""
    words = listed.split()
    return listed if len(words) <= _LIST_WORDS else " ".join(["…", *words[-_LIST_WORDS // 2 :]])
