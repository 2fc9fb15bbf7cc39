"""Schemes from TOML files, the product's own and the user's."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from zoneclf.errors import InputError
from zoneclf.knowledge.corpus import CLASS_TAGS
from zoneclf.knowledge.schemes.hilucs import number_of
from zoneclf.knowledge.schemes.scheme import DEFAULT_SCHEME, FOLDER, Scheme, ZoneClass
from zoneclf.named_files import read_toml
from zoneclf.spelling import loose

MOST_CLASSES = 250
BUILT_IN = (DEFAULT_SCHEME, "hilucs", "zoning")
_LISTS = ("descriptions", "words", "symbols", "hilucs", "labels", "tags")


def load_scheme(name_or_path: str | Path) -> Scheme:
    """Load a built-in scheme or a TOML file."""
    if (name := str(name_or_path).lower()) in BUILT_IN:
        return _built_in(name)
    path = Path(name_or_path).expanduser()
    if not path.is_file():
        raise InputError(f"There is no class scheme {str(path)!r}. Pass {', '.join(BUILT_IN)}, labels or a TOML file.")
    scheme = _read(path)
    _check_against_hilucs(scheme, path)
    return scheme


@cache
def _built_in(name: str) -> Scheme:
    return _read(FOLDER / f"{name}.toml")


def _read(path: Path) -> Scheme:
    document = read_toml(path)
    classes = document.get("classes")
    if not isinstance(classes, dict) or len(classes) <= 1:
        raise InputError(f"{path} needs two or more classes. Give each a table, for example [classes.housing].")
    if len(classes) > MOST_CLASSES:
        raise InputError(f"{path} has {len(classes):,} classes. A scheme holds at most {MOST_CLASSES}.")
    if unknown := sorted(document.keys() - {"name", "classes"}):
        raise InputError(f"{path} has the unknown key {unknown[0]!r}. The top level takes name and classes.")
    entries = tuple(_zone_class(name, table, f"{path}, class {name!r}") for name, table in classes.items())
    _check_labels_differ(entries, path)
    return Scheme(str(document.get("name", path.stem)), entries)


def _zone_class(name: str, table: Any, where: str) -> ZoneClass:
    if not name.strip() or not isinstance(table, dict):
        raise InputError(f'{where}: a class is a table with a name, such as housing = {{ descriptions = ["homes"] }}.')
    if unknown := sorted(table.keys() - {"colour", *_LISTS}):
        raise InputError(f"{where}: unknown key {unknown[0]!r}. The keys are: colour, {', '.join(_LISTS)}.")
    colour = table.get("colour")
    if colour is not None and not re.fullmatch(r"#[0-9A-Fa-f]{6}", str(colour)):
        raise InputError(f'{where}: write the colour as "#RRGGBB", not {colour!r}.')
    given = {"hilucs": name, **table} if number_of(name) else table
    lists = {key: _texts(given[key], f"{where}: {key}") for key in _LISTS if key in given}
    if wrong := [tag for tag in lists.get("tags", ()) if tag not in CLASS_TAGS]:
        raise InputError(f"{where}: there is no tag {wrong[0]!r}. The tags are: {', '.join(CLASS_TAGS)}.")
    return ZoneClass(name.strip(), colour, **lists)


def _texts(value: Any, where: str) -> tuple[str, ...]:
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) and text.strip() for text in values):
        raise InputError(f"{where} must be a text in quotes or a list of them, not {value!r}.")
    return tuple(text.strip() for text in values)


def _check_labels_differ(entries: Iterable[ZoneClass], path: Path) -> None:
    owners: dict[str, ZoneClass] = {}
    for entry in entries:
        for label in (entry.name, *entry.labels):
            if (owner := owners.setdefault(loose(label), entry)) is not entry:
                raise InputError(f"{path}: the label {label!r} means both {owner.name!r} and {entry.name!r}. Keep one.")


def _check_against_hilucs(scheme: Scheme, path: Path) -> None:
    known = {number_of(code) for code in _built_in("hilucs").classes}
    for entry in scheme.entries:
        if wrong := [code for code in entry.hilucs if number_of(code) not in known]:
            raise InputError(
                f"{path}, class {entry.name!r}: {wrong[0]!r} is no HILUCS code. Write it in full: 1_1_Agriculture."
            )
