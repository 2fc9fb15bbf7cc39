"""A graph's legend entries, and what the knowledge says of each before any label."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from zoneclf.graph.arrays import NO_TEXT, Floats, Indices, ZoneGraph, group_numbers
from zoneclf.knowledge import conventions, corpus, symbols
from zoneclf.knowledge.reading import Embedded, Reading, broad_classes, marks, read, read_on
from zoneclf.knowledge.terms import distinct
from zoneclf.knowledge.text import is_placeholder

HEADING_DOUBT = 0.65  # the share of a heading's say that passes to the symbol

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
        """Read the entries. The last reading is kept, as a run predicts the very entries that it has trained on."""
        towns = group_numbers(graph.plans, graph.regions)[entries.zones]
        places = np.full((len(towns), 2), np.nan) if graph.places is None else graph.places[entries.zones]
        key: list[object] = [
            corpus.digest(),
            graph.encoder,
            entries.texts,
            entries.onward,
            entries.symbols,
            towns.tobytes(),
            places.tobytes(),
        ]
        if not (last := _last_reading.get("entries")) or last[0] != key:
            last = _last_reading["entries"] = key, cls._read(graph, entries, towns, places)
        return last[1]

    @classmethod
    def _read(cls, graph: ZoneGraph, entries: Entries, towns: Indices, places: Floats) -> Knowledge:
        """Read each distinct text once, and the symbols of each plan and region together."""
        is_code = [bool(_CODE.fullmatch(text)) and not is_placeholder(text) for text in entries.texts]
        codes = [
            symbol or text * coded for text, symbol, coded in zip(entries.texts, entries.symbols, is_code, strict=True)
        ]
        # A text such as `R-1` says no more than the symbol does. `PARK` may be a word as well.
        said = [
            "" if coded and text == code and not text.isalpha() else text
            for text, code, coded in zip(entries.texts, codes, is_code, strict=True)
        ]
        by_text = _read_texts(graph, entries, said)
        by_symbol, sources, doubted = np.zeros_like(by_text.probabilities), [""] * len(codes), [False] * len(codes)
        heeded, coded_in_town = by_text.probabilities.copy(), defaultdict(list)
        for entry in np.flatnonzero(list(map(bool, codes))).tolist():
            coded_in_town[towns[entry]].append(entry)
        for rows in coded_in_town.values():
            found = conventions.read_symbols([codes[row] for row in rows], heeded[rows], list(places[rows[0]]))
            by_symbol[rows] = found.kinds
            for row in rows:
                sources[row], doubted[row] = f"symbol {codes[row]}, as used in {found.country}", not found.borne_out
            for row, worded in _worded_twins(rows, codes, said):
                meant = heeded[worded].mean(axis=0) * marks(lambda kind: kind.use)
                by_symbol[row] = meant * conventions.WHOLE_TRUST + by_symbol[row] * (1 - meant.sum())
                sources[row], doubted[row] = f"symbol {codes[row]}, as this plan words it elsewhere", False
            if headed := _under_headings(rows, said, by_symbol):
                heeded[headed] += HEADING_DOUBT * (read([""]).probabilities - heeded[headed])
        return cls(by_text, by_symbol, conventions.with_symbols(heeded, by_symbol), sources, doubted)


_last_reading: dict[str, tuple[list[object], Knowledge]] = {}


def _read_texts(graph: ZoneGraph, entries: Entries, said: list[str]) -> Reading:
    texts, text_of_entry = distinct(zip(said, entries.onward, strict=True))
    vectors = entries.vectors[np.unique(text_of_entry, return_index=True)[1]]
    embedded = Embedded(vectors, graph.encoder, graph.embed) if graph.encoder and graph.embed else None
    reading = read_on(read([first for first, _ in texts], embedded), list(map(" ".join, texts)), embedded)
    return Reading(reading.probabilities[text_of_entry], [reading.purposes[row] for row in text_of_entry])


def _under_headings(rows: list[int], texts: list[str], by_symbol: Floats) -> list[int]:
    """Find the entries whose text is only a heading, such as "urban zone": it stands beside symbols of several uses."""
    classes, with_text, meant = by_symbol[rows] @ broad_classes(), defaultdict(list), defaultdict(set)
    for row, likeliest, share in zip(rows, classes.argmax(axis=1).tolist(), classes.max(axis=1).tolist(), strict=True):
        with_text[texts[row]].append(row)
        meant[texts[row]].update([likeliest] * (share > HEADING_DOUBT))
    return [row for text, own in with_text.items() if text and len(meant[text]) > 1 and len(own) > 2 for row in own]


def _worded_twins(rows: list[int], codes: list[str], texts: list[str]) -> list[tuple[int, list[int]]]:
    """Pair each entry that has no text with those that have one, and the same letters in their symbol."""
    if all(texts[row] for row in rows):
        return []
    letters, worded = {row: symbols.shape(codes[row]).strip("#") or codes[row] for row in rows}, defaultdict(list)
    for row in rows:
        if texts[row]:
            worded[letters[row]].append(row)
    return [(row, worded[letters[row]]) for row in rows if not texts[row] and letters[row] in worded]
