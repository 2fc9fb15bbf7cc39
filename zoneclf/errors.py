"""The errors that zoneclf raises on purpose."""

from collections.abc import Sequence


class ZoneclfError(Exception):
    """A failure with a message for the user. The command exits with status 1."""


class InputError(ZoneclfError):
    """The input or the call is wrong. The command exits with status 2."""


def some(names: Sequence[str], most: int = 30) -> str:
    """List names in a message, and count those that there is no room for."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def first_line(error: BaseException) -> str:
    """Give the gist of a library's error, to quote within a sentence."""
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
