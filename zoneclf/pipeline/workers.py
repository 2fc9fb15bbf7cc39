"""Runs a stage's tasks on the workers of a Dask scheduler."""

from __future__ import annotations

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import closing
from typing import Any, Generic, TypeVar
from uuid import uuid4

from zoneclf.db import Database
from zoneclf.db.connection import UnreachableError
from zoneclf.errors import InputError, ZoneclfError

log = logging.getLogger(__name__)

Task = TypeVar("Task")
Result = TypeVar("Result")

WAIT_FOR_WORKERS_S = 600
LOOK_EVERY_S = 5
MOST_LOOKS_AT_A_STALL = 6

# A worker process runs one task at a time, because models seed random generators that all its threads share.
_one_at_a_time = threading.Lock()


class _Assignment(Generic[Task, Result]):
    """A task with all that it needs. Dask logs the arguments of a task that fails, so this one takes none."""

    def __init__(self, function: Callable[[Database, Task], Result], database: Database, task: Task) -> None:
        self.function, self.database, self.task = function, database, task

    def __call__(self) -> Result:
        with _one_at_a_time, closing(self.database):
            return self.function(self.database, self.task)


def map_on_cluster(
    address: str, function: Callable[[Database, Task], Result], database: Database, tasks: Sequence[Task]
) -> Iterator[Result]:
    """Give the tasks' results in order. A task's error is raised here as it was there."""
    with connect(address) as client:
        from distributed import KilledWorker

        _wait_for_a_worker(client)
        futures = deque(
            client.submit(_Assignment(function, database, task), key=f"zoneclf-{uuid4().hex}", pure=False)
            for task in tasks
        )
        try:
            while futures:
                yield _result(client, futures.popleft())
        except UnreachableError as error:
            remedy = "The embedded server serves only its own user and machine: set ZONECLF_DATABASE_URL to another."
            raise ZoneclfError(f"On a Dask worker: {error} {remedy if database.embedded else ''}".strip()) from None
        except KilledWorker:
            raise ZoneclfError("One task has ended several Dask workers. Look at their logs and memory.") from None
        except CancelledError:
            raise ZoneclfError(f"The Dask scheduler at {address} went away. Run it again to finish.") from None


def _result(client: Any, future: Any) -> Any:
    """Wait for a task. Dask would wait for ever on a paused worker, since zoneclf's hold nothing to spill."""
    stalls = 0
    while stalls < MOST_LOOKS_AT_A_STALL:
        try:
            return future.result(LOOK_EVERY_S)
        except TimeoutError:
            if future.done():  # Either the task has just ended, or this is its own error.
                return future.result()
            stalls = stalls + 1 if client.run_on_scheduler(_is_stalled) else 0
    raise ZoneclfError(
        "A Dask worker is paused for lack of memory, and its tasks wait. "
        "Start the workers with --memory-limit 4GB or more, or 0 for none, and run it again to finish."
    )


def _is_stalled(dask_scheduler: Any) -> bool:
    workers = dask_scheduler.workers.values()
    return any(each.status.name == "paused" for each in workers) and not any(each.executing for each in workers)


def connect(address: str) -> Any:
    """Give a client of the scheduler."""
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError:
        raise InputError("--scheduler needs Dask. Run pip install '.[dask]', in zoneclf's folder.") from None
    try:
        get_address_host_port(address)  # the client takes a minute to refuse a wrong address
        return Client(address, set_as_default=False)
    except ValueError:
        raise InputError(f"The scheduler's address {address} cannot be read. Write it as tcp://host:8786.") from None
    except OSError:
        raise ZoneclfError(f"No Dask scheduler answers at {address}.") from None


def _wait_for_a_worker(client: Any) -> None:
    if not client.nthreads():
        log.info("Waiting for a Dask worker")
        try:
            client.wait_for_workers(1, timeout=WAIT_FOR_WORKERS_S)
        except TimeoutError:
            raise ZoneclfError(f"No worker joined the Dask scheduler in {WAIT_FOR_WORKERS_S} s.") from None
