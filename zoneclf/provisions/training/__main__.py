"""Fits the ranker, a conditional logit over each district's openings, and writes its weights."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize

from zoneclf.knowledge.symbols import Symbols
from zoneclf.provisions import features
from zoneclf.provisions.passages import WEIGHTS, beliefs
from zoneclf.provisions.readers.blocks import read_blocks
from zoneclf.provisions.sections import Document, Opening
from zoneclf.provisions.training.documents import Sample

DOCUMENTS = 1200
PENALTY = 1.5e-4
DROPOUT = 0.15  # any one cue may fail in a real document, so the ranker learns to do without each

# The sign of a weight is known beforehand. Fixing it keeps the ranker from learning accidents of synthetic documents.
_IN_FAVOUR = (
    "symbol name bracketed by_zone_word named_again heading title prominent numbered_section leads_section length "
    "purpose purpose_at_once purpose_above names_use family_coverage family_purpose family_names_use support share"
)

Choice = tuple[Sequence[Opening], list[bool]]  # a district's openings, and which of them are right


def fit(choices: Sequence[Choice]) -> dict[str, float]:
    """Maximise the probability of a district's right openings, or of its having none."""
    names = sorted(choices[0][0][0].features)
    rows = np.array([[1, *(each.features[name] for name in names)] for found, _ in choices for each in found], float)
    group = np.repeat(np.arange(len(choices)), [len(found) for found, _ in choices])
    is_dropped = np.random.default_rng(0).random((len(choices), rows.shape[1])) < DROPOUT
    rows = np.where(is_dropped[group], rows.mean(axis=0), rows)
    is_right = np.concatenate([right for _, right in choices])
    has_none = np.array([not any(right) for _, right in choices])

    def loss(weights: Any) -> tuple[float, Any]:
        odds = np.exp(rows @ weights)
        total, right = 1 + np.bincount(group, odds), has_none + np.bincount(group, odds * is_right)
        slope = odds / total[group] - odds * is_right / right[group]
        penalised = np.r_[0, weights[1:]]
        return np.log(total / right).mean() + PENALTY * penalised @ penalised, slope @ rows / len(
            choices
        ) + 2 * PENALTY * penalised

    bounds = [(None, None), *((0, None) if name in _IN_FAVOUR.split() else (None, 0) for name in names)]
    result = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds, method="L-BFGS-B")
    return dict(zip(["bias", *names], (round(float(weight), 3) for weight in result.x), strict=True))


def train(documents: int = DOCUMENTS) -> dict[str, dict[str, float]]:
    """Give the weights for each district alone, and those that also weigh the other districts' choices."""
    described = []
    choices: list[Choice] = []
    for sample in map(Sample, range(documents)):
        symbols = Symbols(district.symbol for district in sample.districts if district.symbol)
        document = Document(read_blocks(sample.lines, symbols), symbols, list(dict.fromkeys(sample.districts)))
        features.describe(document, openings := document.openings())
        described.append((document, openings))
        for district, found in openings.items():
            right = sample.openings.get(district, set())
            choices.append((found, [document.blocks[each.position].line.page in right for each in found]))
    alone = fit(choices)
    for document, openings in described:
        features.describe_jointly(document, beliefs(openings, alone))
    return {"alone": alone, "jointly": fit(choices)}


if __name__ == "__main__":
    lines = [
        "# The passage ranker's weights, as `python -m zoneclf.provisions.training` fits them on synthetic documents."
    ]
    for stage, weights in train().items():
        lines += ["", f"[{stage}]", *(f"{name} = {weight}" for name, weight in weights.items())]
    WEIGHTS.write_text("\n".join(lines) + "\n", encoding="utf-8")
