"""How much of a room a rough set of samples shows, for a verdict before the slow work."""

from dataclasses import dataclass

import numpy as np

from houselayout.geometry.arrays import Floats
from houselayout.reconstruction.axes import turned_to_walls
from houselayout.reconstruction.heights import LEVEL_COSINE, ceiling_height
from houselayout.reconstruction.samples import Samples

CELL_M = 0.3
MAX_CELLS = 2000  # along each side
MIN_WALL_HEIGHT_M = 0.8  # between the lowest and highest upright samples in a cell
MIN_FLOOR_M2 = 1.0


@dataclass(frozen=True)
class Coverage:
    size: tuple[float, float, float]  # m
    sides: int  # the most sides, of four, on which some piece of floor has a wall
    ceiling: float | None  # its usual height, m


def coverage(samples: Samples, up: Floats, metres_per_unit: float) -> Coverage:
    frame = turned_to_walls(up, samples.normals[::10], np.radians(3))
    points, rises = samples.points @ frame.T * metres_per_unit, samples.normals @ up
    low, high = np.percentile(points, [0.2, 99.8], axis=0)
    cells = np.clip((points[:, :2] - low[:2]) / CELL_M + 1, 0, MAX_CELLS).astype(int)
    shape = cells.max(axis=0) + 1
    floor, top, bottom = np.zeros(shape, bool), np.full(shape, -np.inf), np.full(shape, np.inf)
    floor[tuple(cells[(rises if samples.oriented else np.abs(rises)) > LEVEL_COSINE].T)] = True
    upright = np.abs(rises) < 0.3
    np.maximum.at(top, tuple(cells[upright].T), points[upright, 2])
    np.minimum.at(bottom, tuple(cells[upright].T), points[upright, 2])
    walls = top - bottom > MIN_WALL_HEIGHT_M
    sides = np.sum([np.rot90(np.rot90(walls, turn).cumsum(axis=0) > 0, -turn) for turn in range(4)], axis=0)
    most = np.sort(sides[floor & ~walls])[::-1][int(MIN_FLOOR_M2 / CELL_M**2) :]
    ceiling = ceiling_height(samples, up)
    x, y, z = (high - low).tolist()
    return Coverage((x, y, z), int(most.max(initial=0)), ceiling and ceiling * metres_per_unit)
