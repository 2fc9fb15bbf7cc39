"""Settings that know their valid ranges."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Annotated, TypeVar

from zoneclf.options import between, valid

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
                limits = Annotated[type(declared.default), between(*declared.metadata["range"])]  # type: ignore[valid-type]
                if (value := getattr(self, declared.name)) != declared.default:
                    valid(f"The setting {declared.name}", value, limits)
