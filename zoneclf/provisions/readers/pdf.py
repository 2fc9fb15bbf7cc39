"""Reads a PDF's text with its type and position, and by OCR the pages that have no usable text."""

import ctypes
import hashlib
import logging
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pypdfium2
from pypdfium2 import raw

from zoneclf.errors import InputError, ZoneclfError, some
from zoneclf.provisions import files
from zoneclf.provisions.readers import ocr
from zoneclf.provisions.readers.pages import Piece, read_page
from zoneclf.provisions.records import Line

log = logging.getLogger(__name__)

LOST_PAGE = "[page not read]"
_STAMP_CHARACTERS = 250  # what a scanner or a gazette prints on top of a scanned page
_FULL_PAGE = 15  # lines; a picture with fewer, under a caption or on the cover, is a figure
_BOLD_FONT = re.compile(r"bold|black|heavy|demi|[-,]bd|cmbx", re.IGNORECASE)
_BREAK = "\ufffe"  # what PDFium puts in place of a hyphen and the line break after it
_LINE = re.compile(r"\S[^\r\n]*")
_WORD = re.compile(r"\S+")

Stroke = tuple[float, float, float]  # the height on the page, and the left and right end


def read_pdf(path: Path, data: bytes) -> Iterator[Line]:
    """Give the lines. A page that cannot be read leaves a mark, which ends any passage."""
    pages: dict[int, list[Piece]] = {}
    unusable: dict[int, str] = {}
    characters = 0
    with pypdfium2.PdfDocument(data) as document:
        files.require_within(path, len(document), files.MAX_PAGES, "pages")
        for number, page in enumerate(document, 1):
            pages[number] = list(_Page(page).pieces())
            text = " ".join(piece.text for piece in pages[number])
            is_cover = number == 1 and len(document) > 10
            if is_garbled(text):
                unusable[number] = "the text layer is unreadable"
            elif len(text) < _STAMP_CHARACTERS and _is_scan(page, _FULL_PAGE if text or is_cover else 1):
                unusable[number] = "it is a picture with no text"
            page.close()
            characters += len(text)
            files.require_within(path, characters, files.MAX_DOCUMENT_CHARACTERS, "characters")
        lost = _recognise(path, document, hashlib.sha256(data).hexdigest(), pages, unusable) if unusable else []
    body_size, bold_fonts = _type_of_body(piece for n, pieces in pages.items() if n not in unusable for piece in pieces)
    for number, pieces in pages.items():
        if number in lost:
            yield Line(LOST_PAGE, number, level=0)
        elif pieces:
            lines = read_page(pieces, number, pieces[0].size if number in unusable else body_size, bold_fonts)
            yield from (line._replace(is_scanned=number in unusable) for line in lines)


def _type_of_body(pieces: Iterable[Piece]) -> tuple[float, set[str]]:
    """Give the usual size, and the bold fonts. Where names such as `F2` tell nothing, any rare font counts as bold."""
    sizes: Counter[float] = Counter()
    fonts: Counter[str] = Counter()
    for piece in pieces:
        sizes[piece.size] += len(piece.text)
        fonts[piece.font] += len(piece.text)
    rare = {font for font, count in fonts.items() if count < 0.2 * fonts.total()}
    return max(sizes, key=sizes.__getitem__, default=10), set(filter(_BOLD_FONT.search, fonts)) or rare


def is_garbled(text: str) -> bool:
    """Tell text whose font maps its letters to the wrong characters: it has few letters, or words with few vowels."""
    sample = re.sub(r"[\s\d._…\ue000-\uf8ff-]+", " ", text[:1500]).split()
    signs = "".join(word for word in sample if len(word) > 3)
    if len(re.findall(r"[\ue000-\uf8ff\x00-\x08\x0e-\x1f]", text[:1500])) > max(50, 0.5 * len(text[:1500])):
        return True
    latin = re.findall("[a-z]", signs.lower())
    has_few_vowels = len(latin) > max(100, 0.7 * len(signs)) and sum(c in "aeiouy" for c in latin) < 0.22 * len(latin)
    return has_few_vowels or (len(signs) > 100 and sum(map(str.isalpha, signs)) < 0.4 * len(signs))


def _is_scan(page: Any, least_lines: int) -> bool:
    """Tell a scan, or letters drawn as outlines, from an empty page, a map or a photograph."""
    import numpy as np

    width, height = page.get_size()
    bounds = [each.get_bounds() for each in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], max_depth=3)]
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds) / (width * height or 1)
    if covered < 0.02 * least_lines and raw.FPDFPage_CountObjects(page) < 300:
        return False
    pixels = page.render(scale=500 / max(width, height, 1)).to_numpy()[..., :3].astype(np.int16)
    darkness = np.median(pixels, axis=(0, 1)) - pixels
    is_coloured = (np.ptp(darkness, axis=2) > 40).mean() > 0.04
    ink = darkness.mean(axis=2) > 30
    strips = (strip.mean(axis=1) > 0.1 for side in (ink, ink.T) for strip in np.array_split(side, 8, axis=1))
    lines = max(np.count_nonzero(rows[1:] & ~rows[:-1]) for rows in strips)  # narrow strips allow for a skew
    return bool(not is_coloured and ink.mean() < 0.4 and lines >= least_lines)


def _recognise(
    path: Path, document: Any, digest: str, pages: dict[int, list[Piece]], unusable: dict[int, str]
) -> list[int]:
    """Put what OCR reads in the place of the unusable pages, and give the numbers of those that stay unread."""
    sample = " ".join(piece.text for number in list(pages)[:30] if number not in unusable for piece in pages[number])
    try:
        read, obstacle = ocr.read_pages(document, digest, list(unusable), sample), "OCR finds no words there"
    except ZoneclfError as error:
        read, obstacle = {}, f"OCR failed ({error})"
    good = [n for n, pieces in read.items() if pieces and not is_garbled(" ".join(piece.text for piece in pieces))]
    pages.update((number, read[number]) for number in good)
    lost = sorted(unusable.keys() - good)
    if good:
        log.warning("%s: read by OCR, which may mistake letters: page %s.", path.name, _spans(good))
    if lost:
        problem = f"page {_spans(lost)} cannot be read: {unusable[lost[0]]}, and {obstacle}"
        if not any(pieces for number, pieces in pages.items() if number not in lost):
            raise InputError(f"{path}: {problem}. Supply another copy of the document.")
        log.warning("%s: %s. Provisions that stand there are missing.", path.name, problem)
    return lost


def _spans(numbers: Sequence[int]) -> str:
    given = set(numbers)
    firsts, lasts = (sorted(n for n in given if n + step not in given) for step in (-1, 1))
    return some([f"{first}-{last}" if last > first else str(first) for first, last in zip(firsts, lasts, strict=True)])


class _Page:
    """Asks PDFium about one or two characters of each word, as asking about them all would take five times as long."""

    def __init__(self, page: Any) -> None:
        self._owner = page.get_textpage()
        self._handle = self._owner.raw
        self._text = self._owner.get_text_range()
        self._is_aligned = len(self._text) == self._owner.count_chars()
        self._strokes = sorted(_strokes(page)) if self._text else []
        self._box, self._matrix, self._font = raw.FS_RECTF(), raw.FS_MATRIX(), ctypes.create_string_buffer(256)
        self._x, self._y = ctypes.c_double(), ctypes.c_double()

    def pieces(self) -> Iterator[Piece]:
        """Give the words that are not struck out, split at wide gaps, and placed as if the page stood upright."""
        lines = list(_LINE.finditer(self._text))
        along = self._type(max(lines, key=lambda line: len(line[0])).start())[2] if lines else 1
        for line in lines:
            lead = re.search(r"[^\W\d]{2}", line[0])
            size, _, direction = self._type(line.start() + (lead.start() if lead else 0))
            if abs(direction - along) > 0.3 and size > 30:  # a watermark
                continue
            for words in self._split(line, size, direction):
                text = re.sub(f"{_BREAK}(?=[A-Z0-9])", "-", " ".join(word[0] for word in words))
                end = words[-1].start() + len(words[-1][0].partition(_BREAK)[0] or "-") - 1
                lead = re.search(r"[^\W\d]{2}", self._text[words[0].start() : words[-1].end()])
                at = words[0].start() + (lead.start() if lead else 0)
                own_size, font, _ = self._type(at)
                first, last = (self._origin(n) / along for n in (words[0].start(), end))
                depth = -(self._origin(at) / along).imag
                yield Piece(text, first.real, max(first.real, last.real) + own_size / 2, depth, own_size, font)

    def _split(self, line: re.Match[str], size: float, along: complex) -> Iterator[list[re.Match[str]]]:
        words: list[re.Match[str]] = []
        last = 0j
        for word in _WORD.finditer(self._text, line.start(), line.end()):
            origin = self._origin(word.start())
            if self._strokes and along == 1 and self._is_struck(word, origin, size):
                continue
            if words:
                step = (origin - last) / along
                may_be_gap = step.real > size * (1 + 0.35 * len(words[-1][0]))
                gap = ((origin - self._origin(words[-1].end() - 1)) / along).real if may_be_gap else 0
                if gap > 1.9 * size or step.real < -size or abs(step.imag) > size:
                    yield words
                    words = []
            words.append(word)
            last = origin
        if words:
            yield words

    def _is_struck(self, word: re.Match[str], origin: complex, size: float) -> bool:
        first = bisect_left(self._strokes, (origin.imag + 0.15 * size,))
        for height, left, right in self._strokes[first : first + 20]:
            if height > origin.imag + 0.45 * size:
                break
            if left - size / 3 < origin.real and self._origin(word.end() - 1).real < right:
                return True
        return False

    def _index(self, position: int) -> int:
        return position if self._is_aligned else raw.FPDFText_GetCharIndexFromTextIndex(self._handle, position)

    def _origin(self, position: int) -> complex:
        raw.FPDFText_GetCharOrigin(self._handle, self._index(position), self._x, self._y)
        return complex(self._x.value, self._y.value)

    def _type(self, position: int) -> tuple[float, str, complex]:
        """Give a character's size, its font, and the direction of its line."""
        at, matrix = self._index(position), self._matrix
        self._font.value = b""
        raw.FPDFText_GetFontInfo(self._handle, at, self._font, len(self._font), None)
        raw.FPDFText_GetMatrix(self._handle, at, matrix)
        size = round(abs(raw.FPDFText_GetFontSize(self._handle, at) * complex(matrix.c, matrix.d)), 1)
        direction = complex(matrix.a, matrix.b) or 1
        return size or 10, self._font.value.decode("latin-1"), direction / abs(direction)


def _strokes(page: Any) -> Iterator[Stroke]:
    """Find the thin level lines that may strike text out, whether they are drawn or added as annotations."""
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    handle = page.raw
    for n in range(raw.FPDFPage_CountObjects(handle)):
        drawn = raw.FPDFPage_GetObject(handle, n)
        if raw.FPDFPageObj_GetType(drawn) == raw.FPDF_PAGEOBJ_PATH:
            raw.FPDFPageObj_GetBounds(drawn, left, bottom, right, top)
            if top.value - bottom.value < 2.5 and right.value - left.value > 4:
                yield (top.value + bottom.value) / 2, left.value, right.value
    corners = raw.FS_QUADPOINTSF()
    for n in range(raw.FPDFPage_GetAnnotCount(handle)):
        note = raw.FPDFPage_GetAnnot(handle, n)
        if raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_STRIKEOUT:
            for line in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                raw.FPDFAnnot_GetAttachmentPoints(note, line, corners)
                yield (corners.y1 + corners.y3) / 2, corners.x1, corners.x2
        raw.FPDFPage_CloseAnnot(note)
