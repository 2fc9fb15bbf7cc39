"""A stage's options are declared once, as a TypedDict, for Python, the command line and job files alike.

Each key is annotated with its help text. An option that is not given is absent, or None.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, get_args, get_origin, get_type_hints

from zoneclf.errors import InputError


def pick(options: Mapping[str, Any], declared: type) -> Any:
    """Keep the given options that one stage declares."""
    return {key: value for key, value in options.items() if key in declared.__annotations__ and value is not None}


def checked(options: Mapping[str, Any], declared: type) -> Any:
    """Refuse an unknown option, drop those that are None, and let one value stand for a list of one."""
    kinds = get_type_hints(declared)
    if unknown := sorted(options.keys() - kinds.keys()):
        raise InputError(f"There is no option {unknown[0]!r}. The options are: {', '.join(kinds)}.")
    for key, value in pick(options, declared).items():
        if get_origin(kinds[key]) is Literal and value not in get_args(kinds[key]):
            raise InputError(f"The option {key} is one of {', '.join(get_args(kinds[key]))}, not {value!r}.")
    return {
        key: [value] if get_origin(kinds[key]) is Sequence and not isinstance(value, list | tuple) else value
        for key, value in pick(options, declared).items()
    }
