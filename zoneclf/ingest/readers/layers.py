"""What every reader gives: layers, whose features come in batches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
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
    descriptions: dict[str, str] = field(default_factory=dict)  # for a field of codes, the field with their meanings
    is_part: bool = False  # read only when named, as another layer stands for it: a KML document for its folders
    notes: list[str] = field(default_factory=list)  # what a user should know of how it was read

    @property
    def readable(self) -> list[str]:
        return [*self.fields, *filter(None, [self.row_id])]


def dimension(wkb: bytes | None) -> int:
    """Tell from its header whether a geometry is missing (-1), a point (0), a line (1) or may be an area (2)."""
    if not wkb:
        return -1
    kind = (int.from_bytes(wkb[1:5], "little" if wkb[0] else "big") & 0xFFFF) % 1000
    return 0 if kind in (1, 4) else 1 if kind in (2, 5, 8, 9, 11) else 2


def partial_answer(evidence: str) -> InputError:
    """Word the refusal of a file that is one page of a web service's answer."""
    return InputError(
        f"It is only part of a web service's answer ({evidence}), so zones are missing. "
        "Pass the service's address in place of the file, and zoneclf fetches all pages."
    )
