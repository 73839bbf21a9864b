"""Superpoints: connected, flat patches of the scan, grown from its flattest spots."""

import numpy as np

from houselayout.geometry.arrays import Ints, extent
from houselayout.geometry.kernels.growing import grow
from houselayout.model.scan import Scan
from houselayout.skeleton.grid import Grid
from houselayout.skeleton.patches import Patch

MIN_TOLERANCE_M = 0.012
NOISE_SIGMAS = 3.0
NORMAL_COSINE = 0.87  # 30 degrees
SEED_FLATNESS = 0.9  # the mean cosine between the normals in a seed's voxel
MIN_AREA_M2 = 0.025
ROUGHNESS_PATCHES = 12
MAX_BOW_M = 0.06
BOW_REACH_M = 1.0


def plane_tolerance(noise: float) -> float:
    """How far a point may lie from its patch's plane, m."""
    return max(MIN_TOLERANCE_M, NOISE_SIGMAS * noise)


def roughness(scan: Scan, patches: list[Patch]) -> float:
    """How far the largest surfaces stray from their planes, m. A smooth scan may still bow, or drift."""
    step = len(scan.points) // 100_000 + 1
    points, normals, spreads = scan.points[::step], scan.normals[::step], []
    for patch in sorted(patches, key=lambda p: -p.area)[:ROUGHNESS_PATCHES]:
        low, high = extent(patch.points) + np.array([[-BOW_REACH_M], [BOW_REACH_M]], np.float32)
        near = np.flatnonzero(np.abs(patch.plane.distance(points)) < max(MAX_BOW_M, 4 * scan.noise))
        near = near[((points[near] > low) & (points[near] < high)).all(axis=1)]
        near = near[np.abs(normals[near] @ patch.plane.normal) > NORMAL_COSINE]
        if len(near):
            spreads.append(np.quantile(np.abs(patch.plane.distance(points[near])), 0.8) / 1.28)
    return float(np.median(spreads)) if spreads else scan.noise


def find_superpoints(scan: Scan, grid: Grid) -> Ints:
    """Each point's superpoint, or -1 where it lies on nothing flat."""
    keys = grid.keys(scan.points)
    order = np.argsort(keys, kind="stable")
    points, normals = (
        np.take(rows, order, axis=0).astype(np.float32, copy=False) for rows in (scan.points, scan.normals)
    )
    keys = keys[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    counts = np.diff(starts, append=len(keys))
    middles = starts + counts // 2
    agreement = np.abs(np.einsum("ij,ij->i", normals, np.repeat(normals[middles], counts, axis=0)))
    flatness = np.add.reduceat(agreement, starts) / counts
    seeds = np.argsort(-(flatness - 0.1 / counts), kind="stable")
    voxel_at = np.zeros(grid.size, np.int32)
    voxel_at[keys[starts]] = np.arange(1, len(starts) + 1)
    limits = np.array(
        [plane_tolerance(scan.noise), max(MIN_AREA_M2 / scan.spacing**2, 8), scan.oriented, NORMAL_COSINE]
    )
    grown = grow(
        points,
        normals,
        np.append(starts, len(keys)),
        keys[starts],
        voxel_at,
        grid.neighbour_offsets(),
        seeds[flatness[seeds] > SEED_FLATNESS],
        limits,
    )
    superpoints = np.empty(len(keys), np.int32)
    superpoints[order] = grown
    return superpoints
