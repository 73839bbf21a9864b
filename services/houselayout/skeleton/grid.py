"""A voxel grid over the scan, and rays cast through it."""

from dataclasses import dataclass

import numpy as np

from houselayout.geometry.arrays import Floats, Ints, extent
from houselayout.geometry.kernels.rays import cast
from houselayout.geometry.threads import in_slices

MIN_CELL_M = 0.08
CELL_SPACINGS = 2.0  # a surface must put a point into nearly every voxel that it cuts
MAX_VOXELS = 1e9  # only the pages that hold a surface are ever written
MAX_RANGE_M = 15.0
SLICE_VIEWPOINTS = 32


@dataclass(frozen=True, eq=False)
class Grid:
    origin: Floats
    cell: float
    shape: Ints

    @classmethod
    def around(cls, points: Floats, spacing: float) -> "Grid":
        low, high = extent(points).astype(float)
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
        starts, hits = (origins - self.origin) / self.cell, np.empty(directions.shape[:2], np.int32)
        strides, reach = self.strides, MAX_RANGE_M / self.cell

        def fill(start: int, stop: int) -> None:
            hits[start:stop] = cast(occupant, self.shape, strides, starts[start:stop], directions[start:stop], reach)

        in_slices(fill, len(origins), SLICE_VIEWPOINTS)
        return hits
