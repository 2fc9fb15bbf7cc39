"""Shows that our layers and walks are the reference stack's: `python -m benchmarks.parity`."""

import json
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.stats import chi2_contingency

from benchmarks.graphs import synthetic_graph
from benchmarks.reference.environment import run_reference
from zoneclf.graph.arrays import ZoneGraph, plain_adjacency
from zoneclf.graph.exchange import write_tables
from zoneclf.graph.walks import Walker
from zoneclf.models import registry
from zoneclf.models.networks import arma, cheb, gat, gcn, graphsage
from zoneclf.models.networks.operations import Edges

DIMENSION, UNITS, K, T, HEADS = 12, 6, 3, 2, 4
WALKS = {"walks": 4000, "steps": 3, "p": 0.5, "q": 2.0}
STARTS = [1, 2, 3, 4, 5]
TOLERANCE = 1e-4
SIGNIFICANCE = 0.001


def small_graph() -> ZoneGraph:
    """Make two regions of 15 zones, and isolate the first zone."""
    graph = synthetic_graph(30, 2, DIMENSION, classes=3, seed=0)
    kept = diags_array(np.minimum(np.arange(len(graph)), 1), dtype=np.float32)
    return replace(graph, fids=graph.fids * 7 + 100, weights=csr_array(kept @ graph.weights @ kept).sorted_indices())


def arma_weights(*weights: np.ndarray) -> list[np.ndarray]:
    """Regroup Spektral's (W, V, b), which it lists for each stack and then each of its layers."""
    w, v, b = ([weights[3 * t + part :: 3 * T] for t in range(T)] for part in range(3))
    return [np.hstack([*w[0], *np.concatenate(v)]), *map(np.stack, w[1:]), *map(np.concatenate, b)]


def layer_differences(graph: ZoneGraph, reference: dict[str, np.ndarray]) -> Iterator[tuple[str, float]]:
    """Give each of our layers the reference's weights, and find the largest difference in the outputs."""
    layers = {
        "cheb": (cheb.ChebLayer(DIMENSION, UNITS, K, "relu"), lambda w, b: [np.hstack(w), b]),
        "arma": (arma.ArmaLayer(DIMENSION, UNITS, K, T, "relu"), arma_weights),
        "gat": (
            gat.GatLayer(DIMENSION, UNITS, HEADS, "elu"),
            lambda w, own, other, b: [w.reshape(DIMENSION, -1), own[..., 0].T, other[..., 0].T, b],
        ),
        "gcn": (gcn.GcnLayer(DIMENSION, UNITS, "relu"), lambda w, b: [w, b]),
        "graphsage": (graphsage.SageLayer(DIMENSION, UNITS, 1, "relu"), lambda b, *w: [np.hstack(w), b]),
    }
    for name, (layer, regroup) in layers.items():
        layer.set_weights(regroup(*(values for key, values in reference.items() if key.startswith(f"{name}."))))
        operator = registry.create(name, {}, seed=0).operator(plain_adjacency(graph.weights))
        ours = layer(graph.vectors[graph.text_rows], Edges.of(operator))
        yield name, float(np.abs(ours - reference[name]).max())


def walk_agreement(graph: ZoneGraph, theirs: np.ndarray) -> tuple[float, float]:
    """Give the largest difference in a visit frequency, and the p-value that whole walks have one distribution."""
    both = [Walker(graph, seed=0).biased_walks(np.array(STARTS), **WALKS), theirs]
    shares = [[np.bincount(each.ravel(), minlength=len(graph)) / each.size for each in side] for side in both]
    _, kinds = np.unique(np.reshape(both, (-1, theirs.shape[-1])), axis=0, return_inverse=True)
    counts = [np.bincount(side, minlength=kinds.max() + 1) for side in np.split(kinds, 2)]
    return float(np.abs(np.subtract(*shares)).max()), float(chi2_contingency(counts).pvalue)


def main() -> int:
    graph = small_graph()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_tables(graph, folder)
        settings = {"layers": {"units": UNITS, "k": K, "t": T, "heads": HEADS}, "walks": WALKS, "starts": STARTS}
        (folder / "settings.json").write_text(json.dumps(settings))
        run_reference("outputs.py", folder)
        reference = dict(np.load(folder / "reference.npz"))
    checks = {
        f"{name} layer: largest difference {difference:.1e}": difference <= TOLERANCE
        for name, difference in layer_differences(graph, reference)
    }
    difference, p_value = walk_agreement(graph, reference["walks"])
    checks[f"biased walks: visit frequencies within {difference:.4f}, chi-squared p = {p_value:.2f}"] = (
        p_value > SIGNIFICANCE
    )
    for check, passed in checks.items():
        print("ok    " if passed else "FAILED", check)
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
