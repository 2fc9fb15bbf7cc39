"""The words that plans use, from languages/*.toml. All languages apply at once, so none has to be detected."""

import re
import tomllib
import unicodedata
from functools import cache
from pathlib import Path

_LETTERS = str.maketrans({"ł": "l", "’": "'"})


def fold(text: str) -> str:
    """Drop case and accents."""
    if text.isascii():
        return text.lower()
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold())).translate(_LETTERS)


@cache
def words(kind: str) -> frozenset[str]:
    """Give the folded words of one kind, such as `purpose`."""
    return frozenset(fold(word) for language in _languages() for word in language[kind])


@cache
def _languages() -> list[dict[str, list[str]]]:
    paths = sorted(Path(__file__).with_name("languages").glob("*.toml"))
    return [tomllib.loads(path.read_text(encoding="utf-8")) for path in paths]
