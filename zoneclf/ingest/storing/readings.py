"""Finds out how a source's stored plans were read, so that it is read in the same way again."""

from collections import defaultdict
from dataclasses import dataclass, replace

from zoneclf.db import Row, Transaction
from zoneclf.ingest.fields.memory import NO_MEMORY, Memory
from zoneclf.ingest.options import IngestOptions


@dataclass(frozen=True)
class Way:
    """One reading of a source. Several plans may have come from it by other layers or filters."""

    memory: Memory = NO_MEMORY
    plan: str | None = None  # the plan that it updates, where the source alone does not tell
    other_ids: frozenset[str] = frozenset()  # the plans in the source that are read in another way


def of_source(tx: Transaction, dataset: str, path: str, options: IngestOptions) -> list[Way]:
    """Give the way of the plan that `options` name, else one for each layer and filter that the source was read by."""
    name = options.get("plan")
    stored = tx.rows("ingest.readings", dataset=dataset, name=name, source_id=None, path=None if name else path)
    if (layer := options.get("layer")) and not name:
        stored = [plan for plan in stored if _is_from(plan, layer)]
    groups = defaultdict(list)
    for plan in stored:
        groups[plan["source_layer"], plan["reading"].get("where")].append(plan)
    if len(groups) > 1 and "where" in options:  # a new filter stands for no plan in particular
        same = {key: plans for key, plans in groups.items() if key[1] == options["where"]}
        groups = defaultdict(list, same if len(same) == 1 else {})
    ids = frozenset(filter(None, (plan["source_id"] for plan in stored)))
    ways = [
        Way(
            replace(_memory(tx, plans[0]), is_alone=len(groups) == 1),
            plans[0]["name"] if len(stored) > 1 and len(plans) == 1 and not plans[0]["source_id"] else None,
            ids - {plan["source_id"] for plan in plans} if len(groups) > 1 else frozenset(),
        )
        for plans in groups.values()
    ]
    return ways or [Way()]


def of_plan(tx: Transaction, dataset: str, source_id: str | None) -> Way:
    """Give the way of the plan that has this id in its file."""
    stored = tx.rows("ingest.readings", dataset=dataset, name=None, source_id=source_id, path=None)
    return Way(_memory(tx, stored[0])) if stored else Way()


def _is_from(plan: Row, layer: str) -> bool:
    return layer.lower() in (str(plan["source_layer"]).lower(), plan["reading"].get("layer", "").lower())


def _memory(tx: Transaction, plan: Row) -> Memory:
    values: dict[str, set[str]] = defaultdict(set)
    for zone in tx.rows("ingest.stored_values", plan_id=plan["id"]):
        for role, value in zone.items():
            values[role] |= {value} - {None}
    return replace(Memory.parse(plan["reading"]), values=dict(values))
