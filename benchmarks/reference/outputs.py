"""The reference side of the parity check: `outputs.py FOLDER` reads the tables there and writes reference.npz.

For each layer it holds `<layer>` (the output) and `<layer>.<number>` (the random weights that gave it).
"""

import json
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf
from spektral.layers import ARMAConv, ChebConv, GATConv, GCNConv
from stellargraph.data import BiasedRandomWalk
from stellargraph.layer import MeanAggregator

from networks import operator
from tables import load_graph


def every_neighbour(features, matrix):
    """Give StellarGraph's samples, (n, 1, samples, d), with each neighbour drawn equally often."""
    lists = matrix.tolil().rows
    samples = np.lcm.reduce([len(neighbours) or 1 for neighbours in lists])
    padded = np.vstack([features, np.zeros_like(features[:1])])  # StellarGraph's sample of no neighbour is zeros
    return padded[[np.resize(neighbours or [-1], samples) for neighbours in lists]][:, None]


def layer_outputs(features, matrix, units, k, t, heads):
    random, found = np.random.default_rng(0), {}
    layers = {
        "cheb": ChebConv(units, K=k, activation="relu"),
        "arma": ARMAConv(units, order=k, iterations=t),
        "gat": GATConv(units, heads, activation="elu"),
        "gcn": GCNConv(units, activation="relu"),
        "graphsage": MeanAggregator(units, bias=True, act="relu"),
    }
    for name, layer in layers.items():
        sampled = name == "graphsage"
        inputs = (
            [features[:, None], every_neighbour(features, matrix)]
            if sampled
            else [features, operator(type(layer), matrix)]
        )
        inputs = [tf.constant(each) if isinstance(each, np.ndarray) else each for each in inputs]
        layer(inputs)
        layer.set_weights([random.standard_normal(weight.shape) for weight in layer.weights])
        found[name] = layer(inputs).numpy().reshape(len(features), -1)
        found.update({f"{name}.{number}": weight for number, weight in enumerate(layer.get_weights())})
    return found


def main(folder):
    settings = json.loads(Path(folder, "settings.json").read_text())
    graph, nodes = load_graph(folder)
    found = layer_outputs(
        graph.node_features(nodes.index), graph.to_adjacency_matrix(nodes.index), **settings["layers"]
    )
    walking = settings["walks"]
    starts = nodes.index[settings["starts"]]
    walks = BiasedRandomWalk(graph, seed=0).run(
        starts, n=walking["walks"], length=1 + walking["steps"], p=walking["p"], q=walking["q"]
    )
    found["walks"] = nodes.index.get_indexer(np.ravel(walks)).reshape(len(starts), walking["walks"], -1)
    np.savez(Path(folder, "reference.npz"), **found)


if __name__ == "__main__":
    main(sys.argv[1])
