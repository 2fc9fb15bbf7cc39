"""Writes one plan's zones, in the caller's transaction."""

import json
from dataclasses import replace

from psycopg.copy import QueuedLibpqWriter

from zoneclf.db import Row, Transaction, files
from zoneclf.errors import InputError
from zoneclf.ingest.options import IngestOptions
from zoneclf.ingest.reports import PlanReport
from zoneclf.ingest.storing import corrections
from zoneclf.ingest.storing.identity import MovedFileError, Origin
from zoneclf.ingest.storing.records import ROW_TYPES, Features

_OVERLAP_ROUNDS = 3  # a zone whose best fit went to another may still fit one that is left


def add(tx: Transaction, plan: Row, origin: Origin, features: Features, options: IngestOptions) -> PlanReport:
    """Copy the zones of a new plan straight into their table."""
    _copy(tx, "ingest.copy_zones", plan, origin.dataset, features)
    _take_turn(tx, origin.dataset)
    notes = []
    if repeated := tx.value("ingest.repeated_plan", plan_id=plan["id"], dataset=origin.dataset):
        if not (options.get("new_plan") or origin.chosen):
            raise MovedFileError(repeated)
        notes.append(f"its zones mostly repeat those of the plan {repeated!r}")
    if spellings := _spellings(tx, origin.dataset, features):
        tx.run("ingest.respell_zones", plan_id=plan["id"], spellings=spellings)
    return PlanReport(plan["name"], "added", added=features.zones, notes=tuple(notes))


def update(tx: Transaction, plan: Row, origin: Origin, features: Features, options: IngestOptions) -> PlanReport:
    """Stage the zones, pair them with the stored ones, and write only what differs."""
    tx.run("ingest.stage")
    _copy(tx, "ingest.copy_incoming", plan, origin.dataset, features)
    succeeds = origin.succeeds(plan, options.get("valid_from") or features.validity()[0], options)
    tx.run("ingest.analyze_incoming")
    _pair(tx, plan["id"], features.zones, same_file=origin.is_stored_file(plan))
    lost = tx.column("ingest.lost_fields", plan_id=plan["id"])
    notes = tuple(f"the map now gives no zone a {each}; if it holds them, pass --{each}-field" for each in lost)
    if not (succeeds or options.get("replace")):
        _refuse_large_removal(tx, plan, notes)
    _take_turn(tx, origin.dataset)
    tx.run("ingest.hold_plan", plan_id=plan["id"])
    if spellings := _spellings(tx, origin.dataset, features):
        tx.run("ingest.respell_incoming", spellings=spellings)
    if origin.digest and plan["source_digest"] in (origin.digest, None):
        tx.run("ingest.mark_reread", same_file=origin.is_stored_file(plan))
    corrections.mark(tx, plan["id"])
    tx.run("corrections.pin_entry_reviews", plan_id=plan["id"])
    tx.run("ingest.keep_decisions", plan_id=plan["id"])
    corrected_entries = tx.column("corrections.entry_reviews", plan_id=plan["id"])
    tx.run("changes.keep_former", plan_id=plan["id"])
    removed, changed, added = (
        tx.run(f"ingest.{step}_zones", plan_id=plan["id"]).rowcount for step in ("delete", "update", "insert")
    )
    tx.run("corrections.rekey", ids=corrected_entries)
    report = PlanReport(plan["name"], "unchanged", added=added, changed=changed, removed=removed, notes=notes)
    return replace(report, state="updated") if removed or changed or added else report


def record_changes(tx: Transaction, plan: Row, origin: Origin) -> float:
    """Store the ground that `update` has rezoned, once the new overlays are known, and give its square metres."""
    tx.run("changes.close_earlier", plan_id=plan["id"])
    if origin.is_stored_file(plan):  # reading the same file in another way rezones nothing
        return 0
    tx.run("changes.find_lost")
    return float(sum(tx.column("changes.record", plan_id=plan["id"])))


def _pair(tx: Transaction, plan_id: int, unpaired: int, *, same_file: bool) -> None:
    """Find each new zone's stored self: by its outline, then by its id on the same ground, then by overlap."""
    for alike in (("id", "symbol", "text"), ("symbol", "text"), ("id",), ("symbol",), ()):
        if unpaired:
            likeness = {each: each in alike for each in ("id", "symbol", "text")}
            unpaired -= tx.run("ingest.pair_by_outline", plan_id=plan_id, **likeness).rowcount
    if unpaired:  # ids hold anywhere in a file that is only read again, as with other axes
        unpaired -= tx.run("ingest.pair_by_id", plan_id=plan_id, anywhere=same_file).rowcount
    if unpaired:
        tx.run("ingest.list_unpaired", plan_id=plan_id)
        tx.run("ingest.index_unpaired")
        for _ in range(_OVERLAP_ROUNDS):
            paired = tx.run("ingest.pair_by_overlap").rowcount
            if not (paired and (unpaired := unpaired - paired)):
                break
            tx.run("ingest.drop_paired")


def _refuse_large_removal(tx: Transaction, plan: Row, notes: tuple[str, ...]) -> None:
    stored, kept = tx.run("ingest.count_kept", plan_id=plan["id"]).fetchall()[0].values()
    if kept < stored / 2:
        raise InputError(
            f"It would remove {stored - kept:,} of the {stored:,} zones of the plan {plan['name']!r}. If that is "
            "meant, pass --replace. If it is another plan, give it a name with --plan."
            + "".join(f" {note.capitalize()}." for note in notes)
        )


def _copy(tx: Transaction, query: str, plan: Row, dataset: str, features: Features) -> None:
    cursor = tx.connection.cursor()
    with cursor.copy(files.query(query), writer=QueuedLibpqWriter(cursor)) as copy:  # the server works while we read
        copy.set_types(ROW_TYPES)
        for rows in features.rows(plan["id"], dataset, plan["name"]):
            for row in rows:
                copy.write_row(row)
    features.require_zones()


def _take_turn(tx: Transaction, dataset: str) -> None:
    """Let one plan of a dataset finish at a time: plans share labels and edges, and one may repeat another."""
    tx.run("ingest.lock", key=dataset)


def _spellings(tx: Transaction, dataset: str, features: Features) -> str | None:
    """Register the labels, and map those that the dataset spells in another way, as JSON."""
    labels = sorted(filter(None, features.labels), key=lambda label: (-features.labels[label], label))
    rows = tx.rows("ingest.register_labels", dataset=dataset, labels=labels) if labels else []
    return json.dumps({row["label"]: row["name"] for row in rows}) if rows else None
