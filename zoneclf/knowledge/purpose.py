"""What a text says that a zone is for: the text less the parts that forbid uses."""

from __future__ import annotations

import re
import tomllib
from bisect import bisect_right
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path

from zoneclf.knowledge.terms import lead_words
from zoneclf.knowledge.text import fold

LIST_ITEM_WORDS = 2  # a clause this short belongs to the list that follows it: "industry, trade and mining are barred"

_SENTENCE_END = re.compile(r"(?<=[.;!])\s+|(?<=[。；])")
_CLAUSE_END = re.compile(r"(?<=,)\s+|(?<=[，、])|\s+(?=\(|[-–—] )|(?<=\))\s+")


class _Clause:
    """A clause, in which the lists of `prohibitions.toml` can be looked for."""

    def __init__(self, text: str) -> None:
        self.text, self.words = text, text.split()
        self._folded = [" ".join(lead_words(fold(word))) for word in self.words]
        is_numbered = len(self.words) > 1 and self._folded[1].isdecimal()  # "No 5 Residence District"
        self._line = " ".join(["", "#" if is_numbered else "^", *self._folded, ""])

    def find(self, listed: str) -> range | None:
        """Give the places of the first words that are on a list."""
        if not (found := _pattern(listed, self._line.isascii()).search(self._line)):
            return None
        starts = list(accumulate((len(word) + 1 for word in self._folded), initial=3))
        return range(max(bisect_right(starts, found.start() + 1) - 1, 0), bisect_right(starts, found.end() - 1))

    def before(self, place: int) -> list[str]:
        """Give the words before a place as a clause, or nothing."""
        place -= bool(place) and len(self._folded[place - 1]) <= 2  # such as the `z` of "z zakazem"
        return [" ".join(self.words[:place]) + "."] if place else []


@lru_cache(maxsize=50_000)
def purpose(text: str) -> str:
    """Leave out a text's prohibitions, unless nothing else remains. Capitals are lowered, as encoders misread them."""
    whole = [_CLAUSE_END.split(sentence) for sentence in _SENTENCE_END.split(text) if sentence]
    if (kept := list(map(_allowing, whole))) != whole:
        text = " ".join(clause for clauses in kept for clause in clauses).rstrip(" ,") or text
    return text.lower() if sum(map(str.isupper, text)) > sum(map(str.islower, text)) else text


def _allowing(sentence: list[str]) -> list[str]:
    """Keep what stands before a sentence's first prohibition or, if that opens it, what clearly follows."""
    for place, clause in enumerate(map(_Clause, sentence)):
        excepting, forbidding = clause.find("excepting"), clause.find("forbidding")
        if excepting and not (forbidding and forbidding.start < excepting.start):
            return sentence[:place] + clause.before(excepting.start)
        if not forbidding:
            continue
        if (opening := clause.find("subordinating")) and opening.start < forbidding.start:
            return sentence[:place] + clause.before(opening.start)
        end = place
        # The uses that it forbids may be listed before it, unless it names them itself: "housing, no industry".
        while (
            end
            and forbidding.start
            and len(sentence[end - 1].split()) <= LIST_ITEM_WORDS
            and sentence[end - 1][-1:] == ","
        ):
            end -= 1
        rest = sentence[place + 1 :]
        is_complete = clause.text.endswith("，") or 0 < forbidding.start < forbidding.stop == len(clause.words)
        if end or not rest or not (is_complete or _Clause(rest[0]).find("contrasting")):
            return sentence[:end]
        return [later for later in rest if not _Clause(later).find("forbidding")]
    return sentence


@cache
def _pattern(listed: str, only_latin: bool) -> re.Pattern[str]:
    """Compile a list. A cue that starts with `*` may stand inside a word, as scripts without spaces need."""
    lists = tomllib.loads((Path(__file__).parent / "prohibitions.toml").read_text(encoding="utf-8"))[listed]
    written = ",".join(lists.values()) if isinstance(lists, dict) else lists
    cues = sorted(
        cue for each in set(fold(written).split(",")) if (cue := " ".join(each.split())).isascii() or not only_latin
    )
    by_letter: dict[str, list[str]] = {}  # grouped by their first letter, they are matched several times as fast
    for cue in (cue.replace("^", "^ ") for cue in cues if cue[0] != "*"):
        by_letter.setdefault(cue[0], []).append(cue[1:].replace("... ", r"(?:\S+ ){0,3}").replace("*", r"\S*"))
    spaced = "|".join(f"{re.escape(letter)}(?:{'|'.join(rests)})" for letter, rests in by_letter.items())
    return re.compile("|".join([f" (?:{spaced})(?= )", *(cue.strip("*") for cue in cues if cue[0] == "*")]))
