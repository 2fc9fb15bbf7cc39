"""How often a zone gets its own passage from a published document, and how long a 200-page PDF takes.

Run as `python -m benchmarks.provisions DATA`. Each country's documents alternate, in name order, between two halves.
Development has seen both, the second only after a blind score. There is no peer: people do this by hand.
"""

import csv
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pypdfium2

from benchmarks.harness import measure, scratch_folder
from zoneclf.provisions.passages import find_passages
from zoneclf.provisions.records import District, Passage
from zoneclf.provisions.sources import read_source

SETS = {"poland": ("*.htm", 0.95), "vermont": ("*.pdf", 0.90)}
HALVES = ("first", "second")
WORDS = 200
PAGES = 200
HEADER = (
    "| Documents | Half | Symbols | Matched | Target | Phrase further down | Wrong passage | No passage |\n"
    + "|---" * 8
    + "|"
)


def rates(data: Path) -> Iterator[str]:
    yield HEADER
    for country, (glob, target) in SETS.items():
        folder = data / "documents" / country
        documents = sorted(folder.glob(glob))
        for first, half in enumerate(HALVES):
            counts = Counter(outcome for path in documents[first::2] for outcome in _outcomes(path))
            total, rate = counts.total(), counts["matched"] / counts.total()
            aim = f"{target:.0%}" + ("" if rate >= target else ", missed")
            shares = [f"{counts[kind]} ({counts[kind] / total:.1%})" for kind in ("matched", "late", "wrong", "none")]
            yield f"| {' | '.join([country.title(), half, str(total), shares[0], aim, *shares[1:]])} |"


def pdf_time(data: Path) -> str:
    """Time reading and matching a PDF made of the first pages of the bylaws."""
    bylaws = sorted((data / "documents" / "vermont").glob("*.pdf"))
    joined = pypdfium2.PdfDocument.new()
    for path in bylaws:
        bylaw = pypdfium2.PdfDocument(path)
        if wanted := min(len(bylaw), PAGES - len(joined)):
            joined.import_pages(bylaw, list(range(wanted)))
    joined.save(path := scratch_folder() / "long.pdf")
    districts = [_district(row) for bylaw in bylaws[:3] for row in _key(bylaw)]
    _, timing = measure(lambda: _passages(path, districts), repeats=3)
    return f"A PDF of {len(joined)} pages, with {len(districts)} districts, takes {timing.seconds:.1f} s."


def _outcomes(path: Path) -> Iterator[str]:
    rows = _key(path)
    passages = _passages(path, [_district(row) for row in rows]) if rows else {}
    for row in rows:
        if not (passage := passages.get(_district(row))):
            yield "none"
            continue
        words, phrase = f"{row.get('name', '')} {passage.text}".split(), _letters(row["phrase"])
        is_early = phrase in _letters("".join(words[:WORDS]))
        yield "matched" if is_early else "late" if phrase in _letters(passage.text) else "wrong"


def _key(document: Path) -> list[dict[str, str]]:
    with document.with_name("key.csv").open(encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file) if row["document"] == document.name]


def _district(row: dict[str, str]) -> District:
    return District(row["symbol"] or None, row.get("name") or None)


def _passages(path: Path, districts: list[District]) -> dict[District, Passage]:
    return find_passages(path.name, read_source(str(path), "provisions", None).lines, districts)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


if __name__ == "__main__":
    print(*rates(Path(sys.argv[1])), "", pdf_time(Path(sys.argv[1])), sep="\n")
