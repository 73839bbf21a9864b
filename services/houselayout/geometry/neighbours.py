"""Each point's nearest neighbours, found on a grid."""

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.kernels.neighbours import search
from houselayout.geometry.threads import in_slices
from houselayout.geometry.voxels import KEY_BITS, voxel_keys

MAX_CANDIDATES = 4096  # in the 27 cells about a point; far more than a thinned cloud has

_COLUMNS = np.array([(x << 2 * KEY_BITS) + (y << KEY_BITS) for x in (0, -1, 1) for y in (0, -1, 1)], np.int64)


def nearest_neighbours(points: Floats, k: int, radius: float) -> Ints:
    """(n, k) int32: each point's k nearest others within `radius`, in no order, then -1.

    Quickest where about k points lie within the radius, as on a thinned cloud.
    """
    keys = voxel_keys(points, radius)
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    ordered = np.ascontiguousarray(np.take(points, order, axis=0), np.float32)
    table = np.full((len(points), k), -1, np.int32)

    def fill(start: int, stop: int) -> None:
        cursors = np.searchsorted(keys, keys[start] + _COLUMNS - 1)
        near, distances = np.empty(MAX_CANDIDATES, np.int64), np.empty(MAX_CANDIDATES, np.float32)
        search(ordered, keys, order, _COLUMNS, cursors, radius**2, near, distances, table, start, stop)

    in_slices(fill, len(points))
    return table
