"""Sorts the sources of a call into those that have changed since their last ingest and those that have not."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from zoneclf import __version__
from zoneclf.db import Database, Row
from zoneclf.errors import InputError
from zoneclf.ingest import sources
from zoneclf.ingest.options import IngestOptions
from zoneclf.ingest.reports import PlanReport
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
    missing: list[Row] = field(default_factory=list)  # the plans that have gone, unless a pending source holds them
    given: tuple[Path, ...] = ()


def survey(database: Database, dataset: str, files: sources.Files, options: IngestOptions) -> Survey:
    """Compare files, by content, with what is stored. Times and sizes can stay the same across a change."""
    others = list(_other_files(options))
    found = sources.find(files, ignore=others)
    if len(found) > 1 and "plan" in options:
        raise InputError(f"--plan names one plan, and there are {len(found)} files. Ingest them one at a time.")
    with database.transaction() as tx:
        plans = tx.rows("ingest.fingerprints", dataset=dataset)
        skipped = {row["path"]: row["fingerprint"] for row in tx.rows("ingest.skipped_files", dataset=dataset)}
    by_source = defaultdict(list)
    for plan in plans:  # a stored fingerprint ends in the number of plans that the file held
        fingerprint, _, count = (plan["source_fingerprint"] or "").partition("/")
        by_source[plan["source_path"], fingerprint].append((int(count or 0), plan))
    settings = {key: value for key, value in options.items() if key not in _PERMISSIONS}
    seed = _hash(others, json.dumps([__version__, settings], sort_keys=True, default=str))
    result = Survey(given=tuple(Path(each).expanduser().resolve() for each in sources.arguments(files)))
    for source in found:
        mark = _mark(source, seed)
        current = mark and mark.fingerprint
        same = by_source[source.location, current]
        if same and len(same) == same[0][0]:
            result.unchanged += [PlanReport.unchanged(plan) for _, plan in same]
        elif not (source.in_folder and current and skipped.get(source.location) == current):
            result.pending[source] = mark
    folders = list(filter(sources.is_folder, result.given))
    result.missing = [plan for plan in plans if plan["source_path"] and _has_gone(Path(plan["source_path"]), folders)]
    if not options.keys() & {"where", "layer", "plan"}:  # so each file is read whole, and shows every plan id it has
        paths, present = {source.location for source in found}, {plan.name for plan in result.unchanged}
        result.missing += [
            p for p in plans if p["source_id"] and p["source_path"] in paths and p["name"] not in present
        ]
    return result


def _other_files(options: IngestOptions) -> Iterator[Path]:
    """List the files that options name, in FILE or PLAN=FILE."""
    for argument in map(str, [*options.get("provisions", []), *options.get("labels", []), options.get("profile", "")]):
        if (path := Path(split_owner(argument)[1]).expanduser()).is_file():
            yield path.resolve()


def _mark(source: Source, seed: str) -> Mark | None:
    try:
        digest = None if source.conninfo else _hash(sources.parts(source.path), "")
    except (InputError, OSError):  # reading the source reports it
        return None
    return Mark(digest, _hash([], digest + seed)) if digest else None


def _hash(files: Iterable[Path], seed: str) -> str:
    digest = hashlib.sha256(seed.encode())
    for path in files:
        with path.open("rb") as file:
            digest.update(os.fsencode(path.suffix.lower()) + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _has_gone(path: Path, folders: list[Path]) -> bool:
    return any(map(path.is_relative_to, folders)) and not path.exists()
