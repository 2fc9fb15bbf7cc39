"""Tells how well a title fits the names on a map."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from zoneclf.provisions.language import fold, numerals, pattern
from zoneclf.provisions.records import District

_STEM = 3
_ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4}
_INITIALS_FIT = 0.7


def name_words(text: str) -> list[str]:
    """Give the words that tell one district from another. `Five` and a closing `II` become figures."""
    kept = re.findall(r"\d+|[^\W\d_]+", pattern("zone", "filler").sub(" ", fold(text).replace("'", "")))
    kept[-1:] = [str(_ROMAN.get(word, word)) for word in kept[-1:]]
    return [str(numerals().get(word, word)) for word in kept if not pattern("and", "to").fullmatch(word)]


class Names:
    """The names of a map's districts. A symbol that is a whole word serves as one."""

    def __init__(self, districts: Sequence[District], aliases: Iterable[tuple[District, str]] = ()) -> None:
        self._by_stem: dict[str, dict[tuple[District, tuple[str, ...]], None]] = defaultdict(dict)
        for district, name in [*((district, district.name or _as_name(district)) for district in districts), *aliases]:
            for words in _wordings(name):
                for word in words:
                    if not word.isdigit():
                        self._by_stem[word[:_STEM]][district, words] = None

    def fits(self, *titles: str) -> dict[District, float]:
        """Give the districts whose names share words with a title, each with its best fit from 0 to 1."""
        found: dict[District, float] = {}
        for words in _wordings(*titles):
            for district, name in (entry for word in words for entry in self._by_stem.get(word[:_STEM], ())):
                fit = _fit(name, words)
                if fit and len(words) > 1 and _spells(district.symbol or "", words):
                    fit = max(fit, _INITIALS_FIT)
                found[district] = max(found.get(district, 0), fit)
        return found


def _as_name(district: District) -> str:
    return district.symbol if district.symbol and re.search(r"[^\W\d]{5}", district.symbol) else ""


def _wordings(*texts: str) -> list[tuple[str, ...]]:
    """Give the words of each text, with and without its brackets."""
    forms = dict.fromkeys(form for text in texts for form in (text, re.sub(r"\(.*?\)", " ", text)))
    return [tuple(name_words(form)) for form in forms]


def _spells(symbol: str, title: Sequence[str]) -> bool:
    return re.sub(r"\W", "", fold(symbol)) == "".join(word if word.isdigit() else word[0] for word in title)


def _fit(name: Sequence[str], title: Sequence[str]) -> float:
    """Count the shared words. A title may shorten a name, but one with a word of its own is mostly another's."""
    if "".join(name) == "".join(title):  # Lakeshore, Lake Shore
        return 1.0
    missing = [word for word in name if not any(_alike(word, other) for other in title)]
    extra = [word for word in title if not any(_alike(word, other) for other in name)]
    shared = [word for word in name if word not in missing]
    if all(map(_is_minor, shared)) or (any(map(str.isdigit, missing)) and any(map(str.isdigit, extra))):
        return 0.0
    cost = 0.5 * len(missing) + sum(0.3 if _is_minor(word) else 1.5 for word in extra)
    return len(shared) / (len(shared) + cost) * (1 if shared == [word for word in title if word not in extra] else 0.95)


def _is_minor(word: str) -> bool:
    return word.isdigit() or bool(pattern("qualifier").fullmatch(word))


@lru_cache(maxsize=10_000)
def _alike(word: str, other: str) -> bool:
    """Allow for endings and slips of the pen. `Undeveloped` is not `developed`, nor `conservation` `construction`."""
    if word == other or word.isdigit() or word[:_STEM] != other[:_STEM] or pattern("compass").match(word):
        return word == other
    least = 0.75 if word[:5] == other[:5] else 0.85 if word[:4] == other[:4] else 0.9
    return SequenceMatcher(None, word, other).ratio() >= least
