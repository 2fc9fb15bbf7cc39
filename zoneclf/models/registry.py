"""The models by name. Each is imported only when it is used."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from zoneclf.errors import InputError

if TYPE_CHECKING:
    from zoneclf.models.base import Model

DEFAULT_MODEL = "auto"
MODELS = {
    "auto": "auto:Auto",
    "linear": "linear:Linear",
    "xgb-text": "boosted.xgb_text:XgbText",
    "xgb-adjacent": "boosted.xgb_adjacent:XgbAdjacent",
    "xgb-boundary": "boosted.xgb_boundary:XgbBoundary",
    "xgb-walk": "boosted.xgb_walk:XgbWalk",
    "gcn": "networks.gcn:Gcn",
    "graphsage": "networks.graphsage:GraphSage",
    "gat": "networks.gat:Gat",
    "arma": "networks.arma:Arma",
    "cheb": "networks.cheb:Cheb",
    "spatial-walk": "networks.spatial_walk:SpatialWalk",
}


def check_name(name: str) -> None:
    """Refuse an unknown model."""
    if name not in MODELS:
        raise InputError(f"There is no model {name!r}. The models are: {', '.join(MODELS)}.")


def model_class(name: str) -> type[Model]:
    """Import the model of that name."""
    check_name(name)
    found: type[Model] = resolve_name(f"zoneclf.models.{MODELS[name]}")
    return found


def setting_defaults(name: str) -> dict[str, Any]:
    """List a model's settings with their defaults."""
    return {field.name: field.default for field in fields(model_class(name).Settings)}


def create(name: str, settings: Mapping[str, Any], seed: int) -> Model:
    """Make an unfitted model. Values may be text, as they come from the command line."""
    defaults = setting_defaults(name)
    if unknown := sorted(set(settings) - set(defaults)):
        raise InputError(f"{name} has no setting {unknown[0]!r}. Its settings are: {', '.join(defaults)}.")
    values = {key: _convert(key, value, type(defaults[key])) for key, value in settings.items()}
    return model_class(name)(model_class(name).Settings(**values), seed)


def _convert(key: str, value: Any, kind: type) -> Any:
    text = str(value).strip()
    try:
        return {"true": True, "false": False}[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        expected = {bool: "true or false", int: "a whole number"}.get(kind, "a number")
        raise InputError(f"The setting {key} must be {expected}, not {value!r}.") from None
