"""The planning words and symbols of one language, and which land uses they name in a zone's text and symbol."""

from __future__ import annotations

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

Evidence = dict[str, float]  # by HILUCS number, or by the key of a user's class
Stems = frozenset[str]

MARKERS = ("primary", "secondary", "negations")
HINT_WEIGHT = 0.3
NEXT_USE_WEIGHT = 0.4  # plans name the main use first
SECONDARY_WEIGHT = 0.1
PREAMBLE_WEIGHT = 0.7  # of what stands before the words that announce the primary use
PREAMBLE_WORDS = 40
NEGATION_WORDS = 2
SYMBOL_PREFIX_WEIGHT = 0.6

_LETTERS = re.compile(r"[^\W\d_]+")
_STEM = re.compile(r"\*?[^\W\d_]+\*?")
_SPELLINGS = re.compile(r"[\u0300-\u036f]|(?<=[aou])e")


@cache
def shipped_languages() -> dict[str, Any]:
    """Load the language files that ship with the product."""
    files = sorted((Path(__file__).parent / "languages").glob("*.toml"))
    return {file.stem: tomllib.loads(file.read_text(encoding="utf-8")) for file in files}


def fold(text: str) -> str:
    """Drop case and accents, so that `Grün`, `GRUEN` and `grun` are one word."""
    return _SPELLINGS.sub("", unicodedata.normalize("NFKD", text.casefold().replace("ł", "l")))


def letter_runs(text: str) -> list[str]:
    """Split a text or symbol at all that is not a letter."""
    return _LETTERS.findall(text)


@dataclass(frozen=True)
class _Phrase:
    stems: tuple[str, ...]
    meaning: str  # a use or a marker
    weight: float
    rank: tuple[int, int, int]  # of the phrases that start at one word, the highest is read


class Language:
    """A language file, indexed."""

    def __init__(self, definition: Mapping[str, Any], own_words: Mapping[str, Sequence[str]]) -> None:
        """Index the file's phrases and `own_words`, those of a user's classes, which win over them."""
        self._common = set(fold(definition["common"]).split())
        self._phrases: dict[str, list[_Phrase]] = defaultdict(list)
        self._stems: set[str] = set()
        for meaning, phrases in own_words.items():
            self._add(phrases, meaning, 1.0, own=True)
        markers = {marker: definition[marker] for marker in MARKERS}
        for table, weight in ((definition["words"] | markers, 1.0), (definition["hints"], HINT_WEIGHT)):
            for meaning, listed in table.items():
                self._add(listed.split(","), meaning, weight, own=False)
        self._inner_stems = [stem for stem in self._stems if stem.startswith("*")]
        self._any_inner_stem = re.compile("|".join(stem.strip("*") for stem in self._inner_stems))
        self._symbols: dict[str, list[str]] = defaultdict(list)
        for convention in definition["symbols"].values():
            for use, symbols in convention.items():
                for symbol in symbols.casefold().split():
                    self._symbols[symbol].append(use)

    def stems(self, word: str) -> Stems | None:
        """Give the stems that a folded word fits; None for a common word, which phrases pass over."""
        if word in self._common:
            return None
        fitting = self._stems.intersection([word, *(f"{word[:end]}*" for end in range(1, len(word) + 1))])
        if self._any_inner_stem.search(word):
            fitting.update(
                stem
                for stem in self._inner_stems
                if (stem[1:-1] in word if stem[-1] == "*" else word.endswith(stem[1:]))
            )
        return frozenset(fitting)

    def read_text(self, words: Sequence[Stems]) -> Evidence:
        """Weigh the uses that a text names: most the first, or the first after words that announce the primary use."""
        uses: Evidence = defaultdict(float)
        weight, announced, negated_to = 1.0, False, -1
        for position, phrase in self._find(words):
            if phrase.meaning == "negations":
                negated_to = position + NEGATION_WORDS
            elif phrase.meaning == "secondary":
                weight *= SECONDARY_WEIGHT if uses else 1
            elif phrase.meaning == "primary":
                if not announced and position < PREAMBLE_WORDS:
                    uses = defaultdict(float, {use: PREAMBLE_WEIGHT * said for use, said in uses.items()})
                    weight, announced = 1.0, True
            elif position > negated_to:
                uses[phrase.meaning] += weight * phrase.weight
                weight *= 1 - (1 - NEXT_USE_WEIGHT) * phrase.weight
        return dict(uses)

    def read_symbol(self, symbol: str) -> Evidence:
        """Weigh the uses that a symbol stands for. Of `A.12MN/U` it reads `MN`, then `U`."""
        uses: Evidence = defaultdict(float)
        weight = 1.0
        for part in re.split(r"[/,+]", symbol.casefold()):
            length, whole, code = max(self._codes(part), key=lambda found: found[:2], default=(0, False, ""))
            if length:
                for use in self._symbols[code]:
                    uses[use] += weight * (1 if whole else SYMBOL_PREFIX_WEIGHT) / len(self._symbols[code])
                weight *= NEXT_USE_WEIGHT
        return dict(uses)

    def _codes(self, symbol: str) -> Iterator[tuple[int, bool, str]]:
        """Find the known codes that runs of letters begin with, each with its length and whether it fills the run."""
        for run in letter_runs(symbol):
            for length in range(max(1, len(run) - 2), len(run) + 1):
                if run[:length] in self._symbols:
                    yield length, length == len(run), run[:length]

    def _find(self, words: Sequence[Stems]) -> Iterator[tuple[int, _Phrase]]:
        """Find the phrases of a text, in order, with no word in two of them."""
        free = 0
        for position, stems in enumerate(words):
            if stems and position >= free:
                fitting = [
                    phrase
                    for stem in stems
                    for phrase in self._phrases.get(stem, ())
                    if _continues(phrase.stems, words[position : position + len(phrase.stems)])
                ]
                if fitting:
                    best = max(fitting, key=lambda phrase: (phrase.rank, phrase.meaning))
                    free = position + len(best.stems)
                    yield position, best

    def _add(self, phrases: Iterable[str], meaning: str, weight: float, *, own: bool) -> None:
        for phrase in phrases:
            if stems := tuple(stem for stem in _STEM.findall(fold(phrase)) if stem not in self._common):
                letters = sum(len(stem.strip("*")) for stem in stems)
                rank = (2 * own + (weight == 1), len(stems), letters)
                self._phrases[stems[0]].append(_Phrase(stems, meaning, weight, rank))
                self._stems.update(stems)


def _continues(stems: Sequence[str], words: Sequence[Stems]) -> bool:
    return len(stems) == len(words) and all(map(frozenset.__contains__, words, stems))
