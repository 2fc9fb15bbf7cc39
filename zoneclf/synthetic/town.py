"""The map of one synthetic town: blocks between roads, then fields and forests, as a clean coverage."""

import math

import numpy as np
import shapely
from numpy.typing import NDArray

Array = NDArray[np.float64]

# A tile of 4 by 4 lattice cells holds nine blocks and two roads, each as (left, bottom, width, height).
_TILE = np.array([*((x, y, 1, 1) for x in range(3) for y in range(3)), (0, 3, 4, 1), (3, 0, 1, 3)])
_ROAD_M, _CENTRAL_BLOCK_M, _OUTER_BLOCK_M = 16, 70, 210


class Town:
    """A square of at least `room` zones. Towns of the same room fit together edge to edge."""

    def __init__(self, room: int) -> None:
        self.tiles = math.ceil(math.sqrt(room / len(_TILE)))
        cell = np.arange(4 * self.tiles)
        outward = np.abs(2 * (cell + 1) / len(cell) - 1)
        widths = np.where(cell % 4 == 3, _ROAD_M, _CENTRAL_BLOCK_M + (_OUTER_BLOCK_M - _CENTRAL_BLOCK_M) * outward**2)
        self._lines_m = np.r_[0, widths.round().cumsum()]
        corners = [(4 * x, 4 * y, 0, 0) for x in range(self.tiles) for y in range(self.tiles)]
        boxes = (np.array(corners)[:, None] + _TILE).reshape(-1, 4)
        centres = (boxes[:, :2] + boxes[:, 2:] / 2) / (2 * self.tiles) - 1
        inside_out = np.argsort(np.hypot(*centres.T), kind="stable")
        self._boxes, self._centres = boxes[inside_out], centres[inside_out]

    def polygons(self, zones: int, column: int, row: int, vertices: int) -> NDArray[np.object_]:
        """Draw the innermost zones of the town at that place in the region, in metres. A block has `vertices`."""
        steps = max(1, vertices // 4)
        boxes, polygons = self._boxes[:zones], np.empty(zones, dtype=object)
        for size in np.unique(boxes[:, 2:], axis=0):
            chosen = (boxes[:, 2:] == size).all(axis=1)
            lattice = (boxes[chosen, None, :2] * steps + _outline(*size * steps)) / steps
            metres = np.interp(lattice, np.arange(len(self._lines_m)), self._lines_m)
            polygons[chosen] = shapely.polygons(_bend((metres + self._lines_m[-1] * np.array([column, row])).round(3)))
        return polygons

    def classes(self, zones: int, chance: np.random.Generator) -> NDArray[np.str_]:
        """Choose the uses of the innermost zones."""
        centres = self._centres[:zones] + chance.normal(0, 0.05, (zones, 2))
        outward = np.hypot(*centres.T) + 0.12 * _patches(centres, chance)
        turn = chance.uniform(0, 2 * np.pi)
        works, pit = (np.hypot(*(centres - far * np.array([np.cos(turn), np.sin(turn)])).T) for far in (0.5, 0.85))
        is_road = self._boxes[:zones, 2:].max(axis=1) > 1
        luck = chance.random(zones)
        uses = {
            "communication and infrastructure": is_road & ((outward < 0.75) | (luck < 0.8)),
            "natural areas": is_road | ((outward > 0.5) & (_patches(centres, chance) > 0.85)),
            "mining and quarrying": pit < 0.16,
            "production": works < 0.24,
            "services": (outward < 0.6) & (luck < 0.9 - 2.6 * np.minimum(outward, 0.3)),
            "housing": outward < 0.6,
            "forestry": (outward > 0.7) & (_patches(centres, chance) > 0.1),
        }
        return np.select(list(uses.values()), list(uses), "agriculture")


def _outline(width: int, height: int) -> NDArray[np.int64]:
    """List every lattice point around a rectangle, so that neighbours share their vertices."""
    moves = np.repeat([(1, 0), (0, 1), (-1, 0), (0, -1)], [width, height, width, height], axis=0)
    return np.vstack([(0, 0), moves.cumsum(axis=0)])


def _bend(metres: Array) -> Array:
    across = metres[..., ::-1]
    bent: Array = metres + 70 * np.sin(across / 430 + metres / 900) + 14 * np.sin(across / 117)
    return bent.round(3)


def _patches(centres: Array, chance: np.random.Generator) -> Array:
    """Give a smooth random field of about -1 to 1."""
    field: Array = np.sin(centres @ chance.normal(0, 3.5, (2, 4)) + chance.uniform(0, 2 * np.pi, 4)).sum(axis=1) / 2
    return field
