"""The reference side of the speed table: `speed.py FOLDER MODEL SETTINGS_JSON` prints its time in seconds.

It trains on FOLDER/training and leaves its answers for FOLDER/test in FOLDER/answers.npy. It times the median epoch.
"""

import json
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from stellargraph.data import BiasedRandomWalk
from stellargraph.layer import GraphSAGE
from stellargraph.mapper import GraphSAGENodeGenerator
from tensorflow import constant, keras

import networks
from tables import load_graph

CLASSES = 8


def timed(work, repeats):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return float(np.median(times))


def load(folder):
    graph, nodes = load_graph(folder)
    return graph, nodes.index, nodes.label.factorize(sort=True)[0]


def walks(folder, zones, walks, steps, p, q):
    graph, fids, _ = load(folder / "training")
    means = []

    def average():
        for fid in fids[:zones]:
            visited = walker.run([fid], n=walks, length=1 + steps, p=p, q=q)
            means.append(graph.node_features(np.ravel(visited)).mean(axis=0))

    walker = BiasedRandomWalk(graph, seed=0)
    return timed(average, 1) * len(fids) / zones, means


def convolution(layers, folder, epochs, learning_rate, **settings):
    network = networks.Network(layers(CLASSES, **settings), learning_rate)

    def inputs(part):
        graph, fids, labels = load(folder / part)
        return network.inputs_of(graph.node_features(fids), graph.to_adjacency_matrix(fids)), constant(labels)

    training, labels = inputs("training")
    seconds = timed(partial(network.step, training, labels, labels >= 0), epochs)
    return seconds, network(inputs("test")[0])


def compiled(inputs, features, learning_rate, l2):
    model = keras.Model(
        inputs, keras.layers.Dense(CLASSES, "softmax", kernel_regularizer=keras.regularizers.l2(l2))(features)
    )
    model.compile(keras.optimizers.Adam(learning_rate), "sparse_categorical_crossentropy")
    return model


def graphsage(folder, epochs, learning_rate, l2, units, samples, far_samples, batch_zones):
    (graph, fids, labels), (test_graph, test_fids, _) = load(folder / "training"), load(folder / "test")
    sampler, test_sampler = (
        GraphSAGENodeGenerator(each, batch_zones, [samples, far_samples], seed=0) for each in (graph, test_graph)
    )
    layers = GraphSAGE([units, units], sampler, dropout=networks.DROPOUT, kernel_regularizer=keras.regularizers.l2(l2))
    model = compiled(*layers.in_out_tensors(), learning_rate, l2)
    batches = sampler.flow(fids, labels, shuffle=True, seed=0)
    return timed(partial(model.fit, batches, verbose=0), epochs), model.predict(test_sampler.flow(test_fids), verbose=0)


def spatial_walk(folder, epochs, learning_rate, l2, units, training_paths, batch_zones):
    """Paper B's network, on the paths in FOLDER/paths.npz. In its embedding, test zones follow training zones."""
    (graph, fids, labels), (test_graph, test_fids, _) = load(folder / "training"), load(folder / "test")
    vectors, paths = (
        np.vstack([graph.node_features(fids), test_graph.node_features(test_fids)]),
        np.load(folder / "paths.npz"),
    )
    training, test = paths["training"], paths["test"]
    middle = training.shape[1] // 2
    zones = keras.Input(training.shape[1:], dtype="int32")
    embedded = keras.layers.Embedding(*vectors.shape, weights=[vectors], trainable=False)(zones)
    states = keras.layers.Bidirectional(keras.layers.LSTM(units, kernel_regularizer=keras.regularizers.l2(l2)))(
        embedded
    )
    model = compiled(zones, keras.layers.Dropout(networks.DROPOUT)(states), learning_rate, l2)
    epoch = partial(model.fit, training, labels[training[:, middle]], batch_zones * training_paths, verbose=0)
    seconds, sums = timed(epoch, epochs), np.zeros((len(test_fids), CLASSES))
    np.add.at(sums, test[:, middle], model.predict(test + len(fids), 1024, verbose=0))
    return seconds, sums


JOBS = {
    "walks": walks,
    "graphsage": graphsage,
    "spatial-walk": spatial_walk,
    **{layers.__name__: partial(convolution, layers) for layers in (networks.cheb, networks.arma, networks.gat)},
}

if __name__ == "__main__":
    keras.utils.set_random_seed(0)
    seconds, answers = JOBS[sys.argv[2]](Path(sys.argv[1]), **json.loads(sys.argv[3]))
    np.save(Path(sys.argv[1], "answers.npy"), answers)
    print(seconds)
