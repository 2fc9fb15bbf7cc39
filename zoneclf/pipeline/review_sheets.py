"""An exported sheet that comes back through --labels with `reviewed_label` filled in holds reviews."""

from contextlib import suppress
from pathlib import Path

from zoneclf.digests import content_digest
from zoneclf.errors import InputError
from zoneclf.ingest.options import IngestOptions
from zoneclf.ingest.reports import Failure, IngestResult
from zoneclf.literal_paths import printable_name
from zoneclf.named_files import split_owner
from zoneclf.pipeline.classes import choose_scheme
from zoneclf.pipeline.context import Context
from zoneclf.pipeline.decisions import has_reviews, review_from


def set_apart(options: IngestOptions) -> tuple[list[Path], IngestOptions]:
    """Give the sheets with reviews, and the options without those that have no labels for zones besides."""
    sheets, labels = [], []
    for argument in options.get("labels", ()):
        path = Path(split_owner(str(argument))[1]).expanduser()
        if is_sheet := has_reviews(path, options.get("encoding")):
            sheets.append(path.resolve())
        if not is_sheet or _labels_zones(str(argument), options.get("encoding")):
            labels.append(argument)
    return sheets, {**options, "labels": labels} if sheets else options


def store(context: Context, sheet: Path, encoding: str | None) -> IngestResult:
    """Store a sheet's reviews once, so that a job which names it every night does not undo later ones."""
    file = {"path": printable_name(sheet), "fingerprint": content_digest([sheet])}
    with context.database.transaction() as tx:
        if file in tx.rows("ingest.skipped_files", dataset=context.name):
            return IngestResult()
        has_classes = tx.value("reviews.has_classes", dataset=context.name)
    if not has_classes:  # nothing has been predicted yet
        classes = list(choose_scheme(context, None).classes)
        with context.database.transaction() as tx:
            tx.run("ingest.register_labels", dataset=context.name, labels=classes)
    try:
        outcome = review_from(context, sheet, encoding=encoding)
    except InputError as error:
        cause = str(error).removeprefix(f"{sheet}: ").replace("pass --skip", "load it with `review --from` and --skip")
        return IngestResult(failures=(Failure(file["path"], cause),))
    with context.database.transaction() as tx:
        tx.run("ingest.skip_file", dataset=context.name, **file)
    return IngestResult(reviews=(f"{printable_name(sheet.name)}: {outcome}",))


def _labels_zones(argument: str, encoding: str | None) -> bool:
    from zoneclf.provisions.sources import read_source

    with suppress(InputError):
        return any(row.zone_id and row.label for row in read_source(argument, "labels", encoding).rows)
    return False
