"""Finds what a typed key means, though its case, spacing or leading zeros differ from the map's."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from zoneclf.spelling import loose


def loose_id(text: str) -> str:
    """Also undo what a spreadsheet does to a number: `0012` and `12.0` are 12."""
    return re.sub(r"^'?0*(\d+)(?:[.,]0+)?$", r"\1", loose(text))


class Keys:
    """The spellings that a map uses. `Ua` and `UA` stay apart on a map that has both."""

    def __init__(self, spellings: Iterable[str | None], simplify: Callable[[str], str] = loose) -> None:
        self._simplify = simplify
        self._spellings: dict[str, list[str]] = defaultdict(list)
        for spelling in sorted({spelling for spelling in spellings if spelling}):
            self._spellings[simplify(spelling)].append(spelling)

    def find(self, typed: str) -> list[str]:
        """Give the spellings that `typed` may mean."""
        alike = self._spellings.get(self._simplify(typed), [])
        return [spelling for spelling in alike if spelling.split() == typed.split()] or alike
