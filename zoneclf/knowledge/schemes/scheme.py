"""A class scheme: its classes, what they mean, and how other schemes' labels map to them."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from zoneclf.knowledge.schemes.hilucs import lineage, number_of
from zoneclf.spelling import loose

DEFAULT_SCHEME = "landuse8"
FOLDER = Path(__file__).parent / "classes"

# Paul Tol's "muted" colours, which colour-blind readers can tell apart.
_PALETTE = ("#CC6677", "#332288", "#DDCC77", "#117733", "#88CCEE", "#882255", "#44AA99", "#999933", "#AA4499")


@dataclass(frozen=True)
class ZoneClass:
    """One class of a scheme."""

    name: str
    colour: str | None = None
    descriptions: tuple[str, ...] = ()
    words: tuple[str, ...] = ()  # phrases that name the class in a zone's text
    symbols: tuple[str, ...] = ()
    hilucs: tuple[str, ...] = ()  # the uses that it covers, each with all below it; the first is exported
    labels: tuple[str, ...] = ()  # other schemes' labels that mean this class
    tags: tuple[str, ...] = ()  # the wordings that it takes whatever their use, such as `mixed` or `multi`


@dataclass(frozen=True)
class Scheme:
    """The classes that a dataset's zones are sorted into."""

    name: str
    entries: tuple[ZoneClass, ...]

    @classmethod
    def from_definition(cls, definition: Mapping[str, Any]) -> Scheme:
        """Take back what `definition` gave."""
        return cls(
            definition["name"], tuple(ZoneClass(**_retype(entry, list, tuple)) for entry in definition["classes"])
        )

    @property
    def definition(self) -> dict[str, Any]:
        """The whole scheme as JSON values. The classes are a list, because jsonb reorders an object's keys."""
        return {"name": self.name, "classes": [_retype(asdict(entry), tuple, list) for entry in self.entries]}

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """The names of the classes, in the order of a model's probabilities."""
        return tuple(entry.name for entry in self.entries)

    def colour(self, name: str) -> str | None:
        """Give a class's colour as `#RRGGBB`: its own, else its parent's, else one from a palette."""
        if name not in self.classes:
            return None
        index, parent = self.classes.index(name), self.parent(name)
        return self.entries[index].colour or (self.colour(parent) if parent else _PALETTE[index % len(_PALETTE)])

    def hilucs(self, name: str) -> str | None:
        """Give the HILUCS code that a class is exported as."""
        return next((entry.hilucs[0] for entry in self.entries if entry.name == name and entry.hilucs), None)

    def parent(self, name: str) -> str | None:
        """Give the class above this one. Only classes that are named by HILUCS codes form a hierarchy."""
        above = lineage(number_of(name) or "")[1:]
        parent = self.covering(above[0]) if above else None
        return parent if parent != name and number_of(parent or "") else None

    @cached_property
    def descendants(self) -> list[list[bool]]:
        """[i][j] tells whether class j is class i or lies below it."""
        lines = [[name] for name in self.classes]
        for line in lines:
            while above := self.parent(line[-1]):
                line.append(above)
        return [[name in line for line in lines] for name in self.classes]

    def covering(self, number: str) -> str | None:
        """Give the most specific class that covers the HILUCS use of that number."""
        return next((self._by_use[use] for use in lineage(number) if use in self._by_use), None)

    def translate(self, label: str) -> str | None:
        """Give this scheme's class for a label of its own, of its `labels` lists, of HILUCS or of `landuse8`."""
        folded = loose(label)
        if folded in self._by_label:
            return self._by_label[folded]
        number = _default_uses().get(folded) or number_of(label) or ""
        name = self.covering(number)
        # A use cannot choose among classes that only their tags tell apart, as `5_1` cannot tell a density.
        rivals = [
            entry
            for entry in self.entries
            if entry.tags and self.covering(number_of(entry.hilucs[0]) or "" if entry.hilucs else "") == name
        ]
        return name if len(rivals) < 2 else None

    @cached_property
    def _by_label(self) -> dict[str, str]:
        return {loose(label): entry.name for entry in self.entries for label in (entry.name, *entry.labels)}

    @cached_property
    def _by_use(self) -> dict[str, str]:
        return {use: entry.name for entry in self.entries[::-1] for code in entry.hilucs if (use := number_of(code))}


@cache
def _default_uses() -> dict[str, str | None]:
    """Give the HILUCS number that each class of the default scheme is exported as."""
    classes = tomllib.loads((FOLDER / f"{DEFAULT_SCHEME}.toml").read_text(encoding="utf-8"))["classes"]
    return {loose(name): number_of(table["hilucs"][0]) for name, table in classes.items()}


def _retype(entry: Mapping[str, Any], old: type[Any], new: type[Any]) -> dict[str, Any]:
    return {key: new(value) if isinstance(value, old) else value for key, value in entry.items()}
