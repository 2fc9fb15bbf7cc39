"""The graph stage: which zones are neighbours, along how many metres, and what shape each zone has."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, TypedDict, Unpack

from zoneclf.db import Database, Row
from zoneclf.db.progress import Progress
from zoneclf.graph import build
from zoneclf.options import between, checked
from zoneclf.pipeline.context import Context, Run

MAX_CONNECTIONS = 4


class GraphOptions(TypedDict, total=False):
    """The rule for neighbours. The dataset remembers it."""

    # Beyond these limits, each segment has too many others to be compared with.
    tolerance: Annotated[
        float, "Boundaries this many metres apart count as shared (default 0.5). 0: only exact ones.", between(0, 50)
    ]
    gap: Annotated[
        float, "Also link polygons that face each other across this many metres of unzoned ground.", between(0, 200)
    ]


@dataclass(frozen=True)
class GraphResult:
    """The rule in use, and how much had to be redone. An edge is one direction between two neighbours."""

    tolerance_m: float
    gap_m: float
    zones_checked: int
    edges_changed: int


def graph(context: Context, **options: Unpack[GraphOptions]) -> GraphResult:
    """Find each zone's neighbours and the length of boundary that they share."""
    given = checked_rule(options)
    context.settings()
    with context.locked():
        stored = context.settings()
        rule: Row = {f"{name}_m": given.get(name, stored[f"{name}_m"]) for name in ("tolerance", "gap")}
        with context.recorded("graph", rule) as run:
            graph_id = _update(context, rule, run)
            with context.database.transaction() as tx:  # last, so that the views never show half a new graph
                tx.run("graph.configure", dataset=context.name, **rule)
                tx.run("graph.drop_unused", dataset=context.name, graph_id=graph_id)
    return GraphResult(**rule, **run.counts)


def refresh_graph(context: Context, tolerance_m: float, gap_m: float) -> int:
    """Bring the dataset's graph under a rule up to date, and give its id. No setting changes."""
    rule = {"tolerance_m": float(tolerance_m), "gap_m": float(gap_m)}
    with context.database.transaction() as tx:
        graph_id: int | None = tx.value("graph.find", dataset=context.name, **rule)
        if graph_id and not tx.row("graph.stale_plans", dataset=context.name, graph_id=graph_id):
            return graph_id
    with context.recorded("graph", rule) as run:
        return _update(context, rule, run)


def refresh_shapes(context: Context) -> None:
    """Give every zone its row in the table `shape`."""
    with context.database.transaction() as tx:
        plans = build.SHAPES.stale_plans(tx, context.name)
    if plans:
        with context.locked():
            _spread(context, "Measuring shapes", build.measure_plan, plans)


def checked_rule(options: GraphOptions) -> dict[str, float]:
    """Give the options as metres, and refuse any that is out of range."""
    return dict(checked(options, GraphOptions))


def _update(context: Context, rule: Row, run: Run) -> int:
    """Redo the edges around whatever has changed. Progress is noted last, so an interrupted run is simply repeated."""
    with context.database.transaction(snapshot=True) as tx:
        named = {"dataset": context.name, **rule}
        graph_id: int = tx.value("graph.find", **named) or tx.value("graph.create", **named)
        named["graph_id"] = graph_id
        plans = tx.rows("graph.stale_plans", **named)
        vacated_ids, plan_ids = tx.column("graph.vacated", **named), [plan["id"] for plan in plans]
        rows = tx.rows("graph.chunks", **named, plan_ids=plan_ids, chunk_vertices=build.CHUNK_VERTICES)
    chunks = [build.Chunk(**named, **row) for row in rows]
    changed = _spread(context, "Finding neighbours", build.link_chunk, chunks)
    with context.database.transaction() as tx:
        tx.run("graph.forget_vacated", vacated_ids=vacated_ids)
        Progress("graph", str(graph_id)).note(tx, plans)
    run.counts.update(zones_checked=sum(len(chunk.fids) for chunk in chunks), edges_changed=changed)
    return graph_id


def _spread(
    context: Context, description: str, work: Callable[[Database, build.Job], int], jobs: Sequence[build.Job]
) -> int:
    """Give a scheduler's workers a job each. Without one, keep several connections busy with each task."""
    connections = 1 if context.scheduler else min(os.cpu_count() or 1, MAX_CONNECTIONS)
    size = 1 if context.scheduler else 8 * connections
    tasks = [jobs[start : start + size] for start in range(0, len(jobs), size)]
    return sum(context.map(description, partial(build.side_by_side, work, connections), tasks))
