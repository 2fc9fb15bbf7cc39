"""The countries of `countries.toml`, by their ISO 3166-1 codes."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


def name(country: str) -> str:
    """Give a country's name in English."""
    return str(_listed()["countries"].get(country, [country])[0])


def around(longitude: float, latitude: float) -> set[str]:
    """Give the countries that a point may lie in: near a border, several."""
    return {
        country
        for country, (_, *boxes) in _listed()["countries"].items()
        if any(west <= longitude <= east and south <= latitude <= north for west, south, east, north in boxes)
    }


@cache
def has_legal_symbols(country: str) -> bool:
    """Tell whether a law or standard fixes the country's symbols."""
    return country in _listed()["legal_symbols"].split()


@cache
def _listed() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "countries.toml").read_text(encoding="utf-8"))
