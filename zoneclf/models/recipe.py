"""What to fit: a model's name and all that steers it. Reading one loads no model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from zoneclf.errors import InputError
from zoneclf.models.registry import DEFAULT_MODEL, check_name, create


@dataclass(frozen=True)
class ModelRecipe:
    """The same recipe on the same zones gives the same model."""

    model: str = DEFAULT_MODEL
    settings: dict[str, Any] = field(default_factory=dict)
    seed: int = 0
    review_level: float = 0.95

    def __post_init__(self) -> None:
        check_name(self.model)

    def check(self) -> None:
        """Refuse a wrong setting before any long work."""
        create(self.model, self.settings, self.seed)


def read_settings(given: Sequence[str | Mapping[str, Any]]) -> dict[str, str]:
    """Merge settings that come as `KEY=VALUE` or as mappings."""
    pairs: list[tuple[str, Any]] = []
    for each in given:
        if isinstance(each, str) and "=" not in each:
            raise InputError(f"Write a setting as KEY=VALUE, for example epochs=100, not {each!r}.")
        pairs += [each.partition("=")[::2]] if isinstance(each, str) else each.items()
    return dict(sorted({key.strip().lower(): str(value).strip() for key, value in pairs}.items()))
