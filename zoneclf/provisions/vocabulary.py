"""The words of `knowledge/document_words.toml`."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files

from zoneclf.knowledge.text import fold

TOKEN = re.compile(r"\d{1,6}|[^\W\d_]+(?:['’]s)?|[.:;,()\[\]“”\"«»‘’'\t–—]| - ")  # a word, or a sign that ends a name


@cache
def word_lists(kind: str) -> list[list[str]]:
    """Give each language's words of one kind, such as `purpose`."""
    kinds = tomllib.loads(files("zoneclf.knowledge").joinpath("document_words.toml").read_text(encoding="utf-8"))
    return [fold(words).split() for words in kinds[kind].values()]


@cache
def pattern(kind: str) -> re.Pattern[str]:
    """Match any whole word of one kind in folded text."""
    words = "|".join(word.replace("*", r"\w{0,20}") for words in word_lists(kind) for word in words)
    return re.compile(rf"(?<!\w)(?:{words})(?!\w)")


@lru_cache(maxsize=50_000)
def telling(token: str) -> str:
    """Give a word as names are compared (`Five` is `5`), or nothing if it tells no district from another."""
    word = re.sub("['’]", "", fold(token))
    for numerals in word_lists("numerals") if token != "i" else ():
        word = str(numerals.index(word) + 1) if word in numerals else word
    is_generic = len(word) < 3 or not word.isalpha() or pattern("zone").match(word) or pattern("filler").match(word)
    return word if word.isdecimal() or not is_generic else ""


def name_words(text: str) -> tuple[str, ...]:
    """Give the words of a name that tell one district from another."""
    return tuple(filter(None, map(telling, TOKEN.findall(text[:300]))))
