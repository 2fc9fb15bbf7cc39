"""Fits zoneclf/ingest/fields/weights.toml on synthetic tables: `python -m benchmarks.field_weights`.

Each part is a conditional logit: a softmax over a table's candidates and "none of them", which scores zero.
"""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.optimize import minimize

from benchmarks.field_tables import Table, example_legend, table
from zoneclf.ingest.fields.choice import WEIGHTS
from zoneclf.ingest.fields.columns import Column
from zoneclf.ingest.fields.evidence import Evidence, Features

TABLES = 900
PENALTY = 0.15  # on the squared weights. Real maps differ from these tables, so no one feature should decide.

# These features may only count against a field, so that no quirk of the tables turns their sense round. All others
# may only count for it, but for those that are free.
_RARELY = "called_other_place called_other_use called_record unique"
AGAINST = {
    "wording": f"{_RARELY} called_municipality varies_within_symbols codes long lists lies_apart",
    "supplement": f"{_RARELY} called_municipality repeats_lead lists codes",
    "symbol": f"{_RARELY} called_municipality has_wording long_numbers numbers_another lies_apart",
    "region": f"{_RARELY} called_zoning confidence codes digits",
}
FREE = {"region": "lies_apart"}
_ANY = (-np.inf, np.inf)

Case = tuple[list[Features], list[bool]]  # the candidates, and which of them are right


def cases(made: Table) -> Iterator[tuple[str, Case]]:
    """Give a table's candidates for each part, as they are once the earlier parts have been chosen rightly."""
    evidence = Evidence(made.columns, made.places)
    wordings = evidence.wordings()
    lead = next((each for each in made.right["wording"] if each in wordings), None)
    parts: dict[str, dict[Column, Features]] = {
        "wording": wordings,
        "supplement": evidence.supplements(lead) if lead else {},
        "symbol": evidence.symbols(lead),
        "region": evidence.regions(),
    }
    for part, candidates in parts.items():
        if candidates:
            yield part, (list(candidates.values()), [each in made.right[part] for each in candidates])


def fit(part: str, listed: list[Case]) -> dict[str, float]:
    """Find the weights under which the right candidates, or none where none is right, are likeliest."""
    names = list(listed[0][0][0])
    rows = np.array([[1, *each.values()] for candidates, _ in listed for each in candidates])
    owner = np.repeat(range(len(listed)), [len(candidates) for candidates, _ in listed])
    is_right = np.concatenate([right for _, right in listed])
    has_none = np.bincount(owner, is_right) == 0
    penalties = np.array([0.01, *[PENALTY] * len(names)])

    def loss(weights: Any) -> tuple[float, Any]:
        odds = np.exp((rows @ weights).clip(-50, 50))
        every, right = 1 + np.bincount(owner, odds), has_none + np.bincount(owner, odds * is_right)
        slope = rows.T @ (odds / every[owner] - odds * is_right / right[owner])
        return np.log(every / right).sum() + penalties @ weights**2, slope + 2 * penalties * weights

    limits = dict.fromkeys(AGAINST[part].split(), (-np.inf, 0.0)) | dict.fromkeys(FREE.get(part, "").split(), _ANY)
    bounds = [_ANY, *(limits.get(name, (0.0, np.inf)) for name in names)]
    weights = minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B", bounds=bounds).x
    return dict(zip(["bias", *names], weights.round(2).tolist(), strict=True))


def main() -> None:
    """Write the weights."""
    rng, by_part = random.Random(0), defaultdict(list)
    for _ in range(TABLES):
        for part, case in cases(table(rng, example_legend(rng))):
            by_part[part].append(case)
    lines = ["# Written by `python -m benchmarks.field_weights`. evidence.py computes the features."]
    for part, listed in sorted(by_part.items()):
        lines += ["", f"[{part}]", *(f"{name} = {weight}" for name, weight in fit(part, listed).items())]
    WEIGHTS.write_text("\n".join([*lines, ""]), encoding="utf-8")


if __name__ == "__main__":
    main()
