"""What every stage works with: a dataset's name, its database, its lock and its workers."""

from __future__ import annotations

import json
import logging
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import psycopg

from zoneclf.db import Database, Row, Transaction
from zoneclf.db.database import Lease
from zoneclf.errors import InputError, ZoneclfError
from zoneclf.progress import track
from zoneclf.redaction import redact

log = logging.getLogger(__name__)

Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass
class Run:
    """The record of one call of a stage. The stage fills in `counts`, and `error` if it goes on past a failure."""

    id: int
    counts: dict[str, Any] = field(default_factory=dict)
    error: str | None = None


class Context:
    """A dataset in a database."""

    def __init__(self, name: str, url: str | None = None, *, scheduler: str | None = None) -> None:
        """Name a dataset, which need not exist yet.

        `url` defaults to ZONECLF_DATABASE_URL, else the embedded server. `scheduler` is a Dask scheduler's address.
        """
        if not name.strip() or "\0" in name:
            raise InputError("A dataset needs a name, for example --dataset region.")
        if scheduler and "@" in scheduler:
            raise InputError("A scheduler's address holds no login. Write it as tcp://host:8786 or tls://host:8786.")
        self.name = name
        self.database = Database(url)
        self.scheduler = scheduler
        self._guard: Transaction | None = None

    def settings(self) -> Row:
        """Read the dataset's stored settings, and refuse a dataset that does not exist."""
        with self.database.transaction() as tx:
            if found := tx.row("datasets.settings", dataset=self.name):
                return found
            known = ", ".join(tx.column("datasets.names")) or "none"
        raise InputError(f"There is no dataset {self.name!r}. Ingest a plan into it first. The datasets are: {known}.")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Wait until no other job writes this dataset, and keep them waiting. Readers are never held up."""
        with self._guarded() as guard:
            if self.database.lease is None:
                self.database.lease = self._take_lock(guard)
            yield

    @contextmanager
    def recorded(self, stage: str, settings: Mapping[str, Any], *, exclusive: bool = True) -> Iterator[Run]:
        """Record a call of a stage, with its outcome. An exclusive one holds the dataset's lock."""
        with ExitStack() as stack:
            guard = stack.enter_context(self._guarded())
            if exclusive:
                stack.enter_context(self.locked())
            with self.database.transaction() as tx:
                run = Run(tx.value("runs.start", dataset=self.name, stage=stage, settings=as_json(settings)))
                guard.run("runs.hold", run_id=run.id)
            guard.run("runs.drop_snapshot")
            try:
                yield run
            except BaseException as error:
                run.error = str(error) or type(error).__name__
                with suppress(psycopg.Error, ZoneclfError):  # with the server gone, the run shows as interrupted
                    self._finish(run)
                raise
            self._finish(run)

    def map(
        self, description: str, function: Callable[[Database, Task], Result], tasks: Sequence[Task]
    ) -> Iterator[Result]:
        """Give `function(database, task)` for each task, in order: from this process, or from the scheduler's workers.

        A worker may die after it has committed, so running a task twice must do no harm.
        """
        results: Iterator[Result] = map(partial(function, self.database), tasks)
        if self.scheduler and tasks:
            from zoneclf.pipeline.workers import map_on_cluster

            results = map_on_cluster(self.scheduler, function, self.database, tasks)
        with track(description, len(tasks)) as advance:
            for result in results:
                advance(1)
                yield result

    @contextmanager
    def _guarded(self) -> Iterator[Transaction]:
        """Keep a transaction open for the locks: they end with it, also when the process is killed."""
        if self._guard is not None:
            yield self._guard
            return
        with self.database.transaction() as self._guard:
            try:
                self._guard.run("runs.never_time_out")
                yield self._guard
            finally:
                self._guard = self.database.lease = None

    def _take_lock(self, guard: Transaction) -> Lease:
        if not guard.value("runs.try_lock_dataset", dataset=self.name):
            log.info("Waiting for another job on %s", self.name)
            guard.run("runs.lock_dataset", dataset=self.name)
        lease = Lease(self.name, secrets.randbits(63))
        guard.run("runs.hold_lease", token=lease.token)
        with guard.connection.transaction(force_rollback=True):  # a savepoint, which lets go of this lock again
            guard.run("runs.wait_for_writers", dataset=self.name)
        return lease

    def _finish(self, run: Run) -> None:
        error = run.error and redact(run.error).replace("\0", "").encode(errors="replace").decode()
        with self.database.unchecked_transaction() as tx:  # This works even if the job has lost its lock.
            tx.run("runs.finish", run_id=run.id, counts=as_json(run.counts), error=error)


def as_json(value: Any) -> str:
    """Write settings or counts as JSON, with paths and dates as text, and with no password or token."""
    return json.dumps(_without_secrets(json.loads(json.dumps(value, default=str))))


def _without_secrets(value: Any) -> Any:
    if isinstance(value, dict):
        return {redact(key): _without_secrets(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_without_secrets(each) for each in value]
    return redact(value) if isinstance(value, str) else value
