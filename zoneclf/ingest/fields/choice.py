"""Chooses the fields that hold a zone's symbol, name, text and region.

For each role, every field scores the weighted sum of its evidence, and the best one wins if it scores above zero.
`python -m benchmarks.field_weights` fits the weights.
"""

from __future__ import annotations

import tomllib
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path

import numpy as np

from zoneclf.ingest.fields.columns import Column
from zoneclf.ingest.fields.evidence import NAME_CHARACTERS, Evidence, Features
from zoneclf.ingest.fields.roles import Choice

WEIGHTS = Path(__file__).with_name("weights.toml")


def choose(evidence: Evidence, roles: Collection[str], wording: Column | None = None) -> Choice:
    """Fill the open `roles`. `wording` is the name or text, if that is settled already."""
    chosen: Choice = {}
    worded: list[Column] = []
    symbol, wordings = None, evidence.wordings() if "text" in roles else {}
    if lead := best("wording", wordings):
        worded = [wording := lead, *filter(None, [best("supplement", evidence.supplements(lead))])]
        chosen = _name_and_text(worded, has_name="name" in roles)
    if "symbol" in roles:
        symbol = best("symbol", evidence.symbols(wording), taken=worded)
        if lead and not symbol:  # codes that do not go with the wording may still be surer than it is
            symbol = best("symbol", evidence.symbols(None), taken=worded, above=score("wording", wordings[lead]))
        chosen |= {"symbol": [symbol.name]} if symbol else {}
    if "region" in roles and (region := best("region", evidence.regions(), taken=[*worded, symbol])):
        chosen["region"] = [region.name]
    return chosen


def best(
    part: str, candidates: Mapping[Column, Features], taken: Collection[Column | None] = (), above: float = 0
) -> Column | None:
    """Give the candidate with the best score, if that is high enough. Of equal ones, the first by name."""
    scores = {column: score(part, features) for column, features in candidates.items() if column not in taken}
    winner = min(scores, key=lambda column: (-scores[column], column.name), default=None)
    return winner if winner and scores[winner] > above else None


def score(part: str, features: Features) -> float:
    """Give the log-odds that a field plays a part, against that none does."""
    weights = _weights()[part]
    return weights["bias"] + sum(weights[name] * value for name, value in features.items())


def _name_and_text(worded: list[Column], *, has_name: bool) -> Choice:
    """Put a name before its description, and a type before its sparser subtype."""
    first, *others = sorted(worded, key=lambda column: (_is_long(column), -round(column.filled / len(column.rows), 1)))
    if _is_long(first) or not has_name:
        return {"text": [column.name for column in (first, *others)]}
    return {"name": [first.name]} | ({"text": [column.name for column in others]} if others else {})


def _is_long(column: Column) -> bool:
    return bool(np.median(list(map(len, column.common))) > NAME_CHARACTERS)


@cache
def _weights() -> dict[str, dict[str, float]]:
    return tomllib.loads(WEIGHTS.read_text(encoding="utf-8"))
