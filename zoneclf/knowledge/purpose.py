"""What a text says that a zone is for: the text less the clauses that forbid uses."""

from __future__ import annotations

import re
import tomllib
from functools import cache
from itertools import chain
from pathlib import Path

from zoneclf.knowledge.terms import lead_words
from zoneclf.knowledge.text import fold

LIST_ITEM_WORDS = 2  # a clause this short belongs to the list that follows it: "industry, trade and mining are barred"

_SENTENCE_END = re.compile(r"(?<=[.;!])\s+|(?<=[。；])")
_CLAUSE_END = re.compile(r"(?<=,)\s+|(?<=[，、])|\s+(?=\(|[-–—] )|(?<=\))\s+")


def purpose(text: str) -> str:
    """Leave out a text's prohibitions, unless nothing else remains. Capitals are lowered, as encoders misread them."""
    sentences = [_CLAUSE_END.split(sentence) for sentence in _SENTENCE_END.split(text) if sentence]
    kept = [_allowing(clauses, list(map(_forbids, clauses))) for clauses in sentences]
    if kept != sentences:
        text = " ".join(chain.from_iterable(kept)).rstrip(" ,") or text
    return text.lower() if sum(map(str.isupper, text)) > sum(map(str.islower, text)) else text


def _forbids(clause: str) -> bool:
    """Tell whether a clause holds one of the words of `prohibitions.toml`."""
    words = lead_words(fold(clause))
    if len(words) > 1 and words[1].isdecimal():  # "No 5 Residence District"
        words[0] = ""
    spaced, anywhere = _cues()
    line = " ".join(["^", *words, ""])
    return bool(spaced.search(f" {line}") or (not line.isascii() and anywhere.search(line)))


@cache
def _cues() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Compile the cues that start a word, and those that may stand inside one, as scripts without spaces need."""
    listed = tomllib.loads((Path(__file__).parent / "prohibitions.toml").read_text(encoding="utf-8"))
    cues = sorted({fold(cue).strip() for cues in listed.values() for cue in cues.split(",")})
    by_letter: dict[str, list[str]] = {}  # grouped by their first letter, they are matched several times as fast
    for cue in (cue.replace("^", "^ ") for cue in cues if cue[0] != "*"):
        by_letter.setdefault(cue[0], []).append(cue[1:].replace("... ", r"(?:\S+ ){0,3}").replace("*", r"\S*"))
    spaced = "|".join(f"{re.escape(letter)}(?:{'|'.join(rests)})" for letter, rests in by_letter.items())
    return re.compile(f" (?:{spaced}) "), re.compile("|".join(cue.strip("*") for cue in cues if cue[0] == "*"))


def _allowing(sentence: list[str], forbidding: list[bool]) -> list[str]:
    """Keep what stands before a sentence's first prohibition, less the list that the prohibition closes."""
    if True not in forbidding:
        return sentence
    cue = end = forbidding.index(True)
    if cue == len(sentence) - 1 == 1 and len(sentence[cue].split()) <= LIST_ITEM_WORDS + 1:
        return sentence[:1]  # "housing, no industry"
    while end and sentence[end - 1].endswith(",") and len(sentence[end - 1].split()) <= LIST_ITEM_WORDS:
        end -= 1
    return sentence[:end]
