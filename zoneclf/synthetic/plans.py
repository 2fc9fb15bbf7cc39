"""A region of synthetic plans, as tables or files."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyogrio
import shapely

from zoneclf.errors import InputError
from zoneclf.synthetic import wording
from zoneclf.synthetic.town import Town

CRS = "EPSG:2180"
ORIGIN_M = (430_000, 380_000)
MOST_ZONES = 20_000_000


@dataclass(frozen=True)
class Recipe:
    """What to generate. The same recipe gives the same plans."""

    zones: int
    seed: int = 0
    plan_zones: int = 1000  # at most this many zones a plan
    vertices: int = 16  # of a block; a road has about twice as many
    words: int = 30
    texts: int = 400  # at most this many distinct ones in all
    without_text: float = 0.05  # the share of zones with neither text nor symbol
    without_label: float = 0.1

    def __post_init__(self) -> None:
        if not 1 <= self.zones <= MOST_ZONES or self.seed < 0:
            raise InputError(f"Synthetic plans have 1 to {MOST_ZONES:,} zones, and a seed of 0 or more.")


def plans(recipe: Recipe) -> Iterator[pa.Table]:
    """Give one town's plan after another: region, zone_id, symbol, text, label, and a geometry as WKB in `CRS`."""
    count = math.ceil(recipe.zones / recipe.plan_zones)
    town = Town(math.ceil(recipe.zones / count))
    choices = max(1, recipe.texts // len(wording.CLASSES))
    texts = {name: wording.provisions(name, choices, recipe.words, recipe.seed) for name in wording.CLASSES}
    for number in range(count):
        zones = (recipe.zones + number) // count
        chance = np.random.default_rng([recipe.seed, number])
        labels = town.classes(zones, chance).tolist()
        # Each town draws on a stretch of the wordings, which others share in part.
        variants = chance.integers(max(1, min(choices, max(4, choices // count))), size=zones).tolist()
        first = number * choices // count
        blank = chance.random(zones) < recipe.without_text
        polygons = town.polygons(zones, *divmod(number, math.ceil(math.sqrt(count))), recipe.vertices)
        kinds = list(zip(labels, variants, strict=True))
        yield pa.table(
            {
                "region": [f"town-{number + 1:0{len(str(count))}}"] * zones,
                "zone_id": [f"{number + 1}-{zone + 1}" for zone in range(zones)],
                "symbol": pa.array([wording.symbol(name, number, 1 + n) for name, n in kinds], pa.utf8(), mask=blank),
                "text": pa.array([texts[name][(first + n) % choices] for name, n in kinds], pa.utf8(), mask=blank),
                "label": pa.array(labels, pa.utf8(), mask=chance.random(zones) < recipe.without_label),
                "geometry": shapely.to_wkb(shapely.transform(polygons, lambda points: points + ORIGIN_M)),
            }
        )


def write_plans(folder: Path, recipe: Recipe) -> list[Path]:
    """Write a GeoPackage for each plan."""
    folder.mkdir(parents=True, exist_ok=True)
    return [_write(folder / f"{plan['region'][0]}.gpkg", plan) for plan in plans(recipe)]


def write_file(path: Path, recipe: Recipe) -> Path:
    """Write all towns as the regions of one plan."""
    batches = (batch for plan in plans(recipe) for batch in plan.to_batches())
    return _write(path, pa.RecordBatchReader.from_batches(next(plans(recipe)).schema, batches))


def _write(path: Path, zones: pa.Table | pa.RecordBatchReader) -> Path:
    pyogrio.write_arrow(zones, path, layer="zones", geometry_name="geometry", geometry_type="Polygon", crs=CRS)
    return path
