"""Finds each district's own passage in a document."""

from collections.abc import Iterable, Sequence

from zoneclf.provisions.keys import loose
from zoneclf.provisions.records import District, Line, Passage


def find_passages(document: str, lines: Sequence[Line], districts: Iterable[District]) -> dict[District, Passage]:
    """Give each district the lines from the one that is its symbol or name up to the next such line."""
    known = {loose(name): district for district in districts for name in district if name}
    starts = [n for n, line in enumerate(lines) if loose(line.text) in known]
    return {
        known[loose(lines[start].text)]: Passage(
            " ".join(line.text for line in lines[start:end]), document, lines[start].page, None, "symbol", 0.5
        )
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=False)
    }
