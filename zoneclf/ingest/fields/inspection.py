"""Describes a source, and suggests how to ingest it."""

import shlex
from dataclasses import dataclass
from typing import Any

from zoneclf.errors import InputError
from zoneclf.ingest import layout, sources
from zoneclf.ingest.fields.roles import DEFAULT_FIELDS, find_field
from zoneclf.ingest.options import ReadOptions
from zoneclf.ingest.profiles.profile import Profile, matches
from zoneclf.ingest.readers.geometry import Projection
from zoneclf.ingest.readers.layers import Layer
from zoneclf.ingest.readers.values import as_text

_SAMPLES = 3
# What such fields are often called, likeliest first. A suggestion only: an ingest never guesses.
_LIKELY = {
    "symbol": ("*symbol*", "*abbrev*", "*zone*code*", "zoning", "zone", "oznaczenie", "kuerzel", "zon*class*", "*code"),
    "name": ("*district*name*", "*zon*name*", "nazwa", "naam", "nom", "bezeichnung", "district"),
    "text": ("*descr*", "*text*", "*purpose*", "opis", "przeznaczenie", "beschreibung", "omschrijving"),
}


@dataclass(frozen=True)
class LayerSummary:
    """A layer, with some values of each field."""

    name: str
    geometry_type: str | None
    features: int
    crs: str | None
    samples: dict[str, list[str]]


@dataclass(frozen=True)
class Inspection:
    """What a source holds, the standard that it follows, and what stands in the way of an ingest."""

    source: str
    profile: str | None
    layers: list[LayerSummary]
    problem: str | None
    command: str


def inspect_source(file: str, options: ReadOptions) -> Inspection:
    """Describe one file or table."""
    found = sources.find(file, layer=options.get("layer"))
    if found[0].in_folder:
        raise InputError(f"{file} is a folder. Inspect one of its map files, such as {found[0].location}.")
    [source] = found
    try:
        with layout.open_source(source, options) as layers:
            name = layout.layer_name(source, options)
            summaries = [_summary(layer) for layer in (layout.named(layers, name) if name else layers)]
            profile, problem, suggested = _advice(source, layers, options)
    except InputError as error:
        raise InputError(f"{source.location}: {error}") from None
    command = _command(file if source.is_local else source.location, {**suggested, **options})
    return Inspection(source.location, profile.name if profile.layers else None, summaries, problem, command)


def _summary(layer: Layer) -> LayerSummary:
    samples: dict[str, list[str]] = {field: [] for field in layer.fields}
    features = 0
    for batch in layer.read(None):
        for field in samples if not features else ():
            samples[field] = list(dict.fromkeys(filter(None, map(as_text, batch.columns[field]))))[:_SAMPLES]
        features += len(batch.wkb)
    return LayerSummary(layer.name, layer.geometry_type, features, _crs_name(layer.crs), samples)


def _crs_name(crs: str | None) -> str | None:
    try:
        return crs and Projection(crs).name
    except InputError:
        return None


def _advice(
    source: sources.Source, layers: list[Layer], options: ReadOptions
) -> tuple[Profile, str | None, dict[str, str]]:
    try:
        profile, [layer, *_] = layout.choose(layers, layout.layer_name(source, options), options)
    except InputError as error:
        return Profile(), str(error), {"layer": "LAYER"}
    suggested = {} if profile.fields else _likely_fields(layer)
    try:
        layout.zone_layers(source, layers, options)
    except InputError as error:
        return profile, str(error), suggested | ({} if _crs_name(layer.crs) else {"crs": "EPSG:CODE"})
    return profile, None, suggested


def _likely_fields(layer: Layer) -> dict[str, str]:
    suggested: dict[str, str] = {}
    for role, patterns in _LIKELY.items():
        likely = [field for pattern in patterns for field in layer.fields if matches(field, [pattern])]
        free = [field for field in likely if field not in suggested.values()]
        if free and not find_field(DEFAULT_FIELDS[role], layer.fields):
            suggested[f"{role}_field"] = free[0]
    return suggested


def _command(file: str, options: dict[str, Any]) -> str:
    words = ["zoneclf", "ingest", file, "--dataset", "plans"]
    for key, values in options.items():
        for value in values if isinstance(values, list | tuple) else [values] if values else []:
            words += [f"--{key.replace('_', '-')}", *([] if value is True else [str(value)])]
    return shlex.join(words)
