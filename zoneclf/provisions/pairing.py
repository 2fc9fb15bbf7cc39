"""Pairs the documents in a folder with the plans and regions that they are named after, or lie beside."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from zoneclf.knowledge.text import fold
from zoneclf.provisions.readers import SUFFIXES

# Notes, licences and metadata come in the other formats too, so those need a name that says whose they are.
_LIKELY_SUFFIXES = (".pdf", ".docx", ".odt", ".html", ".htm")
_SIDECAR = re.compile(r"read_?me|licen[cs]e|metadata|\.(?:shp|aux|tab|gpkg|tif)\.xml$|^[.~]", re.IGNORECASE)


class Plan(NamedTuple):
    """A plan, the map file that it comes from, if any, and its regions."""

    name: str
    file: Path | None
    regions: Sequence[str]


class Pair(NamedTuple):
    """A document, and the plan or the region of a plan that it is for."""

    document: Path
    plan: str
    region: str | None = None
    is_by_name: bool = True  # and not only because it lies beside the map


def documents_in(folder: Path) -> list[Path]:
    """List the files in and below a folder that may be a plan's document."""
    found = (path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES and not _SIDECAR.search(path.name))
    return sorted(path for path in found if path.is_file() and "__MACOSX" not in path.parts)


def is_likely_document(path: Path) -> bool:
    """Tell whether a file that is paired with nothing is worth a remark."""
    return path.suffix.lower() in _LIKELY_SUFFIXES


def pair(documents: Sequence[Path], plans: Sequence[Plan], *, is_asked_for: bool) -> list[Pair]:
    """Pair by the whole of a name, else by its first word, else by the folder. What is ambiguous stays unpaired.

    In a folder that the user named for its documents, all those beside a lone map are its own. In a folder of maps,
    a report or a drawing may lie there too, so the document must be the only one.
    """
    owners: dict[str, list[tuple[Plan, str | None]]] = defaultdict(list)
    for plan in plans:
        for name in {"".join(_words(name)) for name in (plan.name, plan.file.stem if plan.file else "")}:
            owners[name].append((plan, None))
        for region in plan.regions if len(plan.regions) > 1 or plan.name not in plan.regions else ():
            owners["".join(_words(region))].append((plan, region if len(plan.regions) > 1 else None))
    by_folder, by_first_word = defaultdict(list), defaultdict(list)
    for plan in plans:
        if plan.file and len(plan.regions) < 2:
            by_folder[plan.file.parent].append(plan)
            by_first_word["".join(_words(plan.file.stem)[:1])].append(plan)
    pairs = [each for document in documents for each in _by_name(document, owners)]
    named, served = {each.document for each in pairs}, {each.plan for each in pairs}
    others = [each for each in documents if each not in named and (is_asked_for or is_likely_document(each))]
    neighbours = Counter(document.parent for document in others)
    for document in others:
        first = "".join(_words(document.stem)[:1])
        alike = by_first_word[first] if len(first) > 3 and first.isalpha() else []
        beside = next((by_folder[folder] for folder in document.parents[:2] if by_folder[folder]), [])
        if is_asked_for and len(plans) == 1 and len(plans[0].regions) < 2:
            beside = list(plans)
        for found in (alike, beside if is_asked_for or neighbours[document.parent] == 1 else []):
            if len({plan.file for plan in found}) == 1:
                pairs += [Pair(document, plan.name, None, found is alike) for plan in found if plan.name not in served]
                break
    return pairs


def _by_name(document: Path, owners: Mapping[str, Sequence[tuple[Plan, str | None]]]) -> Iterable[Pair]:
    """Find the longest name within a document's own. A region's comes before a plan's, a near map before a far."""
    found = [(len(name), *owner) for name in _phrases(_words(document.stem)) for owner in owners.get(name, ())]
    if any(region for _, _, region in found):
        found = [each for each in found if each[2]]
    else:  # `county_report.pdf` is not for all the towns in `county.gpkg`
        whole = len("".join(_words(document.stem)))
        found = [each for each in found if len(each[1].regions) < 2 or each[0] == whole]
    longest = max((length for length, _, _ in found), default=0)
    best = [(plan, region) for length, plan, region in found if length == longest]
    best = [each for each in best if each[0].file and each[0].file.parent == document.parent] or best
    is_clear = len({(plan.file or plan.name, region) for plan, region in best}) == 1
    return dict.fromkeys(Pair(document, plan.name, region) for plan, region in best if is_clear)


def _words(name: str) -> list[str]:
    """Split `Addison_NewHaven2024` at its signs, its capitals and its figures."""
    return re.findall(r"\d+|[^\W\d_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def _phrases(words: Sequence[str]) -> Iterator[str]:
    return ("".join(words[start:end]) for start in range(len(words)) for end in range(start + 1, len(words) + 1))
