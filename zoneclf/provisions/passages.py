"""Chooses each district's passage among the sections that may be its own."""

import math
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from zoneclf.knowledge.symbols import Fit, Symbols
from zoneclf.provisions import features
from zoneclf.provisions.files import MAX_TEXT_CHARACTERS
from zoneclf.provisions.readers.blocks import read_blocks
from zoneclf.provisions.readers.furniture import without_furniture
from zoneclf.provisions.readers.misreadings import with_symbols_restored
from zoneclf.provisions.readers.use_tables import without_use_tables
from zoneclf.provisions.records import District, Line, Passage
from zoneclf.provisions.sections import Document, Opening

WEIGHTS = Path(__file__).with_name("ranker.toml")
LEAST_CONFIDENCE = 0.5
_LEAST_MARGIN = 0.1  # over the likeliest section that is left out
_CLOSE_SECOND = 0.2  # the probability at which a second titled section joins the first
_SHORT_WORDS = 120  # the most words in a statement of purpose
_LEAD_WORDS = 60  # within which a passage should come to its purpose
_LEAST_COVERAGE = 0.25  # the share of the other districts that a series of sections must also have
_SIGNS_OF_ANOTHER_SUBJECT = ("bare", "aside", "ends_list", "in_report", "name_has_extra")
_SIGNS_OF_ANOTHER_ZONE = ("class", "reprefixed", "name_lacks_words", "name_lowercase")

Beliefs = Mapping[Opening, float]


def find_passages(name: str, lines: Sequence[Line], districts: Iterable[District]) -> dict[District, Passage]:
    """Give the passage of each district that more likely than not has one in the document of that name."""
    districts = list(districts)
    symbols = Symbols(district.symbol for district in districts if district.symbol)
    lines = with_symbols_restored(lines, (district.symbol for district in districts if district.symbol))
    lines, uses = without_use_tables(without_furniture(lines), symbols, districts)
    document = Document(read_blocks(lines, symbols), symbols, districts)
    features.describe(document, openings := document.openings())
    features.describe_jointly(document, alone := beliefs(openings, _weights()["alone"]))
    belief = beliefs(openings, _weights()["jointly"])
    chosen = {}
    for district, found in openings.items():
        parts = _parts(document, found, belief, alone)
        parts = _earlier_part(found, parts, alone) + parts
        left_out = [each for each in found if not any(part.start <= each.position < part.end for part in parts)]
        # An entry in a list of districts is no rival to a section that has a text.
        has_text = not any(part.features["bare"] for part in parts)
        rivals = [belief[each] for each in left_out if not (has_text and each.features["bare"])]
        own, none = sum(belief[each] for each in found if each not in left_out), 1 - sum(map(belief.__getitem__, found))
        confidence = own / (own + none + sum(rivals))
        if confidence >= LEAST_CONFIDENCE and own >= max(rivals, default=0) + _LEAST_MARGIN:
            chosen[district] = parts, round(confidence, 3)
    taken = {part.start: part for parts, _ in chosen.values() for part in parts}
    passages = {}
    for district, (parts, confidence) in chosen.items():
        text = " ".join([*(_text(document, part, taken) for part in parts), "; ".join(uses.get(district, []))]).strip()
        if not re.search(r"[^\W\d_]{3}", text):  # nothing but symbols
            continue
        page, section = document.blocks[parts[0].start].line.page, document.blocks[parts[0].position].section
        fit, by_name = parts[0].mention.fit, parts[0].mention.name
        how = "name" if not fit else "symbol and name" if by_name else "class" if fit == Fit.CLASS else "symbol"
        passages[district] = Passage(text[:MAX_TEXT_CHARACTERS], name, page, section, how, confidence)
    return passages


def beliefs(openings: features.Openings, weights: Mapping[str, float]) -> dict[Opening, float]:
    """Give each opening's probability, by a softmax over a district's openings and over its having none."""
    belief: dict[Opening, float] = {}
    for found in openings.values():
        terms = ((weights.get(name, 0) * value for name, value in each.features.items()) for each in found)
        odds = [math.exp(weights["bias"] + sum(each)) for each in terms]
        belief.update(zip(found, (value / (1 + sum(odds)) for value in odds), strict=True))
    return belief


@cache
def _weights() -> dict[str, dict[str, float]]:
    return tomllib.loads(WEIGHTS.read_text(encoding="utf-8"))


def _parts(document: Document, found: Sequence[Opening], belief: Beliefs, alone: Beliefs) -> list[Opening]:
    """Give the likeliest section and what completes it, the purpose first.

    Many plans state all purposes in one place and all rules in another. A second part must be one that the ranker
    would choose if it stood alone, and not a sibling of the first, which is another zone's.
    """

    def length(start: int, end: int) -> int:
        return sum(block.length for block in document.blocks[start : min(end, start + _SHORT_WORDS)])

    def states_purpose(each: Opening) -> float:
        signs = (each.features[name] for name in ("names_use", "purpose_at_once", "purpose_above"))
        return sum(signs) * (5 < length(each.start, each.end) <= _SHORT_WORDS)

    best, none = max(found, key=belief.__getitem__), 1 - sum(alone[each] for each in found)
    plausible = [
        each
        for each in found
        if alone[each] > none
        and each.mention.strength >= min(1, best.mention.strength)
        and (
            each.mention.fit
            or each.mention.strength >= max(one.strength for one in document.mentions[each.position].values())
        )
        and each.features["kinds_listed"] <= best.features["kinds_listed"]
        and not any(each.features[name] for name in _SIGNS_OF_ANOTHER_SUBJECT)
        and (each.features["purpose_above"] or not each.features["title_says_more"])
    ]
    titles = (each for each in plausible if each.position < best.position < each.end)
    best = next((each for each in titles if length(each.position + 1, best.position) < 30), best)
    statements, sections = [], []
    for each in sorted(plausible, key=lambda each: -alone[each]):
        is_alike = document.blocks[each.position].look == document.blocks[best.position].look
        is_sibling = is_alike and (each.features["title"] or (each.mention.fit or 0) < Fit.RESPELLED)
        if is_sibling or (each.start < best.end and best.start < each.end):
            continue
        if not best.features["title"] and (each.features["title"] or each.features["numbered_section"]):
            sections.append(each)
        elif each.features["title"] and each.features["family_coverage"] >= 0.5 and belief[each] > _CLOSE_SECOND:
            sections.append(each)  # both titles are the district's own, each in a series of its kind
        elif states_purpose(each) > 0.5 + each.features["aside_above"] and not best.features["title"]:
            statements.append(each)
        elif states_purpose(each) > 0.9 and each.features["family_coverage"] >= 0.5:
            is_prose = any(
                not block.is_heading and "." in block.words for block in document.blocks[each.position : each.end][:2]
            )
            statements += [each] * (is_prose and not document.blocks[each.position].is_row)
    parts = [best, *sections[:1]]
    for each in statements:
        if len(parts) < 3 - (best.features["title"] and not sections) and all(
            each.end <= part.start or part.end <= each.start for part in parts
        ):
            parts.append(each)
    zones = (
        each
        for each in found
        if each.features["class"] and each.features["title"] and each.position < best.position < each.end
    )
    if (best.district.symbol or "")[-1:].islower() and (zone := next(zones, None)):  # a sector shares its zone's rules
        parts = [*(part for part in parts if states_purpose(part) >= 1), zone]
    if all(each.features["title"] and each.features["numbered_section"] for each in parts):
        return sorted(parts, key=lambda each: (not each.features["purpose_at_once"], each.start))
    return sorted(parts, key=lambda each: (not states_purpose(each), each.features["title"], each.end - each.start))


def _earlier_part(found: Sequence[Opening], parts: Sequence[Opening], alone: Beliefs) -> list[Opening]:
    """Give the section that introduces a district, where the chosen ones state no purpose and only come back to it.

    A bylaw may go through its districts several times: for their purposes, their uses and their dimensions.
    """
    if any(part.features["purpose_at_once"] for part in parts):
        return []
    first, none = min(part.start for part in parts), 1 - sum(alone[each] for each in found)

    def introduces(signs: Mapping[str, float]) -> bool:
        is_described = signs["symbol"] and signs["offset"] < 1 and signs["names_use"] > 0.5
        cues = bool(signs["title"]) + bool((signs["purpose_at_once"] and signs["offset"] < 2) or is_described)
        is_in_series = signs["family_coverage"] >= _LEAST_COVERAGE
        return cues + is_in_series > 1 and not any(
            signs[name] for name in _SIGNS_OF_ANOTHER_SUBJECT + _SIGNS_OF_ANOTHER_ZONE
        )

    earlier = [each for each in found if each.end <= first and alone[each] > none and introduces(each.features)]
    return sorted(earlier, key=alone.__getitem__)[-1:]


def _text(document: Document, part: Opening, taken: Mapping[int, Opening]) -> str:
    """Give a section's words, without the sections of other districts that lie within it."""
    texts, position = [], part.start
    while position < part.end:
        other, block = taken.get(position), document.blocks[position]
        if other and position > part.position and part.district not in document.mentions[other.position]:
            position = other.end
            continue
        listed = block.words[part.mention.start : part.mention.end] if position == part.position else ""
        # A long list of symbols would push the purpose out of the first words.
        short = " ".join([*listed.split()[:4], "…", *listed.split()[4:][-4:]]) if len(listed) > 100 else listed
        texts.append((block, block.text.replace(listed, short).split()))
        position += 1
    labels = (n for n, (block, _) in enumerate(texts[:30]) if block.is_labelled_purpose)
    label = 0 if part.features["purpose_at_once"] else next(labels, 0)
    if sum(len(words) for _, words in texts[:label]) > _LEAD_WORDS:  # a preamble goes after the purpose
        end = label + 1 + texts[label][0].is_title
        texts = [*texts[label:end], *texts[:label], *texts[end:]]
    return " ".join(word for _, words in texts for word in words)
