"""Fuses posed depth maps into one thin layer of points.

Pixels are summed in columns that stand on the surface: one sample wide, and along the building's axis nearest to
their normal. A run of filled cells in a column is one surface, and its weighted mean takes out the noise. The two
faces of a wall look opposite ways, so they never share a column however thin the wall is.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from houselayout.geometry.arrays import Floats, Ints, Mask
from houselayout.geometry.neighbours import nearest_neighbours
from houselayout.geometry.normals import alike_neighbours, local_planes, neighbourhood_sums
from houselayout.geometry.threads import in_threads
from houselayout.geometry.transforms import affine, transform_points, transform_poses, unit
from houselayout.geometry.voxels import COLUMN_AXES, facing_sides, sorted_groups, spread, voxel_keys
from houselayout.model.progress import Progress
from houselayout.model.rejections import no_room
from houselayout.model.views import DepthView
from houselayout.reconstruction.axes import dominant_axes
from houselayout.reconstruction.rgbd.pixels import PHONE_NOISE, DepthPixels, trusted_pixels
from houselayout.reconstruction.samples import (
    MIN_NOISE_M,
    SPACING_M,
    Samples,
    measure_grain,
    sightlines_to,
)

USUAL_DEPTH_M = 2.5
MIN_ERROR_M = 0.008  # poses are no better than this, however near the surface
MIN_PIXEL_GAP_IN_SPACINGS = 0.43  # of a near surface, only so many pixels are used
MIN_VIEWS = 2
MIN_NEIGHBOURS = 5
MIN_POINTS = 200
BATCH_VIEWS = 64


@dataclass(frozen=True)
class _Cells:
    keys: Ints  # column, then the place along it
    sums: Floats  # (n, 8) weighted position, weighted normal, weight, and number of views
    witnesses: Ints  # a random number above the index of a view that saw the cell

    def merged(self, order: Ints, starts: Ints) -> "_Cells":
        sums = np.add.reduceat(np.take(self.sums, order, axis=0), starts, axis=0)
        return _Cells(self.keys[order[starts]], sums, np.maximum.reduceat(self.witnesses[order], starts))


@dataclass(frozen=True)
class _Grid:
    spacing: float  # m, across a column
    step: float  # m, along it
    relative_noise: float
    max_depth: float  # m
    metres_per_unit: float


def fuse(
    views: Sequence[DepthView],
    progress: Progress,
    *,
    metres_per_unit: float = 1.0,
    relative_noise: float = PHONE_NOISE,
    max_depth_m: float = 5.0,
) -> Samples:
    """In the poses' own frame and unit. `relative_noise` is a depth's standard deviation over the depth."""
    usual_error = relative_noise * USUAL_DEPTH_M
    grid = _Grid(
        max(SPACING_M, 0.6 * usual_error), max(0.025, usual_error), relative_noise, max_depth_m, metres_per_unit
    )
    poses = np.array([view.camera.pose for view in views])
    axes = _building_axes(views, grid) * metres_per_unit
    grid_from_world = affine(axes, -axes @ np.median(poses[:, :3, 3], axis=0))
    poses = transform_poses(grid_from_world, poses)
    batches: list[_Cells] = []
    for start in range(0, len(views), BATCH_VIEWS):
        progress("fusing depth", 0.9 * start / len(views))
        batch = range(start, min(start + BATCH_VIEWS, len(views)))
        batches.append(_summed(list(in_threads(lambda i: _cells_of(views[i], poses[i], i, grid), batch))))
        if sum(len(cells.keys) for cells in batches[1:]) > max(4_000_000, len(batches[0].keys)):
            batches = [_summed(batches)]
    points, normals, seen_from = _surface(_summed(batches), grid)
    world_from_grid = np.linalg.inv(grid_from_world)
    noise = max(measure_grain(points, 20 * grid.spacing).noise, MIN_NOISE_M)
    points = transform_points(world_from_grid, points.astype(np.float64))
    centres = np.array([view.camera.pose[:3, 3] for view in views])
    return Samples(
        points,
        normals @ unit(axes).astype(np.float32),
        True,
        grid.spacing / metres_per_unit,
        noise / metres_per_unit,
        sightlines_to(points, centres, seen_from),
    )


def _pixels(view: DepthView, grid: _Grid) -> DepthPixels:
    depth = view.read_depth() * np.float32(grid.metres_per_unit)
    return trusted_pixels(depth * (depth <= grid.max_depth), view.camera.intrinsics, grid.relative_noise)


def _building_axes(views: Sequence[DepthView], grid: _Grid) -> Floats:
    normals = []
    for view in (views[index] for index in spread(len(views), 24)):
        pixels = _pixels(view, grid)
        normals.append(pixels.at(pixels.depth > 0)[1][::20] @ view.camera.pose[:3, :3].T)
    return dominant_axes(np.concatenate([np.eye(3), *normals]))


def _cells_of(view: DepthView, pose: Floats, index: int, grid: _Grid) -> _Cells:
    pixels = _pixels(view, grid)
    points, normals = pixels.at(_needed(pixels, grid))
    depth = points[:, 2]
    cosines = -np.einsum("ij,ij->i", points, normals) / np.sqrt(np.einsum("ij,ij->i", points, points))
    weights = (cosines * MIN_ERROR_M**2 / (MIN_ERROR_M**2 + (grid.relative_noise * depth) ** 2))[:, None]
    pose = pose.astype(np.float32)
    points, normals = transform_points(pose, points), normals @ pose[:3, :3].T
    sides = facing_sides(normals)
    in_column = np.take_along_axis(points, COLUMN_AXES[sides // 2], axis=1)
    keys = sides << 60 | voxel_keys(in_column, np.array([grid.spacing, grid.spacing, grid.step]))
    sums = np.concatenate([points * weights, normals * weights, weights, weights], axis=1)
    luck = np.random.default_rng(index).integers(1 << 30, size=len(keys))
    cells = _Cells(keys, sums, luck << 32 | index).merged(*sorted_groups(keys))
    cells.sums[:, 7] = 1
    return cells


def _needed(pixels: DepthPixels, grid: _Grid) -> Mask:
    """Every pixel of a far surface, and every second, fourth or eighth of a near one."""
    rows, columns = np.ogrid[: pixels.lens.height, : pixels.lens.width]
    both = (rows | columns | 8).astype(np.uint8)
    stride = both & -both
    far_enough = pixels.depth * stride > MIN_PIXEL_GAP_IN_SPACINGS * grid.spacing * pixels.lens.fx
    return np.asarray((pixels.depth > 0) & (far_enough | (stride == 8)))


def _summed(parts: list[_Cells]) -> _Cells:
    keys, sums, witnesses = (np.concatenate(arrays) for arrays in zip(*(vars(p).values() for p in parts), strict=True))
    return _Cells(keys, sums, witnesses).merged(*sorted_groups(keys))


def _surface(cells: _Cells, grid: _Grid) -> tuple[Floats, Floats, Ints]:
    """Points, normals, and a view that saw each."""
    weights, follows = cells.sums[:, 6], np.diff(cells.keys, prepend=-2) == 1
    # Two surfaces whose noise runs together are parted at the thin place between them.
    before, after = np.roll(weights, 1) * follows, np.roll(weights * follows, -1)
    starts = np.flatnonzero(~follows | (weights < 0.4 * np.minimum(before, after)))
    if len(starts) < MIN_POINTS:
        raise no_room("Its depth maps show almost no surface")
    layers = cells.merged(np.arange(len(weights)), starts)
    weights = layers.sums[:, 6]
    kept = ~_overshadowed(layers.keys, weights)
    points, normals = layers.sums[kept, :3] / weights[kept, None], unit(layers.sums[kept, 3:6])
    views, witnesses = layers.sums[kept, 7], layers.witnesses[kept]

    near = alike_neighbours(normals, nearest_neighbours(points, 20, 2.4 * grid.spacing))
    company = (near >= 0).sum(axis=1)
    kept = (company >= MIN_NEIGHBOURS) & ((views >= MIN_VIEWS) | (company >= 2 * MIN_NEIGHBOURS))
    normals = unit(neighbourhood_sums(normals, near))
    planes = local_planes(points, near, grid.step)
    points = points - normals * (planes[:, 3] * np.einsum("ij,ij->i", planes[:, :3], normals))[:, None]
    if kept.sum() < MIN_POINTS:
        raise no_room("Its depth maps show almost no surface")
    return points[kept], normals[kept], witnesses[kept] & 0xFFFFFFFF


def _overshadowed(keys: Ints, weights: Floats) -> Mask:
    """Faint layers just off a strong one in their column: the tails of its noise."""
    near = np.diff(keys, prepend=-100) <= 8
    return np.asarray(weights < 0.15 * np.maximum(np.roll(weights, 1) * near, np.roll(weights * near, -1)))
