"""Says in words why an entry got its class, and which uses it has."""

from __future__ import annotations

import numpy as np

from zoneclf.graph.arrays import Floats, Indices
from zoneclf.knowledge.classes import ClassMap
from zoneclf.knowledge.reading import kinds, marks, telling_words
from zoneclf.knowledge.schemes import load_scheme
from zoneclf.knowledge.schemes.hilucs import lineage, number_of
from zoneclf.models.auto.entries import Entries, Knowledge
from zoneclf.models.base import Explanation

FURTHER_SHARE = 0.35
TELLING_SHARE = 0.3  # of a text's or symbol's probability, that must speak for the class


def explain(entries: Entries, known: Knowledge, classes: ClassMap, predicted: Indices) -> list[Explanation]:
    """Explain each entry's class by the knowledge. Where that speaks for another class, the labels have decided."""
    fitting = classes.with_below.T[predicted]
    by_text, by_symbol, joined = (
        each * fitting for each in (known.by_text.probabilities, known.by_symbol, known.joined)
    )
    words = telling_words(known.by_text.purposes, by_text.argmax(axis=1))
    text_tells, symbol_tells = (each.sum(axis=1) > TELLING_SHARE for each in (by_text, by_symbol))
    overlay, unclassed = (
        known.by_text.overlay > 0.5,
        known.joined @ (marks(lambda kind: kind.use) * ~classes.claimed.any(axis=1)) > 0.5,
    )
    main_uses, further_uses = (
        _main_uses(joined),
        _further_uses(joined, known.by_symbol * (1 - fitting) * ~text_tells[:, None], entries),
    )
    codes, explanations = {number_of(code) or "": code for code in load_scheme("hilucs").classes}, []
    for row, (text, symbol) in enumerate(zip(entries.texts, entries.symbols, strict=True)):
        quoted = f"words “{' '.join(words[row])}”" if words[row] else "the meaning of its text"
        evidence = [*[quoted] * int(text_tells[row]), *[known.sources[row]] * int(symbol_tells[row])]
        further = [
            name
            for use in further_uses[row]
            if (name := classes.class_of(use)) != classes.scheme.classes[predicted[row]] and name
        ]
        if text:
            lacking = "it is an overlay that names no use" if overlay[row] else "its text names no use"
        else:
            lacking = "it has no text, and its symbol is unknown" if symbol else "it has no text and no symbol"
        doubted = known.doubted[row] and symbol_tells[row] and not text_tells[row]
        explanations.append(
            Explanation(
                evidence="; ".join(evidence) or None,
                further_classes=tuple(dict.fromkeys(further)),
                hilucs=tuple(
                    codes[use] for use in dict.fromkeys([main_uses[row], *further_uses[row]]) if main_uses[row]
                ),
                doubt="only its symbol tells, and the plan may follow another country's" if doubted else None,
                why_no_class="its use is in none of the classes" if unclassed[row] else lacking,
            )
        )
    return explanations


def _main_uses(by_kind: Floats) -> list[str]:
    """Give the deepest use that is likelier than not, among the kinds that fit the class; "" if those are unlikely."""
    uses = sorted({above for kind in kinds() for above in lineage(kind.use)}, key=lambda use: (-len(use), use))
    shares, total = (
        by_kind @ np.array([[use in lineage(kind.use) for use in uses] for kind in kinds()], "f4"),
        by_kind.sum(axis=1, keepdims=True),
    )
    likely = (shares > total / 2) & (total > TELLING_SHARE)
    return [
        uses[first] if found else "" for first, found in zip(likely.argmax(axis=1), likely.any(axis=1), strict=True)
    ]


def _further_uses(by_kind: Floats, by_other_symbol: Floats, entries: Entries) -> list[list[str]]:
    """Give the further uses that a text names, or else the other parts of a symbol such as `MN/U`."""
    uses = sorted({kind.further_use for kind in kinds()} - {""})
    shares = by_kind @ np.equal.outer([kind.further_use for kind in kinds()], uses).astype(np.float32)
    named = [[uses[column] for column in np.flatnonzero(row)] for row in shares > FURTHER_SHARE]
    for row in np.flatnonzero(by_other_symbol.sum(axis=1) > TELLING_SHARE):
        if any(joiner in entries.symbols[row] for joiner in "/,+"):
            named[row].append(kinds()[by_other_symbol[row].argmax()].use)
    return named
