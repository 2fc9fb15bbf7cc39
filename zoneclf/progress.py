"""Lets any stage report how far it is, without knowing who watches."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]


@contextmanager
def _silent(_description: str, _total: int | None) -> Iterator[Advance]:
    yield lambda _steps: None


display: ContextVar[Display] = ContextVar("display", default=_silent)


def track(description: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Announce a piece of work, and give a function to call with each number of steps done."""
    return display.get()(description, total)
