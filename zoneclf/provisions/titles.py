"""Reads what a paragraph is about: its title, and the symbols that it names rather than refers to."""

import re
from collections.abc import Sequence

from zoneclf.provisions.language import fold, pattern
from zoneclf.provisions.layout import Paragraph
from zoneclf.provisions.names import name_words
from zoneclf.provisions.symbols import Listing, shape

_ABBREVIATION = re.compile(r"[(“„\"]\s*[A-Z\d][A-Z\d/ .&-]{0,6}[)”“\"]|\b[A-Z]{1,4}-[A-Z\d]{1,2}\b|\(?§[^)]*\)?")
_SYMBOL_LIKE = re.compile(r"(?:[A-Z\d]{1,6}+[a-z]{0,2}+(?![a-zA-Z])[-–÷.,;/ ]{0,3}+){1,12}")
_ANY_SYMBOL = re.compile(r"\b(?![IVX]+\b)(?:\d*[A-Z]{2,4}[a-z]?\b|\d+[ .]?[A-Z]\b|[A-Z](?:-?\d|\b(?! [^\W\d])))")
_SUBJECT_WORDS = 12
_PREAMBLE_WORDS = 45


def without(text: str, listings: Sequence[Listing]) -> str:
    """Take symbols out of a text."""
    for listing in reversed(listings):
        text = f"{text[: listing.start]} {text[listing.end :]}"
    return text


def plain(title: str, listings: Sequence[Listing]) -> str:
    """Take symbols and citations out of a title, whether the map has them or not."""
    rest = _ABBREVIATION.sub(" ", without(title, listings))
    return rest if rest.upper() == rest else re.sub(r"\b(?![IVX]+\b)[A-Z]{2,4}(?: ?\d{1,2})?\b(?! [A-Z]{5})", " ", rest)


def repeats(first: Paragraph, listing: Listing, later: Paragraph) -> bool:
    """Tell whether a later paragraph opens with the same words as the first, but for another symbol."""
    frame = first.words[: listing.start]
    if not later.words.startswith(frame) or later.prominent != first.prominent:
        return False
    symbol = later.words[len(frame) :].partition(" ")[0].rstrip(":.")
    is_other = not later.words.startswith(first.words[: listing.end]) and looks_like_symbols(symbol)
    return is_other and (len(frame) > 10 or (symbol[0].isdigit() and listing.symbols[0][0].isdigit()))


def has_zone_word(text: str) -> bool:
    """Tell whether a text says `district`, `symbol` or the like."""
    return bool(pattern("zone", "symbol").search(fold(text)))


def says_purpose(text: str) -> bool:
    """Tell whether a text says `purpose` or the like, other than in announcing a symbol."""
    return bool(pattern("purpose").search(pattern("symbol").sub(" ", fold(text))))


def is_listed_purpose(item: Paragraph) -> bool:
    """Tell whether a paragraph is an item of a list such as `The purposes of the districts are:`."""
    lead_in = item.lead_in
    is_for_all = has_zone_word(lead_in) and not has_symbol(lead_in)
    return is_for_all and says_purpose(lead_in) and not pattern("detail").search(fold(lead_in))


def says_nothing(text: str) -> bool:
    """Tell whether a text holds only words such as `provisions for the zone marked`."""
    return not name_words(pattern("symbol").sub(" ", fold(text)))


def looks_like_symbols(text: str) -> bool:
    """Recognise a line of symbols that the map lacks."""
    is_short = bool(re.fullmatch(r"[A-Z]{1,4}(?:[/,-] ?[A-Z]{1,3})*[,;]?", text))
    return is_short or bool(_SYMBOL_LIKE.fullmatch(text) and re.search(r"\d", text) and re.search("[A-Z]", text))


def has_symbol(text: str) -> bool:
    """Tell whether a text seems to name a zone by a symbol, which the map may lack."""
    return bool(_ANY_SYMBOL.search(text))


def looks_like_district(title: str) -> bool:
    """Recognise the title of a district that the map lacks: `Lake District (L)`, `Zone UB`."""
    words = re.sub(r"\(.*?\)", "", title).split()
    if not 1 < len(words) <= 8 or not name_words(title) or pattern("rule", "reference").search(fold(title)):
        return False
    return any(pattern("zone").fullmatch(fold(word)) for word in words[-2 if looks_like_symbols(words[-1]) else -1 :])


def enumerates(paragraph: Paragraph, listings: Sequence[Listing]) -> bool:
    """Recognise a legend that runs on: `Village (V), Forest (F), Lake (L)`."""
    bracketed = (one for one in listings if 0 < one.start < 150 and paragraph.words[one.start - 1] == "(")
    return len({listing.symbols[0] for listing in bracketed}) > 2


def subject(paragraph: Paragraph) -> str:
    """Give a title that runs into its text: the words before the first stop, verb or new sentence."""
    head = " ".join(paragraph.folded.split(" ", _SUBJECT_WORDS)[:_SUBJECT_WORDS])
    words = paragraph.words
    ends = {
        stop.start()
        for stop in re.finditer(
            r"[.:;] |: ?$| [-–—] |(?<=[A-Z\d])[-–](?=[a-z]{4})|(?<=\)) [A-Z][a-z]", words[: len(head)]
        )
    }
    ends |= {verb.start() for verb in pattern("verb", "purpose", "rule").finditer(head)}
    ends |= {
        zone.end() for zone in pattern("zone").finditer(head) if re.match(r" [A-Z][a-z]+ [a-z]", words[zone.end() :])
    }
    for end in sorted(ends):
        is_cut_short = head[end : end + 1] == " " and pattern("zone").match(head, end + 1)
        if name_words(re.sub(r"\(.*\)$", "", head[:end])) and not is_cut_short:
            return "" if pattern("reference").search(head[:end]) else words[:end]
    return words[: len(head)] if head[:1].isdigit() else ""


def is_titled(paragraph: Paragraph, listing: Listing, title: str) -> bool:
    """Tell a symbol that a title is about from a word that looks like one, or a mention in passing."""
    before, after = paragraph.words[: listing.start], paragraph.words[listing.end :]
    written = paragraph.words[listing.start : listing.end]
    if listing.start >= len(title) or (len(written) == 1 and re.match(" [a-zà-ż]", after) and not before):
        return False
    if before.rstrip().endswith(("(", '"', "“", "„", "«")) and after.lstrip().startswith((")", '"', "”", "“", "»")):
        return len(name_words(before)) <= 6 and (len(written) > 1 or has_zone_word(title) or paragraph.is_heading)
    beside = has_zone_word(" ".join(before.rstrip(" :(").split()[-1:] + after.split()[:1]))
    is_word = len(written) > 2 or (len(written) == 2 and not before and re.match(" [a-zà-ż]", after))
    if written.istitle() and written.isalpha() and is_word and not beside:
        return False
    if says_nothing(before):
        return bool(len(written) > 1 or beside or re.match(r" ?(?:[-–—:(]|$)", after) or has_zone_word(title))
    is_last = not name_words(_ABBREVIATION.sub("", title[listing.end :]))
    if paragraph.stands_out and before.endswith(("- ", "– ", "— ", ": ")):
        return is_last
    if paragraph.is_heading and _is_announced(before):
        return is_last
    is_clear = paragraph.stands_out and (len(written) > 1 or has_zone_word(before))
    return is_last and len(name_words(before)) <= 3 and (beside or is_clear)


def _is_announced(before: str) -> bool:
    """Tell whether a title is about a zone, and goes on with `marked`: `Areas of housing, marked`."""
    words = fold(before).split()
    return bool(pattern("zone").match(" ".join(words)) and pattern("symbol").search(" ".join(words[-4:])))


def designated(paragraph: Paragraph, listings: Sequence[Listing], below: str) -> list[Listing]:
    """Give the symbols that a sentence announces, where provisions follow in it or in the paragraph `below`."""
    text = paragraph.folded
    if not listings:
        return []
    is_lead = paragraph.opens_section or not text[listings[-1].end :].strip(".")
    leads_in = text.endswith(":") or (is_lead and says_purpose(below[:30]))
    if not (
        leads_in or is_listed_purpose(paragraph) or pattern("purpose", "rule").search(text[: listings[0].end + 300])
    ):
        return []
    for first in listings:
        before, kind = text[: first.start].split(), shape(first.symbols[0])
        if len(before) > _PREAMBLE_WORDS or is_reference(paragraph, first):
            return []
        if has_zone_word(" ".join(before if "#" in kind else before[-2:])):
            stop = pattern("purpose", "rule", "reference").search(text, first.end)
            end = stop.start() if stop else len(text)
            return [one for one in listings if first.start <= one.start < end and shape(one.symbols[0]) == kind]
    return []


def is_reference(paragraph: Paragraph, listing: Listing) -> bool:
    """Tell whether a sentence speaks of a symbol's access, fees or neighbours before it says what the zone is for."""
    text = paragraph.folded[: listing.end + 60]
    reference, purpose = pattern("reference").search(text), pattern("purpose").search(text)
    if not reference:
        return False
    is_announced = reference.start() < listing.start and not (purpose and purpose.start() < reference.start())
    is_object = listing.start - 45 < reference.start() < listing.start
    return is_announced or is_object or not purpose or reference.start() < purpose.start()
