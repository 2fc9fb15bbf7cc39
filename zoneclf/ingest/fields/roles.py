"""Reads a zone's id, symbol, text and the like from a layer's fields."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from zoneclf.errors import InputError
from zoneclf.ingest.options import NONE, ReadOptions
from zoneclf.ingest.profiles.links import Links
from zoneclf.ingest.profiles.profile import ROLES, WORDED_ROLES, Profile, matches
from zoneclf.ingest.readers.layers import Batch, Layer
from zoneclf.ingest.readers.values import as_json, as_text, listed

DEFAULT_FIELDS = {"id": "zone_id", **{role: role for role in ("region", "symbol", "name", "text", "label")}}
LAYER_NAME = "@layer"
_LATEST = re.compile(r"max\((.+)\)")
_DESCRIBED_ROLES = (*WORDED_ROLES, "region")  # they take a code's meaning, where the file has a domain for it
_GML_MARKUP = ("*_xlink", "*_codeSpace", "*_nil", "*_nilReason", "Envelope_srs*", "lowerCorner", "upperCorner")

Choice = dict[str, list[str]]  # the fields of each role
Route = tuple[str, ...]  # a field, or the links to follow and then a field
Texts = list[str | None]


def find_field(name: str, fields: Sequence[str]) -> str | None:
    """Find a field in any letter case and spacing. GDAL splits a GML link into its title and its address."""
    spellings = {_plain(field): field for field in fields} | {field: field for field in fields}
    wanted = [name, *(_plain(name + suffix) for suffix in ("", "_title", "_href"))]
    return next((spellings[each] for each in wanted if each in spellings), None)


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def require_fields(layers: Iterable[Layer], options: ReadOptions) -> None:
    """Refuse an option that names a field which none of the layers has."""
    known = list(dict.fromkeys(field for layer in layers for field in layer.readable))
    for name in (name for role in ROLES for name in listed(options.get(f"{role}_field"))):
        if name != NONE and not find_field(name, known):
            raise InputError(f"There is no field {name!r}. The fields are: {', '.join(known) or 'none'}.")


def kept_fields(layer: Layer, profile: Profile) -> list[str]:
    """List a layer's fields, but for markup and those that its profile ignores."""
    return [name for name in layer.fields if not matches(name, [*_GML_MARKUP, *profile.ignore])]


class Fields:
    """Which fields of a layer play which role: the options decide, then the profile, then the default names.

    A role is a list of parts, which are joined. A part is a list of routes, of which the first with a value counts.
    """

    def __init__(self, layer: Layer, profile: Profile, links: Links, options: ReadOptions) -> None:
        self._layer, self._profile, self._links = layer, profile, links
        self.roles = {role: self._parts(role, listed(options.get(f"{role}_field"))) for role in ROLES}
        self._chosen = {role for role in ROLES if f"{role}_field" in options}
        self._latest: dict[str, str | None] = {}
        for role in WORDED_ROLES:  # words that spell out the label would make every score meaningless
            if f"{role}_field" not in options:
                kept = ([each for each in part if [each] not in self.roles["label"]] for part in self.roles[role])
                self.roles[role] = list(filter(None, kept))
        is_text_chosen = "text_field" in options or "text" in profile.fields
        self._name_leads = "name_field" in options or not is_text_chosen
        plain = {find_field(name, layer.fields) for name in [*DEFAULT_FIELDS.values(), *options.get("text_field", [])]}
        stored = plain & {route[0] for parts in self.roles.values() for part in parts for route in part}
        self._others = [name for name in kept_fields(layer, profile) if name not in stored]

    def _parts(self, role: str, chosen: list[str]) -> list[list[Route]]:
        if chosen:
            return [[self._route(name)] for name in chosen if name != NONE]
        if described := listed(self._profile.fields.get(role)):
            return [[self._route(*map(str.strip, each.split(">"))) for each in part.split("|")] for part in described]
        default = find_field(DEFAULT_FIELDS[role], self._layer.readable) if role in DEFAULT_FIELDS else None
        return [[(default,)]] if default else []

    def _route(self, first: str, *rest: str) -> Route:
        return (find_field(first, self._layer.readable) or first, *rest)

    def by_role(self) -> Choice:
        """List the layer's own fields that play each role."""
        return {
            role: [first for part in parts for first, *_ in part if first in self._layer.fields]
            for role, parts in self.roles.items()
        }

    def read(self, role: str, batch: Batch) -> Texts:
        """Give each feature's value in a role."""
        parts = [self._first(role, routes, batch) for routes in self.roles[role]]
        if len(parts) <= 1:
            return parts[0] if parts else [None] * len(batch)
        rows = list(zip(*parts, strict=True))
        is_standard = role in WORDED_ROLES and role not in self._chosen
        joined = {row: _joined(row, without_repeats=is_standard) for row in set(rows)}
        return list(map(joined.get, rows))

    def with_name(self, name: str | None, text: str | None) -> str | None:
        """Put a zone's name before its text, unless the text starts with it or was chosen without it."""
        is_missing = self._name_leads and name and text and not f"{text} ".casefold().startswith(f"{name} ".casefold())
        return f"{name} {text}" if is_missing else text or name

    def attributes(self, batch: Batch) -> list[dict[str, Any] | None]:
        """Give each feature's other fields."""
        if not self._others:
            return [None] * len(batch)
        rows = zip(*(map(as_json, batch.columns[name]) for name in self._others), strict=True)
        return [{k: v for k, v in zip(self._others, row, strict=True) if v is not None} or None for row in rows]

    def _first(self, role: str, routes: list[Route], batch: Batch) -> Texts:
        texts: Texts = [None] * len(batch)
        for number, route in enumerate(routes):
            if role in _DESCRIBED_ROLES and route[0] in self._layer.descriptions:
                route = (self._layer.descriptions[route[0]],)
            found = self._spelled(role, route[-1], self._values(route, batch))
            texts = [text or other for text, other in zip(texts, found, strict=True)] if number else found
            if all(texts):
                break
        return texts

    def _values(self, route: Route, batch: Batch) -> list[Any]:
        first, *rest = route
        if first in batch.columns:
            values = batch.columns[first]
        elif latest := _LATEST.fullmatch(first):
            values = [self._greatest(latest[1])] * len(batch)
        else:
            values = [self._layer.name if first == LAYER_NAME else self._links.only(first) if rest else None] * len(
                batch
            )
        for field in rest:
            values = [self._links.follow(value, field) for value in values]
        return values

    def _greatest(self, name: str) -> str | None:
        """Give a field's greatest value in the whole layer."""
        if name not in self._latest:
            field = find_field(name, self._layer.fields)
            values = {value for batch in self._layer.read(None) for value in batch.columns[field]} if field else set()
            self._latest[name] = max(filter(None, map(as_text, values)), default=None)
        return self._latest[name]

    def _spelled(self, role: str, field: str, values: list[Any]) -> Texts:
        """Spell each distinct value once."""
        is_link, codes = field.endswith("_href"), self._profile.speller(role, self._layer.name, field)
        spell = partial(_spell, is_link, codes, role)
        if {list, dict} & set(map(type, values)):
            return list(map(spell, values))
        distinct = set(values)
        texts = dict(zip(distinct, map(spell if is_link or codes is not None else as_text, distinct), strict=True))
        return list(map(texts.get, values))


def _joined(texts: tuple[str | None, ...], *, without_repeats: bool) -> str | None:
    """Join the parts of a role. A standard's words for a use need not follow a name that holds them already."""
    kept: list[str] = []
    for text in dict.fromkeys(filter(None, texts)):
        if not (without_repeats and f" {text} ".casefold() in f" {' '.join(kept)} ".casefold()):
            kept.append(text)
    return " ".join(kept) or None


def _spell(is_link: bool, codes: Callable[[str], str] | None, role: str, value: Any) -> str | None:
    """Write one value. Of a repeated one, a name or text takes all items, and any other role the first."""
    texts = list(filter(None, map(as_text, listed(value))))
    if is_link:
        texts = [_link_as_words(text) if role in WORDED_ROLES else _link_end(text, role) for text in texts]
    if codes is not None:
        texts = list(map(codes, texts))
    texts = list(dict.fromkeys(filter(None, texts)))
    if role not in WORDED_ROLES:
        return next(iter(texts), None)
    return " ".join([*(text if text[-1] in ".;,:" else f"{text}," for text in texts[:-1]), *texts[-1:]]) or None


def _link_end(link: str, role: str) -> str:
    """Give the code that a link names. Only the whole of a path identifies a plan."""
    return re.split("#" if role == "plan" else "[/#]", link)[-1]


def _link_as_words(link: str) -> str:
    """Write a link to 4_1_5_OtherTransportNetwork as Other Transport Network."""
    return re.sub(r"(?<=[a-zäöüß])(?=[A-ZÄÖÜ])|_", " ", re.sub(r".*[/#][\d_]*", "", link))
