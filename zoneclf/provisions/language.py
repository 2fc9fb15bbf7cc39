"""The words that plans use, from languages/*.toml. All languages apply at once, so none has to be detected."""

import re
import tomllib
import unicodedata
from functools import cache
from pathlib import Path


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        return self.setdefault(code, unicodedata.normalize("NFD", chr(code).lower())[0])


_FOLDING = _Folding(str.maketrans({"ł": "l", "Ł": "l", "’": "'"}))


def fold(text: str) -> str:
    """Drop case and accents. Each letter keeps its position."""
    return text.lower() if text.isascii() else text.translate(_FOLDING)


@cache
def words(kind: str) -> frozenset[str]:
    """Give the folded words of one kind, such as `purpose`."""
    return frozenset(fold(word) for language in _languages() for word in language[kind])


@cache
def pattern(*kinds: str) -> re.Pattern[str]:
    """Match any whole word of these kinds in folded text."""
    listed = sorted((word for kind in kinds for word in words(kind)), key=lambda word: (-len(word), word))
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, listed))})\b".replace(r"\*", r"\w*"))


@cache
def numerals() -> dict[str, int]:
    """Give the value of each number word."""
    return {fold(word): value for language in _languages() for value, word in enumerate(language["numeral"], 1)}


@cache
def _languages() -> list[dict[str, list[str]]]:
    paths = sorted(Path(__file__).with_name("languages").glob("*.toml"))
    return [tomllib.loads(path.read_text(encoding="utf-8")) for path in paths]
