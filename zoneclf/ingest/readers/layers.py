"""What every reader gives: layers, whose features come in batches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from zoneclf.errors import InputError

BATCH_FEATURES = 1000
_BATCH_BYTES = 2**20


class NoZonesError(InputError):
    """A file is sound, but is something other than a plan's zones."""


@dataclass(frozen=True)
class Batch:
    """Some features of a layer."""

    numbers: Sequence[int]  # counted from 1, for messages
    columns: dict[str, list[Any]]
    wkb: list[bytes | None]

    def __len__(self) -> int:
        return len(self.wkb)

    def pieces(self) -> Iterator["Batch"]:
        """Split a batch of large geometries, so that threads can share it."""
        count = min(len(self), 1 + sum(map(len, filter(None, self.wkb))) // _BATCH_BYTES)
        for piece in range(count):
            yield self.take(range(len(self) * piece // count, len(self) * (piece + 1) // count)) if count > 1 else self

    def take(self, rows: Sequence[int]) -> "Batch":
        """Keep the given rows."""
        columns = {name: [values[row] for row in rows] for name, values in self.columns.items()}
        return Batch([self.numbers[row] for row in rows], columns, [self.wkb[row] for row in rows])


@dataclass(frozen=True)
class Layer:
    """A layer of a file, or a table."""

    name: str
    geometry_type: str | None  # None: it has no geometry
    crs: str | None
    fields: list[str]
    read: Callable[[str | None], Iterator[Batch]]  # takes a SQL condition
    row_id: str | None = None  # the format's own key: readable as a field, but exports renumber it

    @property
    def readable(self) -> list[str]:
        return [*self.fields, *filter(None, [self.row_id])]
