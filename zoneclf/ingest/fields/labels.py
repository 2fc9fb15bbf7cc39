"""Tells a field of classes from one of map captions. Real files call both `label`."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING

from zoneclf.knowledge.schemes import BUILT_IN, MOST_CLASSES, load_scheme
from zoneclf.knowledge.schemes.hilucs import number_of
from zoneclf.spelling import loose

if TYPE_CHECKING:
    from zoneclf.ingest.fields.columns import Column

FEW_CLASSES, MANY_CLASSES = 4, 12
_ANSWERS = {"yes", "no", "true", "false"}
ENTRIES_A_CLASS = 1.5  # classes gather legend entries, while captions repeat them


def holds_classes(label: Column, defaults: Collection[str], legend: Callable[[], Sequence[Column]]) -> bool:
    """Judge the field `label`. `defaults` lists the roles with a default field; `legend` finds symbol and wordings."""
    count = len(label.values)
    if _are_known_classes(label) or set(map(str.casefold, label.values)) <= _ANSWERS:
        return True
    if count > MOST_CLASSES or not label.is_usable:
        return False
    is_numbered = _are_numbered_codes(label)
    if count <= FEW_CLASSES and not is_numbered:
        return True
    if count > MANY_CLASSES and count > label.filled / 2:
        return False
    others = legend()
    is_plain_text = "text" in defaults and count <= MANY_CLASSES  # a few classes may well be their zones' texts too
    if any(_repeats(label, column) for column in others if not is_plain_text or column.code_share > 1 / 2):
        return False
    rows = zip(label.rows, *(column.stems.rows for column in others), strict=True)
    if len({row for row in rows if row[0] >= 0}) >= ENTRIES_A_CLASS * count:
        return True
    if count > MANY_CLASSES:
        return "text" in defaults and not is_numbered
    if is_numbered:
        return "symbol" in defaults
    # Captions would be the codes or the wordings that the legend lacks.
    has_like = any((column.code_share > 1 / 2) == (label.code_share > 1 / 2) for column in others)
    return has_like or not others or bool({"symbol", "text"} & set(defaults))


def _are_known_classes(label: Column) -> bool:
    """Tell HILUCS codes, or the classes of one built-in scheme. A legend too may list a few of those."""
    schemes = [set(map(loose, load_scheme(name).classes)) for name in BUILT_IN]
    return any(
        label.mean(bool(number_of(value)) or loose(value) in classes for value in label.common) > 2 / 3
        for classes in schemes
    )


def _are_numbered_codes(label: Column) -> bool:
    """Tell `R-1` and `2MN` from `U` and `AU`, and from `c1` and `c2`."""
    numbered = label.mean(bool(re.search(r"\d", value)) for value in label.common)
    return label.code_share > 1 / 2 and label.letter_share > 1 / 2 and numbered > 1 / 3 and len(label.stems.values) > 1


def _repeats(label: Column, other: Column) -> bool:
    """Tell whether the labels are another field's values, perhaps with something added."""
    pairs = [(ours, theirs) for ours, theirs in set(zip(label.texts, other.texts, strict=True)) if ours and theirs]
    return 4 * sum(
        bool(re.search(rf"(?<![^\W\d]){re.escape(theirs)}(?![^\W\d])", ours)) for ours, theirs in pairs
    ) > 3 * len(pairs)
