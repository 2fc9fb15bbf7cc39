"""Texts as sparse rows of hashed terms: character n-grams, words and word pairs."""

from __future__ import annotations

import re
import zlib
from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence, Sized
from functools import lru_cache
from itertools import chain, count, pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from zoneclf.knowledge.text import fold

Item = TypeVar("Item", bound=Hashable)

LEAD_WORDS = 60
NAME_WORDS = 12
HALF_WEIGHT_WORDS = 4  # plans name the main use first, so a word this far into the text counts half
LONGEST_WORD = 40

_WORD = re.compile(r"[\w\u0e00-\u0e7f\u3099\u309a]+")  # Thai and Japanese have marks inside words that \w lacks
_CLAUSE_END = re.compile(r"[.:;] ")
_IDEOGRAPH = re.compile(r"[\u3040-\u9fff]")


def distinct(items: Iterable[Item]) -> tuple[list[Item], NDArray[np.int64]]:
    """List the distinct items in the order of their first use, and give each item's place in that list."""
    places: dict[Item, int] = defaultdict(count().__next__)
    numbers = np.fromiter(map(places.__getitem__, items), dtype=np.int64)
    return list(places), numbers


def lead_words(text: str) -> list[str]:
    """Give a text's first words as they are written."""
    return _WORD.findall(" ".join(text.split(maxsplit=LEAD_WORDS)[:LEAD_WORDS]))


def text_terms(texts: Sequence[str], columns: int) -> csr_array:
    """Hash each text's n-grams, and the words and word pairs of its first clause. Each half has unit length."""
    folded = [fold(text[: LEAD_WORDS * LONGEST_WORD]) for text in texts]
    words = [lead_words(text) for text in folded]
    vocabulary, word_columns = distinct(chain.from_iterable(words))
    earliness = [1 / (1 + place / HALF_WEIGHT_WORDS) for text in words for place in range(len(text))]
    ngrams = _rows(words, word_columns, earliness, len(vocabulary)) @ word_terms(vocabulary, columns)
    names = [lead_words(_CLAUSE_END.split(text, maxsplit=1)[0])[:NAME_WORDS] for text in folded]
    phrases = hashed([[*(f"={word}" for word in name), *map("=".join, pairwise(name))] for name in names], columns)
    return unit(ngrams) + unit(phrases)


def word_terms(words: Sequence[str], columns: int) -> csr_array:
    """Hash the n-grams of folded words."""
    return _signed([_ngram_hashes(word) for word in words], columns)


def hashed(terms: Sequence[Sequence[str]], columns: int) -> csr_array:
    """Give each term a column and a sign by its hash. The signs let collisions cancel out."""
    return _signed([_hashes(row) for row in terms], columns)


def unit(table: csr_array) -> csr_array:
    """Scale each row to length 1, in place."""
    squares = csr_array((table.data**2, table.indices, table.indptr), shape=table.shape)
    table.data /= np.repeat(np.sqrt(squares.sum(axis=1)).clip(1e-6), np.diff(table.indptr))
    return table


@lru_cache(maxsize=100_000)
def _ngram_hashes(word: str) -> array[int]:
    padded = f" {word[:LONGEST_WORD]} "
    sizes = (1, 2, 3) if not word.isascii() and _IDEOGRAPH.search(word) else (3, 4, 5)
    return _hashes([padded[start : start + size] for size in sizes for start in range(len(padded) - size + 1)])


def _hashes(terms: Sequence[str]) -> array[int]:
    return array("q", map(zlib.crc32, map(str.encode, terms)))


def _signed(rows: Sequence[array[int]], columns: int) -> csr_array:
    hashes = np.frombuffer(b"".join(rows), dtype=np.int64)
    return _rows(rows, hashes % columns, np.where(hashes >> 31, -1.0, 1.0), columns)


def _rows(rows: Sequence[Sized], columns: NDArray[np.int64], values: Iterable[float], width: int) -> csr_array:
    ends = np.cumsum([0, *map(len, rows)])
    table = csr_array((np.asarray(values, dtype=np.float32), columns, ends), shape=(len(rows), width))
    table.sum_duplicates()
    return table
