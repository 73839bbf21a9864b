"""Each point's nearest neighbours, found on a grid."""

import numba
import numpy as np

from houselayout.geometry.arrays import Floats, Ints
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
    ordered = np.take(points, order, axis=0).astype(np.float32, copy=False)
    columns = _COLUMNS.copy()
    table = np.full((len(points), k), -1, np.int32)

    def search(start: int, stop: int) -> None:
        cursors = np.searchsorted(keys, keys[start] + columns - 1)
        near, distances = np.empty(MAX_CANDIDATES, np.int64), np.empty(MAX_CANDIDATES, np.float32)
        _search(ordered, keys, order, columns, cursors, np.float32(radius**2), near, distances, table, start, stop)

    in_slices(search, len(points))
    return table


@numba.njit(cache=True, nogil=True, fastmath=True)  # type: ignore[untyped-decorator]
def _search(
    points: Floats,
    keys: Ints,
    order: Ints,
    columns: Ints,
    cursors: Ints,
    limit: float,
    near: Ints,
    distances: Floats,
    table: Ints,
    start: int,
    stop: int,
) -> None:
    for i in range(start, stop):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        found = 0
        for column in range(9):
            # The three cells of a column are one run of the sorted keys, and its start only moves on.
            middle, j = keys[i] + columns[column], cursors[column]
            while j < len(keys) and keys[j] < middle - 1:
                j += 1
            cursors[column] = j
            while j < len(keys) and keys[j] <= middle + 1 and found < len(near):
                dx, dy, dz = points[j, 0] - x, points[j, 1] - y, points[j, 2] - z
                squared = dx * dx + dy * dy + dz * dz
                near[found], distances[found] = j, squared
                found += (squared <= limit) & (j != i)
                j += 1
        kept = 0
        for a in range(found):
            nearer = 0
            if found > table.shape[1]:
                for b in range(found):
                    nearer += distances[b] < distances[a]
            if nearer < table.shape[1] and kept < table.shape[1]:
                table[order[i], kept] = order[near[a]]
                kept += 1
