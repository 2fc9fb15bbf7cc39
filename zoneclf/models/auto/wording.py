"""A zone's own text and symbol as features, computed once for each distinct text and symbol."""

from __future__ import annotations

import re
import zlib
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count, pairwise
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array

from zoneclf.graph.arrays import Floats, Indices
from zoneclf.knowledge.schemes.hilucs import lineage
from zoneclf.knowledge.schemes.language import Evidence, fold, letter_runs

Item = TypeVar("Item", bound=Hashable)

COLUMNS = 4096
LEAD_WORDS = 30
NAME_WORDS = 12
HALF_WEIGHT_WORDS = 4  # a word this far into the text counts half
USES_WEIGHT = 0.3

_WORD = re.compile(r"\w+")
_CLAUSE_END = re.compile(r"[.:;] ")
_SERIAL_NUMBER = re.compile(r"^\d+|\d{2,}|\W")


@dataclass(frozen=True)
class Wording:
    """What some zones say. The rows of each table have about unit length, or are zero."""

    text_of_zone: Indices
    vectors: Floats  # (texts, d)
    text_terms: csr_array  # (texts, COLUMNS)
    code_of_zone: Indices
    code_terms: csr_array  # (codes, COLUMNS)
    prior: Floats  # (zones, classes)


def distinct(items: Iterable[Item]) -> tuple[list[Item], Indices]:
    """List the distinct items in the order of their first use, and give each item's place in that list."""
    places: dict[Item, int] = defaultdict(count().__next__)
    numbers = np.fromiter(map(places.__getitem__, items), dtype=np.int64)
    return list(places), numbers


def codes_of(symbols: Iterable[str], *, letters_only: bool = False) -> tuple[list[str], Indices]:
    """Group symbols that differ only in case, punctuation and serial number: `1MN` and `12.mn`, not `R1` and `R2`."""
    spellings, spelling_of_zone = distinct(symbols)
    code = _letters if letters_only else _code
    codes, code_of_spelling = distinct(code(symbol.casefold()) for symbol in spellings)
    return codes, code_of_spelling[spelling_of_zone]


def text_terms(texts: Sequence[str], uses: Sequence[Evidence]) -> csr_array:
    """Hash each text's character n-grams (the early ones weigh most), the words of its name, and the uses it names."""
    leads = [fold(" ".join(text.split(maxsplit=LEAD_WORDS)[:LEAD_WORDS])) for text in texts]
    words = [_WORD.findall(lead) for lead in leads]
    vocabulary, word_columns = distinct(chain.from_iterable(words))
    nearness = [1 / (1 + place / HALF_WEIGHT_WORDS) for text in words for place in range(len(text))]
    by_word = _rows(words, word_columns, nearness, len(vocabulary))
    ngrams = _unit(by_word @ _hashed([_ngrams(word) for word in vocabulary]))
    names = [_WORD.findall(_CLAUSE_END.split(lead, maxsplit=1)[0])[:NAME_WORDS] for lead in leads]
    phrases = _unit(_hashed([[*(f"={word}" for word in name), *map("=".join, pairwise(name))] for name in names]))
    named = _hashed(
        [[f"#{above}" for use in evidence for above in lineage(use)] for evidence in uses],
        [weight for evidence in uses for use, weight in evidence.items() for _ in lineage(use)],
    )
    return ngrams + phrases + _unit(named) * np.float32(USES_WEIGHT**0.5)


def code_terms(codes: Sequence[str]) -> csr_array:
    """Hash each code, its letters and their beginnings: conventions put the main use first."""
    terms = [
        [*(stem[:end] for end in range(1, min(len(stem), 4) + 1)), f"={stem}", f"=={code}"] if code else []
        for code in codes
        for stem in [_letters(code) or code]
    ]
    return _unit(_hashed(terms))


def _letters(symbol: str) -> str:
    return "".join(letter_runs(symbol))


def _code(symbol: str) -> str:
    return _SERIAL_NUMBER.sub("", symbol) if letter_runs(symbol) else symbol.strip()


def _ngrams(word: str) -> list[str]:
    padded = f" {word[:40]} "
    return [padded[start : start + size] for size in (3, 4, 5) for start in range(len(padded) - size + 1)]


def _hashed(terms: Sequence[Sequence[str]], weights: Sequence[float] | None = None) -> csr_array:
    """Give each term a column and a sign by its hash. The signs let collisions cancel out."""
    hashes = np.array([zlib.crc32(term.encode()) for row in terms for term in row], dtype=np.int64)
    signs = np.where(hashes >> 31, -1.0, 1.0)
    return _rows(terms, hashes % COLUMNS, signs if weights is None else signs * weights, COLUMNS)


def _rows(rows: Sequence[Sequence[str]], columns: Indices, values: Iterable[float], width: int) -> csr_array:
    ends = np.cumsum([0, *map(len, rows)])
    table = csr_array((np.asarray(values, dtype=np.float32), columns, ends), shape=(len(rows), width))
    table.sum_duplicates()
    return table


def _unit(table: csr_array) -> csr_array:
    squares = csr_array((table.data**2, table.indices, table.indptr), shape=table.shape)
    table.data /= np.repeat(np.sqrt(squares.sum(axis=1)).clip(1e-6), np.diff(table.indptr))
    return table
