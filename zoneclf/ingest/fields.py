"""Reads a zone's id, symbol, text and the like from a layer's fields."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any

from zoneclf.errors import InputError
from zoneclf.ingest import limits
from zoneclf.ingest.layers import Batch, Layer
from zoneclf.ingest.options import ReadOptions
from zoneclf.ingest.profile import ROLES, Profile, matches

DEFAULT_FIELDS = {"id": "zone_id", **{role: role for role in ("region", "symbol", "name", "text", "label")}}
LAYER_NAME = "@layer"

Route = tuple[str, ...]  # a field, or the links to follow and then a field
Texts = list[str | None]


def find_field(name: str, fields: Iterable[str]) -> str | None:
    """Find a field in any letter case. GDAL splits a GML link into its title and its address."""
    spellings = {field.strip().casefold(): field for field in fields} | {field: field for field in fields}
    wanted = [name, *(name.strip().casefold() + suffix for suffix in ("", "_title", "_href"))]
    return next((spellings[each] for each in wanted if each in spellings), None)


def as_text(value: Any) -> str | None:
    """Write a value as clean text, with 12.0 as 12. A blank is None."""
    if isinstance(value, float | Decimal):
        value = None if not math.isfinite(value) else int(value) if value == int(value) else value
    if value is None:
        return None
    text = value.decode() if isinstance(value, bytes) else str(value)
    if len(text) > limits.TEXT_CHARACTERS:
        raise InputError(f"A text has {len(text):,} characters; the limit is {limits.TEXT_CHARACTERS:,}: {text[:40]}…")
    return unicodedata.normalize("NFC", text.replace("\0", "").replace("\r\n", "\n")).strip() or None


def as_json(value: Any) -> Any:
    """Keep a value's type where jsonb has one for it."""
    match value:
        case None | bytes():
            return None
        case int():
            return value
        case float() | Decimal():
            return float(value) if math.isfinite(value) else None
        case list():
            return [as_json(each) for each in value]
        case dict():
            return {as_text(key) or "": as_json(each) for key, each in value.items()}
    return as_text(value)


class Links:
    """The features of a file that zones point to, such as plans and sections of text."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        self._by_layer = {layer.name: [row for batch in layer.read(None) for row in _rows(batch)] for layer in layers}
        self._by_id = {row.get("gml_id"): row for rows in self._by_layer.values() for row in rows}

    def target(self, address: Any) -> dict[str, Any]:
        """Give the feature at an address, if it is in the same file."""
        return self._by_id.get(str(address).rpartition("#")[2], {})

    def only(self, pattern: str) -> dict[str, Any]:
        """Give the feature of the matching layers, if there is just one."""
        rows = [row for name, rows in self._by_layer.items() if matches(name, [pattern]) for row in rows]
        return rows[0] if len(rows) == 1 else {}


def _rows(batch: Batch) -> Iterator[dict[str, Any]]:
    return (dict(zip(batch.columns, row, strict=True)) for row in zip(*batch.columns.values(), strict=True))


class Fields:
    """Which fields of a layer play which role: the options decide, then the profile, then the default names.

    A role is a list of parts, which are joined. A part is a list of routes, of which the first with a value counts.
    """

    def __init__(self, layer: Layer, profile: Profile, links: Links, options: ReadOptions) -> None:
        self._layer, self._profile, self._links = layer, profile, links
        self._known = [*layer.fields, *filter(None, [layer.row_id])]
        self.roles = {role: self._parts(role, options.get(f"{role}_field")) for role in ROLES}
        if "text_field" not in options:  # a text that spells out the label would make every score meaningless
            label = {route for part in self.roles["label"] for route in part}
            self.roles["text"] = [[route for route in part if route not in label] for part in self.roles["text"]]
        stored = {find_field(name, layer.fields) for name in [*DEFAULT_FIELDS.values(), *options.get("text_field", [])]}
        stored &= {route[0] for parts in self.roles.values() for part in parts for route in part}
        self._others = [name for name in layer.fields if name not in stored and not matches(name, profile.ignore)]

    def _parts(self, role: str, chosen: Any) -> list[list[Route]]:
        if chosen:
            return [[(self._required(name),)] for name in _listed(chosen)]
        described = _listed(self._profile.fields.get(role))
        parts = [[self._route(route) for route in part.split("|")] for part in described]
        default = find_field(DEFAULT_FIELDS[role], self._known) if role in DEFAULT_FIELDS else None
        return parts or ([[(default,)]] if default else [])

    def _required(self, name: str) -> str:
        if found := find_field(name, self._known):
            return found
        raise InputError(f"There is no field {name!r}. The fields are: {', '.join(self._known) or 'none'}.")

    def _route(self, description: str) -> Route:
        first, *rest = map(str.strip, description.split(">"))
        return (find_field(first, self._known) or first, *rest)

    def read(self, role: str, batch: Batch) -> Texts:
        """Give each feature's value in a role."""
        parts = [self._first(routes, batch, as_words=role in ("text", "name")) for routes in self.roles[role] if routes]
        if len(parts) <= 1:
            return parts[0] if parts else [None] * len(batch.wkb)
        return [" ".join(dict.fromkeys(filter(None, row))) or None for row in zip(*parts, strict=True)]

    def attributes(self, batch: Batch) -> list[dict[str, Any] | None]:
        """Give each feature's other fields."""
        if not self._others:
            return [None] * len(batch.wkb)
        rows = zip(*(map(as_json, batch.columns[name]) for name in self._others), strict=True)
        return [{k: v for k, v in zip(self._others, row, strict=True) if v is not None} or None for row in rows]

    def _first(self, routes: list[Route], batch: Batch, *, as_words: bool) -> Texts:
        columns = [self._follow(route, batch, as_words=as_words) for route in routes]
        if len(columns) == 1:
            return columns[0]
        return [next(filter(None, row), None) for row in zip(*columns, strict=True)]

    def _follow(self, route: Route, batch: Batch, *, as_words: bool) -> Texts:
        first, *rest = route
        if first in batch.columns:
            values = batch.columns[first]
        elif first == LAYER_NAME:
            values = [self._layer.name] * len(batch.wkb)
        else:
            values = [self._links.only(first).get("gml_id") if rest else None] * len(batch.wkb)
        for step in rest:
            values = [
                [v for each in _listed(value) for v in _listed(self._links.target(each).get(step))] for value in values
            ]
        seen: dict[Any, str | None] = {}
        keys = [repr(value) if isinstance(value, list | dict) else value for value in values]
        for key, value in dict(zip(keys, values, strict=True)).items():
            seen[key] = self._spell(route[-1], value, as_words=as_words)
        return [seen[key] for key in keys]

    def _spell(self, field: str, value: Any, *, as_words: bool) -> str | None:
        """Of a repeated value, a text takes all and other roles the first. Only a text has its codes spelled out."""
        texts = list(filter(None, map(as_text, _listed(value))))
        if field.endswith("_href"):
            texts = [re.split("[/#]", text)[-1] for text in texts]
            texts = [_code_as_words(text) for text in texts] if as_words else texts
        if as_words and (
            codes := self._profile.codes.get(field) or self._profile.codes.get(f"{self._layer.name}.{field}")
        ):
            texts = [codes[text] for text in texts if text in codes]
        elif as_words and any(key.endswith(f".{field}") for key in self._profile.codes):
            texts = []
        if not as_words or len(texts) == 1:
            return next(iter(texts), None)
        return " ".join(text if text[-1:] in ".;,:" else f"{text}," for text in texts).rstrip(",") or None


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def _code_as_words(code: str) -> str:
    """Write 4_1_5_OtherTransportNetwork as Other Transport Network."""
    return re.sub(r"(?<=[a-zäöüß])(?=[A-ZÄÖÜ])|_", " ", re.sub(r"^[\d_]+", "", code))
