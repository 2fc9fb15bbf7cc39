"""Splits a source's features by plan, and turns them into rows of the zone table."""

import os
import pickle
import tempfile
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from typing import IO, Any

from zoneclf.errors import InputError
from zoneclf.ingest.layout import ZoneLayer
from zoneclf.ingest.readers import geometry
from zoneclf.ingest.readers.layers import Batch

# The PostgreSQL types of a row, in the order of the queries ingest.copy_zones and ingest.copy_incoming.
ROW_TYPES = ("int4", *["text"] * 8, "jsonb", "float8", "float8", "bytea", "bytea", "bytea", "bool")
_THREADS = min(4, os.cpu_count() or 1)


@dataclass
class Features:
    """The features of one plan, which can be read once, and what reading them has shown."""

    batches: Iterable[tuple[ZoneLayer, Batch]]
    source_id: str | None = None
    title: str | None = None
    place: str | None = None  # where on earth they lie
    zones: int = 0
    repaired: int = 0
    worded: bool = False  # whether any zone has a symbol or a text
    rejected: list[dict[str, Any]] = field(default_factory=list)
    labels: Counter[str | None] = field(default_factory=Counter)
    starts: set[str | None] = field(default_factory=set)
    ends: set[str | None] = field(default_factory=set)

    def rows(self, plan_id: int, dataset: str, plan: str) -> Iterator[list[tuple[Any, ...]]]:
        """Give the usable features as rows, a batch at a time, and note the others."""
        for layer, batch, shapes in _with_shapes(self.batches):
            self.place = self.place or shapes.place
            self.starts.update(layer.fields.read("valid_from", batch))
            self.ends.update(layer.fields.read("valid_to", batch))
            texts = [layer.fields.read(role, batch) for role in ("region", "id", "symbol", "name", "text", "label")]
            measured = [each.tolist() for each in (shapes.area_m2, shapes.perimeter_m, shapes.dimension, shapes.ewkb)]
            features = zip(batch.numbers, shapes.fault, layer.fields.attributes(batch), *texts, *measured, strict=True)
            rows = []
            for number, fault, others, region, zone_id, symbol, name, text, label, *size, dimension, ewkb in features:
                if fault:
                    where = {"layer": layer.layer.name, "feature_number": number}
                    self.rejected.append({**where, "zone_id": zone_id, "symbol": symbol, "reason": fault})
                    continue
                self.labels[label] += 1
                self.worded = self.worded or bool(symbol or text or name)
                by_kind = [ewkb if dimension == kind else None for kind in (2, 1, 0)]
                words = (region or plan, zone_id, symbol, name, layer.fields.with_name(name, text), label)
                rows.append((plan_id, dataset, plan, *words, others, *size, *by_kind, layer.overlay))
            self.zones += len(rows)
            self.repaired += int((shapes.repaired & ~shapes.fault.astype(bool)).sum())
            yield rows

    def require_zones(self) -> None:
        """Refuse a plan that has nothing in it."""
        if not self.zones:
            reasons = ", ".join(sorted({feature["reason"] for feature in self.rejected}))
            raise InputError(
                f"No feature can be used: {reasons}." if reasons else "The layer is empty, or --where leaves nothing."
            )

    def validity(self) -> tuple[date | None, date | None]:
        """Give the day on which the first zone came into force, and the last day of the last, if all have one."""
        start = min(filter(None, map(_day, self.starts)), default=None)
        ends = [_day(each) for each in self.ends]
        end = max(filter(None, ends), default=None) if all(ends) else None
        return start, None if start and end and end < start else end


@cache
def _threads() -> ThreadPoolExecutor:
    """Keep the threads, as each sets up PROJ for itself."""
    return ThreadPoolExecutor(_THREADS, thread_name_prefix="zoneclf-geometry")


def _with_shapes(batches: Iterable[tuple[ZoneLayer, Batch]]) -> Iterator[tuple[ZoneLayer, Batch, geometry.Shapes]]:
    """Clean the geometries a few batches ahead, in threads: GEOS and PROJ release the interpreter's lock."""
    ahead: deque[tuple[ZoneLayer, Batch, Future[geometry.Shapes]]] = deque()
    for layer, batch in ((each, piece) for each, whole in batches for piece in whole.pieces()):
        if layer.projection.settled:
            ahead.append((layer, batch, _threads().submit(geometry.clean, batch.wkb, layer.projection)))
        else:
            yield layer, batch, geometry.clean(batch.wkb, layer.projection)
        if len(ahead) > _THREADS:
            layer, batch, shapes = ahead.popleft()
            yield layer, batch, shapes.result()
    yield from ((layer, batch, shapes.result()) for layer, batch, shapes in ahead)


def _day(text: str | None) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat((text or "")[:10])
    return None


@contextmanager
def split_by_plan(layers: list[ZoneLayer]) -> Iterator[list[Features]]:
    """Give the features of each plan. Where a field tells plans apart, they wait on disk, to bound memory."""
    batches = ((layer, batch) for layer in layers for batch in layer.batches())
    if not any(layer.fields.roles["plan"] for layer in layers):
        yield [Features(batches)]
        return
    with tempfile.TemporaryFile() as spool:
        places: dict[str | None, list[tuple[ZoneLayer, int]]] = defaultdict(list)
        titles: dict[str | None, str | None] = {}
        for layer, batch in batches:
            for source_id, rows in _positions(layer.fields.read("plan", batch)).items():
                part = batch.take(rows)
                titles.setdefault(source_id, layer.fields.read("plan_name", part)[0])
                places[source_id].append((layer, spool.tell()))
                pickle.dump(part, spool)
        if None in places and len(places) == 2:  # features that omit the id of the file's only plan
            unnamed = places.pop(None)
            next(iter(places.values())).extend(unnamed)
        yield [Features(_reread(spool, places[each]), each, titles[each]) for each in places] or [Features([])]


def _positions(values: list[str | None]) -> dict[str | None, list[int]]:
    positions = defaultdict(list)
    for position, value in enumerate(values):
        positions[value].append(position)
    return positions


def _reread(spool: IO[bytes], places: list[tuple[ZoneLayer, int]]) -> Iterator[tuple[ZoneLayer, Batch]]:
    for layer, offset in places:
        spool.seek(offset)
        yield layer, pickle.load(spool)  # this process wrote it, to a file that has no name
