"""Describes a source, and how an ingest would read it."""

import shlex
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from zoneclf.errors import InputError
from zoneclf.ingest import layout, sources
from zoneclf.ingest.fields.assignment import assign
from zoneclf.ingest.fields.columns import Sample
from zoneclf.ingest.fields.memory import NO_MEMORY
from zoneclf.ingest.options import ReadOptions, as_arguments
from zoneclf.ingest.readers.geometry import Projection
from zoneclf.ingest.readers.layers import Layer
from zoneclf.ingest.readers.values import as_text

_SAMPLES = 3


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
    fields: dict[str, list[str]] = field(default_factory=dict)  # by role, those that an ingest would read
    files: list["Inspection"] = field(default_factory=list)  # of a folder


def inspect_source(file: str, options: ReadOptions) -> Inspection:
    """Describe a file, a table, or each file of a folder."""
    found = sources.find(file, layer=options.get("layer"))
    if found[0].in_folder:
        members = [_member(source, options) for source in found]
        return Inspection(str(file), None, [], None, _command(file, options), files=members)
    try:
        return _inspection(found[0], file if found[0].is_local else found[0].location, options)
    except InputError as error:
        raise InputError(f"{found[0].location}: {error}") from None


def _member(source: sources.Source, options: ReadOptions) -> Inspection:
    try:
        return _inspection(source, source.location, options)
    except InputError as error:
        return Inspection(source.location, None, [], str(error), "")


def _inspection(source: sources.Source, argument: str, given: ReadOptions) -> Inspection:
    options = NO_MEMORY.under(given)
    with layout.open_source(source, options) as layers:
        name = layout.layer_name(source, options)
        shown = layout.named(layers, name) if name else [layer for layer in layers if not layer.is_part]
        summaries = list(map(_summary, shown))
        try:
            profile, chosen = layout.choose(layers, name, options)
        except InputError as error:
            return Inspection(
                source.location, None, summaries, str(error), _command(argument, {"layer": "LAYER", **options})
            )
        problem, fields = None, {}
        try:
            zones = layout.zone_layers(source, layers, options)[0]
            assigned, fields = zones.assignment, zones.fields.by_role()
            options = assigned.options
            if not any(zones.fields.roles[role] for role in ("symbol", "name", "text")):
                problem = f"N{assigned.nothing_found()[1:]}."
        except InputError as error:
            problem = str(error)
            if not _crs_name(options.get("crs") or chosen[0].crs):  # the fields can be chosen all the same
                sample = Sample(partial(chosen[0].read, options.get("where")), None)
                options = {**assign(chosen, profile, sample, options, NO_MEMORY).options, "crs": "EPSG:CODE"}
    standard = profile.name if profile.layers else None
    read = {role: names for role, names in fields.items() if names}
    return Inspection(source.location, standard, summaries, problem, _command(argument, options), read)


def _summary(layer: Layer) -> LayerSummary:
    samples: dict[str, list[str]] = {name: [] for name in layer.fields}
    features = 0
    for batch in layer.read(None):
        for name in samples if not features else ():
            samples[name] = list(dict.fromkeys(filter(None, map(as_text, batch.columns[name]))))[:_SAMPLES]
        features += len(batch.wkb)
    return LayerSummary(layer.name, layer.geometry_type, features, _crs_name(layer.crs), samples)


def _crs_name(crs: str | None) -> str | None:
    try:
        return crs and Projection(crs).name
    except InputError:
        return None


def _command(file: str, options: Any) -> str:
    return f"zoneclf ingest {shlex.quote(str(file))} --dataset plans {as_arguments(options)}".strip()
