"""Flat patches, grown through a grid of voxels."""

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.kernels.compiling import compiled


@compiled("void(f4[:,::1], i8[::1], i8, f8[::1])")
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


@compiled("i4[::1](f4[:,::1], f4[:,::1], i8[::1], i8[::1], i4[::1], i8[::1], i8[::1], f8[::1])")
def grow(
    points: Floats, normals: Floats, starts: Ints, keys: Ints, voxel_at: Ints, around: Ints, seeds: Ints, limits: Floats
) -> Ints:
    """Floods out from each seed voxel, taking the points on its plane. Twice: the first pass finds the plane.

    `limits` are a point's greatest distance, a patch's fewest points, whether normals are signed, and the least cosine.
    """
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
                    if abs(distance) < limits[0] and (cosine if limits[2] else abs(cosine)) > limits[3]:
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
