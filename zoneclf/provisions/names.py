"""Finds the names of a map's districts in a text, whatever their endings and slips of the pen."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from zoneclf.provisions.records import District
from zoneclf.provisions.vocabulary import TOKEN, name_words, telling

_COMPASS = re.compile("north|south")
_COMMON = 30  # a word in more names than this is looked up only for a name that has no rarer one


class NameMatch(NamedTuple):
    """Where a name stands, the share of its words that are there, and how many other words are among or beside them."""

    start: int
    end: int
    share: float
    extra: int

    @property
    def strength(self) -> float:
        """1 for the whole name and nothing more."""
        return self.share / (1 + self.extra)


class Names:
    """The names of a map's districts, indexed by their words so that time does not grow with their number."""

    def __init__(self, names: Mapping[District, str]) -> None:
        forms = dict.fromkeys(
            (district, words)
            for district, name in names.items()
            for whole in (name_words(name), name_words(re.sub(r"\([^()]*\)", "", name)))
            for words in (whole, ("".join(whole),))  # Lake Shore, Lakeshore
            if any(map(str.isalpha, whole))
        )
        counts = Counter(word for _, words in forms for word in set(words))
        self._by_word, by_stem = defaultdict(list), defaultdict(list)
        for word in counts:
            by_stem[word[:3]].append(word)
        for district, words in forms:
            for word in {word for word in words if counts[word] <= _COMMON} or {min(words, key=counts.__getitem__)}:
                self._by_word[word].append((district, words))
        self._alike = cache(lambda word: [each for each in by_stem.get(word[:3], ()) if _is_alike(word, each)])

    def find(self, text: str, *, is_heading: bool) -> dict[District, NameMatch]:
        """Give each district's best match. In a sentence, only a capitalised neighbour can be part of a name."""
        written = TOKEN.finditer(text if self._by_word else "")
        tokens = [token for token in written if telling(token[0]) or not token[0].isalpha()]
        meanings = [self._alike(telling(token[0])) for token in tokens]
        forms = (form for each in meanings for word in each for form in self._by_word.get(word, ()))
        found: dict[District, NameMatch] = {}

        def may_belong(token: re.Match[str]) -> bool:
            is_symbol = token[0].isupper() and len(token[0]) < 4
            return bool(telling(token[0])) and not is_symbol and (is_heading or not token[0][0].islower())

        for district, words in dict.fromkeys(forms):
            hits = [n for n, each in enumerate(meanings) if any(word in words for word in each)]
            runs = ([n for n in hits if 0 <= n - first <= len(words) + 1][: len(words)] for first in hits)
            run = max(runs, key=lambda run: len({word for n in run for word in meanings[n]}))
            met = [word for word in words if any(word in meanings[n] for n in run)]
            sides = (reversed(tokens[: run[0]]), tokens[run[-1] + 1 :])
            beside = sum(len(list(takewhile(may_belong, side))) for side in sides)
            among = sum(bool(telling(token[0])) for token in tokens[run[0] : run[-1] + 1]) - len(met)
            extra = beside + max(0, among) + (met[0] not in meanings[run[0]])  # another order counts as a word
            match = NameMatch(tokens[run[0]].start(), tokens[run[-1]].end(), _weight(met) / _weight(words), extra)
            if (match.share == 1 or (match.share >= 0.5 and not beside)) and any(map(str.isalpha, met)):
                found[district] = max(found.get(district, match), match, key=lambda each: (each.share, -each.extra))
        return found


def _weight(words: Sequence[str]) -> float:
    """Count a number as half a word, since `Residential Zones` may well stand for `Residential 2`."""
    return sum(0.5 if word.isdecimal() else 1 for word in words)


def _is_alike(word: str, other: str) -> bool:
    """`Shoreland` may be `Shoreline`, but `construction` is not `conservation`, nor `northwest` `northeast`."""
    if word == other or not (word + other).isalpha() or abs(len(word) - len(other)) > 3 or _COMPASS.match(word):
        return word == other
    least = 0.75 if word[:6] == other[:6] else 0.85 if word[:4] == other[:4] else 0.9
    return SequenceMatcher(None, word, other).ratio() >= least
