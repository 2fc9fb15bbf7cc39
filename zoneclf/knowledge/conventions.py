"""What symbols mean. Each file of examples is a convention, which counts for a plan as far as the plan bears it out.

The probability that a plan follows a convention starts from where the plan lies. Each symbol then raises it if the
convention lists the symbol, the more so the fewer other conventions do, and if the zone's own text agrees.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zoneclf.knowledge import countries, symbols, weights
from zoneclf.knowledge.corpus import Example, Kind, country_of
from zoneclf.knowledge.networks import Floats
from zoneclf.knowledge.reading import broad_classes, marks

ODDS_AT_HOME, ODDS_ABROAD = 100.0, 1e-4  # that a plan follows a country's conventions, before any symbol is seen
KNOWN_SHARE = 0.7  # of a plan's symbols, that its convention lists
# How often a convention's meaning is the zone's: if it lists all capitals of the symbol, or only some.
WHOLE_TRUST, PART_TRUST = 0.97, 0.7
LOOK_TRUST = 0.5  # in a convention that only the look of the symbols speaks for
CUSTOM_DOUBT = 0.3  # where towns coin their own symbols, a code with n examples is trusted n / (n + this) as far
FURTHER_PART_WEIGHT = 0.8  # of the `U` in `MN/U`, where `MN` weighs 1: too close to pass without review
MOST_UNREAD_CAPITALS = 2
SHORTEST_NUMBER = 3  # shorter numbers are serial numbers, not codes
MOST_RUNS = 8


class Meanings(NamedTuple):
    """What one symbol means in each convention."""

    kinds: Floats  # (conventions, kinds); a row sums to the trust in it, and to 0 where the symbol is unknown
    rarity: Floats  # (conventions,) 1 over the share of conventions that list its code; 0 where that is only borrowed
    codes: frozenset[str]


@dataclass(frozen=True)
class SymbolReading:
    """What the symbols of one plan say. A row of `kinds` sums to the probability that the symbol says anything."""

    kinds: Floats
    country: str  # the name of the likeliest convention's
    borne_out: bool  # by the plan's place or its own texts, and not by the symbols' look alone


def compile_conventions(examples: Sequence[Example], kinds: Sequence[Kind]) -> dict[str, dict[str, list[int]]]:
    """List for each convention and code the kinds of its examples. `R-1` is an example of `R` as well."""
    listed: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for example in (each for each in examples if each.kind.use):
        if parts := _parts(example.symbol):
            first = parts[0]
            numbered = len(parts) == 1 and len(first) > 1 and first[1].isdecimal()
            for code in (_joined(parts), *[first[0].lower()] * numbered):
                listed[example.source][code].append(kinds.index(example.kind))
    return listed


def read_symbols(plan_symbols: Sequence[str], by_text: Floats, place: Sequence[float]) -> SymbolReading:
    """Read the symbols of one plan's entries. `by_text` is what their texts say; `place` a longitude and latitude."""
    origins, classes = list(map(country_of, weights.shared().conventions)), broad_classes()
    siblings, home = Counter(origins), countries.around(*place)
    at_home = np.array([country in home for country in origins])
    said = by_text @ classes
    said += (1 - said.sum(axis=1, keepdims=True)) / said.shape[1]
    by_look, by_meaning, seen = np.zeros(len(origins)), np.zeros(len(origins)), set()
    for row in np.argsort(plan_symbols, kind="stable"):
        if (meaning := _meanings(plan_symbols[row])).codes and meaning.codes not in seen:
            seen.add(meaning.codes)  # `1MN` and `2MN` are one piece of evidence
            meant = meaning.kinds @ classes
            by_look += np.log(1 - KNOWN_SHARE + KNOWN_SHARE * meaning.rarity)
            by_meaning += np.log1p(KNOWN_SHARE * (meant @ said[row] * said.shape[1] - meant.sum(axis=1)))
    # Towns add symbols of their own, so at home the best convention is not blamed for those that it lacks.
    by_look[at_home] -= min(by_look[at_home].max(initial=-np.inf), 0)
    prior = np.where(at_home, ODDS_AT_HOME, ODDS_ABROAD * (1 + ODDS_AT_HOME * len(home))) / [
        siblings[country] for country in origins
    ]
    log_odds = np.log(prior) + by_look + by_meaning
    shares = np.exp(log_odds - np.logaddexp.reduce([0, *log_odds])).astype(np.float32)
    kinds = np.array([shares @ _meanings(symbol).kinds for symbol in plan_symbols])
    best = int(shares.argmax())
    borne_out = bool(at_home[best] or by_meaning[best] > 1)
    return SymbolReading(kinds * (1 if borne_out else LOOK_TRUST), countries.name(origins[best]), borne_out)


def with_symbols(by_text: Floats, by_symbol: Floats) -> Floats:
    """Join what texts and symbols say.

    Where a text names neither a definite use nor an overlay, its symbol speaks alone. Otherwise the symbol mostly
    abbreviates the text and is no second witness, so it only tips the balance: to its broad class, and its own kind.
    """
    classes = broad_classes()
    silent = ~classes.any(axis=1) & (marks(lambda kind: "overlay" in kind.tags) == 0)
    support = 1 + by_symbol @ classes @ classes.T + by_symbol
    joined = by_text * np.where(silent, 1 - by_symbol.sum(axis=1, keepdims=True), support)
    joined += by_symbol * by_text[:, silent].sum(axis=1, keepdims=True)
    return np.asarray(joined / joined.sum(axis=1, keepdims=True), dtype=np.float32)


def _meanings(symbol: str) -> Meanings:
    """Look a symbol up in every convention. Of `A.12MN/U` it reads `MN`, then `U`."""
    return _meanings_of_parts(tuple(map(tuple, _parts(symbol))))


@lru_cache(maxsize=512)
def _meanings_of_parts(parts: tuple[tuple[str, ...], ...]) -> Meanings:
    found = [_look_up(_codes(list(part))) for part in parts] or [_look_up([])]
    if len(parts) < 2:
        return found[0]
    weights_of_parts = [
        each.kinds.any(axis=1, keepdims=True) * (FURTHER_PART_WEIGHT if place else 1)
        for place, each in enumerate(found)
    ]
    kinds = sum(each.kinds * weight for each, weight in zip(found, weights_of_parts, strict=True)) / np.sum(
        weights_of_parts, axis=0
    ).clip(1)
    whole = _look_up([(_joined(parts), WHOLE_TRUST)])
    kinds = np.where(whole.kinds.any(axis=1, keepdims=True), whole.kinds, kinds).astype(np.float32)
    rarity = np.max([each.rarity for each in (whole, *found)], axis=0)
    return Meanings(kinds, rarity, whole.codes.union(*(each.codes for each in found)))


def _look_up(codes: Sequence[tuple[str, float]]) -> Meanings:
    """Read the first of the codes that each convention knows."""
    known = weights.shared()
    kinds, rarity = np.zeros((len(known.conventions), len(known.kinds)), "f4"), np.zeros(len(known.conventions), "f4")
    used = set()
    for code, trust in codes:
        if code in _listers():
            rows, meant, own = _code_meanings(code)
            if (new := ~kinds[rows].any(axis=1)).any():
                kinds[rows[new]], rarity[rows[new]] = (
                    trust * meant[new],
                    trust * own[new] * len(kinds) / (1 + own.sum()),
                )
                used.add(code)
    return Meanings(kinds, rarity, frozenset(used))


@cache
def _code_meanings(code: str) -> tuple[NDArray[np.int64], Floats, NDArray[np.bool_]]:
    """Give the conventions that know a code, what it means in each, and whether each lists it itself.

    Plans mix their country's old and new symbols, so a convention borrows a code that only its siblings list.
    """
    known = weights.shared()
    by_country: dict[str, dict[str, Floats]] = defaultdict(dict)
    for convention in _listers()[code]:
        codes, country = known.conventions[convention], country_of(convention)
        meant = np.bincount(codes[code], minlength=len(known.kinds)).astype(np.float32)
        if not countries.has_legal_symbols(country):  # few examples of `R-1` lean on the many of `R`
            stem = codes.get(code.partition("<")[0], []) if "<" in code else []
            meant += CUSTOM_DOUBT * np.bincount(stem, minlength=len(meant)) / (len(stem) + CUSTOM_DOUBT)
        by_country[country][convention] = meant / (
            len(codes[code]) + CUSTOM_DOUBT * (not countries.has_legal_symbols(country))
        )
    borrowed = {country: np.mean(list(listed.values()), axis=0) for country, listed in by_country.items()}
    rows = [
        (row, name, country)
        for row, name in enumerate(known.conventions)
        if (country := country_of(name)) in by_country
    ]
    meant = np.array([by_country[country].get(name, borrowed[country]) for _, name, country in rows])
    return (
        np.array([row for row, *_ in rows]),
        meant,
        np.array([name in by_country[country] for _, name, country in rows]),
    )


def _parts(symbol: str) -> list[list[str]]:
    """Split a symbol into its uses, without serial numbers. `RM/1` and `VL/s` have one: the rest only qualifies it."""
    parts = [runs[runs[0].isdecimal() and len(runs) > 1 :][:MOST_RUNS] for runs in symbols.parts(symbol)[:MOST_RUNS]]
    lettered = [runs for runs in parts if not runs[0].isdecimal()] or parts
    return lettered[:1] + [runs for runs in lettered[1:] if _capitals(runs) or symbol.islower()]


def _joined(parts: Sequence[Sequence[str]]) -> str:
    return "/".join(symbols.key(" ".join(runs)) for runs in parts)


def _codes(runs: list[str]) -> list[tuple[str, float]]:
    """List the codes that a part may stand for, the longest first, each with its trust: `KDW`, `KD`, `K` for `KDWp`."""
    if runs[0].isdecimal():
        return [(_joined([runs]), WHOLE_TRUST)] if len(runs[0]) >= SHORTEST_NUMBER else []
    readings = sorted(_readings(runs), key=lambda each: -sum(len(run) for run in each[0] if not run.isdecimal()))
    return [(_joined([read]), PART_TRUST if unread else WHOLE_TRUST) for read, unread in readings]


def _readings(runs: list[str]) -> Iterator[tuple[list[str], int]]:
    """Give each stretch of a part that may be its code, and how many capitals that leaves unexplained."""
    for start, first in enumerate(runs):
        if first.isdecimal() or (start and not _capitals([first])):
            continue
        # Letters before a serial number only name a part of the plan: `A.12MN`.
        skipped = 0 if start and runs[start - 1].isdecimal() and len(first) > 1 else _capitals(runs[:start])
        for end in range(len(runs), start, -1):
            rest = runs[end:]
            if rest and (rest[0].isdecimal() or runs[end - 1].isdecimal()):  # the `A` of `R-1A` is a variant
                rest = [run for run in rest if len(run) > 1]
            yield runs[start:end], skipped + _capitals(rest)
        if len(first) <= MOST_RUNS // 2 + 1 and first[0].isupper() and not (first.istitle() and len(first) > 3):
            for end in range(len(first) - 1, 0, -1):
                if _capitals([first[end:]]) <= min(end, MOST_UNREAD_CAPITALS):
                    yield [first[:end]], skipped + _capitals([first[end:], *runs[start + 1 :]])


def _capitals(runs: Sequence[str]) -> int:
    return sum(map(str.isupper, "".join(runs)))


@cache
def _listers() -> dict[str, list[str]]:
    """Give for each code the conventions that list it."""
    listers = defaultdict(list)
    for convention, codes in weights.shared().conventions.items():
        for code in codes:
            listers[code].append(convention)
    return dict(listers)
