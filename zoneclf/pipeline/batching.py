"""Deals a stage's work into tasks of a useful size."""

from collections.abc import Iterable, Iterator

from zoneclf.db import Row


def batches(rows: Iterable[Row], size_column: str, enough: int) -> Iterator[list[Row]]:
    """Group rows in order, and end each group once their sizes add up to `enough`."""
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += row[size_column]
        if size >= enough:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
