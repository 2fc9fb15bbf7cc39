"""Profiles: small TOML files that say where a standard keeps its zones. docs/plans.md explains the keys."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cache, partial
from pathlib import Path

from zoneclf.errors import InputError
from zoneclf.named_files import read_toml

ROLES = ("id", "region", "symbol", "name", "text", "label", "plan", "plan_name", "valid_from", "valid_to")
WORDED_ROLES = ("name", "text")
_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Profile:
    """A format's layers and fields. Layer and field names may hold wildcards."""

    name: str = "none"
    layers: Sequence[str] = ()
    requires: Sequence[str] = ()  # fields that a layer of zones has
    merge_layers: bool = False  # all layers that fit are parts of the same plans
    where: str | None = None
    other_layers: Sequence[str] = ()  # the standard's layers that hold no zones
    overlay_layers: Sequence[str] = ()  # those that add rules on top of the zones; they are read only when named
    linked_layers: Sequence[str] = ()
    ignore: Sequence[str] = ()  # fields that are not worth keeping
    fields: dict[str, str | list[str]] = field(default_factory=dict)
    overlay_fields: dict[str, str | list[str]] = field(default_factory=dict)
    patterns: dict[str, dict[str, str]] = field(default_factory=dict)  # by role and field, the parts of a value to keep
    symbols: dict[str, dict[str, str]] = field(default_factory=dict)  # by field, what its codes stand for
    words: dict[str, dict[str, str]] = field(default_factory=dict)
    is_for_overlays: bool = False

    def _codes(self, role: str, layer: str, name: str) -> dict[str, str] | None:
        """Give the first table for `field` or `layer.field` that spells out the field's codes in this role."""
        tables = self.words if role in WORDED_ROLES else self.symbols if role == "symbol" else {}
        spellings = {
            key: [form for each in key.split("|") for form in (each.strip(), f"*.{each.strip()}")] for key in tables
        }
        return next((tables[key] for key in tables if matches(f"{layer}.{name}", spellings[key])), None)

    def speller(self, role: str, layer: str, name: str) -> Callable[[str], str] | None:
        """Give the function that turns a field's values into what they stand for in a role, if they need one."""
        if pattern := next((each for key, each in self.patterns.get(role, {}).items() if matches(name, [key])), None):
            return partial(_kept_parts, pattern)
        codes = self._codes(role, layer, name)
        return None if codes is None else partial(_meaning, codes)

    def for_overlays(self) -> "Profile":
        """Give the profile for one of the standard's overlay layers, which is a plan of its own."""
        return replace(self, where=None, fields=self.overlay_fields or self.fields, is_for_overlays=True)


def _kept_parts(pattern: str, value: str) -> str:
    return "".join(found.groups("")) if (found := re.fullmatch(pattern, value)) else ""


def _meaning(codes: dict[str, str], value: str) -> str:
    """Look a code up. A field of numbers has lost the zeros at its start, and `*` stands for the value itself."""
    spellings = [value, f"0{value}"] if value.isdecimal() else [value]
    fitting = (codes[code] for each in spellings for code in codes if fnmatchcase(each.lower(), code.lower()))
    return value if (meaning := next(fitting, "")) == "*" else meaning


def matches(name: str, patterns: Sequence[str]) -> bool:
    """Compare a name with wildcard patterns, in any letter case. A layer's folder in an archive does not count."""
    return any(fnmatchcase(name.rpartition("/")[2].lower(), pattern.lower()) for pattern in patterns)


@cache
def standards() -> dict[str, Profile]:
    """Give the profiles that ship with zoneclf."""
    return {path.stem: _read(path) for path in sorted(_FOLDER.glob("*.toml"))}


def load(choice: str | Path) -> Profile:
    """Give a standard's profile by name, or read the user's own."""
    if choice == "none":
        return Profile()
    if choice in standards():
        return standards()[str(choice)]
    if not Path(choice).is_file():
        raise InputError(f"There is no profile {choice}. Pass a TOML file, none, or one of {', '.join(standards())}.")
    return _read(Path(choice))


def _read(path: Path) -> Profile:
    keys = read_toml(path)
    lists = {key: [value] for key, value in keys.items() if isinstance(value, str) and key != "where"}
    try:
        profile = Profile(path.stem, **{"layers": ["*"], **keys, **lists})
    except TypeError as error:
        raise InputError(
            f"The profile {path} cannot be read: {str(error).removeprefix('Profile.__init__() ')}."
        ) from None
    if unknown := sorted(set(profile.fields) - set(ROLES)):
        raise InputError(f"The profile {path} sets fields.{unknown[0]}. The choices are: {', '.join(ROLES)}.")
    for pattern in (each for patterns in profile.patterns.values() for each in patterns.values()):
        try:
            re.compile(pattern)
        except re.error as error:
            raise InputError(f"The profile {path} has a pattern that cannot be read: {pattern}: {error}.") from None
    return profile
