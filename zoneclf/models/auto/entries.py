"""A graph's legend entries, and what the knowledge says of each before any label."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from zoneclf.graph.arrays import NO_TEXT, Floats, Indices, ZoneGraph, group_numbers
from zoneclf.knowledge import conventions, symbols
from zoneclf.knowledge.reading import Embedded, Reading, marks, read, read_on
from zoneclf.knowledge.terms import distinct

_CODE = re.compile(r"(?=.*[A-Z\d])(?!.*[^\W\d_]{5}|.*[a-z]{3})\S{1,12}")  # such as `R-1` or `1AUh`, in a field of texts


@dataclass(frozen=True)
class Entries:
    """The zones of one plan and region that share a text and a symbol are one entry."""

    of_zone: Indices
    zones: Indices  # the first zone of each entry
    texts: list[str]
    onward: list[str]
    symbols: list[str]
    vectors: Floats

    @classmethod
    def of(cls, graph: ZoneGraph) -> Entries:
        """Group a graph's zones."""
        onward = (
            np.full(len(graph), "", dtype=object)
            if graph.onward is None
            else np.where(graph.text_rows == NO_TEXT, "", graph.onward)
        )
        of_zone = group_numbers(
            graph.plans, graph.regions, graph.text_rows, distinct(graph.symbols)[1], distinct(onward)[1]
        )
        zones = np.unique(of_zone, return_index=True)[1]
        rows = graph.text_rows[zones]
        texts = [graph.texts[row] for row in rows]
        return cls(of_zone, zones, texts, list(onward[zones]), list(graph.symbols[zones]), graph.vectors[rows])

    @property
    def blank(self) -> Indices:
        """The entries with neither a text nor a symbol."""
        return np.flatnonzero([not (text or symbol) for text, symbol in zip(self.texts, self.symbols, strict=True)])


@dataclass(frozen=True)
class Knowledge:
    """What the entries' texts and symbols say, by kind of wording."""

    by_text: Reading
    by_symbol: Floats
    joined: Floats
    sources: list[str]  # for each entry, where the meaning of its symbol comes from
    doubted: list[bool]  # nothing but their look says that the plan's symbols follow that convention

    @classmethod
    def nothing(cls, entries: Entries) -> Knowledge:
        """Know nothing of any entry."""
        unread, count = read([""] * len(entries.texts)).probabilities, len(entries.texts)
        return cls(Reading(unread, entries.texts), np.zeros_like(unread), unread, [""] * count, [False] * count)

    @classmethod
    def of(cls, graph: ZoneGraph, entries: Entries) -> Knowledge:
        """Read each distinct text once, and the symbols of each plan and region together."""
        codes = [
            symbol or (text if _CODE.fullmatch(text) else "")
            for text, symbol in zip(entries.texts, entries.symbols, strict=True)
        ]
        # A text that only repeats the symbol says no more than the symbol does.
        said = [
            "" if text == code and _CODE.fullmatch(text) and not text.isalpha() else text
            for text, code in zip(entries.texts, codes, strict=True)
        ]
        texts, text_of_entry = distinct(zip(said, entries.onward, strict=True))
        vectors = entries.vectors[np.unique(text_of_entry, return_index=True)[1]]
        embedded = Embedded(vectors, graph.encoder, graph.embed) if graph.encoder and graph.embed else None
        reading = read_on(read([first for first, _ in texts], embedded), list(map(" ".join, texts)), embedded)
        by_text = Reading(reading.probabilities[text_of_entry], [reading.purposes[row] for row in text_of_entry])
        by_symbol, sources, doubted = np.zeros_like(by_text.probabilities), [""] * len(codes), [False] * len(codes)
        towns = defaultdict(list)
        for entry, zone in enumerate(entries.zones.tolist()):
            if codes[entry]:
                towns[graph.plans[zone], graph.regions[zone]].append(entry)
        for rows in towns.values():
            place = graph.places[entries.zones[rows[0]]] if graph.places is not None else (np.nan, np.nan)
            found = conventions.read_symbols([codes[row] for row in rows], by_text.probabilities[rows], list(place))
            by_symbol[rows] = found.kinds
            for row in rows:
                sources[row], doubted[row] = f"symbol {codes[row]}, as used in {found.country}", not found.borne_out
            for row, worded in _worded_twins(rows, codes, said):
                meant = by_text.probabilities[worded].mean(axis=0) * marks(lambda kind: kind.use)
                by_symbol[row] = meant * conventions.WHOLE_TRUST + by_symbol[row] * (1 - meant.sum())
                sources[row], doubted[row] = f"symbol {codes[row]}, as this plan words it elsewhere", False
        return cls(by_text, by_symbol, conventions.with_symbols(by_text.probabilities, by_symbol), sources, doubted)


def _worded_twins(rows: list[int], codes: list[str], texts: list[str]) -> list[tuple[int, list[int]]]:
    """Pair each entry that has no text with those that have one, and the same letters in their symbol."""
    if all(texts[row] for row in rows):
        return []
    letters, worded = {row: symbols.shape(codes[row]).strip("#") or codes[row] for row in rows}, defaultdict(list)
    for row in rows:
        if texts[row]:
            worded[letters[row]].append(row)
    return [(row, worded[letters[row]]) for row in rows if not texts[row] and letters[row] in worded]
