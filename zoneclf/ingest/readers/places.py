"""Says where on earth a point lies, so that a plan in the wrong place is noticed."""

import re
from functools import cache
from importlib.resources import files

import numpy as np
import pyproj

_CITY = re.compile(r"^(\w\w)\t([+-]\d\d)(\d\d)\d*([+-]\d\d\d)(\d\d)\d*\t\S*/(\S+)", re.MULTILINE)
_DIRECTIONS = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")


@cache
def _cities() -> list[tuple[str, float, float]]:
    """List the cities that name the time zones: every country has one, and their table is small."""
    table = files("tzdata").joinpath("zoneinfo", "zone.tab").read_text(encoding="utf-8")
    return [
        (f"{name.replace('_', ' ')} ({country})", _degrees(east, east_minutes), _degrees(north, north_minutes))
        for country, north, north_minutes, east, east_minutes, name in _CITY.findall(table)
    ]


def _degrees(whole: str, minutes: str) -> float:
    return int(whole) + int(whole[0] + minutes) / 60


def describe(longitude: float, latitude: float) -> str:
    """Give a point's coordinates, with its distance and direction from a city."""
    names, easts, norths = map(np.array, zip(*_cities(), strict=True))
    point = np.full(len(names), longitude), np.full(len(names), latitude)
    azimuths, _, distances_m = pyproj.Geod(ellps="WGS84").inv(easts, norths, *point)
    nearest = distances_m.argmin()
    kilometres = round(distances_m[nearest] / 10_000) * 10
    near = f"{kilometres:,} km {_DIRECTIONS[round(azimuths[nearest] / 45) % 8]} of" if kilometres else "in"
    north, east = "N" if latitude >= 0 else "S", "E" if longitude >= 0 else "W"
    return f"{abs(latitude):.2f}°{north} {abs(longitude):.2f}°{east}, {near} {names[nearest]}"
