"""Tells a plan's overlays from its base zones."""

import json

from zoneclf.db import Transaction
from zoneclf.errors import InputError, some
from zoneclf.ingest.options import IngestOptions
from zoneclf.knowledge.overlays import names_overlays, overlay_wordings


def choose(tx: Transaction, plan_id: int, options: IngestOptions) -> list[str]:
    """Remember what --overlay and --no-overlay say of a plan, and list the names that none of its zones has."""
    overlays, others = options.get("overlay", ()), options.get("no_overlay", ())
    if not (overlays or others):
        return []
    if both := sorted({*overlays} & {*others}):
        raise InputError(f"--overlay and --no-overlay both name {some(both)}. Keep one of the two.")
    choices = {name: True for name in overlays if name not in ("auto", "none")} | dict.fromkeys(others, False)
    if "none" in overlays:
        choices["all"] = False
    afresh = "auto" in overlays or "all" in choices
    return tx.column("overlays.choose", plan_id=plan_id, choices=json.dumps(choices), afresh=afresh)


def mark(tx: Transaction, plan_id: int) -> int:
    """Mark the overlays that options, wordings and geometry show, and count the zones whose mark has changed."""
    stated, suggested = overlay_wordings(tx.column("overlays.wordings", plan_id=plan_id))
    is_named_so = names_overlays(tx.value("overlays.plan_name", plan_id=plan_id))
    return tx.run(
        "overlays.mark", plan_id=plan_id, stated=stated, suggested=suggested, is_named_so=is_named_so
    ).rowcount


def mark_dependent_plans(tx: Transaction, dataset: str, *, after_removal: bool = False) -> None:
    """Look again at the plans that are overlays only while other plans lie beneath them."""
    for plan_id in tx.column("overlays.dependent_plans", dataset=dataset, after_removal=after_removal):
        mark(tx, plan_id)
