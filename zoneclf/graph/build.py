"""Runs the SQL that finds neighbours and measures shapes, a chunk of zones at a time.

Two polygons are neighbours if their boundaries run along each other, with the zones on opposite sides: exactly, for any
length, or within the tolerance, for over twice the tolerance and over 1 m. docs/graph.md has the rules in full.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from zoneclf.db import Database, Row
from zoneclf.db.progress import Progress

Job = TypeVar("Job")

CHUNK_VERTICES = 200_000
SHAPES = Progress("shape")

# The queries that find the edges of points, lines and polygons, by dimension.
_STEPS = {
    0: ("gather_points", "index_pieces", "link_points"),
    1: ("link_lines",),
    2: ("match_segments", "index_pieces", "pair_pieces", "match_pieces", "link_polygons"),
}


@dataclass(frozen=True)
class Chunk:
    """Zones of one dimension that lie close together, and the graph that needs their edges."""

    dataset: str
    graph_id: int
    tolerance_m: float
    gap_m: float
    dimension: int
    fids: list[int]


def link_chunk(database: Database, chunk: Chunk) -> int:
    """Bring the edges that leave a chunk's zones up to date, and count those that changed.

    No other chunk writes these rows, and their values depend on the zones alone, so chunks may run in any order.
    """
    parameters = vars(chunk)
    with database.transaction() as tx:
        tx.run("graph.open_chunk")
        tx.run("graph.lock_chunk", **parameters)
        for step in _STEPS[chunk.dimension]:
            tx.run(f"graph.{step}", **parameters)
        if chunk.dimension == 2 and chunk.tolerance_m == 0:
            tx.run("graph.drop_overlaps")
        tx.run("graph.draw_edges", **parameters)
        return int(tx.value("graph.write_edges", **parameters))


def measure_plan(database: Database, plan: Row) -> int:
    """Measure the shapes that a plan's zones lack."""
    with database.transaction() as tx:
        SHAPES.note(tx, [plan])
        return tx.run("graph.measure_shapes", **plan).rowcount


def side_by_side(
    work: Callable[[Database, Job], int], connections: int, database: Database, jobs: Sequence[Job]
) -> int:
    """Do jobs on several connections at once, as the server gives each connection one core."""
    pool = ThreadPoolExecutor(connections)
    try:
        return sum(pool.map(partial(work, database), jobs))
    finally:
        pool.shutdown(cancel_futures=True)
