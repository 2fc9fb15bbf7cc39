"""Reads pictures of pages with Tesseract, which is installed on first need. Each page is read once."""

import csv
import json
import logging
import os
import re
import subprocess
import tomllib
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path
from statistics import mean, median
from typing import Any, NamedTuple

from zoneclf import web
from zoneclf.errors import ZoneclfError
from zoneclf.provisions.readers.pages import Piece

log = logging.getLogger(__name__)

_PIXELS_A_POINT = 3.5  # about 250 dpi
_MOST_PIXELS = 5000  # along the longer side
_LEGIBLE = 60  # Tesseract's mean confidence, out of 100
_TIMEOUT_S = 300


class _Word(NamedTuple):
    line: tuple[str, str, str]
    text: str
    left: int
    right: int
    bottom: int
    height: int
    confidence: float


def read_pages(document: Any, digest: str, numbers: Sequence[int], sample: str) -> dict[int, list[Piece]]:
    """Give the text on these pages. `sample` is text from the document's other pages, and tells its language."""
    with web.local_copy(f"ocr {digest}") as copy:
        kept = json.loads(copy.path.read_text(encoding="utf-8")) if copy.notes else {}
        if missing := [number for number in numbers if str(number) not in kept]:
            tesseract = _Tesseract()
            middle = missing[len(missing) // 2 :][:3]
            language = _language(sample) or tesseract.language_of([_picture(document[n - 1])[0] for n in middle])
            workers = min(8, os.cpu_count() or 1)
            with ThreadPoolExecutor(workers) as pool:
                for done in range(0, len(missing), 2 * workers):
                    log.info("Reading scanned pages by OCR (%s): %d of %d done", language, done, len(missing))
                    batch = missing[done : done + 2 * workers]
                    pictures = [_picture(document[number - 1]) for number in batch]  # PDFium allows only one thread
                    read = pool.map(lambda each: _pieces(tesseract.read(each[0], language), each[1]), pictures)
                    kept.update(zip(map(str, batch), read, strict=True))
                    copy.draft.write_text(json.dumps(kept), encoding="utf-8")
                    copy.replace("pages.json")
    return {number: [Piece(*piece) for piece in kept[str(number)]] for number in numbers}


def _picture(page: Any) -> tuple[Any, float]:
    scale = min(_PIXELS_A_POINT, _MOST_PIXELS / max(*page.get_size(), 1))
    pixels = page.render(scale=scale, grayscale=True).to_numpy()
    return pixels.reshape(pixels.shape[:2]).copy(), scale


def _languages() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("ocr_languages.toml").read_text(encoding="utf-8"))


def _language(text: str) -> str | None:
    """Give Tesseract's name for the language whose commonest words the text holds most often."""
    counts = Counter(re.findall(r"\w+", text.lower()))
    scores = {name: sum(counts[word] for word in words.split()) for name, words in _languages()["words"].items()}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] >= 5 else None


class _Tesseract:
    def __init__(self) -> None:
        from zoneclf.db import binaries

        try:
            prefix = binaries.install("tesseract-5", ("tesseract 5.*",))
        except (ZoneclfError, OSError) as error:
            raise ZoneclfError(str(error).removesuffix(binaries.USE_COMPOSE).strip()) from error
        self._program = prefix / "Library/bin/tesseract.exe" if os.name == "nt" else prefix / "bin/tesseract"
        self._environment = {**os.environ, "TESSDATA_PREFIX": str(prefix / "share/tessdata"), "OMP_THREAD_LIMIT": "1"}

    def language_of(self, pictures: Sequence[Any]) -> str:
        """Read a page in the commonest language of its script, and tell the language from the words."""
        first = "eng"
        for picture in pictures:
            first = _languages()["scripts"].get(self._orientation(picture).get("Script"), "eng")
            if found := _language(" ".join(word.text for word in self.read(picture, first))):
                return found
        return first

    def read(self, picture: Any, language: str) -> list[_Word]:
        """Give the words of a page, which may lie on its side. A page that is hardly legible gives none."""
        import numpy as np

        words = self._words(picture, language)
        is_upright = sum(word.right - word.left > word.height for word in words) > len(words) / 2
        if not (_is_legible(words) and is_upright) and (degrees := int(self._orientation(picture).get("Rotate", 0))):
            words = self._words(np.rot90(picture, -degrees // 90), language)
        return words if _is_legible(words) else []

    def _orientation(self, picture: Any) -> dict[str, str]:
        return dict(re.findall(r"(\w+): (\S+)", self._run(picture, "--psm", "0").stdout))

    def _words(self, picture: Any, language: str) -> list[_Word]:
        result = self._run(picture, "-l", language, "--psm", "3", "tsv")
        if result.returncode:
            raise ZoneclfError(f"Tesseract stopped: {result.stderr.strip()[-200:]}")
        words = []
        for row in csv.DictReader(result.stdout.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE):
            if (row["text"] or "").strip():
                left, top, width, height = (int(row[name]) for name in ("left", "top", "width", "height"))
                line = (row["block_num"], row["par_num"], row["line_num"])
                words.append(_Word(line, row["text"], left, left + width, top + height, height, float(row["conf"])))
        return words

    def _run(self, picture: Any, *options: str) -> subprocess.CompletedProcess[str]:
        image = b"P5 %d %d 255\n" % picture.shape[::-1] + picture.tobytes()
        command = [str(self._program), "stdin", "stdout", "--dpi", "250", *options]
        try:
            done = subprocess.run(
                command, input=image, capture_output=True, env=self._environment, timeout=_TIMEOUT_S, check=False
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise ZoneclfError(f"Tesseract does not run: {error}") from error
        out, errors = (stream.decode(errors="replace") for stream in (done.stdout, done.stderr))
        return subprocess.CompletedProcess(command, done.returncode, out, errors)


def _is_legible(words: Sequence[_Word]) -> bool:
    return bool(words) and mean(word.confidence for word in words) >= _LEGIBLE


def _pieces(words: Sequence[_Word], scale: float) -> list[Piece]:
    """Join each line's words up to a wide gap. All get one size, as the height of a word says little about its type."""
    size = 1.15 * median(word.height for word in words) if words else 0
    pieces: list[Piece] = []
    for _, group in groupby(words, lambda word: word.line):
        line = list(group)
        depth = median(word.bottom for word in line[:5]) / scale
        for before, word in zip([None, *line], line, strict=False):
            if before and word.left - before.right < 1.5 * size:
                pieces[-1] = pieces[-1]._replace(text=f"{pieces[-1].text} {word.text}", right=word.right / scale)
            else:
                pieces.append(Piece(word.text, word.left / scale, word.right / scale, depth, size / scale))
    return pieces
