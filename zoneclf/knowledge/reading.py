"""Reads zones' wordings: a probability for each kind of wording that the examples hold."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, compress, islice

import numpy as np

from zoneclf.knowledge import weights
from zoneclf.knowledge.corpus import Kind
from zoneclf.knowledge.networks import Floats, softmax
from zoneclf.knowledge.purpose import purpose
from zoneclf.knowledge.schemes import DEFAULT_SCHEME, load_scheme
from zoneclf.knowledge.terms import HALF_WEIGHT_WORDS, distinct, lead_words, text_terms, word_terms
from zoneclf.knowledge.text import fold
from zoneclf.knowledge.weights import Encoder

# How far the n-grams and the encoder are trusted, and the n-grams alone. These calibrate the probabilities on real
# legends, none of which is among the examples. `python -m benchmarks.accuracy DATA calibrate` fits them.
TERM_TRUST, HEAD_TRUST, LONE_TERM_TRUST = 0.53, 0.48, 0.8

SURE_OPENING = 0.9  # the probability of one broad class at which a text is not read on
STATING = (0.5, 0.8)  # the same for a clause: from stating no use to stating one
FEWEST_WORDS, CLAUSE_WORDS, MOST_CLAUSES = 10, 16, 4
FIRST_READING_SHARE = 0.15  # times its sureness: if it disagrees with the clause, the zone needs review
_NUMBERED = re.compile(r"\d|^\W*\w?\)$")
_CLAUSE_END = re.compile(r"(?<=[.:;])(?<!\b[a-z]{2}\.)\s+|\s\w\)\s")  # also at `b)`, but not after `ul.`

MOST_TELLING_WORDS = 3
TELLING_SHARE = 0.5  # of the score of the most telling word


@dataclass(frozen=True)
class Embedded:
    """The vectors of the texts to be read, their encoder, and a function that embeds further texts with it."""

    vectors: Floats
    encoder: Encoder
    embed: Callable[[Sequence[str]], Floats]


@dataclass(frozen=True)
class Reading:
    """What some texts say."""

    probabilities: Floats  # (texts, kinds), in the order of `kinds()`
    purposes: list[str]  # the texts as they were read: without their prohibitions

    def share(self, test: Callable[[Kind], object]) -> Floats:
        """Give each text's probability of being of a kind that passes the test."""
        return self.probabilities @ marks(test)

    @property
    def names_use(self) -> Floats:
        """The probability that a text states a land use, and not a procedure, a dimension or a place."""
        return self.share(lambda kind: kind.use)

    @property
    def names_zone(self) -> Floats:
        """The probability that a text could stand in a legend: it names a use, an overlay or another type of zone."""
        return self.share(lambda kind: kind.use or {"zone", "overlay", "planned"} & set(kind.tags))

    @property
    def overlay(self) -> Floats:
        """The probability that a text names an overlay."""
        return self.share(lambda kind: "overlay" in kind.tags)

    @property
    def uses(self) -> Floats:
        """The probability of each main use: (texts, uses), in the order of their HILUCS numbers."""
        numbers = sorted({kind.use for kind in kinds()} - {""})
        return self.probabilities @ np.equal.outer([kind.use for kind in kinds()], numbers).astype(np.float32)


def kinds() -> tuple[Kind, ...]:
    """List the kinds of wording."""
    return weights.shared().kinds


def marks(test: Callable[[Kind], object]) -> Floats:
    """Give 1 for each kind that passes the test, else 0."""
    return np.array([bool(test(kind)) for kind in kinds()], dtype=np.float32)


def read(texts: Sequence[str], embedded: Embedded | None = None) -> Reading:
    """Read texts by their n-grams and, if they are given, their vectors. A text with no letter names no use."""
    found = list(map(purpose, texts))
    logits = (TERM_TRUST if embedded else LONE_TERM_TRUST) * term_logits(found)
    if embedded:
        vectors = embedded.vectors.copy()
        if changed := [row for row, text in enumerate(texts) if found[row] != text]:
            vectors[changed] = embedded.embed([found[row] for row in changed])
        logits += HEAD_TRUST * head_logits(vectors, embedded.encoder)
    probabilities = softmax(logits)
    probabilities[[not any(map(str.isalpha, text)) for text in texts]] = marks(lambda kind: kind == Kind((), ()))
    return Reading(probabilities, found)


def read_on(reading: Reading, texts: Sequence[str], embedded: Embedded | None) -> Reading:
    """Read again where the first words left doubt: in the longer `texts`, the first clause that states a use.

    Provisions often open with cross-references and lists of symbols, and come to the purpose only then. Each clause
    in turn takes the share of the answer by which it is sure of one class. What is left stays with the first reading.
    """
    unsure = np.flatnonzero(_sureness(reading) < SURE_OPENING).tolist()
    split = {row: _clauses(texts[row]) for row in unsure if texts[row].count(" ") >= FEWEST_WORDS}
    clauses, _ = distinct(chain.from_iterable(split.values()))
    possible = set(compress(clauses, read(clauses).names_use > 0.5))
    split = {row: [clause for clause in own if clause in possible][:MOST_CLAUSES] for row, own in split.items()}
    clauses, places = distinct(chain.from_iterable(split.values()))
    if not clauses:
        return reading
    again = read(clauses, embedded and replace(embedded, vectors=embedded.embed(clauses)))
    stating, next_place = np.interp(_sureness(again), STATING, (0, 1)), iter(places.tolist())
    kept = FIRST_READING_SHARE * _sureness(reading)
    probabilities, purposes = reading.probabilities.copy(), list(reading.purposes)
    for row, own in split.items():
        rows = list(islice(next_place, len(own)))
        left = np.cumprod([1 - kept[row], *(1 - stating[rows])])
        shares = left[:-1] * stating[rows]
        probabilities[row] = shares @ again.probabilities[rows] + (left[-1] + kept[row]) * probabilities[row]
        purposes[row] = [*own, purposes[row]][np.argmax([*shares, left[-1]])]
    return Reading(probabilities, purposes)


def _sureness(reading: Reading) -> Floats:
    sureness: Floats = (reading.probabilities @ broad_classes()).max(axis=1)
    return sureness


def _clauses(text: str) -> list[str]:
    """Split at the ends of sentences and at colons, without the numbers and symbols that stand among the words."""
    split = (
        [word for word in clause.split() if not _NUMBERED.search(word)] for clause in _CLAUSE_END.split(purpose(text))
    )
    return [" ".join(words[:CLAUSE_WORDS]) for words in split if words]


@cache
def broad_classes() -> Floats:
    """Mark the `landuse8` class of each kind: (kinds, classes)."""
    scheme = load_scheme(DEFAULT_SCHEME)
    return np.equal.outer([scheme.covering(kind.use) or "" for kind in kinds()], scheme.classes).astype(np.float32)


def term_logits(texts: Sequence[str]) -> Floats:
    """Score the kinds by each text's n-grams."""
    known = weights.shared()
    scores = (text_terms(texts, known.term_weights.shape[0]) @ known.term_weights).toarray() + known.term_bias
    logits: Floats = scores @ known.attributes
    return logits


def head_logits(vectors: Floats, encoder: Encoder) -> Floats:
    """Score the kinds by each text's vector."""
    return weights.head(encoder).scores(vectors) @ weights.shared().attributes


def telling_words(texts: Sequence[str], kind_of_text: Sequence[int]) -> list[list[str]]:
    """Give the words of each text whose n-grams speak most for the given kind, in their order."""
    known, words = weights.shared(), [lead_words(text) for text in texts]
    vocabulary, rows = distinct(chain.from_iterable(words))
    terms = word_terms([fold(word) for word in vocabulary], known.term_weights.shape[0])
    scores = (terms @ known.term_weights).toarray() @ known.attributes
    scores -= scores.mean(axis=1, keepdims=True)
    places = np.fromiter(chain.from_iterable(range(len(each)) for each in words), dtype=np.int64)
    for_kind = scores[rows, np.repeat(kind_of_text, list(map(len, words))).astype(np.int64)]
    weighed, telling = iter((for_kind / (1 + places / HALF_WEIGHT_WORDS)).tolist()), []
    for each in words:
        own = list(islice(weighed, len(each)))
        least = max([*sorted(own)[-MOST_TELLING_WORDS:][:1], TELLING_SHARE * max(own, default=0), 1e-6])
        telling.append(list(dict.fromkeys(word for word, score in zip(each, own, strict=True) if score >= least)))
    return telling
