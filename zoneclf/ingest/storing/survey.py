"""Sorts the sources of a call into those that have changed since their last ingest and those that have not."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from zoneclf import __version__, web
from zoneclf.db import Database, Row
from zoneclf.digests import content_digest
from zoneclf.errors import InputError
from zoneclf.ingest import sources
from zoneclf.ingest.options import IngestOptions
from zoneclf.ingest.reports import Failure, PlanReport
from zoneclf.ingest.sources import Source
from zoneclf.named_files import split_owner

_PERMISSIONS = ("replace", "new_plan", "remove_missing")  # options that have no bearing on what is stored


@dataclass(frozen=True)
class Mark:
    """Hashes of a source: of its content alone, and together with the call's options and other files."""

    digest: str
    fingerprint: str


@dataclass
class Survey:
    """What a call has to do."""

    pending: dict[Source, Mark | None] = field(default_factory=dict)  # each with its mark, if it can have one
    unchanged: list[PlanReport] = field(default_factory=list)
    moved: dict[int, str] = field(default_factory=dict)  # the plans whose files have only moved, and where to
    missing: list[Row] = field(default_factory=list)  # the plans that have gone, unless a pending source holds them
    given: tuple[Path, ...] = ()
    stored: dict[str, Row] = field(default_factory=dict)  # the dataset's plans, by name

    def moves_among(self, failures: Iterable[Failure]) -> dict[int, str]:
        """Find the moves of plans that were stored without a hash: a file of the same name that repeats their zones."""
        repeated = ((self.stored.get(failure.repeats or ""), failure.file) for failure in failures)
        return {
            plan["id"]: path
            for plan, path in repeated
            if plan and not plan["source_digest"] and (file := stored_file(plan))
            if file.name == Path(path).name and path != plan["source_path"] and not file.exists()
        }


def survey(database: Database, dataset: str, files: sources.Files, options: IngestOptions) -> Survey:
    """Compare sources, by content, with what is stored. It writes nothing."""
    others = _other_arguments(options)
    local_others = [path.resolve() for each in others if os.path.isfile(path := Path(each).expanduser())]  # noqa: PTH113
    found = sources.find(files, ignore=local_others, layer=options.get("layer"))
    if len(found) > 1 and "plan" in options:
        raise InputError(f"--plan names one plan, and there are {len(found)} files. Ingest them one at a time.")
    with database.transaction() as tx:
        plans = tx.rows("ingest.fingerprints", dataset=dataset)
        skipped = {row["path"]: row["fingerprint"] for row in tx.rows("ingest.skipped_files", dataset=dataset)}
    settings = {key: value for key, value in options.items() if key not in _PERMISSIONS}
    seed = json.dumps([__version__, settings, content_digest(local_others)], sort_keys=True, default=str)
    marks = {source: _mark(source, seed) for source in found}
    result = Survey(given=sources.local_paths(files), stored={plan["name"]: plan for plan in plans})
    if not options.keys() & {"plan", "new_plan"}:
        result.moved = _moves(plans, marks)
    by_source = defaultdict(list)
    for plan in plans:  # a stored fingerprint ends in the number of plans that the file held
        plan["source_path"] = result.moved.get(plan["id"], plan["source_path"])
        fingerprint, _, count = (plan["source_fingerprint"] or "").partition("/")
        by_source[plan["source_path"], fingerprint].append((int(count or 0), plan))
    # The hash holds neither what an address serves nor what a folder of documents holds.
    is_complete = len(local_others) == sum(map(_is_more_than_a_name, others)) and not options.get("rematch")
    for source, mark in marks.items():
        same = by_source[source.location, mark.fingerprint] if mark and is_complete else []
        if same and len(same) == same[0][0]:
            result.unchanged += [PlanReport.unchanged(plan) for _, plan in same]
        elif not (source.in_folder and mark and skipped.get(source.location) == mark.fingerprint):
            result.pending[source] = mark
    result.missing = list(_missing(plans, found, result, options))
    return result


def stored_file(plan: Row) -> Path | None:
    """Give the local file that a plan was read from, if it came from one."""
    return sources.local_path(plan["source_path"] or "")


def _other_arguments(options: IngestOptions) -> list[str]:
    """List what options name as FILE or PLAN=FILE."""
    given = [*options.get("provisions", []), *options.get("labels", []), *filter(None, [options.get("profile")])]
    return [split_owner(str(argument))[1] for argument in given]


def _is_more_than_a_name(argument: str) -> bool:
    """Tell a file, folder or address from the name of a standard's profile."""
    return web.is_address(argument) or os.path.exists(Path(argument).expanduser())  # noqa: PTH110


def _mark(source: Source, seed: str) -> Mark | None:
    try:
        digest = content_digest(parts) if (parts := source.parts()) else None
    except (InputError, OSError):  # reading the source reports it
        return None
    return Mark(digest, hashlib.sha256((digest + seed).encode()).hexdigest()) if digest else None


def _moves(plans: Sequence[Row], marks: dict[Source, Mark | None]) -> dict[int, str]:
    """Find the plans whose file has gone from its place, while a file that no plan came from has its content."""
    known = {plan["source_path"] for plan in plans}
    arrivals = {mark.digest: source.location for source, mark in marks.items() if mark and source.location not in known}
    return {
        plan["id"]: arrivals[plan["source_digest"]]
        for plan in plans
        if plan["source_digest"] in arrivals and (file := stored_file(plan)) and not file.exists()
    }


def _missing(plans: Sequence[Row], found: Sequence[Source], call: Survey, options: IngestOptions) -> Iterator[Row]:
    folders = list(filter(sources.is_folder, call.given))
    paths, present = {source.location for source in found}, {plan.name for plan in call.unchanged}
    is_read_whole = not options.keys() & {"where", "layer", "plan"}  # so each file shows every plan id that it has
    for plan in plans:
        file = stored_file(plan)
        has_left_folder = file and any(map(file.is_relative_to, folders)) and not file.exists()
        may_have_left_file = plan["source_id"] and plan["source_path"] in paths and plan["name"] not in present
        if has_left_folder or (is_read_whole and may_have_left_file):
            yield plan
