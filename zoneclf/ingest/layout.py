"""Finds the zones in a source: its standard, its layers and their fields."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from zoneclf.errors import InputError
from zoneclf.ingest.fields.roles import Fields, find_field, require_fields
from zoneclf.ingest.options import ReadOptions
from zoneclf.ingest.profiles import profile as profiles
from zoneclf.ingest.profiles.links import Links
from zoneclf.ingest.profiles.profile import Profile, matches
from zoneclf.ingest.readers.files import open_file
from zoneclf.ingest.readers.geometry import Projection
from zoneclf.ingest.readers.layers import Batch, Layer, NoZonesError
from zoneclf.ingest.readers.postgis import open_database
from zoneclf.ingest.sources import Source


@dataclass(frozen=True)
class ZoneLayer:
    """A layer of zones, ready to be read."""

    layer: Layer
    fields: Fields
    projection: Projection
    where: str | None

    def batches(self) -> Iterator[Batch]:
        """Read the features that are zones."""
        return self.layer.read(self.where)


@contextmanager
def open_source(source: Source, options: ReadOptions) -> Iterator[list[Layer]]:
    """Give the layers of a file or a database."""
    opener = open_database(source.conninfo) if source.conninfo else open_file(source.path, options.get("encoding"))
    with opener as layers:
        yield layers


def choose(layers: list[Layer], name: str | None, options: ReadOptions) -> tuple[Profile, list[Layer]]:
    """Give the profile that fits, and the layers that hold the zones."""
    spatial = [layer for layer in layers if layer.geometry_type]
    if not spatial:
        raise NoZonesError("It holds no layer with geometry.")
    candidates = named(spatial, name) if name else spatial
    known = [profiles.load(options["profile"])] if "profile" in options else list(profiles.standards().values())
    for profile in known:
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
    return matches(layer.name, profile.layers) and all(find_field(name, layer.fields) for name in profile.requires)


def named(layers: list[Layer], name: str) -> list[Layer]:
    """Find a layer in any letter case, and a table also without its schema."""
    exact = [layer for layer in layers if layer.name == name]
    alike = [layer for layer in layers if f".{layer.name}".lower().endswith(f".{name}".lower())]
    if not (exact or alike):
        raise InputError(f"There is no layer {name!r}. The layers are: {_names(layers)}.")
    return _only(exact or alike)


def _only(layers: list[Layer]) -> list[Layer]:
    """Take the one layer, or the one that may hold polygons."""
    areas = [layer for layer in layers if not matches(layer.geometry_type or "", ["*point*", "*line*"])]
    if len(areas or layers) > 1:
        raise InputError(f"It holds several layers. Choose one with --layer: {_names(layers)}.")
    return areas or layers


def _names(layers: list[Layer]) -> str:
    return ", ".join(layer.name for layer in layers)


def zone_layers(source: Source, layers: list[Layer], options: ReadOptions) -> list[ZoneLayer]:
    """Settle how the zones are read, and refuse an unknown field or coordinate system."""
    profile, chosen = choose(layers, options.get("layer") or source.table, options)
    require_fields(chosen, options)
    links = Links([layer for layer in layers if matches(layer.name, profile.linked_layers)])
    conditions = list(filter(None, (profile.where, options.get("where"))))
    where = "({}) AND ({})".format(*conditions) if len(conditions) > 1 else next(iter(conditions), None)
    stated = next((layer.crs for layer in chosen if layer.crs), None)  # GML may state it on some features only
    return [
        ZoneLayer(
            layer, Fields(layer, profile, links, options), _projection(layer.crs or stated, source, options), where
        )
        for layer in chosen
    ]


def _projection(stated: str | None, source: Source, options: ReadOptions) -> Projection:
    crs = options.get("crs") or (stated if "undefined" not in str(stated).lower()[:40] else None)
    if not crs:
        hint = " (no .prj beside it)" if source.path.suffix.lower() == ".shp" else ""
        raise InputError(f"It has no coordinate system{hint}. Pass one, for example --crs EPSG:2180.")
    return Projection(str(crs), swapped=options.get("swap_axes", False))
