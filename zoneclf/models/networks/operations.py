"""The operations that take a network's time, in the forms that TensorFlow runs fastest on a CPU."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from zoneclf.models.networks._tensorflow import tf

SPARSE_COLUMNS = 16  # from 32 columns on, TensorFlow's sparse product takes a path that is several times slower

WithGradient = tuple[tf.Tensor, Callable[[tf.Tensor], Any]]


class Edges(NamedTuple):
    """A sparse (n, n) operator: `values` at (`rows`, `columns`), in ascending order of `rows`."""

    rows: tf.Tensor
    columns: tf.Tensor
    values: tf.Tensor

    @classmethod
    def of(cls, operator: csr_array) -> Edges:
        """List a matrix's entries."""
        entries = operator.tocoo()
        return cls(entries.row.astype(np.int32), entries.col.astype(np.int32), entries.data.astype(np.float32))

    def times(self, features: tf.Tensor) -> tf.Tensor:
        """Multiply by (n, width)."""
        starts = range(0, features.shape[1], SPARSE_COLUMNS)
        parts = tf.split(features, np.diff([*starts, features.shape[1]]), axis=1)
        return tf.concat([_sparse_product(*self, part) for part in parts], axis=1)


@tf.custom_gradient
def _sparse_product(rows: tf.Tensor, columns: tf.Tensor, values: tf.Tensor, features: tf.Tensor) -> WithGradient:
    entries, size = tf.stack([rows, columns], axis=1), tf.repeat(tf.shape(features, tf.int64)[0], 2)

    def multiply(dense: tf.Tensor, transposed: bool) -> tf.Tensor:
        result = tf.raw_ops.SparseTensorDenseMatMul(
            a_indices=entries, a_values=values, a_shape=size, b=dense, adjoint_a=transposed
        )
        return tf.ensure_shape(result, features.shape)

    def gradient(upstream: tf.Tensor) -> Any:
        by_edge = tf.reduce_sum(tf.gather(upstream, rows) * tf.gather(features, columns), axis=1)
        return None, None, by_edge, multiply(upstream, transposed=True)

    return multiply(features, transposed=False), gradient


@tf.custom_gradient
def take(table: tf.Tensor, rows: tf.Tensor) -> WithGradient:
    """Give `table[rows]`. Its gradient is dense, because TensorFlow adds sparse ones by copying them end to end."""

    def gradient(upstream: tf.Tensor) -> Any:
        if table.shape.rank == 1:
            return tf.math.unsorted_segment_sum(upstream, rows, tf.shape(table)[0]), None
        order = tf.argsort(rows)  # whole rows are summed several times faster in order
        return tf.sparse.segment_sum(upstream, order, tf.gather(rows, order), tf.shape(table)[0]), None

    return tf.gather(table, rows), gradient
