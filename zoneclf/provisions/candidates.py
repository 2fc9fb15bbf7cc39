"""Gives each opening its extent, and a score for how much it reads like a district's provisions."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from zoneclf.provisions import titles
from zoneclf.provisions.language import fold, pattern
from zoneclf.provisions.layout import Paragraph
from zoneclf.provisions.openings import Form, Opening
from zoneclf.provisions.records import District
from zoneclf.provisions.symbols import Listing, shape, unprefixed

_FORM_SCORES = {Form.HEADING: 0.45, Form.SUBJECT: 0.33, Form.SENTENCE: 0.28}
_FIRST_WORDS = 60
_DETAIL_WORDS = 6
_SYMBOL_ROW = re.compile(r"(?:[A-Z]{1,3}(?:-?\d{1,2})? ){3,}[A-Z]{1,3}(?:-?\d{1,2})?")  # cells that a PDF ran together
_MAX_PARAGRAPHS = 3000


@dataclass
class Candidate:
    """The paragraphs from an opening up to `end`, and their score from 0 to 1."""

    opening: Opening
    end: int
    score: float
    states_purpose: bool
    in_series: bool = False  # most districts have a passage that is set like this one


def find_candidates(body: Sequence[Paragraph], openings: Sequence[Opening]) -> list[Candidate]:
    """Give the openings of the map's districts that have provisions after them."""
    by_start = {opening.start: opening for opening in openings}
    candidates = []
    for before, opening in zip([None, *openings], openings, strict=False):
        if opening.fits:
            end = opening.last + 1 if before and _is_legend(body, before, opening) else _end(body, opening, by_start)
            if score := _score(body, opening, end):
                candidates.append(Candidate(opening, end, score, _states_purpose(body[opening.start : end], opening)))
    _favour_house_style(body, candidates)
    return candidates


def _style(body: Sequence[Paragraph], opening: Opening) -> Hashable:
    return opening.form, _look(body[opening.last])


def _look(paragraph: Paragraph) -> Hashable:
    return paragraph.prominent, *((marker.style, len(marker.number)) for marker in paragraph.markers[:1])


def _favour_house_style(body: Sequence[Paragraph], candidates: Sequence[Candidate]) -> None:
    """Favour the way in which a plan sets most of its districts. A faint line set otherwise is likely none."""
    users: dict[Hashable, set[frozenset[District]]] = defaultdict(set)
    for candidate in candidates:
        if candidate.score > 0.5:
            users[_style(body, candidate.opening)].add(frozenset(candidate.opening.fits))
    most = max(map(len, users.values()), default=1)
    for candidate in candidates:
        opening = candidate.opening
        peers = len(users[_style(body, opening)])
        is_faint = not body[opening.last].stands_out if opening.form is Form.HEADING else not opening.listings
        is_stray = most >= 3 and peers <= 1 and is_faint
        candidate.score += -0.15 if is_stray else 0.08 * peers / most
        candidate.in_series = peers >= max(2, 0.6 * most)


def _states_purpose(passage: Sequence[Paragraph], opening: Opening) -> bool:
    """Tell whether a passage starts by saying what the zone is for, or by describing it in prose."""
    start = [passage[0], *passage[max(1, opening.last - opening.start) :][:3]]
    words = " ".join(paragraph.folded for paragraph in start).split()[:_FIRST_WORDS]
    text = " ".join(words)
    is_prose = pattern("verb").search(text) and not pattern("rule").search(text) and sum(map(str.isalpha, words)) > 20
    return titles.says_purpose(text) or bool(is_prose) or _is_listed_purpose(passage[0], opening)


def _is_listed_purpose(first: Paragraph, opening: Opening) -> bool:
    return opening.form is not Form.HEADING and titles.is_listed_purpose(first)


def _is_legend(body: Sequence[Paragraph], before: Opening, opening: Opening) -> bool:
    """Tell whether an opening is a line of a list of districts, so that what follows the list is not its own."""
    above, own = body[before.last], body[opening.last]
    between = body[before.last + 1 : min(opening.start, before.last + 5)]
    if opening.stack or len(between) > (0 if own.stands_out else 3) or before.fits.keys() & opening.fits.keys():
        return False
    is_list = all(line.is_heading and _look(line) == _look(own) for line in (above, *between, own))
    return is_list and (bool(before.fits) or not own.stands_out)


def _end(body: Sequence[Paragraph], opening: Opening, openings: dict[int, Opening]) -> int:
    first = body[opening.start]
    stands_above_number = not first.markers and first.is_heading and not opening.stack
    anchor = opening.last + 1 if stands_above_number else opening.start
    level = (first.level or 0) if opening.form is Form.HEADING and not opening.stack else first.level or 9
    limit = min(len(body), opening.last + _MAX_PARAGRAPHS)
    for position in range(opening.last + 1, limit):
        paragraph, other = body[position], openings.get(position)
        if other and _goes_on(opening, other):
            continue
        is_same = other is not None and bool(other.fits.keys() & opening.fits.keys())
        if opening.listings and not is_same and titles.repeats(body[opening.last], opening.listings[0], paragraph):
            return position
        moves_on = position > anchor and paragraph.closes is not None and paragraph.closes <= anchor
        if moves_on and (paragraph.opens_section or not _is_field(body, opening, paragraph)):
            return position
        if opening.form is not Form.HEADING and _leaves_list(first, paragraph):
            return position
        if (paragraph.level and paragraph.level <= level) or (other and _outranks(body, other, opening)):
            return position
    return limit


def _is_field(body: Sequence[Paragraph], opening: Opening, item: Paragraph) -> bool:
    """Tell whether a later item of the opening's own list still speaks of its zone, as the fields of a card do."""
    first, above = body[opening.start], body[max(opening.start - 1, 0)]
    if first.opens_section:
        return not _is_next_part(item, first)
    is_first_item = bool(first.markers) and first.markers[0].number == (1,) and item.markers[0].kind == "item"
    is_titled = above.opens_section and above.is_heading and not above.words.endswith(":")
    by_symbol = all("name" not in fit.matched_by for fit in opening.fits.values())
    return is_first_item and is_titled and by_symbol and not titles.has_symbol(item.words[:200])


def _leaves_list(first: Paragraph, later: Paragraph) -> bool:
    """Tell whether a section starts after an item of a list. `2.1` may still be a part of the item `2.`."""
    if not (first.markers and later.markers) or first.opens_section or later.markers[0].kind != "section":
        return False
    return first.markers[0].style != "1." or later.markers[0].number[:1] != first.markers[0].number


def _is_next_part(paragraph: Paragraph, first: Paragraph) -> bool:
    """Tell whether a `2.` follows a `1.4`."""
    number = first.markers[0].number if first.markers else ()
    return len(number) > 1 and paragraph.markers[0].number == (number[0] + 1,) and paragraph.is_heading


def _goes_on(opening: Opening, other: Opening) -> bool:
    """Tell whether a later opening only takes up the same districts again, as a table does on its next page."""
    is_same = other.fits.keys() == opening.fits.keys() and other.prefixes <= opening.prefixes
    return is_same and other.form <= opening.form and not (other.stack and opening.stack)


def _outranks(body: Sequence[Paragraph], other: Opening, opening: Opening) -> bool:
    """Tell whether a later opening ranks at least with this one, and so ends it."""
    first, later = body[opening.start], body[other.start]
    if other.stack and (opening.stack or not other.listings):
        return bool(opening.stack)
    if other.fits.keys() & opening.fits.keys():
        has_purpose = _states_purpose(body[other.start : other.last + 2], other)
        return other.form > opening.form and (
            has_purpose or not _states_purpose(body[opening.start : other.start], opening)
        )
    if not other.listings and not other.fits:
        is_heading = other.form is Form.HEADING and later.stands_out
        return not first.opens_section and (is_heading or _style(body, other) == _style(body, opening))
    if first.opens_section and not later.opens_section and opening.form is Form.HEADING and not opening.stack:
        return False
    return other.form >= opening.form or (later.opens_section and not first.opens_section)


def _score(body: Sequence[Paragraph], opening: Opening, end: int) -> float:
    """Add up the form of the opening, the length of what follows, and words that say what the zone is for."""
    own = body[opening.last]
    said = own.words[max((listing.end for listing in opening.listings), default=0) :]
    defines = bool(opening.listings) and _defines(own, opening.listings[0], said)
    is_listed = _is_listed_purpose(own, opening)
    words = [] if own.is_heading and not defines else (own.words if is_listed else said).split()
    words += " ".join(paragraph.text for paragraph in body[opening.last + 1 : end][:_FIRST_WORDS]).split()
    words = words[:_FIRST_WORDS]
    start = fold(" ".join([own.words[:300], *words]))
    has_purpose = titles.says_purpose(start) or is_listed
    least_words = 2 if defines or opening.stack or (has_purpose and own.is_heading) else 8 if own.is_heading else 4
    if len(words) < least_words and not (words and own.stands_out):
        return 0.0
    is_legend = defines and end == opening.last + 1
    score = _FORM_SCORES[Form.SUBJECT if is_legend else opening.form] + 0.15 * len(words) / _FIRST_WORDS
    is_lone = end == opening.last + 1 or not (own.opens_section or own.words.endswith(":"))
    if opening.form is not Form.HEADING and is_lone and _is_detail(own, opening, defines=defines):
        return 0.0
    score += 0.25 if has_purpose else 0.1 if defines or pattern("rule").search(start) else 0
    score += 0.07 * body[opening.start].opens_section
    if opening.form is Form.SENTENCE and len(_kinds(opening)) > 2:  # a general rule for zones of many kinds
        score -= 0.15
    return score - 0.3 * (not has_purpose and _heads_columns(body, opening, words))


def _is_detail(sentence: Paragraph, opening: Opening, *, defines: bool) -> bool:
    """Tell whether a lone sentence, or the list that it is in, is only about a height, a fee or the like."""
    named = max((listing.end for listing in opening.listings), default=len(opening.title))
    detail = pattern("detail").search(sentence.folded, named)
    if detail and not defines and sentence.folded.count(" ", named, detail.start()) <= _DETAIL_WORDS:
        return not titles.says_purpose(sentence.words[: detail.start()])
    lead_in = sentence.lead_in
    return bool(pattern("detail").search(fold(lead_in))) and not titles.says_purpose(f"{lead_in} {sentence.words}")


def _defines(paragraph: Paragraph, listing: Listing, said: str) -> bool:
    """Tell whether a description, not just a name, follows the symbol: `1MN - housing`."""
    after_dash = re.match(r" ?[-–—:] ?(\w)", said)
    leads = listing.start == 0 and paragraph.words[:1].isdigit() and bool(said.strip(" ,;:"))
    return leads or bool(after_dash and after_dash[1].islower())


def _kinds(opening: Opening) -> set[str]:
    return {shape(unprefixed(symbol)) for listing in opening.listings for symbol in listing.symbols}


def _heads_columns(body: Sequence[Paragraph], opening: Opening, words: Sequence[str]) -> bool:
    """Tell whether symbols head the columns of a table of uses or figures, which belongs to none of them."""
    has_cells = all(cell.is_heading for cell in body[opening.last + 1 : opening.last + 3])
    is_row = has_cells and bool(opening.stack) and sum(not kind.startswith("#") for kind in _kinds(opening)) > 2
    is_row |= bool(_SYMBOL_ROW.fullmatch(body[opening.last].words))
    return is_row or sum(len(word) > 3 for word in words) < 0.3 * len(words) - 2
