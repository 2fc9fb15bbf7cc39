"""A stage's options are declared once, as a TypedDict, for Python, the command line and job files alike.

A key is annotated with its help text and, if it is a number, its range: `Annotated[int, "Help.", between(1, 9)]`.
An option that is not given is absent, or None. Pydantic checks the values.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from difflib import get_close_matches
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from annotated_types import Interval

from zoneclf.errors import InputError
from zoneclf.redaction import redact

_KINDS = {str: "text", int: "a whole number", float: "a number", bool: "true or false", date: "a date"}


def between(low: float, high: float) -> Interval:
    """Declare a number's range, both ends included."""
    return Interval(ge=low, le=high)


def flag(key: str) -> str:
    """Spell an option as the command line does."""
    return f"--{key.replace('_', '-')}"


def pick(options: Mapping[str, Any], declared: type) -> Any:
    """Keep the given options that one stage declares."""
    return {key: value for key, value in options.items() if key in declared.__annotations__ and value is not None}


def checked(
    options: Mapping[str, Any], declared: type, *, named: Callable[[str], str] = flag, strict: bool = False
) -> Any:
    """Refuse an unknown option or a wrong value, and drop those that are None."""
    kinds = get_type_hints(declared, include_extras=True)
    if unknown := sorted(options.keys() - kinds.keys()):
        raise InputError(f"There is no option {unknown[0]!r}. {advice(unknown[0], list(kinds))}")
    given = pick(options, declared)
    return {key: valid(named(key), value, kinds[key], strict=strict) for key, value in given.items()}


def valid(name: str, value: Any, kind: Any, *, strict: bool = False) -> Any:
    """Give a value as its declared type. One value stands for a list of one, and unless `strict`, "5" for 5."""
    from pydantic import ConfigDict, TypeAdapter, ValidationError

    bare = get_args(kind)[0] if get_origin(kind) is Annotated else kind
    given = [value] if get_origin(bare) is Sequence and not isinstance(value, list | tuple) else value
    given = os.fspath(given) if bare is str and isinstance(given, os.PathLike) else given
    config = ConfigDict(strict=strict, coerce_numbers_to_str=True, arbitrary_types_allowed=True)
    try:
        return TypeAdapter(kind, config=config).validate_python(given)
    except ValidationError:
        raise InputError(f"{name} is {redact(repr(value))[:200]}. It must be {_in_words(kind)}.") from None


def advice(key: str, known: Sequence[str]) -> str:
    """Tell what a key that does not exist may have been meant for."""
    close = get_close_matches(key, known, 1)
    return f"Did you mean {close[0]}?" if close else f"The options are: {', '.join(known)}."


def _in_words(kind: Any) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        ranges = (f" from {part.ge:,} to {part.le:,}" for part in parts if isinstance(part, Interval))
        return _in_words(parts[0]) + "".join(ranges)
    if origin is Literal:
        return "one of " + ", ".join(map(str, parts))
    if origin in (Union, UnionType):
        return " or ".join(map(_in_words, parts))
    if origin is Sequence:
        return f"{_in_words(parts[0])}, or a list of such"
    return "a table" if origin is Mapping else _KINDS.get(kind) or f"a {kind.__name__.lower()}"
