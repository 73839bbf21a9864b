"""Stereo's error grows with distance. Where a place was seen from near, far views would only add ghost layers."""

from collections.abc import Sequence

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.transforms import transform_points
from houselayout.geometry.voxels import voxel_keys
from houselayout.reconstruction.stereo.agreement import DepthMap

CELL_M = 0.4
MAX_DISTANCE_RATIO = 1.7  # to the nearest view of the same cell
SURE_DISTANCE_M = 3.0
MIN_CELL_SHARE = 0.3  # of a cell's face, that a view must fill to overrule others
STRIDE_PX = 3


def nearest_views_only(maps: Sequence[DepthMap], metres_per_unit: float) -> list[DepthMap]:
    cell = CELL_M / metres_per_unit
    origin = np.linalg.inv(maps[0].projection)[:3, 3]
    filled = [_filled_cells(view, origin, cell) for view in maps]
    keys, distances = (np.concatenate(each) for each in zip(*filled, strict=True))
    if not len(keys):
        return list(maps)
    order = np.argsort(distances)
    keys, first = np.unique(keys[order], return_index=True)
    nearest = distances[order[first]]
    kept = []
    for view in maps:
        own = _cells(view, view.depth, origin, cell)
        slot = np.minimum(np.searchsorted(keys, own), len(keys) - 1)
        limit = np.maximum(MAX_DISTANCE_RATIO * nearest[slot], SURE_DISTANCE_M / metres_per_unit)
        kept.append(DepthMap(view.depth * ((keys[slot] != own) | (view.depth < limit)), view.projection))
    return kept


def _cells(view: DepthMap, depth: Floats, origin: Floats, cell: float) -> Ints:
    y, x = np.meshgrid(*((2 * np.arange(n, dtype=np.float32) + 1) / n - 1 for n in depth.shape), indexing="ij")
    matrix = np.linalg.inv(view.projection)
    matrix[:3, 3] -= origin
    points = transform_points(matrix.astype(np.float32), np.dstack([x * depth, y * depth, depth]).reshape(-1, 3))
    return voxel_keys(points, cell).reshape(depth.shape)


def _filled_cells(view: DepthMap, origin: Floats, cell: float) -> tuple[Ints, Floats]:
    """The cells of which the view saw a good part, and from how far."""
    depth = view.depth[1::STRIDE_PX, 1::STRIDE_PX]
    keys, slot = np.unique(_cells(view, depth, origin, cell)[depth > 0], return_inverse=True)
    pixel_area = 4 / depth.size / abs(np.linalg.det(view.projection))
    seen = depth[depth > 0]
    enough = np.bincount(slot, seen**2 * pixel_area) > MIN_CELL_SHARE * cell**2
    return keys[enough], (np.bincount(slot, seen) / np.bincount(slot))[enough]
