"""A triangle mesh from oriented points, in a fraction of a second: a small square for each patch, joined at corners."""

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.voxels import COLUMN_AXES, facing_sides, voxel_keys

TILE_IN_SPACINGS = 2.0
MAX_TILES = 600_000  # a browser still shows this many smoothly

_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)


def tile_mesh(points: Floats, normals: Floats, spacing: float) -> tuple[Floats, Ints, Ints]:
    """Vertices, triangles that face the way the normals do, and for each vertex the point that it came from."""
    tile = spacing * max(TILE_IN_SPACINGS, float(np.sqrt(len(points) / MAX_TILES)))
    sides = facing_sides(normals)
    local = np.take_along_axis(points, COLUMN_AXES[sides // 2], axis=1)
    order, starts = _layers(sides, local, tile)
    seeds = np.minimum.reduceat(order, starts)
    sides, local = sides[seeds], local[seeds]
    tilts = np.take_along_axis(normals[seeds], COLUMN_AXES[sides // 2], axis=1)

    across = (np.floor(local[:, None, :2] * (1 / tile)) + _CORNERS) * tile
    along = local[:, 2:] - np.einsum("tcd,td->tc", across - local[:, None, :2], tilts[:, :2] / tilts[:, 2:])
    corners = np.concatenate([across, along[..., None]], axis=2).reshape(-1, 3)
    order, starts = _layers(np.repeat(sides, 4), corners + np.array([tile / 2, tile / 2, 0], np.float32), tile)
    counts = np.diff(np.r_[starts, len(order)])
    owners = np.minimum.reduceat(order, starts) // 4
    vertices = np.empty((len(starts), 3), np.float32)
    shared = np.add.reduceat(np.take(corners, order, axis=0), starts) / counts[:, None]
    np.put_along_axis(vertices, COLUMN_AXES[sides[owners] // 2], shared, axis=1)

    squares = np.empty((len(seeds), 4), np.int32)
    squares.ravel()[order] = np.repeat(np.arange(len(starts)), counts)
    squares[sides % 2 == 1] = squares[sides % 2 == 1, ::-1]
    return vertices, squares[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), seeds[owners]


def nearest_samples(vertices: Floats, points: Floats, spacing: float) -> Ints:
    """For each vertex, a point in the same cell of the finest grid that has one there."""
    nearest = np.zeros(len(vertices), np.int64)
    for cell in spacing * np.array([16, 4, 2, 1]):
        keys, wanted = voxel_keys(points, cell), voxel_keys(vertices, cell)
        order = np.argsort(keys)
        found = order[np.minimum(np.searchsorted(keys[order], wanted), len(keys) - 1)]
        nearest = np.where(keys[found] == wanted, found, nearest)
    return nearest


def _layers(sides: Ints, local: Floats, tile: float) -> tuple[Ints, Ints]:
    """As `sorted_groups`, for points in one column that face one way and have no gap between them."""
    keys = sides << 60 | voxel_keys(local, np.array([tile, tile, tile / 2]))
    order = np.argsort(keys)
    return order, np.flatnonzero(np.diff(keys[order], prepend=-2) > 1)
