"""How right `auto` is on real plans, and how fast it trains. `python -m benchmarks.accuracy DATA [PART...]`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.accuracy.scoring import fit, real_set
from benchmarks.graphs import synthetic_graph
from benchmarks.harness import Comparison, measure

ZONES = 20_000


def run(data: Path) -> Iterator[Comparison]:
    graphs = {
        "Bay Area zones": real_set(data, "bayarea").subset(np.arange(ZONES)),
        "synthetic zones, each with its own text": synthetic_graph(ZONES, 14, 768, 8, seed=1, noise=7.0),
    }
    for name, graph in graphs.items():
        repeats = 5 if len(graph.texts) < ZONES else 1
        theirs, ours = (measure(partial(fit, graph, model), repeats) for model in ("xgb-text", "auto"))
        scores = f"held-out macro-F1 {theirs[0].held_out_f1_macro:.3f} and {ours[0].held_out_f1_macro:.3f}"
        yield Comparison("train auto", f"{ZONES:,} {name}", "xgb-text", theirs[1], ours[1], scores)
