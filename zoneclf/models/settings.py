"""Settings that know their valid ranges."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import TypeVar

from zoneclf.errors import InputError

Number = TypeVar("Number", int, float)


def setting(default: Number, low: Number, high: Number) -> Number:
    """Declare a field of `CheckedSettings` with its default and its inclusive range."""
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True)
class CheckedSettings:
    """Refuses a value outside its field's range."""

    def __post_init__(self) -> None:
        """Check every field that has a range."""
        for declared in fields(self):
            if "range" in declared.metadata:
                (low, high), value = declared.metadata["range"], getattr(self, declared.name)
                if not low <= value <= high:
                    raise InputError(f"The setting {declared.name} must be from {low:,} to {high:,}, not {value}.")
