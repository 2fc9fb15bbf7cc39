"""What is known of a scheme's classes before any zone has a label: their words, symbols and descriptions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from zoneclf.knowledge.schemes.hilucs import lineage, number_of
from zoneclf.knowledge.schemes.language import Evidence, Language, Stems, fold, letter_runs, shipped_languages
from zoneclf.knowledge.schemes.loading import load_scheme
from zoneclf.knowledge.schemes.scheme import Scheme, ZoneClass

Shares = dict[int, float]  # by class index
Reading = tuple[int | None, Evidence]  # a text's language, if its words show it, and the uses that it names

LANGUAGE_WORDS = 25  # enough to tell a text's language
CODE_LENGTH = 3  # a class name this short describes nothing
MIXED_GROUPS = ("1", "6")  # the uses in these HILUCS groups are not alike
CACHED_WORDS = 200_000


class Knowledge:
    """Reads texts and symbols as evidence for the classes of one scheme."""

    def __init__(self, scheme: Scheme, languages: Mapping[str, Any] | None = None) -> None:
        """Join the scheme to language files, by default those that ship."""
        self.scheme = scheme
        self.definitions = shipped_languages() if languages is None else languages
        own_words = {_key(index): entry.words for index, entry in enumerate(scheme.entries)}
        self.languages = [Language(definition, own_words) for definition in self.definitions.values()]
        self._own_symbols = {
            _code(symbol): index for index, entry in enumerate(scheme.entries) for symbol in entry.symbols
        }
        self._stems = lru_cache(CACHED_WORDS)(self._look_up)
        self._profiles = [self._profile(entry) for entry in scheme.entries]
        self.classes_of = lru_cache(None)(self._classes_of)

    def descriptions(self) -> list[tuple[str, Shares]]:
        """List the phrases to compare a text with, each with the classes that it describes.

        Some describe none: a text that is nearest to those is about something else.
        """
        own = [
            (text, {index: 1.0})
            for index, entry in enumerate(self.scheme.entries)
            for text in entry.descriptions or ([] if entry.hilucs or len(entry.name) <= CODE_LENGTH else [entry.name])
        ]
        uses = {text: number_of(use.name) or "" for use in load_scheme("hilucs").entries for text in use.descriptions}
        for definition in self.definitions.values():
            uses |= {text: use for use, text in definition["descriptions"].items()}
        phrases = {text: self.classes_of(use) for text, use in uses.items()} | dict(own)
        return list(phrases.items()) if any(phrases.values()) else []

    def read_text(self, text: str) -> Reading:
        """Read a text in the language that most of its first words belong to."""
        words = [found for token in text.split() for found in self._stems(token)]
        votes = [sum(column) for column in zip(*(word_votes for _, word_votes in words[:LANGUAGE_WORDS]), strict=True)]
        if not any(votes):
            return None, {}
        language = votes.index(max(votes))
        uses = self.languages[language].read_text([own for stems, _ in words if (own := stems[language]) is not None])
        return (language if votes.count(max(votes)) == 1 else None), uses

    def read_symbol(self, symbol: str, language: int | None) -> Evidence:
        """Give the uses that a symbol stands for, in the user's scheme or else in the conventions of a language."""
        for code in (_code(symbol), *letter_runs(symbol.casefold())):
            if code in self._own_symbols:
                return {_key(self._own_symbols[code]): 1.0}
        return {} if language is None else self.languages[language].read_symbol(symbol)

    def likeliest_language(self, texts: Iterable[int | None], symbols: Sequence[str]) -> int | None:
        """Choose the language of most texts. Where none shows one, choose the conventions that explain most symbols."""
        if spoken := Counter(language for language in texts if language is not None):
            return max(sorted(spoken), key=spoken.__getitem__)
        explained = [
            sum(min(1, sum(language.read_symbol(symbol).values())) for symbol in symbols) for language in self.languages
        ]
        return explained.index(max(explained)) if max(explained) > len(symbols) / 2 else None

    def shares(self, uses: Evidence) -> Shares:
        """Turn evidence for uses into evidence for classes, of at most 1 in all.

        A general word supports the more exact ones beside it: "industry, a sawmill" is all for the sawmill.
        """
        shares: Shares = {}
        total = max(1.0, sum(uses.values()))
        for use, weight in uses.items():
            exact = {other: said for other, said in uses.items() if other.startswith(f"{use}_")}
            exact = {other: said for other, said in exact.items() if said >= weight / 4 and self._refines(other, use)}
            for meant, said in (exact or {use: 1.0}).items():
                for index, share in self.classes_of(meant).items():
                    shares[index] = shares.get(index, 0) + weight / total * share * said / (sum(exact.values()) or 1)
        return shares

    def _refines(self, exact: str, general: str) -> bool:
        """Tell whether the scheme has both uses in one line of descent. `landuse8` parts parks from services."""
        return bool(number_of(self.scheme.covering(general) or "")) or not self.scheme.covering(general)

    def _classes_of(self, use: str) -> Shares:
        """Find a use's class: the one that lists it, else those whose descriptions name it or its nearest kin."""
        if use.startswith("#"):
            return {int(use[1:]): 1.0}
        if covering := self.scheme.covering(use):
            return {self.scheme.classes.index(covering): 1.0}
        for kin in (above for above in lineage(use) if above not in MIXED_GROUPS):
            exactly = [profile.get(kin, 0) for profile in self._profiles]
            below = [sum(said for other, said in each.items() if other.startswith(kin)) for each in self._profiles]
            if any(named := exactly if any(exactly) else below):
                return {index: said / sum(named) for index, said in enumerate(named) if said}
        return {}

    def _profile(self, entry: ZoneClass) -> Evidence:
        """Read a class's own name and descriptions, so that words of other languages can point to it."""
        profile: Evidence = {}
        for text in () if entry.hilucs else (entry.name, *entry.descriptions):
            for part in text.split(","):
                for use, said in self.read_text(part)[1].items():
                    profile[use] = profile.get(use, 0) + said
        return profile

    def _look_up(self, token: str) -> list[tuple[list[Stems | None], list[int]]]:
        """Give for each word of a token the stems that it fits in each language, and how far it speaks for each."""
        found = [[language.stems(word) for language in self.languages] for word in letter_runs(fold(token))]
        return [(stems, [_votes(fitting, token) for fitting in stems]) for stems in found]


def _votes(stems: Stems | None, token: str) -> int:
    if stems is None:
        return min(len(token), 6) - 1
    return max((len(stem) + 1 - 2 * stem.count("*") for stem in stems), default=0)


def _key(index: int) -> str:
    return f"#{index}"


def _code(symbol: str) -> str:
    return "".join(symbol.casefold().split())
