"""Logs and progress on standard error: bars on a terminal, else lines of text or JSON."""

import json
import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Literal

from zoneclf import progress
from zoneclf.cli.output import printable
from zoneclf.redaction import redact

Format = Literal["text", "json"]

LINE_EVERY_S = 15

log = logging.getLogger("zoneclf")


class _Lines(logging.Handler):
    """Looks standard error up for each line, as a progress bar replaces it while it shows."""

    def __init__(self, form: Format) -> None:
        super().__init__()
        self.form = form

    def emit(self, record: logging.LogRecord) -> None:
        level, message = record.levelname.lower(), redact(record.getMessage())
        if self.form == "json":
            line = json.dumps({"time": datetime.now(UTC).isoformat(), "level": level, "message": message})
        else:
            line = printable(message if level == "info" else f"{level}: {message}")
        print(line, file=sys.stderr, flush=True)


@contextmanager
def to_standard_error(form: Format) -> Iterator[None]:
    """Show zoneclf's logs and progress for the length of a command."""
    handler = _Lines(form)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False  # some libraries give the root logger a handler
    token = progress.display.set(_bar if form == "text" and sys.stderr.isatty() else _progress_lines)
    try:
        yield
    finally:
        progress.display.reset(token)
        log.removeHandler(handler)
        log.propagate = True


@contextmanager
def _bar(description: str, total: int | None) -> Iterator[progress.Advance]:
    from rich import get_console, reconfigure
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    if not get_console().stderr:
        reconfigure(stderr=True)
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), redirect_stdout=False) as bars:
        task = bars.add_task(escape(printable(description)), total=total)
        yield lambda steps: bars.advance(task, steps)


@contextmanager
def _progress_lines(description: str, total: int | None) -> Iterator[progress.Advance]:
    started = shown = time.monotonic()
    done = 0

    def advance(steps: int) -> None:
        nonlocal done, shown
        done += steps
        if done and time.monotonic() - shown > LINE_EVERY_S:
            shown = time.monotonic()
            left = f" of {total}, about {(shown - started) / done * (total - done):.0f} s left" if total else ""
            log.info("%s: %d%s", description, done, left)

    log.info("%s", description)
    yield advance
