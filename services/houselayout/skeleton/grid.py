"""A voxel grid over the scan, and rays cast through it."""

from dataclasses import dataclass

import numba
import numpy as np

from houselayout.geometry.arrays import Floats, Ints

MIN_CELL_M = 0.08
CELL_SPACINGS = 2.0  # a surface must put a point into nearly every voxel that it cuts
MAX_VOXELS = 1e9  # only the pages that hold a surface are ever written
MAX_RANGE_M = 15.0


@dataclass(frozen=True, eq=False)
class Grid:
    origin: Floats
    cell: float
    shape: Ints

    @classmethod
    def around(cls, points: Floats, spacing: float) -> "Grid":
        low, high = points.min(axis=0).astype(float), points.max(axis=0).astype(float)
        cell = max(MIN_CELL_M, CELL_SPACINGS * spacing, float(np.cbrt(np.prod(high - low + 1) / MAX_VOXELS)))
        return cls(low - 3 * cell, cell, ((high - low) / cell).astype(np.int64) + 7)

    @property
    def size(self) -> int:
        return int(np.prod(self.shape))

    @property
    def strides(self) -> Ints:
        return np.array([self.shape[1] * self.shape[2], self.shape[2], 1])

    def keys(self, points: Floats) -> Ints:
        """Flat voxel indices. Points off the grid fall into its empty border."""
        keys = np.zeros(len(points), np.int64)
        for axis in range(3):
            index = ((points[:, axis] - np.float32(self.origin[axis])) / np.float32(self.cell)).astype(np.int64)
            keys += np.clip(index, 1, self.shape[axis] - 2) * self.strides[axis]
        return keys

    def neighbour_offsets(self) -> Ints:
        return np.asarray((np.indices((3, 3, 3)).reshape(3, -1).T - 1) @ self.strides)

    def cast(self, occupant: Ints, origins: Floats, directions: Floats) -> Ints:
        """The value in the first occupied voxel along each ray, or 0. Origins (v, 3), directions (v, d, 3)."""
        starts = (origins - self.origin) / self.cell
        return np.asarray(_cast(occupant, self.shape, self.strides, starts, directions, MAX_RANGE_M / self.cell))


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _cast(occupant: Ints, shape: Ints, strides: Ints, starts: Floats, directions: Floats, reach: float) -> Ints:
    hits = np.zeros(directions.shape[:2], np.int32)
    left, step = np.empty(3, np.int64), np.empty(3, np.int64)
    due, delta = np.empty(3), np.empty(3)
    for v in range(len(starts)):
        for d in range(directions.shape[1]):
            key = 0
            for axis in range(3):
                index = min(max(int(starts[v, axis]), 0), shape[axis] - 1)
                forward = directions[v, d, axis] > 0
                key += index * strides[axis]
                delta[axis] = 1 / max(abs(directions[v, d, axis]), 1e-9)
                due[axis] = abs(index + forward - starts[v, axis]) * delta[axis]
                left[axis] = shape[axis] - 1 - index if forward else index
                step[axis] = strides[axis] if forward else -strides[axis]
            while occupant[key] == 0:
                axis = 0 if due[0] <= due[1] and due[0] <= due[2] else 1 if due[1] <= due[2] else 2
                if left[axis] == 0 or due[axis] > reach:
                    break
                left[axis] -= 1
                key += step[axis]
                due[axis] += delta[axis]
            hits[v, d] = occupant[key]
    return hits
