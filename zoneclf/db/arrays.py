"""Moves NumPy arrays to and from the server in its binary format, with no Python object for a row."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zoneclf.db.connection import Transaction

_COPY_HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
_COPY_TRAILER = b"\xff\xff"
_REAL_OID = 700


def copy_in(tx: Transaction, query: str, columns: Sequence[NDArray[Any]]) -> None:
    """Run a binary COPY of columns whose types match the table's in width. A float32 matrix becomes `real[]`."""
    rows = len(columns[0])
    if not rows:
        return
    fields = [_bytes(np.full(rows, len(columns), np.int16))]
    for column in columns:
        value = _real_arrays(column) if column.ndim == 2 else _bytes(column)
        fields += [_bytes(np.full(rows, value.shape[1], np.int32)), value]
    with tx.copy(query) as copy:
        for part in (_COPY_HEADER, np.hstack(fields).tobytes(), _COPY_TRAILER):
            copy.write(part)


def array_literal(numbers: Iterable[int]) -> str:
    """Write whole numbers as one array parameter, so that psycopg need not adapt each."""
    return "{" + ",".join(map(str, numbers)) + "}"


def _bytes(values: NDArray[Any]) -> NDArray[np.uint8]:
    """Give each row's bytes in network order."""
    return values.astype(values.dtype.newbyteorder(">"), order="C").reshape(len(values), -1).view(np.uint8)


def _real_arrays(matrix: NDArray[np.float32]) -> NDArray[np.uint8]:
    header = np.array([1, 0, _REAL_OID, matrix.shape[1], 1], np.int32)  # dimensions, no NULL, type, length, first index
    sized = np.stack([np.full(matrix.shape, 4, np.int32), matrix.astype(np.float32).view(np.int32)], axis=2)
    return np.hstack([_bytes(np.tile(header, (len(matrix), 1))), _bytes(sized)])
