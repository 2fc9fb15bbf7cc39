"""Tells what a run would do, and writes nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from zoneclf.embedding.sources import full_name
from zoneclf.embedding.store import describe
from zoneclf.errors import InputError
from zoneclf.ingest.options import IngestOptions
from zoneclf.ingest.sources import Files, arguments, find
from zoneclf.options import checked, pick
from zoneclf.pipeline.classes import choose_scheme
from zoneclf.pipeline.context import Context
from zoneclf.pipeline.ingest import edited_files, pending_files
from zoneclf.pipeline.predict import named_model
from zoneclf.pipeline.retraining import due_for_run, trained_before
from zoneclf.pipeline.run import RunOptions, check_early
from zoneclf.pipeline.status import overview
from zoneclf.redaction import redact

STAGES = ("ingest", "graph", "embed", "train", "predict")


@dataclass(frozen=True)
class Preview:
    """The files that would be read or whose plans would be removed, and the stages that would have work.

    No map is opened, so the labels in changed files may yet make a training due.
    """

    files: list[str]
    stages: list[str]
    problems: list[str]

    @property
    def exit_status(self) -> int:
        return 2 if self.problems else 0


def dry_run(context: Context, files: Files = (), **options: Unpack[RunOptions]) -> Preview:
    """Tell what `run` would do with these files and options."""
    options = checked(options, RunOptions)
    check_early(options)
    reading = pick(options, IngestOptions)
    return preview(context, [(files, reading)] if arguments(files) or reading else [], options)


def preview(context: Context, sources: Sequence[tuple[Files, Mapping[str, Any]]], options: Any) -> Preview:
    """Compare sources and options with what is stored."""
    if not sources:
        context.settings()
    pending, problems = [] if any(arguments(files) for files, _ in sources) else edited_files(context), []
    for files, reading in sources:
        try:
            pending += _pending(context, files, reading)
        except InputError as error:
            problems.append(redact(str(error)))
    work = {"ingest", "graph", "embed"} if pending else set()
    if stored := overview(context.database, context.name).datasets:
        changed = _changed_settings(context, options)
        work |= {*stored[0]["out_of_date"], *changed}
        if (changed and options.get("retrain") != "never") or _would_train(context, options, bool(pending)):
            work.add("train")
    elif pending:
        work.add("train")
    if "using" in options:
        work.discard("train")
        if not stored or stored[0]["model_id"] != named_model(context, str(options["using"]))["id"]:
            work.add("predict")
    return Preview(pending, [stage for stage in STAGES if stage in work or (work and stage == "predict")], problems)


def _pending(context: Context, files: Files, options: Mapping[str, Any]) -> list[str]:
    if not arguments(files):
        return [str(file) for key in ("provisions", "labels") for file in options.get(key, [])]
    if missing := [each.location for each in find(files) if each.is_local and not each.path.exists()]:
        raise InputError(f"{missing[0]} does not exist.")
    return pending_files(context, files, **options)


def _would_train(context: Context, options: RunOptions, files_changed: bool) -> bool:
    if not (due := due_for_run(context, options)):
        return False
    if files_changed or not due.scheduled:
        return True
    return trained_before(context, due, choose_scheme(context, due.classes))[1] is None


def _changed_settings(context: Context, options: Mapping[str, Any]) -> set[str]:
    """Name the stages whose stored settings the options would change."""
    stored = context.settings()
    with context.database.transaction() as tx:
        encoder = describe(tx, stored["encoder_id"]) if stored["encoder_id"] else {}
    given = {**options, "encoder": full_name(options["encoder"])} if "encoder" in options else options
    current = {
        "graph": {"tolerance": stored["tolerance_m"], "gap": stored["gap_m"]},
        "embed": {"encoder": encoder.get("name"), "long_text": encoder.get("long_text"), "words": stored["words"]},
    }
    return {stage for stage, own in current.items() if any(given.get(key, own[key]) != own[key] for key in own)}
