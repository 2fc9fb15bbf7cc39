"""The scheme that a dataset's first labels imply. A slip among them must not choose it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from zoneclf.errors import InputError
from zoneclf.knowledge.schemes.hilucs import number_of
from zoneclf.knowledge.schemes.loading import MOST_CLASSES, load_scheme
from zoneclf.knowledge.schemes.scheme import DEFAULT_SCHEME, Scheme, ZoneClass
from zoneclf.knowledge.text import is_placeholder
from zoneclf.spelling import loose

FROM_LABELS = "labels"
STRAY_SHARE = 0.05  # of the labelled zones
SLIP_LIKENESS, SHORTEST_SLIP = 0.85, 5

_DISTINGUISHING = re.compile(r"\d|\b\w{1,3}$|^non", re.IGNORECASE)  # `zone A` is no slip for `zone B`


def scheme_for_labels(labels: Iterable[str] | Mapping[str, int]) -> Scheme:
    """Choose the built-in scheme that has the labels as classes, else make one of them. Counts are of zones."""
    counts = _counted(labels)
    default = load_scheme(DEFAULT_SCHEME)
    names = set(map(loose, default.classes))
    coded = sum(zones for label, zones in counts.items() if number_of(label))
    named = sum(zones for label, zones in counts.items() if loose(label) in names or _slip_for(label, default.classes))
    foreign = counts.total() - coded - named
    if foreign <= max(STRAY_SHARE * counts.total(), min(1, (coded + named) // 2)):
        return load_scheme("hilucs") if coded and coded >= named else default
    return scheme_of_labels(label for label in counts if not _is_rare_slip(label, counts))


def scheme_of_labels(labels: Iterable[str]) -> Scheme:
    """Make a scheme of just these labels."""
    spellings = {loose(label): label for label in sorted(_counted(labels), reverse=True)}
    return Scheme(FROM_LABELS, tuple(ZoneClass(label) for label in sorted(spellings.values())))


def nearest_class(label: str, scheme: Scheme) -> str | None:
    """Give the class that a label may have been meant for."""
    classes = {loose(name): name for name in scheme.classes}
    return next((classes[close] for close in get_close_matches(loose(label), classes, 1, 0.5)), None)


def _counted(labels: Iterable[str] | Mapping[str, int]) -> Counter[str]:
    counts = Counter({label: zones for label, zones in Counter(labels).items() if not is_placeholder(label)})
    if len(counts) > MOST_CLASSES:
        raise InputError(
            f"There are {len(counts):,} different labels, and a scheme holds at most {MOST_CLASSES} classes. If they "
            "are captions, ingest again with --label-field none. Otherwise map them to classes in a class file."
        )
    return counts


def _is_rare_slip(label: str, counts: Counter[str]) -> bool:
    commoner = [other for other, zones in counts.items() if zones > counts[label]]
    return counts[label] <= max(1, STRAY_SHARE * counts.total()) and _slip_for(label, commoner)


def _slip_for(label: str, names: Iterable[str]) -> bool:
    could_be = len(label) >= SHORTEST_SLIP and not _DISTINGUISHING.search(label)
    return could_be and bool(get_close_matches(loose(label), list(map(loose, names)), 1, SLIP_LIKENESS))
