"""Reads a job's TOML file. Its keys are the stages' options, and its paths are relative to it."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zoneclf.errors import InputError
from zoneclf.ingest.options import IngestOptions
from zoneclf.named_files import read_toml, split_owner
from zoneclf.options import advice, checked, pick
from zoneclf.pipeline.evaluate import EvaluateOptions
from zoneclf.pipeline.run import RunOptions, check_early
from zoneclf.web import is_address

Options = dict[str, Any]


class _SourceKeys(IngestOptions, total=False):
    files: Sequence[str]


class _JobKeys(RunOptions, total=False):
    dataset: str
    scheduler: str
    source: Sequence[Mapping[str, Any]]
    evaluate: Mapping[str, Any]
    report: str


@dataclass(frozen=True)
class JobFile:
    """A pipeline: what to ingest with which options, the later stages' options, and what to score and report."""

    path: Path
    dataset: str
    scheduler: str | None
    sources: list[tuple[list[str], Options]]
    options: Options
    evaluate: Options | None
    report: Path | None


def read_job(file: str | os.PathLike[str]) -> JobFile:
    """Read a job and check every key, before any work begins."""
    path = Path(file).expanduser().absolute()
    document = read_toml(path)
    try:
        return _job(path, document)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _job(path: Path, document: Options) -> JobFile:
    keys = _table(document, _JobKeys, path.parent, "at the top")
    if "dataset" not in keys:
        raise InputError('Name the dataset at the top, for example dataset = "region".')
    shared = pick(keys, IngestOptions)
    sources = [
        _source(shared, _table(source, _SourceKeys, path.parent, f"in [[source]] {number}"))
        for number, source in enumerate(keys.get("source", []), 1)
    ]
    if shared and not sources:
        raise InputError(f'{min(shared)} applies to a source, and there is none. Add [[source]] with files = ["..."].')
    options: Any = {key: value for key, value in pick(keys, RunOptions).items() if key not in shared}
    check_early(options)
    scoring = _table(keys["evaluate"], EvaluateOptions, path.parent, "in [evaluate]") if "evaluate" in keys else None
    report = Path(_beside(path.parent, keys["report"])) if "report" in keys else None
    return JobFile(path, keys["dataset"], keys.get("scheduler"), sources, options, scoring, report)


def _source(shared: Options, own: Options) -> tuple[list[str], Options]:
    """Give a source the ingest options at the top, unless it only supplies the stored plans."""
    if files := own.pop("files", None):
        return files, shared | own
    if not own.keys() & {"provisions", "labels"}:
        raise InputError('A [[source]] needs files = ["..."], or provisions or labels for the stored plans.')
    return [], own


def _table(table: Mapping[str, Any], declared: type, folder: Path, place: str) -> Options:
    given, known = {key.replace("-", "_"): value for key, value in table.items()}, list(declared.__annotations__)
    for key in sorted(given.keys() - known):
        remedy = "Move it above the first [table]." if key in _JobKeys.__annotations__ else advice(key, known)
        raise InputError(f"There is no key {key!r} {place}. {remedy}")
    values = checked(given, declared, named=lambda key: f"{key} {place}", strict=True)
    return {key: _located(folder, key, value) for key, value in values.items()}


def _located(folder: Path, key: str, value: Any) -> Any:
    """Make the paths among a key's values absolute. Some keys take either a path or a built-in name."""
    if key == "files":
        return [each if re.match(r"[\w+]{2,}://|(?i:PG):", each) else _beside(folder, each) for each in value]
    if key in ("provisions", "labels"):
        return [_owned_file(folder, each) for each in value]
    if key in ("profile", "classes") and value.lower().endswith(".toml"):
        return _beside(folder, value)
    if key == "encoder" and (value.startswith(".") or (folder / value).is_dir()):
        return _beside(folder, value)
    return value


def _owned_file(folder: Path, argument: str) -> str:
    owner, file = split_owner(argument, folder)
    located = file if is_address(file) else _beside(folder, file)
    return located if owner is None else f"{owner}={located}"


def _beside(folder: Path, path: str) -> str:
    if not path.strip():
        raise InputError("A path is empty.")
    return str(folder / Path(path).expanduser())
