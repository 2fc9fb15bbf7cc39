"""Reads a PDF's lines from the top of each page down."""

import ctypes
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from zoneclf.errors import InputError
from zoneclf.provisions import files
from zoneclf.provisions.records import Line

_SCAN_CHARACTERS_A_PAGE = 15  # a scanner's stamp or a page number, at most


class _SetLine(NamedTuple):
    text: str
    size: float
    bold: bool
    origin: complex
    up: complex


def read_pdf(path: Path, data: bytes) -> Iterator[Line]:
    """Give the lines. Those in bold, or larger than the body, are prominent."""
    read: list[tuple[int, _SetLine]] = []
    sizes: Counter[float] = Counter()
    with pypdfium2.PdfDocument(data) as document:
        files.require_within(path, len(document), files.MAX_PAGES, "pages")
        for number, page in enumerate(document, 1):
            for line in _in_reading_order(list(_lines(page.get_textpage()))):
                read.append((number, line))
                sizes[line.size] += len(line.text)
            page.close()
            files.require_within(path, sizes.total(), files.MAX_DOCUMENT_CHARACTERS, "characters")
        if sum(map(len, {line.text for _, line in read})) < _SCAN_CHARACTERS_A_PAGE * len(document):
            raise InputError(f"{path} is a scan with no text. Run OCR on it, for example with OCRmyPDF, and try again.")
    [(body_size, _)] = sizes.most_common(1)
    return (Line(line.text, number, line.bold or line.size > 1.12 * body_size) for number, line in read)


def _lines(page: Any) -> Iterator[_SetLine]:
    """Give each line with the type and position of its first word."""
    font, matrix, x, y = ctypes.create_string_buffer(256), raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    for line in re.finditer(r"\S[^\r\n]*", page.get_text_range()):
        word = re.search(r"[^\W\d]{2}", line[0])
        at = raw.FPDFText_GetCharIndexFromTextIndex(page, line.start() + (word.start() if word else 0))
        raw.FPDFText_GetFontInfo(page, at, font, len(font), None)
        raw.FPDFText_GetMatrix(page, at, matrix)
        raw.FPDFText_GetCharOrigin(page, at, x, y)
        size = round(raw.FPDFText_GetFontSize(page, at) * abs(complex(matrix.c, matrix.d)), 1)
        up = complex(matrix.a, matrix.b) * 1j
        yield _SetLine(line[0], size, b"bold" in font.value.lower(), complex(x.value, y.value), up)


def _in_reading_order(lines: Sequence[_SetLine]) -> list[_SetLine]:
    """Sort bands of text downwards, as a title in a frame may be drawn last. Columns and cells keep their order."""
    up = max(lines, key=lambda line: len(line.text)).up if lines else 0
    depths = [-(line.origin * up.conjugate()).real / (abs(up) or 1) for line in lines]
    runs: list[list[int]] = []
    for n, line in enumerate(lines):
        if n and 0 <= depths[n] - depths[n - 1] <= 2.5 * line.size:
            runs[-1].append(n)
        else:
            runs.append([n])
    bands: list[list[int]] = []
    bottom = float("-inf")
    for run in sorted(runs, key=lambda run: depths[run[0]]):
        if not bands or depths[run[0]] > bottom + lines[run[0]].size / 2:
            bands.append([])
        bands[-1] += run
        bottom = max(bottom, depths[run[-1]])
    return [lines[n] for band in bands for n in sorted(band)]
