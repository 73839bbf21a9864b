"""Points grouped by the cell of a grid that they fall in."""

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.transforms import rotation_from_vector

KEY_BITS = 20  # for each axis; a grid repeats after this many cells, which is 30 km of 3 cm cells
COLUMN_AXES = np.array([[1, 2, 0], [2, 0, 1], [0, 1, 2]])  # for a column along each axis: across, across, along

# A grid that lies along a wall would keep the tail of its noise on one side only, and so move the wall.
_OBLIQUE = rotation_from_vector(np.array([0.52, 0.37, 0.61]))
_OBLIQUE_CELL_PER_SPACING = 1.2  # a plane cuts more cells of an oblique grid


def voxel_keys(points: Floats, cell: float | Floats) -> Ints:
    """(n, d <= 3) -> (n,) int64, equal within a cell. Keys sort by the first axis, then the next."""
    keys = np.zeros(len(points), np.int64)
    for column, size in zip(points.T, np.broadcast_to(cell, points.shape[1]), strict=True):
        index = np.floor(column * float(1 / size)).astype(np.int64)
        index += 1 << (KEY_BITS - 1)
        index &= (1 << KEY_BITS) - 1
        keys <<= KEY_BITS
        keys |= index
    return keys


def sorted_groups(keys: Ints) -> tuple[Ints, Ints]:
    """The order that sorts the keys, and where each run of equal keys starts in it. For `ufunc.reduceat`."""
    order = np.argsort(keys)
    ordered = keys[order]
    return order, np.flatnonzero(np.r_[len(keys) > 0, ordered[1:] != ordered[:-1]])


def first_of_each(keys: Ints) -> Ints:
    """The index at which each distinct key first occurs, in the keys' sorted order."""
    order, starts = sorted_groups(keys)
    return np.minimum.reduceat(order, starts)


def thin(points: Floats, spacing: float, sides: Ints | None = None) -> Ints:
    """Indices of points about `spacing` apart on their surfaces.

    Points are picked and never averaged, so the faces of a door leaf stay apart. Points with different `sides`
    (0 to 7) do not compete.
    """
    keys = voxel_keys(points @ _OBLIQUE.astype(points.dtype), spacing * _OBLIQUE_CELL_PER_SPACING)
    return first_of_each(keys if sides is None else keys << 3 | sides)


def facing_sides(normals: Floats) -> Ints:
    """(n,) the axis nearest to each normal: 0 to 5 for +x, -x, +y, -y, +z, -z."""
    x, y, z = normals.T
    ax, ay, az = np.abs(x), np.abs(y), np.abs(z)
    return np.asarray(np.where(az >= np.maximum(ax, ay), 4 + (z < 0), np.where(ay >= ax, 2 + (y < 0), x < 0)))


def spread(count: int, most: int) -> Ints:
    """At most `most` indices below `count`, in order: one at a seeded place in each equal stretch."""
    if count <= most:
        return np.arange(count)
    edges = np.arange(most + 1) * count // most
    return np.asarray(edges[:-1] + np.random.default_rng(0).random(most) * np.diff(edges), np.int64)
