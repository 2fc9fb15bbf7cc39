"""Train or apply Spektral's Chebyshev network (2 layers, K=2) with the settings of its citation example.

    chebyshev.py train   GRAPH.npz MODEL.npz [PROBABILITIES.npy]
    chebyshev.py predict GRAPH.npz MODEL.npz  PROBABILITIES.npy

GRAPH.npz holds `features` (n, d), and the `indices` and `indptr` of the (n, n) weights in CSR form. As in the paper,
only which zones are neighbours is used. To train, it also holds `labels` (n,) from 0, and the masks `training` and
`validation` (n,). Without a validation zone, training runs for all its epochs.
"""

import sys

import numpy as np
import tensorflow as tf

from networks import Network, adjacency, cheb

UNITS, K, L2, LEARNING_RATE, EPOCHS, PATIENCE = 16, 2, 2.5e-4, 0.01, 200, 10


def train(network, inputs, arrays):
    labels, training, validation = (tf.constant(arrays[name]) for name in ("labels", "training", "validation"))
    best_loss, best_epoch = np.inf, 0
    for epoch in range(EPOCHS):
        network.step(inputs, labels, training)
        loss = float(network.validate(inputs, labels, validation)) if np.any(validation) else -epoch
        if loss < best_loss:
            best_loss, best_epoch, best = loss, epoch, [variable.numpy() for variable in network.trainable_variables]
        elif epoch - best_epoch >= PATIENCE:
            break
    return best


def main(action, graph_file, model_file, probabilities_file=None):
    tf.keras.utils.set_random_seed(0)
    arrays = np.load(graph_file)
    stored = None if action == "train" else list(np.load(model_file).values())
    classes = len(stored[-1]) if stored else int(arrays["labels"].max()) + 1
    network = Network(cheb(classes, UNITS, K, L2), LEARNING_RATE)
    inputs = network.inputs_of(arrays["features"], adjacency(arrays))
    network(inputs)
    if not stored:
        stored = train(network, inputs, arrays)
        np.savez(model_file, *stored)
    if probabilities_file:
        for variable, values in zip(network.trainable_variables, stored):
            variable.assign(values)
        np.save(probabilities_file, tf.nn.softmax(network(inputs)))


if __name__ == "__main__":
    main(*sys.argv[1:])
