"""The models by name. Each is imported only when it is used."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from zoneclf.errors import InputError
from zoneclf.knowledge import corpus
from zoneclf.options import valid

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


class Reading(NamedTuple):
    """How a model reads texts, unless the user says otherwise."""

    encoder: str
    words: int


AUTO_READING = Reading("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 40)
ONWARD_WORDS = 160  # past its limit, in which `auto` looks for the purpose where the first words leave doubt
PAPERS_READING = Reading("sentence-transformers/LaBSE", 200)


def default_reading(name: str) -> Reading:
    """Give a model's own encoder and word limit."""
    return AUTO_READING if name == DEFAULT_MODEL else PAPERS_READING


def knowledge_digest(name: str) -> str:
    """Tell which examples a model learns from besides the labels; "" if none."""
    return corpus.digest() if name == DEFAULT_MODEL else ""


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
    return valid(f"The setting {key}", str(value).strip(), kind)
