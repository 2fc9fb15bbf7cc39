"""The ingest stage: map files, provisions and labels in, plans and zones out."""

import codecs
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from zoneclf.db import Database, Row, Transaction
from zoneclf.errors import InputError
from zoneclf.ingest.options import IngestOptions, ReadOptions, WithdrawOptions
from zoneclf.ingest.reports import Failure, IngestResult, PlanReport
from zoneclf.ingest.sources import Files, arguments, is_folder, local_path
from zoneclf.ingest.storing import overlays
from zoneclf.ingest.storing.edits import Edit, edited_names, edits
from zoneclf.ingest.storing.settling import settle
from zoneclf.ingest.storing.survey import Survey, stored_file, survey
from zoneclf.literal_paths import printable_name
from zoneclf.options import checked
from zoneclf.pipeline import review_sheets
from zoneclf.pipeline.context import Context, Run

if TYPE_CHECKING:
    from zoneclf.ingest.fields.inspection import Inspection
    from zoneclf.ingest.storing.load import Load
    from zoneclf.provisions.records import Zone
    from zoneclf.provisions.supply import Supplies, SupplyReport

_FOR_STORED_PLANS = ("provisions", "labels", "overlay", "no_overlay", "rematch")


def ingest(context: Context, files: Files = (), **options: Unpack[IngestOptions]) -> IngestResult:
    """Add or update the plans in files, folders or PostGIS tables. With none, supply the stored plans.

    Each plan has its own transaction, and a bad file does not stop the others: the result names it.
    If nothing at all can be ingested, this raises InputError and changes nothing.
    """
    options = _checked(options, IngestOptions)
    with context.recorded("ingest", options) as run:
        result = _ingest(context, files, options)
        _finish(context, run, result)
        if not result.plans:
            raise InputError(run.error or "\n".join(["No file holds zones.", *map(str, result.skipped)]))
        return result


def edited_files(context: Context) -> list[str]:
    """List the local maps, documents and tables that have been edited since they were ingested."""
    return edited_names(_edits(context))


def ingest_edited(context: Context) -> IngestResult | None:
    """Ingest those files again as they were read before, if there are any. One that fails does not stop the others."""
    if not (found := _edits(context)):
        return None
    result = IngestResult()
    with context.recorded("ingest", {"edited": edited_names(found)}) as run:
        for edit in found:
            try:
                result += _ingest(context, () if edit.plans else edit.file, edit.options, edit.plans)
            except InputError as error:
                result += IngestResult(failures=(Failure(printable_name(edit.file), str(error)),))
        _finish(context, run, result)
    return result


def _ingest(context: Context, files: Files, options: IngestOptions, only: Sequence[str] = ()) -> IngestResult:
    if not (arguments(files) or any(map(options.get, _FOR_STORED_PLANS))):
        raise InputError("Name a map file or a folder, or pass --provisions or --labels for the stored plans.")
    sheets, options = review_sheets.set_apart(options)
    result = _ingest_maps(context, files, options) if arguments(files) else _supply_stored_plans(context, options, only)
    for sheet in sheets if result.plans else ():
        result += review_sheets.store(context, sheet, options.get("encoding"))
    return result


def _edits(context: Context) -> list[Edit]:
    with context.database.transaction() as tx:
        return edits(tx, context.name)


def _finish(context: Context, run: Run, result: IngestResult) -> None:
    run.error = "\n".join(map(str, result.failures)) or None
    run.counts.update(Counter(f"plans_{plan.state}" for plan in result.plans), files_failed=len(result.failures))
    for count in ("added", "changed", "removed", "repaired", "rejected", "outdated_decisions"):
        run.counts[count] = sum(getattr(plan, count) for plan in result.plans)
    if any(plan.state != "unchanged" for plan in result.plans):
        with context.database.transaction() as tx:
            tx.run("progress.refresh_statistics", table="zone", written=run.counts["added"] + run.counts["removed"])
            overlays.mark_dependent_plans(tx, context.name)


def withdraw(context: Context, file: str | Path, **options: Unpack[WithdrawOptions]) -> IngestResult:
    """Take back a supplied document or table. Its zones get what the other files say of them."""
    from zoneclf.provisions import supply

    options = checked(options, WithdrawOptions)
    context.settings()
    with context.recorded("ingest", {"withdraw": str(file), **options}), context.database.transaction() as tx:
        reports = supply.withdraw(tx, file, context.name, options.get("plan"))
        plans = [plan for plan in tx.rows("ingest.fingerprints", dataset=context.name) if plan["id"] in reports]
        return IngestResult(tuple(_settle_supplied(tx, context, plan, reports[plan["id"]], {}) for plan in plans))


def pending_files(context: Context, files: Files, **options: Unpack[IngestOptions]) -> list[str]:
    """List the files that `ingest` would read, as they or the options have changed. It writes nothing.

    A PostGIS table is always listed. With `remove_missing`, so are the files whose plans would be removed.
    """
    options = _checked(options, IngestOptions)
    found = survey(context.database, context.name, files, options)
    gone = [plan["source_path"] for plan in found.missing if options.get("remove_missing")]
    return list(dict.fromkeys([*(source.location for source in found.pending), *gone]))


def inspect(file: str, **options: Unpack[ReadOptions]) -> "Inspection":
    """Describe a file's layers and fields, and suggest the command that ingests it. It needs no database."""
    from zoneclf.ingest.fields.inspection import inspect_source

    return inspect_source(file, _checked(options, ReadOptions))


def _checked(given: ReadOptions, declared: type) -> IngestOptions:
    options: IngestOptions = checked(given, declared)
    try:
        codecs.lookup(options.get("encoding", "utf-8"))
    except LookupError:
        raise InputError(f"There is no encoding {options['encoding']!r}. Try utf-8 or windows-1250.") from None
    for key in ("valid_from", "valid_to"):
        try:
            if key in options:
                options[key] = date.fromisoformat(str(options[key]))
        except ValueError:
            raise InputError(f"Write --{key.replace('_', '-')} as YYYY-MM-DD, not as {options[key]}.") from None
    if not options.get("plan", "unnamed").strip():
        raise InputError("--plan needs a name.")
    return options


def _supplies(options: IngestOptions, folders: Sequence[Path] = ()) -> "Supplies":
    from zoneclf.provisions.supply import Supplies

    files = options.get("provisions", []), options.get("labels", [])
    return Supplies.read(
        *files, encoding=options.get("encoding"), rematch=options.get("rematch", False), beside=folders
    )


def _outcome(supplies: "Supplies", unused_rows: tuple[str, ...]) -> IngestResult:
    """Report what became of the supplied files that belongs to no one plan."""
    failures = tuple(Failure(printable_name(file), cause) for file, cause in supplies.failures)
    return IngestResult(failures=failures, unused_rows=unused_rows, pairs=tuple(supplies.remarks))


def _ingest_maps(context: Context, files: Files, options: IngestOptions) -> IngestResult:
    found = survey(context.database, context.name, files, options)
    _move(context, found.moved)
    results = _load(context, found, options) if found.pending else []
    if moved := found.moves_among(failure for result in results for failure in result.failures):
        _move(context, moved)
        return _ingest_maps(context, files, options)
    plans = [*found.unchanged, *(plan for result in results for plan in result.plans)]
    failures = tuple(failure for result in results for failure in result.failures)
    if plans and options.get("remove_missing"):
        plans += _remove(context, found, plans, failures)
    unused_rows = tuple(row for result in results for row in result.unused_rows)
    skipped = tuple(file for result in results for file in result.skipped)
    pairs = tuple(line for result in results for line in result.pairs)
    return IngestResult(tuple(sorted(plans, key=lambda plan: plan.name)), failures, skipped, unused_rows, pairs=pairs)


def _move(context: Context, paths: dict[int, str]) -> None:
    with context.database.transaction() as tx:
        for plan_id, path in paths.items():
            tx.run("ingest.move_plan", plan_id=plan_id, path=path)


def _load(context: Context, found: Survey, options: IngestOptions) -> list[IngestResult]:
    from zoneclf.ingest import layout
    from zoneclf.ingest.storing.load import Load

    supplies = _supplies(options, list(filter(is_folder, found.given)))
    loads = [
        Load(context.name, each, options, mark, found.given, supplies.apply) for each, mark in found.pending.items()
    ]
    unused_rows: tuple[str, ...] = ()
    with layout.keeping_open() if supplies else nullcontext():  # checking the supplies reads each map too
        if supplies:
            names = [plan.name for plan in found.unchanged]
            named = []
            for load in loads:
                named.append((load, load.plan_names(context.database, names)))
                names += named[-1][1]
            maps = {name: local_path(load.source.location) for load, own in named for name in own}
            kept = {plan.name: stored_file(found.stored[plan.name]) for plan in found.unchanged}
            supplies.pair(kept | maps, _zones(context, found, named), unchanged=kept)
            unused_rows = supplies.check(names, _zones(context, found, named))
        results = list(context.map("Ingesting", _run, loads))
    with context.database.transaction() as tx:
        for load, result in zip(loads, results, strict=True):
            if result.skipped and load.mark:
                file = {"path": load.source.location, "fingerprint": load.mark.fingerprint}
                tx.run("ingest.skip_file", dataset=context.name, **file)
    return [*results, _outcome(supplies, unused_rows)]


def _zones(
    context: Context, found: Survey, named: list[tuple["Load", list[str]]]
) -> Iterator[tuple[str, list["Zone"]]]:
    """Give the zones that each plan of the call has, or will have once its map is loaded."""
    from zoneclf.provisions.records import Zone
    from zoneclf.provisions.supply import stored_zones

    with context.database.transaction() as tx:
        ids = {plan["name"]: plan["id"] for plan in tx.rows("ingest.fingerprints", dataset=context.name)}
    for plan in found.unchanged:
        with context.database.transaction() as tx:
            zones = stored_zones(tx, ids[plan.name])
        yield plan.name, zones
    for load, names in named:
        for keys, name in zip(load.zone_keys(context.database), names, strict=False):
            yield name, [Zone(0, region or name, zone_id, symbol, None) for region, zone_id, symbol in keys]


def _run(database: Database, load: "Load") -> IngestResult:
    return load.run(database)


def _remove(context: Context, found: Survey, seen: list[PlanReport], failures: tuple[Failure, ...]) -> list[PlanReport]:
    """Remove the plans that have gone, but not those whose file has only moved or has failed."""
    keep = {*(plan.name for plan in seen), *(each.repeats for each in failures)}
    failed = {each.file for each in failures}
    gone = [plan for plan in found.missing if plan["name"] not in keep and plan["source_path"] not in failed]
    for plan in gone:
        with context.database.transaction() as tx:
            tx.run("removal.plans", plan_ids=[plan["id"]])
    return [PlanReport(plan["name"], "removed", removed=plan["zone_count"]) for plan in gone]


def _supply_stored_plans(context: Context, options: IngestOptions, only: Sequence[str]) -> IngestResult:
    from zoneclf.provisions.supply import stored_zones

    if unused := sorted(options.keys() - {*_FOR_STORED_PLANS, "encoding", "plan"}):
        raise InputError(f"--{unused[0].replace('_', '-')} applies to a map file, and none is named.")
    context.settings()
    supplies = _supplies(options)
    with context.database.transaction() as tx:  # one for all plans, so that a fault in a table changes nothing
        stored = [p for p in tx.rows("ingest.fingerprints", dataset=context.name) if not only or p["name"] in only]
        if not (plans := [plan for plan in stored if options.get("plan") in (None, plan["name"])]):
            names = ", ".join(plan["name"] for plan in stored) or "none"
            raise InputError(f"There is no plan {options.get('plan', 'to supply')}. The plans are: {names}.")
        zones, again = (((plan["name"], stored_zones(tx, plan["id"])) for plan in plans) for _ in range(2))
        supplies.pair({plan["name"]: stored_file(plan) for plan in plans}, again)
        unused_rows = supplies.check([plan["name"] for plan in plans], zones)
        reports = [_settle_supplied(tx, context, plan, supplies.apply(tx, plan["id"]), options) for plan in plans]
    return IngestResult(tuple(reports)) + _outcome(supplies, unused_rows)


def _settle_supplied(
    tx: Transaction, context: Context, plan: Row, supply: "SupplyReport", options: IngestOptions
) -> PlanReport:
    """End a change to a plan whose map was not read."""
    tx.run("ingest.forget_fingerprint", plan_id=plan["id"])
    return settle(tx, context.name, plan["id"], PlanReport.unchanged(plan).with_supply(supply), options)
