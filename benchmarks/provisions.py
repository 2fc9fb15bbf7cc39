"""How often a zone gets its own passage from a published document, by language, and how long that takes.

`python -m benchmarks.provisions DATA` scores the documents that were set aside; with `development` after it, the
others. Whoever changes the matcher should look only at those others. There is no peer: people do this by hand.
"""

import csv
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pypdfium2

from zoneclf.errors import InputError
from zoneclf.provisions.passages import find_passages
from zoneclf.provisions.records import District, Line
from zoneclf.provisions.sources import read_source

WORLD_SET_ASIDE = (
    "br-porto-alegre ca-boischatel ch-amden ch-ardon cz-rtyne fr-jaleyrac fr-quimper in-mumbai nl-sliedrecht "
    "us-rush-county us-worcester za-drakenstein"
)
TOWNS = {"poland": ("Knurów", "*.htm"), "vermont": ("Vermont", "*.pdf")}  # every third in name order is set aside
WORDS = 200
PAGES = 200
DOUBTFUL = 0.8


class Outcome(NamedTuple):
    document: str
    is_defined: bool
    kind: str  # matched, late, wrong or none
    holds_another: bool = False
    confidence: float = 0


def outcomes(data: Path, *, set_aside: bool) -> dict[str, list[Outcome]]:
    """Give the outcome for each row of the keys, under its language or town."""
    groups = defaultdict(list)
    for name in ("world", *TOWNS):
        folder = data / "documents" / name
        aside = (
            [path.stem for path in sorted(folder.glob(TOWNS[name][1]))[2::3]]
            if name in TOWNS
            else WORLD_SET_ASIDE.split()
        )
        for document, rows in _key(folder).items():
            if (Path(document).stem in aside) == set_aside:
                found = list(_score(folder / document, rows))
                for group in [TOWNS[name][0]] if name in TOWNS else [rows[0]["language"], "All languages"]:
                    groups[group] += found
    return dict(sorted(groups.items(), key=lambda item: (not item[0].islower(), item[0])))


def rates(groups: dict[str, list[Outcome]]) -> Iterator[str]:
    yield "| Documents | Files | Defined zones | Undefined | Matched | Further down | None | Wrong | Holds another's |"
    yield "|---" * 9 + "|"
    for group, found in groups.items():
        defined = Counter(each.kind for each in found if each.is_defined)
        shares = [_share(defined[kind], defined.total()) for kind in ("matched", "late", "none")]
        shares += [_share(sum(each.kind == "wrong" for each in found), len(found))]
        shares += [_share(sum(each.holds_another for each in found), len(found))]
        counts = [len({each.document for each in found}), defined.total(), len(found) - defined.total()]
        yield f"| {' | '.join([group, *map(str, counts), *shares])} |"


def reliability(groups: dict[str, list[Outcome]]) -> Iterator[str]:
    yield "| Confidence | Passages | Mean confidence | Right |"
    yield "|---" * 4 + "|"
    given = [each for group, found in groups.items() if not group.islower() for each in found if each.kind != "none"]
    for low, high in ((0.5, DOUBTFUL), (DOUBTFUL, 0.95), (0.95, 1.0)):
        if found := [each for each in given if low <= min(each.confidence, 0.999) < high]:
            mean = sum(each.confidence for each in found) / len(found)
            right = _share(sum(each.kind != "wrong" for each in found), len(found))
            yield f"| {low} to {high} | {len(found)} | {mean:.2f} | {right} |"


def times(data: Path) -> Iterator[str]:
    """Time a PDF made of the first pages of the bylaws, and synthetic documents of 100 and 1,000 named districts."""
    folder = data / "documents" / "vermont"
    joined, districts = pypdfium2.PdfDocument.new(), []
    for document, rows in sorted(_key(folder).items()):
        bylaw = pypdfium2.PdfDocument(folder / document)
        if wanted := min(len(bylaw), PAGES - len(joined)):
            joined.import_pages(bylaw, list(range(wanted)))
            districts += map(_district, rows)
    with TemporaryDirectory() as scratch:
        joined.save(path := Path(scratch) / "long.pdf")
        seconds = _cpu_seconds(lambda: find_passages("", read_source(str(path), "provisions", None).lines, districts))
    yield f"A PDF of {len(joined)} pages, with {len(districts)} districts, takes {seconds:.1f} s of CPU."
    for count in (100, 1000):
        named = [District(None, f"Residential {number}") for number in range(1, count + 1)]
        sections = (
            (f"Section {n} {each.name} District", "For homes on quiet streets.") for n, each in enumerate(named, 1)
        )
        lines = [Line(text) for section in sections for text in section]
        seconds = _cpu_seconds(lambda lines=lines, named=named: find_passages("", lines, named))
        yield f"{count:,} districts matched by name take {seconds:.2f} s of CPU."


def _score(path: Path, rows: list[dict[str, str]]) -> Iterator[Outcome]:
    """Judge each row. A passage holds another's section if it has that one's unique phrase, and begins otherwise."""
    try:
        lines = read_source(str(path), "provisions", None).lines
    except InputError as error:
        print(error, file=sys.stderr)
        lines = []
    passages = find_passages(path.name, lines, dict.fromkeys(map(_district, rows)))
    whole = _letters("".join(line.text for line in lines))
    starts = {district: passage.text[:100] for district, passage in passages.items()}
    unique = [(_letters(row["phrase"]), _district(row)) for row in rows if whole.count(_letters(row["phrase"])) == 1]
    for row in rows:
        phrase, district = _letters(row["phrase"]), _district(row)
        if not (passage := passages.get(district)):
            yield Outcome(path.name, bool(phrase), "none")
            continue
        text, first = _letters(passage.text), _letters("".join(f"{district.name or ''} {passage.text}".split()[:WORDS]))
        kind = "wrong" if not phrase or phrase not in first + text else "matched" if phrase in first else "late"
        holds = any(each in text and each != phrase and starts.get(other) != starts[district] for each, other in unique)
        yield Outcome(path.name, bool(phrase), kind, holds, passage.confidence)


def _key(folder: Path) -> dict[str, list[dict[str, str]]]:
    rows = defaultdict(list)
    with (folder / "key.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            rows[row["document"]].append(row)
    return rows


def _district(row: dict[str, str]) -> District:
    return District(row["symbol"] or None, row.get("name") or None)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def _share(count: int, total: int) -> str:
    return f"{count} ({count / total:.1%})" if total else "-"


def _cpu_seconds(work: Callable[[], object]) -> float:
    """Give the least of three runs."""
    seconds = []
    for _ in range(3):
        start = time.process_time()
        work()
        seconds.append(time.process_time() - start)
    return min(seconds)


if __name__ == "__main__":
    scored = outcomes(Path(sys.argv[1]), set_aside=sys.argv[2:] != ["development"])
    print(*rates(scored), "", *reliability(scored), "", *times(Path(sys.argv[1])), sep="\n", flush=True)
