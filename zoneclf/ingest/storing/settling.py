"""Ends every change to a plan's zones, texts or labels: reviews find their zones again, and overlays are marked."""

from dataclasses import replace

from zoneclf.db import Transaction
from zoneclf.errors import some
from zoneclf.ingest.options import IngestOptions
from zoneclf.ingest.reports import PlanReport
from zoneclf.ingest.storing import overlays


def settle(tx: Transaction, dataset: str, plan_id: int, report: PlanReport, options: IngestOptions) -> PlanReport:
    """Settle a plan, and add the outcome to its report."""
    tx.run("reviews.follow", plan_id=plan_id)
    unknown = overlays.choose(tx, plan_id, options)
    marked = overlays.mark(tx, plan_id)
    notes = (f"no zone has the symbol or name {some(unknown)}, which an overlay option gives",) if unknown else ()
    return replace(
        report,
        state="updated" if marked and report.state == "unchanged" else report.state,
        notes=(*report.notes, *notes),
        overlays=tuple(tx.column("overlays.list", plan_id=plan_id)),
        outdated_decisions=tx.value("reviews.count_outdated", dataset=dataset, plan=report.name),
    )
