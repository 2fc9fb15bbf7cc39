"""Finds the blocks that name a district, and where the section that each of them would open ends."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from zoneclf.knowledge.symbols import ANY_SYMBOL, Fit, Listing, Symbols, shape
from zoneclf.knowledge.text import fold
from zoneclf.provisions.names import NameMatch, Names
from zoneclf.provisions.readers.blocks import Block
from zoneclf.provisions.records import District
from zoneclf.provisions.vocabulary import name_words, pattern

_HEAD = 400  # how far into a block a district may be named, in characters
_SECTOR = re.compile(r"(?<=\w)[a-z]+\d?$|(?<=\D)\d+$")  # what `UAb` and `WA2` add to their classes
_MOST_OPENINGS = 25  # of one district
_MOST_BLOCKS, _MOST_LOOSE_BLOCKS = 3000, 25  # in a section, and after a sentence that has no number or title


class Mention(NamedTuple):
    """How a block names one district: by its symbol, its name or both. `written` holds the symbols listed with it."""

    start: int
    end: int
    fit: Fit | None = None
    written: frozenset[str] = frozenset()
    is_loose: bool = False
    name: NameMatch | None = None

    @property
    def strength(self) -> float:
        """1 for the symbol or the whole name, 2 for both, and less for a part of either."""
        return (self.name.strength if self.name else 0) + (min(1, self.fit // Fit.REPREFIXED + 0.5) if self.fit else 0)


@dataclass(eq=False)
class Opening:
    """A block that may open a district's section, which then runs from block `start` up to block `end`."""

    district: District
    position: int
    mention: Mention
    start: int
    end: int
    features: dict[str, float] = field(default_factory=dict)


class Document:
    """A document's blocks, and the districts that each names."""

    def __init__(self, blocks: Sequence[Block], symbols: Symbols, districts: Sequence[District]) -> None:
        self.blocks, self.districts = blocks, districts
        self.mentions: list[dict[District, Mention]] = [{} for _ in blocks]
        self._repeats = Counter(block.words for block in blocks if block.is_heading)
        self._titled: set[str] = set()  # the shapes of the numbered symbols that stand in titles
        self._find_symbols(symbols)
        self._find_names()
        self._find_classes()

    def _find_symbols(self, symbols: Symbols) -> None:
        owners = defaultdict(list)
        for district in self.districts:
            owners[district.symbol].append(district)
        for block, mentions in zip(self.blocks, self.mentions, strict=True):
            listings = [Listing(0, 0, [marker.symbol]) for marker in block.markers if marker.symbol]
            listings += (each for each in symbols.listings(block.words[: 10 * _HEAD]) if each.start < _HEAD)
            for listing in listings:
                if block.is_title or listing.start == 0:
                    self._titled.update(shape(symbol) for symbol in listing.symbols if not symbol.isalpha())
                is_word = listing.start == 0 and re.match(r"[A-Z][a-z]+ [a-z]", block.words)  # `In` is not `IN`
                written = frozenset(_bare(listing.prefix + symbol) for symbol in listing.symbols)
                for symbol, fit in symbols.meanings(listing).items():
                    for district in owners[symbol] if fit == Fit.EXACT or not is_word else ():
                        if district not in mentions or (mentions[district].fit or 0) < min(fit, Fit.RESPELLED):
                            mentions[district] = Mention(listing.start, listing.end, fit, written, listing.loose)

    def _find_names(self) -> None:
        """Add the districts' names. A symbol that is a word serves as one, as does what a legend writes beside it."""
        given = {each: text for each in self.districts if (text := each.name or _as_name(each.symbol or ""))}
        legend = self._legend()
        given |= {each: name for each, name in self._spelled_out().items() if each not in given | legend}
        names = Names(legend | given)
        for block, mentions in zip(self.blocks, self.mentions, strict=True):
            found = names.find(block.words[:150], is_heading=block.is_title and block.words[-1:] != ":")
            whole = [name for each, name in found.items() if name.strength == 1 or each in mentions][:20]
            for district, name in found.items():
                is_anothers = name.strength < 1 and any(each.start <= name.start < each.end for each in whole)
                is_likely = not is_anothers and (name.share == 1 or name.start < 20 or block.is_heading)
                if district in mentions and district in given:
                    mentions[district] = mentions[district]._replace(name=name)
                elif is_likely if district in given else name.strength == 1 and block.is_heading:
                    mentions.setdefault(district, Mention(name.start, name.end, name=name))

    def _find_classes(self) -> None:
        """Let a title in the plural, such as `Residential Districts`, stand for the class of `R-1` and `R-2`."""
        members = defaultdict(list)
        for district in dict.fromkeys(one for mentions in self.mentions for one in mentions):
            if numbered := re.fullmatch(r"([A-Z]{1,3})[ -]?\d\w{0,2}", district.symbol or ""):
                members[numbered[1].lower()].append(district)
        for block, mentions in zip(self.blocks, self.mentions, strict=True):
            last = fold(block.words[-20:]).strip(" .").rpartition(" ")[2]
            is_plural = block.opens_section and last.endswith("s") and pattern("zone").fullmatch(last)
            if is_plural and block.length < 5 and not any(each.fit for each in mentions.values()):
                for district in members.get(_initials(name_words(block.words)), ()):
                    mentions.setdefault(district, Mention(0, len(block.words), Fit.CLASS))

    def _legend(self) -> dict[District, str]:
        """Give the first words that stand alone beside each symbol. Words that stand beside several are no name."""
        owners: dict[str, set[District]] = defaultdict(set)
        for block, mentions in zip(self.blocks, self.mentions, strict=True):
            for district, mention in mentions.items() if block.length < 10 else ():
                sides = block.words[: mention.start].strip(" \t(-–"), block.words[mention.end :].strip(" \t)-–:.;")
                if mention.fit == Fit.EXACT and not all(sides) and not re.search("[:\t]", "".join(sides)):
                    owners[" ".join(name_words("".join(sides)))].add(district)
        return {found.pop(): name for name, found in reversed(owners.items()) if len(found) == 1 and name}

    def _spelled_out(self) -> dict[District, str]:
        """Give the titles whose initials are symbols that the document never writes: `Lake Fairlee Area` for `LF`.

        One such title may be an accident, so a third of those symbols must have one.
        """
        written = {each for mentions in self.mentions for each, mention in mentions.items() if mention.fit == Fit.EXACT}
        unwritten = [each for each in self.districts if each.symbol and not each.name and each not in written]
        titles: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        for block in self.blocks if unwritten else ():
            if block.is_title and block.opens_section:
                words = name_words(re.split(r" [-–—] |[(:,\t]", block.words)[0])
                titles[_initials(words)].add(words)
        initials = ((each, _bare(each.symbol or "").lower()) for each in unwritten)
        found = {each: " ".join(*titles[key]) for each, key in initials if len(key) > 1 and len(titles[key]) == 1}
        return found if len(found) > max(2, len(unwritten) / 3) else {}

    def openings(self) -> dict[District, list[Opening]]:
        """Give each district's most promising openings, in the document's order."""
        places = defaultdict(list)
        for position, (block, mentions) in enumerate(zip(self.blocks, self.mentions, strict=True)):
            has_purpose = bool(mentions and pattern("purpose").search(fold(block.words[:200])))
            signs = block.is_heading + block.opens_section + block.line.prominent + has_purpose - 2 * block.in_report
            for district, mention in mentions.items():
                by_zone_word = pattern("zone").search(fold(block.words[max(0, mention.start - 12) : mention.end + 40]))
                promise = 2 * mention.strength + signs + (mention.start < 30) + bool(by_zone_word)
                places[district].append((-promise, position, mention))
        extent, openings = cache(self._extent), {}
        for district, found in places.items():
            titles = (n for _, n, each in found if self._is_title_of(n, each))
            if any(not block.is_heading for n in titles for block in self.blocks[n + 1 : n + 3]):
                found = [place for place in found if place[2].fit or place[2].strength > 0.7]  # a likeness is no match
            kept = sorted(place[1:] for place in sorted(found)[:_MOST_OPENINGS])
            own = [Opening(district, n, each, *extent(n, each.start, each.written)) for n, each in kept]
            own = [each for each in own if not self._is_only_symbols(each)]
            named = [n for _, n, each in found if each.fit != Fit.CLASS]
            if (district.symbol or "")[-1:].islower():  # `UAb` is a sector of `UA` only if the section on `UA` names it
                own = [each for each in own if any(each.position <= n < each.end for n in named)]
            # Where the numbered zones of a class have their own titles, one that is never named is not defined.
            if own and (named or shape(district.symbol or "") not in self._titled):
                openings[district] = own
        return openings

    def _is_only_symbols(self, opening: Opening) -> bool:
        """Tell whether a line of symbols has no text, or is the row of heads of a table that has lost its columns."""
        first, *rest = self.blocks[opening.position : min(opening.end, opening.position + 10)]
        if not first.is_symbols or opening.start < opening.position:
            return False
        is_heads = first.length > 2 and not re.search(r"\d", first.words)
        return not rest or (is_heads and all(each.is_title and not each.markers for each in rest))

    def _is_title_of(self, position: int, mention: Mention) -> bool:
        """Tell whether a block is a title with a district's very symbol, or a numbered one with its whole name."""
        block = self.blocks[position]
        is_named = mention.name is not None and mention.strength >= 1 and block.is_heading and block.opens_section
        return is_named or ((mention.fit or 0) > Fit.REPREFIXED and block.is_title)

    def _extent(self, position: int, offset: int, written: frozenset[str]) -> tuple[int, int]:
        """Start at the title above, and end at a sibling or where the numbering moves on to another subject."""
        blocks, first, start = self.blocks, self.blocks[position], position
        while start > max(0, position - 2) and self._heads_next(start - 1, self.mentions[position]):
            start -= 1
        # A numbered title covers the paragraphs after its first, unless it introduces a list.
        is_covered = blocks[start].markers and not (first.opens_section or blocks[start].words.endswith(":"))
        opened = start if is_covered else position
        reach = _MOST_BLOCKS if first.is_title or blocks[opened].markers else _MOST_LOOSE_BLOCKS
        limit = min(len(blocks), position + reach)
        # Numbered articles may run on under titles that have no number, so the first one does not end the section.
        is_entry = position > 0 and bool(self.mentions[position - 1]) and blocks[position - 1].is_title
        is_set_off = first.line.prominent or first.is_in_capitals
        is_short = (first.stands_out or first.length < 6) and not is_entry
        is_bare_title = (is_set_off or is_short) and not (first.markers or first.line.level or first.is_row)
        for end in range(position + 1, limit):
            block = blocks[end]
            is_first_part = is_bare_title and end < position + 3 and blocks[end - 1].is_title
            if is_first_part and not first.stands_out and block.is_title:  # the last entry in a list of districts
                is_first_part = not pattern("zone").search(fold(block.words))
            moves_on = min(block.closes, default=end) <= opened and not is_first_part
            is_same = written and any(each.written == written for each in self.mentions[end].values())
            is_subheading = block.is_labelled_purpose or (block.is_heading and self._repeats[block.words] > 2)
            if end == position + 1 and first.is_title and is_subheading and not self.mentions[end]:
                continue  # `Purpose` belongs to the title above it, whatever its number or level
            if is_same and first.is_title and block.is_heading and block.look == first.look:  # `Article UA 2`
                opened = end if moves_on else opened
            elif moves_on or block.line.level == 0 or self._is_sibling(position, end, offset, written):
                while end > position + 1 and self._heads_next(end - 1, self.mentions[end - 1]):
                    end -= 1
                return start, end
        return start, limit

    def _heads_next(self, position: int, districts: Container[District]) -> bool:
        """Tell whether a block is the title of the next, and of no district but these."""
        title, block = self.blocks[position : position + 2]
        is_sentence = title.words.endswith(".") and not (title.opens_section and title.length < 5)
        stands_out = (title.opens_section or title.stands_out) and not is_sentence
        is_anothers = any(each.strength >= 1 and one not in districts for one, each in self.mentions[position].items())
        is_peer = block.opens_section or position in block.closes or title.look == block.look
        return title.is_heading and stands_out and not (is_anothers or is_peer or title.line.level == 0)

    def _is_sibling(self, position: int, later: int, offset: int, written: frozenset[str]) -> bool:
        """Tell whether a later block opens another zone's section, even that of a zone that the map lacks."""
        first, second, block = self.blocks[position], self.blocks[position + 1], self.blocks[later]
        is_numbered = any(marker.style != "-" for marker in first.markers)
        if later > position + 3 and first.is_heading and block.text[:25] == second.text[:25]:
            return not first.markers  # the form that every section follows begins again
        if not (is_numbered or first.is_title) and (
            block.opens_section or (block.is_title and block.stands_out and not block.markers)
        ):
            return True  # a loose sentence does not reach past the next title
        if self._is_higher_title(position, later):
            return True
        if block.is_heading and self._repeats[block.words] > 2:  # a subheading of every section
            return False
        named = [(each.start, each.written) for each in self.mentions[later].values() if each.strength >= 1][:5]
        named += [(code.start(), frozenset([_bare(code[0])])) for code in any_symbols(block, block.words[:200])[:1]]
        forms = {form for _, codes in named[:1] for code in codes for form in (code, _SECTOR.sub("", code))}
        if written & forms and not block.opens_section:  # the zone itself, or a sector of it
            return False
        lead, leads = word_before(first.words, offset), {word_before(block.words, start) for start, _ in named}
        if (code := ANY_SYMBOL.match(first.words)) and code.end() < offset < code.end() + 5:
            lead = ""  # the name follows a symbol that the map does not give
        if block.look != first.look:
            is_lesser = not (first.line.level or (is_numbered and first.line.text != first.words))
            outranks = block.stands_out > first.stands_out and pattern("zone").search(fold(block.words[:100]))
            is_title = ("" in leads and block.line.prominent and not block.markers) or (block.is_title and outranks)
            return is_lesser and bool(is_title)
        these, those = (fold(each.words[:150]).split() for each in (first, block))
        if lead in leads or not (first.is_heading and block.is_heading):
            is_next_title = bool(named) and block.is_title and not (is_numbered or first.is_title)
            return lead in leads or is_next_title or (these[:3] == those[:3] and len(these) > 3)
        is_large = bool(first.line.level or (first.line.style and first.line.page))
        is_new_title = is_large and later > position + 1 and self._repeats[block.words] < 2
        shares_word = any(len(word) > 3 and word in those for word in these[:1] + these[-1:])
        is_named = any(each.strength >= 1 for each in self.mentions[later].values())
        heads_alike = second.opens_section and any(
            each.look == second.look for each in self.blocks[later + 1 : later + 2]
        )
        return not is_numbered and (is_named or heads_alike or shares_word or is_new_title or bool(first.markers))

    def _is_higher_title(self, position: int, later: int) -> bool:
        """Tell whether a numbered section follows a plain item of a list, of which it cannot be a part."""
        first, block = self.blocks[position], self.blocks[later]
        if not (block.is_title and block.markers and not block.markers[0].is_item) or first.opens_section:
            return False
        is_plain_item = first.markers and not (first.is_title and first.stands_out)
        return bool(is_plain_item and not block.markers[0].style.startswith(("dotted", "tab", "fig", "map")))


def any_symbols(block: Block, text: str) -> list[re.Match[str]]:
    """Find what looks like a symbol in a block's text. In a line of capitals, letters alone do not."""
    codes = (code for code in ANY_SYMBOL.finditer(text) if not pattern("zone").fullmatch(fold(code[0])))
    longest = 0 if block.length > 3 else 4  # but a short title may be `ZONE UA`
    return [code for code in codes if not (block.is_in_capitals and code[0].isalpha() and len(code[0]) > longest)]


def word_before(text: str, start: int) -> str:
    """Give the bracket or the stem of the word that stands before a place in a text."""
    before = text[max(0, start - 30) : start].rstrip(" \t\"“„«‘'")
    return "(" if before.endswith(("(", "[")) else fold("".join(re.findall(r"[^\W\d_]+", before)[-1:]))[:5]


def _initials(words: Sequence[str]) -> str:
    return "".join(word if word.isdecimal() else word[0] for word in words)


def _bare(symbol: str) -> str:
    return re.sub(r"\W", "", symbol)


def _as_name(symbol: str) -> str:
    return symbol if re.search(r"[^\W\d]{5}", symbol) else ""
