"""Describes each opening by named features. Their weights are fitted, and lie in ranker.toml."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain, islice

from zoneclf.knowledge import glance
from zoneclf.knowledge.symbols import ANY_SYMBOL, Fit, shape
from zoneclf.knowledge.text import fold
from zoneclf.provisions.records import District
from zoneclf.provisions.sections import Document, Opening, any_symbols, word_before
from zoneclf.provisions.vocabulary import name_words, pattern

Openings = Mapping[District, Sequence[Opening]]
Features = dict[str, float]

_WORDS_READ = 150


def describe(document: Document, openings: Openings) -> None:
    """Give each opening the features that need no knowledge of the other districts' choices."""
    wording, every = cache(lambda *extent: _wording(document, *extent)), list(chain.from_iterable(openings.values()))
    for each, meaning in zip(every, _meanings(document, every), strict=True):
        each.features = _naming(document, each) | wording(each.start, each.position, each.end) | meaning
    for found in openings.values():
        titles = [each for each in found if each.features["heading"] and each.mention.strength >= 0.5]
        told = [each for each in found if not (each.features["bare"] or _is_in_passing(document, each))]
        strongest = max((each.mention.strength for each in told), default=0)
        is_named = any((each.mention.fit or 0) > Fit.CLASS for each in told)
        earlier = 0.0
        for opening in found:  # a plan says what a zone is for before it rules on details or gives its reasons
            opening.features["stated_before"] = math.log1p(earlier) * (not opening.features["title"])
            earlier += opening.features["names_use"] * (not opening.features["bare"] and not opening.features["class"])
            opening.features["aside_only"] = opening.features["aside"] * (1 - opening.features["names_use"])
            opening.features["weaker"] = max(0, strongest - opening.mention.strength)
            opening.features["class_of_named"] = opening.features["class"] and is_named
            opening.features["within_own"] = any(each.position < opening.position < each.end for each in titles)
    for family in _families(document, every):
        districts, positions = len({each.district for each in family}), len({each.position for each in family})
        outer = [each for each in family if not each.features["within_own"]] or family
        shared = {
            "family_coverage": (min(districts, positions) - 1) / max(1, len(document.districts) - 1),
            "family_repeats": math.log(max(1, len(outer) / districts)),
        }
        for name in ("purpose", "names_use"):  # a mean that shrinks towards a half
            shared[f"family_{name}"] = (sum(each.features[name] for each in outer) + 1) / (len(outer) + 2)
        for opening in family:
            opening.features |= shared


def describe_jointly(document: Document, belief: Mapping[Opening, float]) -> None:
    """Add how each opening fits with the other districts' choices, whose probabilities `belief` holds."""
    strongest, placed = 0.0, sum(belief.values())
    for family in _families(document, belief):
        mass: dict[District | int, float] = defaultdict(float)
        for each in family:
            mass[each.district] += belief[each]
            mass[each.position] += belief[each]
        total, districts = sum(belief[each] for each in family), len({each.district for each in family})
        for each in family:
            # How often this pattern wins for other districts in other places, and its share of all the passages.
            others = max(0, total - mass[each.district] - mass[each.position] + belief[each])
            each.features |= {"support": others / districts, "share": others / (placed + 1)}
            strongest = max(strongest, each.features["support"])
    likely = [each for each, probability in belief.items() if probability > 0.5]
    own_sections = Counter(shape(each.district.symbol or "") for each in likely if not each.features["class"])
    for each in belief:
        each.features["off_pattern"] = max(0, strongest - each.features["support"]) ** 2
        each.features["class_of_titled"] = each.features["class"] and shape(each.district.symbol or "") in own_sections


def _is_in_passing(document: Document, opening: Opening) -> bool:
    """Tell whether a district is only named in a side rule or a table of figures."""
    signs = opening.features
    is_figures = document.blocks[opening.position].is_row and (signs["column_heads"] or signs["figures"] > 0.3)
    return bool(is_figures or (not signs["heading"] and (signs["aside"] or signs["aside_above"])))


def _families(document: Document, openings: Iterable[Opening]) -> Iterable[list[Opening]]:
    """Group the openings that look alike: the document's own patterns."""
    families = defaultdict(list)
    for opening in openings:
        block, start = document.blocks[opening.position], opening.mention.start
        place = block.is_heading or start < 60 or word_before(block.words, start)
        families[block.look, opening.features["heading"], place].append(opening)
    return families.values()


def _meanings(document: Document, openings: Sequence[Opening]) -> list[Features]:
    """Tell whether each section begins by stating a land use, and whether the district's name says another."""
    texts = []
    for each in openings:
        block, mention = document.blocks[each.position], each.mention
        called = len(block.words[: mention.end].split()) if mention.start < 10 else 0
        skipped = block.length if block.is_heading and each.end > each.position + 1 else called
        texts += [" ".join(_first_words(document, each.position, each.end)[skipped:][:40]), each.district.name or ""]
    rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    if not rows:
        return []
    reading = glance(list(rows))
    names_use, roots = reading.names_use.tolist(), reading.uses**0.5
    pairs = ((rows[text], rows[name]) for text, name in zip(texts[::2], texts[1::2], strict=True))
    return [  # the product of the roots is the Bhattacharyya coefficient
        {"names_use": names_use[a], "disagrees": math.sqrt(names_use[a] * names_use[b]) - float(roots[a] @ roots[b])}
        for a, b in pairs
    ]


def _naming(document: Document, opening: Opening) -> Features:
    """Tell how surely the block names this district, and not another."""
    block, mention, symbol = document.blocks[opening.position], opening.mention, opening.district.symbol or ""
    start, end, fit, written, is_loose, name = mention
    others = [(opening.district, mention), *islice(document.mentions[opening.position].items(), 50)]
    before, after, alone = block.words[:start], block.words[end : end + 150], None if fit else name
    is_bracketed = bool(fit and re.search(r"[(\[“\"„«‘'] ?$", before) and re.match(r" ?[)\]”\"“»’']", after))
    by_zone_word = bool(pattern("zone").search(fold(" ".join(before.split()[-1:] + after.split()[:1]))))
    is_set_off = re.search(r"(?:^|[-–:\t]) ?$", before) and re.match(r"\t| ?[-–—:.,(]| [A-ZÀ-Ž]|$", after)
    is_plain = not name and re.fullmatch(r"\d+|[^\W\d][a-z]*", block.words[start:end])
    codes = {shape(code[0]) for code in any_symbols(block, f"{before} {after[:40]}")}
    kinds = {
        shape(other.symbol or other.name or "")
        for other, each in others
        if each.strength >= 1 and (each.fit or each.start < end + 9)
    }
    first = min((each.name or each).start for _, each in others if each.strength >= mention.strength)
    following = document.mentions[opening.position + 1 : min(opening.end, opening.position + 4)]
    # A title that lists several subjects, as in `Uses, Height and Setbacks`, is judged by its first.
    subject = after.partition(",")[0].split()[:18] if block.is_title else after.split()[:4]
    return {
        "symbol": bool(fit),
        "respelled": fit == Fit.RESPELLED and re.sub(r"\W", "", symbol) not in written,
        "reprefixed": fit == Fit.REPREFIXED,
        "class": fit == Fit.CLASS,
        "loose": is_loose and not name,
        "plain_in_sentence": bool(is_plain and not (is_bracketed or by_zone_word or is_set_off)),
        "symbol_with_other_name": bool(opening.district.name and not name and block.is_heading and block.length > 3),
        "name": name.share if name else 0,
        "name_lacks_words": 1 - alone.share if alone else 0,
        "name_has_extra": min(2, alone.extra) if alone else 0,
        "name_with_other_symbol": bool(alone and symbol and block.is_heading and codes),
        "name_lowercase": bool(
            alone and block.words[start].islower() and not pattern("zone").search(fold(before[-12:]))
        ),
        "title_says_more": bool(
            alone and (alone.extra or (block.is_heading and name_words(before + after.partition("(")[0])))
        ),
        "aside": bool(pattern("aside").search(fold(f"{before[-120:]} {' '.join(subject)}"))),
        "bracketed": is_bracketed,
        "by_zone_word": by_zone_word,
        "offset": math.log1p(len(block.words[: min(start, first)].rpartition("\t")[2].split())),
        "later_sentence": bool(re.search(r"[^\W\d]{4}[.;] ", block.words[: min(start, first)])),
        "kinds_listed": math.log(max(len(kinds), len(codes | {shape(symbol)}))),
        "named_again": any(opening.district in each for each in following),
    }


def _wording(document: Document, start: int, position: int, end: int) -> Features:
    """Tell how the block is set, and what its section reads like."""
    block, words = document.blocks[position], _first_words(document, position, end)
    body, last = words[block.length * block.is_title :], document.blocks[position - 1]
    parent = block.parent if block.markers or not block.is_title else None  # a title need not belong to the open list
    lead_in = parent + 1 if parent is not None and document.blocks[parent + 1].words.endswith(":") else None
    above = (document.blocks[n].words for n in (parent, lead_in, *range(start, position)) if n is not None)
    context = fold(" ".join(f"{each[:100]} {each[-100:]}" for each in above))
    at_once = " ".join(words[: block.length + 12]) if block.is_heading else block.words[:250]
    follows_peer = position and last.is_title and last.look == block.look and not block.is_row
    is_entry = last.markers or document.mentions[position - 1] or any_symbols(last, last.words[:200])
    return {
        "heading": block.is_heading and not block.is_row,
        "title": block.is_heading and (block.stands_out or block.opens_section),
        "prominent": block.line.prominent,
        "numbered_section": block.opens_section,
        "leads_section": not block.is_heading and (start < position or block.opens_section),
        "column_heads": sum(bool(ANY_SYMBOL.fullmatch(cell)) for cell in block.words[:200].split("\t")) > 1,
        "ends_list": bool(follows_peer and is_entry and block.is_title and block.words[-1:] != ":" and body),
        "in_report": block.in_report,
        "bare": len(body) < 2 + (end == position + 1) and len(words) < 12,
        "length": math.log1p(min(len(body), _WORDS_READ)),
        "purpose": bool(pattern("purpose").search(fold(" ".join(words[:50])))),
        "purpose_at_once": bool(pattern("purpose").search(fold(at_once))),
        "purpose_above": bool(pattern("purpose").search(context)),
        "aside_above": bool(pattern("aside").search(context)),
        "figures": sum(word[0].isdecimal() for word in body[:50]) / max(1, len(body[:50])),
    }


def _first_words(document: Document, position: int, end: int) -> list[str]:
    first = document.blocks[position]
    words = chain.from_iterable(document.blocks[n].words[:5000].split() for n in range(position, end))
    return list(islice(words, _WORDS_READ + first.length * first.is_heading))
