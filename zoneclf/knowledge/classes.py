"""Turns the kinds of a wording into the classes of a scheme.

A class claims kinds: those that its `hilucs` and `tags` cover or, if it lists none, those that its name and
descriptions read as. A kind goes to the classes with the closest claim. Where several are equally close, as
"low density" and "very low density" are, a text's likeness to their names decides.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from zoneclf.knowledge import symbols, weights
from zoneclf.knowledge.corpus import CLASS_TAGS, Kind
from zoneclf.knowledge.networks import Floats
from zoneclf.knowledge.purpose import purpose
from zoneclf.knowledge.reading import Embedded, broad_classes, kinds, marks, read
from zoneclf.knowledge.schemes import DEFAULT_SCHEME, Scheme, load_scheme
from zoneclf.knowledge.schemes.hilucs import lineage, number_of
from zoneclf.knowledge.schemes.labels import FROM_LABELS
from zoneclf.knowledge.terms import text_terms
from zoneclf.knowledge.text import fold

CODE_LENGTH = 3  # a class name this short describes nothing
SURE_PHRASE = 0.5  # a phrase claims the uses and tags that are likelier than this
LIKENESS_SHARPNESS = 12.0
LIKENESS_COLUMNS = 2**16
UNSPECIFIC_SHARE = 0.1  # where the text says nothing more, tied classes share by their numbers of examples

NO_CLAIM, BY_RELATION, BY_CLASS, BY_TAG = (0,), 1, 2, 3
RELATED_CERTAINTY = 0.85  # of a class that only names a use like the wording's: too little to pass without review
# Broad classes that a scheme with fewer classes commonly joins.
RELATED_CLASSES = ({"forestry", "natural areas"}, {"forestry", "agriculture"}, {"mining and quarrying", "production"})

_JOINED = re.compile(r"[/&]| and | or ")


def phrases(scheme: Scheme) -> list[tuple[int, str]]:
    """List the texts that describe the classes that do not list their uses, each with its class's position."""
    described = [
        (index, part)
        for index, entry in enumerate(scheme.entries)
        if not number_of(entry.name)
        for text in (*entry.descriptions, *[entry.name] * (len(entry.name) > CODE_LENGTH and not entry.hilucs))
        for part in _listed_uses(text.replace("_", " "))
    ]
    return [(index, text) for index, text in dict.fromkeys(described) if text]


def _listed_uses(text: str) -> Iterator[str]:
    """Give a phrase and each use that it lists. A lone word shares the next noun: "light and heavy industry"."""
    yield text
    for item in re.split("[,;]", text):
        *firsts, last = (part.split() for part in _JOINED.split(item))
        yield from (" ".join(words + last[1:][-1:] * (len(words) == 1)) for words in firsts)
        yield " ".join(last)


class ClassMap:
    """A scheme, joined to the knowledge."""

    def __init__(self, scheme: Scheme, embedded_phrases: Embedded | None) -> None:
        """Read the classes' descriptions. `embedded_phrases` are the vectors of `phrases(scheme)`."""
        self.scheme = scheme
        self._phrases, self._embedded = phrases(scheme), embedded_phrases
        claims = [_listed_claims(entry.hilucs, entry.tags) for entry in scheme.entries]
        reading = read([text for _, text in self._phrases], embedded_phrases)
        for (index, _), probabilities in zip(self._phrases, reading.probabilities, strict=True):
            claims[index] += _meaning(probabilities)
        closeness = [
            [
                max((_closeness(kind, claim, described=not entry.hilucs) for claim in own), default=NO_CLAIM)
                for entry, own in zip(scheme.entries, claims, strict=True)
            ]
            for kind in kinds()
        ]
        closest = [max(row) for row in closeness]
        self.claimed = np.array(
            [[each == best != NO_CLAIM for each in row] for row, best in zip(closeness, closest, strict=True)], "f4"
        )
        covered = np.array([best[0] == BY_TAG or (best[0] == BY_CLASS and best[1]) for best in closest], dtype=bool)
        self._certainty = np.where(covered, 1, RELATED_CERTAINTY).astype(np.float32)
        # A use that no class claims may be any class whose name says nothing. Labels are taken to list all classes.
        takers = [
            scheme.name == FROM_LABELS or not (own or entry.words or entry.symbols or entry.descriptions)
            for entry, own in zip(scheme.entries, claims, strict=True)
        ]
        self.claimed[(marks(lambda kind: kind.use) > 0) & ~self.claimed.any(axis=1)] = takers

    def probabilities(self, by_kind: Floats, texts: Sequence[str], vectors: Floats) -> Floats:
        """Give each wording a probability for each class. What is missing to 1 is the probability of no class."""
        by_kind, alone = by_kind * self._certainty, self.claimed.sum(axis=1) == 1
        found: Floats = by_kind[:, alone] @ self.claimed[alone]
        if (tied := self.claimed.sum(axis=1) > 1).any():
            usual = weights.shared().examples[alone] @ self.claimed[alone] + 1
            pull = (found + UNSPECIFIC_SHARE * usual / usual.max()) * self._likeness(texts, vectors)
            found += pull * ((by_kind[:, tied] / (pull @ self.claimed[tied].T)) @ self.claimed[tied])
        return found.astype(np.float32)

    @property
    def is_exact(self) -> bool:
        """Whether every class lists its uses, so that no claim rests on reading a description."""
        return all(entry.hilucs for entry in self.scheme.entries)

    @cached_property
    def with_below(self) -> Floats:
        """Mark the kinds of each class and of the classes below it: (kinds, classes)."""
        return np.asarray(self.claimed @ np.transpose(self.scheme.descendants), dtype=np.float32).clip(0, 1)

    def class_of(self, use: str) -> str | None:
        """Give the first class that claims a plain use."""
        row = self.claimed[kinds().index(plain)] if (plain := Kind((use,), ())) in kinds() else self.claimed[0] * 0
        return self.scheme.classes[int(row.argmax())] if row.any() else self.scheme.covering(use)

    def own_class(self, text: str, symbol: str) -> tuple[int, str] | None:
        """Find the class whose own `symbols` have this symbol, else whose own `words` come first in the text."""
        if self._own_symbols:
            letters = (run.lower() for run in symbols.runs(symbol) if not run.isdecimal())
            for code in (symbols.key(symbol), *letters):
                if code in self._own_symbols:
                    return self._own_symbols[code], f"symbol {symbol} in the class file"
        if self._own_words and (found := self._own_words.search(" ".join(re.findall(r"\w+", fold(purpose(text)))))):
            return int(str(found.lastgroup).split("_")[1]), f"“{found[0]}” in the class file"
        return None

    @cached_property
    def _own_symbols(self) -> dict[str, int]:
        return {symbols.key(each): index for index, entry in enumerate(self.scheme.entries) for each in entry.symbols}

    @cached_property
    def _own_words(self) -> re.Pattern[str] | None:
        """Match any class's phrase, the longest first. A `*` stands for the rest of a word."""
        listed = [(fold(words), index) for index, entry in enumerate(self.scheme.entries) for words in entry.words]
        patterns = [
            f"(?P<class_{index}_{number}>{' '.join(stems)})".replace("*", r"\w*")
            for number, (words, index) in enumerate(sorted(listed, key=lambda each: -len(each[0])))
            if (stems := re.findall(r"\*?\w+\*?", words))
        ]
        return re.compile(rf"\b(?:{'|'.join(patterns)})\b") if patterns else None

    def _likeness(self, texts: Sequence[str], vectors: Floats) -> Floats:
        """Weigh the classes by how like each text their likest phrase is, in letters and in meaning."""
        if not self._phrases:
            return np.ones((len(texts), len(self.scheme.classes)), dtype=np.float32)
        terms = (text_terms(each, LIKENESS_COLUMNS) for each in (texts, [text for _, text in self._phrases]))
        similarity = (next(terms) @ next(terms).T).toarray() / 4
        if self._embedded:
            similarity += vectors @ self._embedded.vectors.T / 2
        best = np.full((len(self.scheme.classes), len(texts)), -1, dtype=np.float32)
        np.maximum.at(best, [index for index, _ in self._phrases], similarity.T)
        best = np.where(best == -1, best.max(axis=0), best)  # a class with no phrase has its listed claim instead
        likeness: Floats = np.exp(LIKENESS_SHARPNESS * (best - best.max(axis=0))).T
        return likeness


def _listed_claims(codes: Sequence[str], tags: Sequence[str]) -> list[Kind]:
    uses = [Kind((number_of(code) or "",), ()) for code in codes]
    return [*uses, *(Kind((), (tag,)) for tag in tags)]


def _meaning(probabilities: Floats) -> list[Kind]:
    """Give what a phrase more likely than not says, if anything: its deepest use, and its tags."""
    shares: dict[str, float] = {}
    for kind, probability in zip(kinds(), probabilities.tolist(), strict=True):
        for name in (*lineage(kind.use), *kind.tags):
            shares[name] = shares.get(name, 0) + probability
    likely = [name for name, share in shares.items() if share > SURE_PHRASE]
    uses = sorted((name for name in likely if name[0].isdecimal()), key=len)[-1:]
    if (
        not uses and (probabilities @ broad_classes()).max() > SURE_PHRASE
    ):  # such as parks or nature, which HILUCS parts
        uses = list(kinds()[int(probabilities.argmax())].uses[:1])
    tags = tuple(name for name in likely if name in CLASS_TAGS)
    return [Kind(tuple(uses), tags)] if uses or tags else []


def _closeness(kind: Kind, claim: Kind, *, described: bool) -> tuple[int, ...]:
    """Rank a claim to a kind: by its tag, its broad class, whether it covers the use, and how much of it they share.

    Only a class that was described in words reaches beyond the uses that it covers, to those related to them.
    """
    shared = len(set(lineage(kind.use)) & set(lineage(claim.use)))
    covers, broad = claim.use in lineage(kind.use), load_scheme(DEFAULT_SCHEME).covering
    if claim.tags and set(claim.tags) <= set(kind.tags) and (shared or not claim.use or "mixed" in claim.tags):
        return BY_TAG, max(map(CLASS_TAGS.index, claim.tags)), len(claim.tags), shared
    classes = {broad(kind.use), broad(claim.use)}
    if (covers and not described) or (described and len(classes) == 1 and None not in classes):
        return (
            BY_CLASS,
            covers and not claim.tags,
            shared,
            not claim.tags,
            {"rural", "single"} <= {*kind.tags, *claim.tags},
        )
    return (BY_RELATION, covers, shared) if described and (covers or classes in RELATED_CLASSES) else NO_CLAIM
