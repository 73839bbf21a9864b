"""Superpoints: connected, flat patches of the scan, grown from its flattest spots."""

import numba
import numpy as np

from houselayout.geometry.arrays import Floats, Ints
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
        low, high = patch.points.min(axis=0) - BOW_REACH_M, patch.points.max(axis=0) + BOW_REACH_M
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
    points, normals, keys = scan.points[order], scan.normals[order].astype(np.float32), keys[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    counts = np.diff(starts, append=len(keys))
    middles = starts + counts // 2
    agreement = np.abs(np.einsum("ij,ij->i", normals, np.repeat(normals[middles], counts, axis=0)))
    flatness = np.add.reduceat(agreement, starts) / counts
    seeds = np.argsort(-(flatness - 0.1 / counts), kind="stable")
    voxel_at = np.zeros(grid.size, np.int32)
    voxel_at[keys[starts]] = np.arange(1, len(starts) + 1)
    limits = np.array([plane_tolerance(scan.noise), max(MIN_AREA_M2 / scan.spacing**2, 8), scan.oriented], float)
    grown = _grow(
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


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _grow(
    points: Floats, normals: Floats, starts: Ints, keys: Ints, voxel_at: Ints, around: Ints, seeds: Ints, limits: Floats
) -> Ints:
    """Floods out from each seed voxel, taking the points on its plane. Twice: the first pass finds the plane."""
    owner = np.full(len(points), -1, np.int32)
    visited = np.full(len(keys), -1, np.int32)
    tried = np.zeros(len(points), np.bool_)
    queue, taken = np.empty(len(keys), np.int64), np.empty(len(points), np.int64)
    plane, count = np.empty(6), 0
    for s in range(len(seeds)):
        first = (starts[seeds[s]] + starts[seeds[s] + 1]) // 2
        if owner[first] >= 0 or tried[first]:
            continue
        for axis in range(3):
            plane[axis], plane[3 + axis] = points[first, axis], normals[first, axis]
        size = 0
        for visit in range(2 * s, 2 * s + 2):
            for k in range(size):
                owner[taken[k]] = -1
            queue[0], visited[seeds[s]] = seeds[s], visit
            head, tail, refit_at, size = 0, 1, max(16, 2 * size), 0
            while head < tail:
                voxel, before = queue[head], size
                head += 1
                for p in range(starts[voxel], starts[voxel + 1]):
                    if owner[p] >= 0:
                        continue
                    distance = cosine = 0.0
                    for axis in range(3):
                        distance += (points[p, axis] - plane[axis]) * plane[3 + axis]
                        cosine += normals[p, axis] * plane[3 + axis]
                    if abs(distance) < limits[0] and (cosine if limits[2] else abs(cosine)) > NORMAL_COSINE:
                        owner[p], taken[size], tried[p] = count, p, True
                        size += 1
                if size == before and head > 1:
                    continue
                for offset in around:
                    other = voxel_at[keys[voxel] + offset] - 1
                    if other >= 0 and visited[other] != visit:
                        visited[other], queue[tail] = visit, other
                        tail += 1
                if size >= refit_at:
                    _refit(points, taken, size, plane)
                    refit_at = size * 3 // 2
            if size < limits[1]:
                break
            _refit(points, taken, size, plane)
        if size >= limits[1]:
            count += 1
        else:
            for k in range(size):
                owner[taken[k]] = -1
    return owner


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _refit(points: Floats, taken: Ints, size: int, plane: Floats) -> None:
    """Moves the plane (centre, normal) to fit the points, by one inverse iteration from the normal that it has."""
    step = size // 4000 + 1
    mean, spread, used = np.zeros(3), np.zeros((3, 3)), 0
    for k in range(0, size, step):
        used += 1
        for i in range(3):
            along = points[taken[k], i] - plane[i]
            mean[i] += along
            for j in range(3):
                spread[i, j] += along * (points[taken[k], j] - plane[j])
    for i in range(3):
        for j in range(3):
            # The diagonal term keeps a thin strip's plane from turning about the strip.
            spread[i, j] = spread[i, j] / used - mean[i] * mean[j] / used**2 + (1e-4 if i == j else 0.0)
    length, normal = 0.0, np.zeros(3)
    for i in range(3):
        for j in range(3):
            a, b, c, d = (i + 1) % 3, (i + 2) % 3, (j + 1) % 3, (j + 2) % 3
            normal[i] += (spread[a, c] * spread[b, d] - spread[a, d] * spread[b, c]) * plane[3 + j]
        length += normal[i] ** 2
    for i in range(3):
        plane[i] += mean[i] / used
        plane[3 + i] = normal[i] / np.sqrt(length)
