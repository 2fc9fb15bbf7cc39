"""Takes tables of uses, which have a column for each district, out of a document, and reads each district's column."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from zoneclf.knowledge.symbols import Fit, Symbols
from zoneclf.knowledge.text import fold
from zoneclf.provisions.records import District, Line
from zoneclf.provisions.vocabulary import name_words, pattern

_MARK = re.compile(
    r"(?:[A-Z]{1,3}(?:/[A-Z]{1,2})?|[^\w\s]{1,3}|x|"
    r"(?i:yes|no|ja|nein|oui|non|tak|nie|n/a|permitted|prohibited|conditional|not permitted))(?:[*¹²³⁴-⁹]{0,3}|\(\d\))"
)
_UNTABBED_MARKS = re.compile(r"[a-z)](?: (?:[PCXSNY]|[^\w\s]{1,2})){3,}$")
_GAP = 4  # lines without marks between two rows of one table, such as a wrapped name or a subheading


def without_use_tables(
    lines: Sequence[Line], symbols: Symbols, districts: Sequence[District]
) -> tuple[list[Line], dict[District, list[str]]]:
    """Give the other lines, and the uses that each district's column permits."""
    owners: dict[object, list[District]] = defaultdict(list)
    for district in districts:
        for called in filter(None, (district.symbol, name_words(district.name or ""))):
            owners[called].append(district)

    def heads(cell: str) -> list[District]:
        meanings = [each for listing in symbols.listings(cell[:60]) for each in symbols.meanings(listing).items()]
        return [each for symbol, fit in meanings if fit >= Fit.RESPELLED for each in owners[symbol]] or owners.get(
            name_words(cell), []
        )

    dropped: set[int] = set()
    uses: dict[District, dict[str, None]] = defaultdict(dict)
    for rows in _runs_of_marks(lines):
        above = range(rows[0], max(-1, rows[0] - _GAP - 1), -1)
        top = next(
            (n for n in above if _is_header(lines[n], [heads(cell) for cell in lines[n].text.split("\t")])), None
        )
        if top is None and sum(len(_marks(lines[n])) > 1 or not lines[n].columns for n in rows) < 3:
            continue
        dropped.update(range(rows[0] if top is None else top, rows[-1] + 1))
        if top is None:
            continue
        columns = dict(zip(lines[top].columns, map(heads, lines[top].text.split("\t")), strict=True))
        reach = min(right - left for left, right in zip(lines[top].columns, lines[top].columns[1:], strict=False)) / 2
        for row in (lines[n] for n in rows if n > top):
            use = row.text.partition("\t")[0]
            for middle, mark in _marks(row):
                nearest = min(columns, key=lambda column: abs(column - middle))
                if (
                    abs(nearest - middle) <= reach
                    and pattern("permitted").fullmatch(fold(mark))
                    and len(use) > 3
                    and not use[0].islower()
                ):
                    for district in columns[nearest]:
                        uses[district][use] = None
    return [line for n, line in enumerate(lines) if n not in dropped], {
        district: list(each) for district, each in uses.items()
    }


def _is_header(line: Line, heads: Sequence[Sequence[District]]) -> bool:
    cells = line.text.split("\t")
    return len(cells) > 1 and any(heads[1:]) and len(set(cells)) == len(cells) and (len(cells) > 2 or all(heads))


def _marks(line: Line) -> list[tuple[float, str]]:
    """Give the cells after a row's first that hold a mark, if most of them do."""
    cells = list(zip(line.columns, line.text.split("\t"), strict=False))[1:]
    marks = [
        (middle, cell) for middle, cell in cells if all(map(_MARK.fullmatch, cell.split())) or _MARK.fullmatch(cell)
    ]
    return marks if 2 * len(marks) >= len(cells) else []


def _runs_of_marks(lines: Sequence[Line]) -> Iterator[list[int]]:
    rows: list[int] = []
    for n, line in enumerate([*lines, Line("", level=0)]):
        if rows and (n - rows[-1] > _GAP or line.level is not None):
            if len(rows) > 1:
                yield rows
            rows = []
        if (line.columns and _marks(line)) or _UNTABBED_MARKS.search(line.text[-60:]):
            rows.append(n)
