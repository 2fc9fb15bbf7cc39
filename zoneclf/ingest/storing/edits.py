"""Finds the local files that have been edited since a dataset was read from them. A file that has gone is not one."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from zoneclf.db import Transaction
from zoneclf.digests import content_digest
from zoneclf.errors import InputError
from zoneclf.ingest import sources
from zoneclf.ingest.options import IngestOptions
from zoneclf.ingest.storing.survey import stored_file
from zoneclf.literal_paths import printable_name


@dataclass(frozen=True)
class Edit:
    """An edited file, and how to ingest it again: as a map, or as a file that `plans` were supplied with."""

    file: Path
    options: IngestOptions
    plans: tuple[str, ...] = ()


def edits(tx: Transaction, dataset: str) -> list[Edit]:
    """List a dataset's edited maps, and then its edited documents and tables."""
    digest, found = cache(_digest), []
    for plan in tx.rows("ingest.sources", dataset=dataset):
        if not (file := stored_file(plan)) or digest(file, is_map=True) in (None, plan["source_digest"]):
            continue
        # For a plan that was stored without a hash, only the files' times can tell.
        if (
            plan["source_digest"]
            or max(part.stat().st_mtime for part in sources.parts(file)) > plan["ingested_at"].timestamp()
        ):
            found.append(Edit(file, {"plan": plan["name"]} if plan["is_alone"] else {}))
    for row in tx.rows("supplied.sources", dataset=dataset):
        if (file := sources.local_path(row["path"])) and digest(file, is_map=False) not in (None, row["file_digest"]):
            owner = row["plans"][0] if row["whole_plan"] else row["named_region"]
            argument = [f"{owner}={file}" if owner else file]
            options: IngestOptions = {"labels": argument} if row["kind"] == "labels" else {"provisions": argument}
            if row["encoding"]:
                options["encoding"] = row["encoding"]
            found.append(Edit(file, options, tuple(row["plans"])))
    return found


def edited_names(found: list[Edit]) -> list[str]:
    """Name each edited file once."""
    return list(dict.fromkeys(printable_name(edit.file) for edit in found))


def _digest(file: Path, *, is_map: bool) -> str | None:
    try:
        return content_digest(sources.parts(file) if is_map else [file])
    except (InputError, OSError):
        return None
