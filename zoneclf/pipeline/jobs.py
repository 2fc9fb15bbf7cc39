"""Runs the pipeline that a job file describes."""

import logging
import os
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from zoneclf.db import Row
from zoneclf.errors import InputError
from zoneclf.ingest.reports import Failure, IngestResult
from zoneclf.pipeline import Dataset
from zoneclf.pipeline.job_file import JobFile, Options, read_job
from zoneclf.pipeline.preview import Preview, preview
from zoneclf.pipeline.run import RunResult
from zoneclf.redaction import redact

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class JobResult(RunResult):
    """What the stages did, with the scores and the report if the job asks for them."""

    scores: list[Row]
    report: Path | None


def run_job(file: str | os.PathLike[str], url: str | None = None, *, scheduler: str | None = None) -> JobResult:
    """Ingest a job's sources, and bring the dataset up to date. A bad source does not stop the others.

    Unless the job says otherwise, a new model is promoted only if it is no worse on held-out regions.
    """
    job = read_job(file)
    dataset = Dataset(job.dataset, url, scheduler=scheduler or job.scheduler)
    with dataset.recorded("job", {"file": job.path, **job.options}) as record:
        ingested = _ingest(dataset, job)
        record.error = "\n".join(map(str, ingested.failures)) or None
        record.counts.update(plans=len(ingested.plans), files_failed=len(ingested.failures))
        if record.error and not dataset.status().datasets:
            raise InputError(record.error)
        for failure in ingested.failures:
            log.error("Not ingested: %s", failure)
        options: Options = {"promote": "if-no-worse", **job.options}
        ran = dataset.run(**options)
        scores = [] if job.evaluate is None else dataset.evaluate(**job.evaluate)
        if job.report:
            dataset.report(job.report)
    return JobResult(ingested if job.sources else None, ran.train, ran.predict, scores, job.report)


def preview_job(file: str | os.PathLike[str], url: str | None = None) -> Preview:
    """Check a job's file, and tell what it would do. Nothing is written."""
    job = read_job(file)
    last = [stage for stage in ("evaluate", "report") if getattr(job, stage) is not None]
    found = preview(Dataset(job.dataset, url), job.sources, job.options)
    return Preview(found.files, [*found.stages, *last], found.problems)


def _ingest(dataset: Dataset, job: JobFile) -> IngestResult:
    results = []
    for files, options in job.sources:
        try:
            results.append(dataset.ingest(files, **options))
        except InputError as error:
            source = redact(", ".join(files or [*options.get("provisions", []), *options.get("labels", [])]))
            results.append(IngestResult(failures=(Failure(source, str(error).removeprefix(f"{source}: ")),)))
    return IngestResult(
        tuple(chain.from_iterable(result.plans for result in results)),
        tuple(chain.from_iterable(result.failures for result in results)),
        tuple(chain.from_iterable(result.skipped for result in results)),
    )
