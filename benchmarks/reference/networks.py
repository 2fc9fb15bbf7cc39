"""Spektral's two-layer networks, after its citation examples, on a whole graph at once."""

import numpy as np
import tensorflow as tf
from scipy.sparse import csr_matrix
from spektral.layers import ARMAConv, ChebConv, GATConv
from spektral.utils import normalized_laplacian, rescale_laplacian, sp_matrix_to_sp_tensor
from tensorflow import keras

DROPOUT = 0.5


def adjacency(arrays):
    """Give the 0/1 matrix of a file's `indices` and `indptr`."""
    zones = len(arrays["indptr"]) - 1
    return csr_matrix((np.ones(len(arrays["indices"]), "float32"), arrays["indices"], arrays["indptr"]), (zones, zones))


def operator(layer, matrix):
    """Prepare an adjacency matrix for that class of layer, with Chebyshev's largest eigenvalue fixed at 2."""
    prepared = (
        rescale_laplacian(normalized_laplacian(matrix), lmax=2) if layer is ChebConv else layer.preprocess(matrix)
    )
    return sp_matrix_to_sp_tensor(prepared.astype("float32"))


def cheb(classes, units, k, l2):
    return [
        ChebConv(units, K=k, activation="relu", kernel_regularizer=keras.regularizers.l2(l2)),
        ChebConv(classes, K=k, kernel_regularizer=keras.regularizers.l2(l2)),
    ]


def arma(classes, units, k, t, l2):
    return [
        ARMAConv(units, order=k, iterations=t, kernel_regularizer=keras.regularizers.l2(l2)),
        ARMAConv(classes, iterations=t, gcn_activation=None, kernel_regularizer=keras.regularizers.l2(l2)),
    ]


def gat(classes, units, heads, l2):
    return [
        GATConv(units, heads, dropout_rate=DROPOUT, activation="elu", kernel_regularizer=keras.regularizers.l2(l2)),
        GATConv(classes, dropout_rate=DROPOUT, kernel_regularizer=keras.regularizers.l2(l2)),
    ]


class Network(keras.Model):
    """Layers with dropout before each, and a traced training step, which is Spektral's fastest way to train."""

    def __init__(self, convolutions, learning_rate):
        super().__init__()
        self.convolutions, self.dropout = convolutions, keras.layers.Dropout(DROPOUT)
        # The other layers keep a term for the zone itself. Attention only averages a zone with its neighbours, which
        # drowns its own text, so it gets the same skip path as ours.
        last = convolutions[-1]
        self.skip = (
            keras.layers.Dense(last.channels, kernel_regularizer=last.kernel_regularizer)
            if isinstance(last, GATConv)
            else None
        )
        self.adam = keras.optimizers.Adam(learning_rate)

    def inputs_of(self, features, matrix):
        return [tf.constant(features, tf.float32), operator(type(self.convolutions[0]), matrix)]

    def call(self, inputs, training=False):
        features, edges = inputs
        own = features = self.dropout(features, training=training)
        for convolution in self.convolutions[:-1]:
            features = self.dropout(convolution([features, edges], training=training), training=training)
        logits = self.convolutions[-1]([features, edges], training=training)
        return logits if self.skip is None else logits + self.skip(own)

    def cross_entropy(self, inputs, labels, mask, training):
        logits = tf.boolean_mask(self(inputs, training=training), mask)
        return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(tf.boolean_mask(labels, mask), logits))

    @tf.function
    def validate(self, inputs, labels, mask):
        return self.cross_entropy(inputs, labels, mask, training=False)

    @tf.function
    def step(self, inputs, labels, mask):
        with tf.GradientTape() as tape:
            loss = self.cross_entropy(inputs, labels, mask, training=True) + sum(self.losses)
        self.adam.apply_gradients(zip(tape.gradient(loss, self.trainable_variables), self.trainable_variables))
        return loss
