"""What a plan remembers of how it was read. It is stored as `plan.reading`."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from zoneclf.ingest.options import AUTO, NONE, ReadOptions, as_arguments
from zoneclf.ingest.profiles.profile import standards
from zoneclf.options import pick

_STORED = {"found": "found", "fields": "fields", "layer": "layer_read", "stated_crs": "stated_crs"}


@dataclass(frozen=True)
class Memory:
    """The options that were given for a plan, and what was found in its file."""

    options: Mapping[str, Any] = field(default_factory=dict)
    found: Mapping[str, list[str]] = field(default_factory=dict)  # the fields of the other roles; [] for none
    fields: Sequence[str] = ()  # all that the layer had
    layer: str | None = None  # unless a profile chose it
    stated_crs: str | None = None
    # These are not stored.
    is_known: bool = False  # whether there is such a plan
    is_alone: bool = True  # whether no other plan was read from its source in another way
    values: Mapping[str, set[str]] = field(default_factory=dict)  # of some stored zones, by role

    @classmethod
    def parse(cls, reading: Mapping[str, Any]) -> Memory:
        """Read what `as_json` wrote, or the options in the record of an ingest."""
        stored = {name: reading[key] for name, key in _STORED.items() if key in reading}
        return cls(pick(reading, ReadOptions), **stored, is_known=True)

    def as_json(self) -> str:
        """Write it so that it holds from any working directory."""
        options = dict(self.options)
        if options.get("profile", NONE) not in (NONE, *standards()):
            options["profile"] = str(Path(options["profile"]).resolve())
        return json.dumps(options | {key: getattr(self, name) for name, key in _STORED.items()})

    def without(self, *keys: str) -> Memory:
        """Forget some options."""
        return replace(self, options={key: value for key, value in self.options.items() if key not in keys})

    def recalled(self, given: ReadOptions) -> dict[str, Any]:
        """Give the remembered options that the given ones leave standing."""
        replaced = {*given, *(["swap_axes"] if "crs" in given else [])}
        return {key: value for key, value in self.options.items() if key not in replaced}

    def under(self, given: ReadOptions) -> Any:
        """Give the options that hold: the given ones, and below them the remembered ones."""
        kept = {key: value for key, value in pick(given, ReadOptions).items() if not _forgets(key, value)}
        return self.recalled(given) | kept

    def reminder(self, given: ReadOptions) -> str:
        """Word, for the end of an error, the options that the user has not typed."""
        recalled = {key: value for key, value in self.recalled(given).items() if not key.endswith("_field")}
        return f" The plan remembers {as_arguments(recalled)}; the value auto forgets an option." if recalled else ""


def _forgets(key: str, value: Any) -> bool:
    return value in (AUTO, [AUTO], (AUTO,)) or (key in ("where", "crs") and value in (NONE, ""))


NO_MEMORY = Memory()
