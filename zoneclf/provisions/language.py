"""The headers that tables use, from languages/*.toml. All languages apply at once, so none has to be detected."""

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
    """Give the folded words of one kind, such as `symbol_column`."""
    return frozenset(fold(word) for language in _languages() for word in language[kind])


@cache
def _languages() -> list[dict[str, list[str]]]:
    paths = sorted(Path(__file__).with_name("languages").glob("*.toml"))
    return [tomllib.loads(path.read_text(encoding="utf-8")) for path in paths]
