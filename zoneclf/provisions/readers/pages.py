"""Puts the pieces of text on a page into reading order, whether they come from a PDF's text or from OCR."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from zoneclf.provisions.records import Line

_WORD = re.compile(r"[^\W\d]{3}")


class Piece(NamedTuple):
    """Words that follow each other on a line with no wide gap. Lengths are in points, and `depth` grows downwards."""

    text: str
    left: float
    right: float
    depth: float
    size: float
    font: str = ""


Row = list[Piece]


def read_page(pieces: Sequence[Piece], page: int, body_size: float, bold_fonts: set[str]) -> Iterator[Line]:
    """Give a page's lines. The pieces come in the order in which they were drawn."""
    for column in _columns(_without_line_numbers(pieces)):
        rows = _with_side_titles(column)
        steps = [below[0].depth - above[0].depth for above, below in pairwise(rows)]
        leading = min(median([step for step in steps if step > 0] or [0]), 2.2 * body_size)
        for row, step in zip(rows, [0, *steps], strict=False):
            lead = next((piece for piece in row if _WORD.search(piece.text)), row[0])
            is_large = lead.size > 1.12 * body_size
            yield Line(
                "\t".join(piece.text for piece in row),
                page,
                lead.font in bold_fonts or is_large,
                style=str(round(lead.size)) if is_large else "",
                apart=step > 1.35 * max(leading, 1.15 * lead.size) or step < -lead.size,
                columns=[round((piece.left + piece.right) / 2) for piece in row],
            )


def _without_line_numbers(pieces: Sequence[Piece]) -> Sequence[Piece]:
    """Drop a column of numbers that count the lines, at the left of all the text."""
    edge = min((piece.left for piece in pieces if not piece.text.isdecimal()), default=0)
    numbers = sorted((each for each in pieces if each.right < edge and len(each.text) < 5), key=lambda each: each.depth)
    steps = [(int(b.text) - int(a.text), (b.depth - a.depth) / a.size) for a, b in pairwise(numbers) if a.size]
    if len(steps) < 4 or sum(0 < count <= 5 and lines < 2.6 * count for count, lines in steps) < 0.7 * len(steps):
        return pieces
    return [piece for piece in pieces if piece.right >= edge]


def _columns(pieces: Sequence[Piece]) -> Iterator[Sequence[Piece]]:
    """Split a page that is set in columns. A title that spans them starts a new band of columns."""
    gutter = _gutter(pieces)
    if gutter is None:
        yield pieces
        return
    spanning = sorted(piece.depth for piece in pieces if piece.left < gutter < piece.right)
    depths = [piece.depth for piece in pieces if len(piece.text) > 20]
    foot = max(depths) + 2 * pieces[0].size
    groups: dict[tuple[int, int], list[Piece]] = {}
    for piece in pieces:
        side = 2 if piece.left < gutter < piece.right or piece.depth > foot else int(piece.left >= gutter)
        groups.setdefault((bisect_left(spanning, piece.depth), side), []).append(piece)
    for (_, side), group in sorted(groups.items()):
        yield from _columns(group) if side < 2 and len(group) < len(pieces) else [group]


def _gutter(pieces: Sequence[Piece]) -> float | None:
    """Find an upright gap with running text on both sides. The cells of a table are shorter or of unlike width."""
    prose = [piece for piece in pieces if piece.text.count(" ") >= 4]
    if len(prose) < 6:
        return None
    start, end = min(piece.left for piece in prose), max(piece.right for piece in prose)
    edges = {round(piece.left) - 2 for piece in prose if 0.3 < (piece.left - start) / (end - start or 1) < 0.7}
    for gutter in sorted(edges)[:40]:
        sides = [each for each in prose if each.right <= gutter], [each for each in prose if each.left >= gutter]
        widths = [median(piece.right - piece.left for piece in side) for side in sides if len(side) >= 3]
        is_clear = len(sides[0]) + len(sides[1]) >= 0.7 * len(prose) and len(prose) >= 0.45 * len(pieces)
        if is_clear and len(widths) == 2 and min(widths) > max(0.6 * max(widths), 0.22 * (end - start)):
            return gutter
    return None


def _with_side_titles(pieces: Sequence[Piece]) -> list[Row]:
    """Put a title in the margin before the text that it stands beside, and drop a margin note that has no words."""
    prose = sorted((piece for piece in pieces if len(piece.text) > 45), key=lambda piece: piece.left)
    if len(prose) < 4:
        return _rows(pieces)
    start, end = prose[len(prose) // 5].left, sorted(piece.right for piece in prose)[-1 - len(prose) // 5]
    body: list[Piece] = []
    notes: list[tuple[Piece, float, int]] = []  # each with the depth of its last line, and where it was drawn
    for piece in pieces:
        is_word = len(piece.text) > 4 or (piece.text.isalpha() and len(piece.text) > 1)
        last, bottom, drawn = notes[-1] if notes else (piece, piece.depth, 0)
        goes_on = 0 < piece.depth - bottom < 1.5 * piece.size and piece.left < last.right and piece.right > last.left
        if not (piece.right < start or piece.left > end) or not (is_word or goes_on) or _is_cell(piece, body, end):
            body.append(piece)
        elif goes_on:
            text = (
                last.text[:-1]
                if re.search(r"[^\W\d][-\ufffe]$", last.text) and piece.text[0].islower()
                else last.text + " "
            )
            notes[-1] = (last._replace(text=text + piece.text), piece.depth, drawn)
        else:
            notes.append((piece, piece.depth, len(body)))
    rows = _rows(body)
    if len(notes) > 30:  # the first column of a table
        return _rows(pieces)
    for note, _, drawn in notes:
        if re.search(r"\d[./-]\d\d\b.*\)|\d[./-]\d\d?[./-]\d\d", note.text):  # the date of an amendment
            continue
        # A cell that is centred beside a tall one was drawn just before it, and belongs at its top.
        is_in_turn = 0 < drawn < len(body) and body[drawn - 1].depth + note.size / 2 < body[drawn].depth < note.depth
        top = (body[drawn].depth if is_in_turn else note.depth) - 0.6 * note.size
        rows.insert(next((n for n, row in enumerate(rows) if row[0].depth > top), len(rows)), [note])
    return rows


def _is_cell(piece: Piece, body: Sequence[Piece], end: float) -> bool:
    """Tell the last cell of a table's row from a note in the right margin."""
    is_beside = bool(body) and abs(body[-1].depth - piece.depth) < piece.size / 2 and piece.left > end
    return is_beside and len(body) > 1 and abs(body[-2].depth - piece.depth) < piece.size / 2


def _rows(pieces: Sequence[Piece]) -> list[Row]:
    """Join pieces into rows, and sort bands of rows downwards, as a title in a frame may be drawn last.

    Within a band the order of drawing holds, which keeps the lines of each cell of a table together.
    """
    runs: list[list[Row]] = []
    for before, piece in zip([None, *pieces], pieces, strict=False):
        if before and abs(piece.depth - before.depth) < 0.6 * max(piece.size, before.size) and piece.left > before.left:
            runs[-1][-1].append(piece)
        elif before and 0 <= piece.depth - before.depth <= 2.5 * piece.size:
            runs[-1].append([piece])
        else:
            runs.append([[piece]])
    bands: list[list[int]] = []
    bottom = float("-inf")
    for n in sorted(range(len(runs)), key=lambda n: runs[n][0][0].depth):
        if runs[n][0][0].depth > bottom + runs[n][0][0].size / 2:
            bands.append([])
        bands[-1].append(n)
        bottom = max(bottom, runs[n][-1][0].depth)
    return [row for band in bands for n in sorted(band) for row in runs[n]]
