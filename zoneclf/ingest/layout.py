"""Finds the zones in a source: its standard, its layers and their fields."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import shapely

from zoneclf.errors import InputError
from zoneclf.ingest.fields.assignment import Assignment, assign
from zoneclf.ingest.fields.columns import Sample
from zoneclf.ingest.fields.memory import NO_MEMORY, Memory
from zoneclf.ingest.fields.roles import Fields, find_field, require_fields
from zoneclf.ingest.options import ReadOptions
from zoneclf.ingest.profiles import profile as profiles
from zoneclf.ingest.profiles.links import Links
from zoneclf.ingest.profiles.profile import Profile, matches
from zoneclf.ingest.readers import frames, geometry
from zoneclf.ingest.readers.files import keeping_open, open_file
from zoneclf.ingest.readers.geometry import Projection
from zoneclf.ingest.readers.layers import Batch, Layer, NoZonesError, dimension
from zoneclf.ingest.readers.postgis import open_database
from zoneclf.ingest.readers.values import listed
from zoneclf.ingest.sources import Source, formats

__all__ = ["ZoneLayer", "choose", "keeping_open", "layer_name", "named", "open_source", "zone_layers"]

_COVERED_SHARE = 0.9  # of the zones, for a layer of one polygon to be their boundary


@dataclass(frozen=True)
class ZoneLayer:
    """A layer of zones, ready to be read."""

    layer: Layer
    fields: Fields
    projection: Projection
    where: str | None
    assignment: Assignment
    overlay: bool | None = None  # whether its standard has it as an overlay; None without a standard

    def batches(self) -> Iterator[Batch]:
        """Read the features that are zones."""
        return self.layer.read(self.where)

    def notes(self) -> list[str]:
        """Tell, once the layer has been read, what a user should know of how."""
        return [*self.assignment.notes, *self.layer.notes, *self.projection.notes()]


@contextmanager
def open_source(source: Source, options: ReadOptions) -> Iterator[list[Layer]]:
    """Give the layers of a file, an address, a database or a GeoDataFrame."""
    if source.in_folder and source.path.is_file() and not formats.is_map(source.path):
        raise NoZonesError("Its format is not one that is read. If it is a map, export it as a GeoPackage.")
    if file := source.file():
        opener = open_file(file, options.get("encoding"))
    elif source.conninfo:
        opener = open_database(source.conninfo)
    else:
        opener = nullcontext([frames.layer(source.frame, source.name)])  # type: ignore[assignment]
    with opener as layers:
        yield layers


def layer_name(source: Source, options: ReadOptions) -> str | None:
    """Give the name by which to choose among a source's layers. Of a web service, only the chosen one is fetched."""
    return None if source.remote and source.remote.service else options.get("layer") or source.table


def choose(layers: list[Layer], name: str | None, options: ReadOptions) -> tuple[Profile, list[Layer]]:
    """Give the profile that fits, and the layers that hold the zones."""
    spatial = [layer for layer in layers if layer.geometry_type]
    if not spatial:
        raise NoZonesError("It holds no layer with geometry.")
    known = [profiles.load(options["profile"])] if "profile" in options else list(profiles.standards().values())
    by_parts = "profile" in options and (known[0].merge_layers or known[0].layers not in ((), ["*"]))
    whole = [layer for layer in spatial if layer.is_part == by_parts] or spatial
    candidates = named(spatial, name) if name else whole
    for profile in known:
        if name and _is_overlay(candidates[0], profile):
            return profile.for_overlays(), candidates
        if fitting := [layer for layer in candidates if _fits(layer, profile)]:
            return profile, fitting if profile.merge_layers else _only(fitting)
    if "profile" in options and known[0].layers:
        raise InputError(f"No layer fits the profile {known[0].name}. The layers are: {_names(spatial)}.")
    for profile in known:
        if not name and all(matches(layer.name, profile.other_layers) for layer in spatial):
            raise NoZonesError(
                f"It follows the standard {profile.name}, but holds no zones: only {_names(spatial)}. "
                "To ingest such a layer all the same, name it with --layer."
            )
    return Profile(), _only(candidates)


def _fits(layer: Layer, profile: Profile) -> bool:
    has = (any(find_field(name, layer.fields) for name in each.split("|")) for each in profile.requires)
    return matches(layer.name, profile.layers) and all(has)


def _is_overlay(layer: Layer, profile: Profile) -> bool:
    """Tell a standard's layer that holds none of its zones, but lies over them."""
    if not matches(layer.name, profile.overlay_layers):
        return False
    if _fits(layer, profile):
        return not any(islice(layer.read(profile.where), 1))
    first_names = (part.split("|")[0] for each in profile.overlay_fields.values() for part in listed(each))
    return any(find_field(name, layer.fields) for name in first_names)


def named(layers: list[Layer], name: str) -> list[Layer]:
    """Find a layer in any letter case, and a table also without its schema."""
    exact = [layer for layer in layers if layer.name == name]
    alike = [layer for layer in layers if f".{layer.name}".lower().endswith(f".{name}".lower())]
    if not (exact or alike):
        raise InputError(f"There is no layer {name!r}. The layers are: {_names(layers)}.")
    return _only(exact or alike)


def _only(layers: list[Layer]) -> list[Layer]:
    """Take the one layer, or the one that holds polygons and is not just the boundary around another's."""
    areas = [layer for layer in layers if not matches(layer.geometry_type or "", ["*point*", "*line*"])] or layers
    if len(areas) == 1:
        return areas
    firsts = [(layer, next(layer.read(None), None)) for layer in areas]
    filled = [(layer, batch) for layer, batch in firsts if batch and max(map(dimension, batch.wkb)) == 2]
    several = [(layer, batch) for layer, batch in filled if len(batch) > 1 or len(filled) == 1]
    if len(several) != 1 or not all(len(each[1]) > 1 or _surrounds(*each, *several[0]) for each in filled):
        raise InputError(f"It holds several layers. Choose one with --layer: {_names(layers)}.")
    [(chosen, _)] = several
    others = _names([layer for layer in areas if layer is not chosen])
    return [replace(chosen, notes=[*chosen.notes, f"its zones are the layer {chosen.name}, and not {others}"])]


def _surrounds(outer: Layer, boundary: Batch, inner: Layer, zones: Batch) -> bool:
    with suppress(InputError):
        [outline], shapes = (
            shapely.from_wkb(geometry.clean(batch.wkb, Projection(str(layer.crs))).ewkb)
            for layer, batch in ((outer, boundary), (inner, zones))
        )
        return bool(shapely.intersects(outline, shapely.point_on_surface(shapes)).mean() >= _COVERED_SHARE)
    return outer is inner


def _names(layers: list[Layer]) -> str:
    return ", ".join(layer.name for layer in layers)


def zone_layers(source: Source, layers: list[Layer], given: ReadOptions, memory: Memory = NO_MEMORY) -> list[ZoneLayer]:
    """Settle how the zones are read, and refuse an unknown field or coordinate system."""
    if not any(layer.name == memory.layer for layer in layers) and memory.is_alone:
        memory = replace(memory, layer=None).without("layer")  # exports change a layer's name
    options = memory.under(given)
    profile, chosen = choose(layers, layer_name(source, options) or memory.layer, options)
    stated = next((layer.crs for layer in chosen if layer.crs), None)  # GML may state it on some features only
    if stated and memory.fields and stated != memory.stated_crs:  # what was corrected is no longer in the file
        memory = memory.without("crs", "swap_axes")
        options = memory.under(given)
    require_fields(chosen, NO_MEMORY.under(given))
    links = Links([layer for layer in layers if matches(layer.name, profile.linked_layers)])
    conditions = list(filter(None, (profile.where, options.get("where"))))
    where = "({}) AND ({})".format(*conditions) if len(conditions) > 1 else next(iter(conditions), None)
    sample = Sample(partial(chosen[0].read, where), _projection(chosen[0].crs or stated, source, options))
    assigned = assign(chosen, profile, sample, given, memory)
    only_layer = None if profile.layers else chosen[0].name
    assigned = replace(assigned, memory=replace(assigned.memory, layer=only_layer, stated_crs=stated))
    overlay = profile.is_for_overlays if profile.overlay_layers else None
    return [
        ZoneLayer(
            layer,
            Fields(layer, profile, links, assigned.options),
            _projection(layer.crs or stated, source, options),
            where,
            assigned,
            overlay,
        )
        for layer in chosen
    ]


def _projection(stated: str | None, source: Source, options: ReadOptions) -> Projection:
    crs = options.get("crs") or (stated if "undefined" not in str(stated).lower()[:40] else None)
    if not crs:
        hint = " (no .prj beside it)" if source.path.suffix.lower() == ".shp" else ""
        raise InputError(f"It has no coordinate system{hint}. Pass one, for example --crs EPSG:2180.")
    return Projection(str(crs), swapped=options.get("swap_axes", False))
