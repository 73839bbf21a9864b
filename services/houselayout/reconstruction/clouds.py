"""From a point cloud to even samples with normals."""

import numpy as np

from houselayout.geometry.arrays import Floats, Ints, Mask
from houselayout.geometry.neighbours import nearest_neighbours
from houselayout.geometry.normals import local_planes, sharp_normals
from houselayout.geometry.voxels import sorted_groups, spread, thin, voxel_keys
from houselayout.reconstruction.samples import (
    MAX_POINTS,
    MIN_NOISE_M,
    SPACING_M,
    Samples,
    measure_grain,
    sightlines_to,
)

PATCH_SIZE_M = 0.3
NEIGHBOURS = 16
MIN_NEIGHBOURS = 6
RADIUS_IN_SPACINGS = 2.2
WIDENINGS = 2  # times that the radius is doubled for sparse parts; a point with no company by then is a stray
MAX_NOISE_IN_SPACINGS = 0.25  # above this a wall is a thick layer, and is pressed flat first
MAX_HIDDEN_SHARE = 0.15  # of a station's points
MAX_USUAL_RANGE_M = 40.0


def sample_cloud(points: Floats, viewpoints: Floats | None = None, seen_from: Ints | None = None) -> Samples:
    """`points` are (n, 3) float32 in metres, near the origin."""
    grain = measure_grain(points, PATCH_SIZE_M)
    spacing = max(SPACING_M, 2 * grain.noise) if grain.noise < PATCH_SIZE_M / 6 else SPACING_M
    kept: Ints = np.arange(len(points))
    if grain.finest < 0.7 * spacing or len(points) > MAX_POINTS:
        while len(kept := thin(points, spacing)) > MAX_POINTS:
            spacing *= 1.2
        points = points[kept]
        grain = measure_grain(points, PATCH_SIZE_M)
    noise = max(grain.noise, MIN_NOISE_M)
    if noise > MAX_NOISE_IN_SPACINGS * max(spacing, grain.spacing):
        points = _pressed_flat(points, max(spacing, grain.spacing), noise)
        again = thin(points, spacing)
        points, kept = points[again], kept[again]
        grain = measure_grain(points, PATCH_SIZE_M)
    normals, has_company = estimate_normals(points, grain.spacing, grain.noise)
    points, normals, kept = points[has_company], normals[has_company], kept[has_company]
    if viewpoints is None or seen_from is None or not _are_stations(points, viewpoints, seen_from[kept]):
        return Samples(points, normals, False, grain.spacing, noise)
    toward = np.einsum("ij,ij->i", viewpoints[seen_from[kept]] - points, normals)
    normals[toward < 0] *= -1
    return Samples(points, normals, True, grain.spacing, noise, sightlines_to(points, viewpoints, seen_from[kept]))


def estimate_normals(points: Floats, spacing: float, noise: float) -> tuple[Floats, Mask]:
    """Normals of either sign, and which points had the neighbours to give one. Sparse parts look further."""
    normals = np.zeros((len(points), 3), np.float32)
    found = np.zeros(len(points), bool)
    rows = np.arange(len(points))
    for _ in range(WIDENINGS + 1):
        neighbours = nearest_neighbours(points, NEIGHBOURS, RADIUS_IN_SPACINGS * spacing)
        planes = local_planes(points, neighbours, max(0.3 * spacing, 3 * noise))
        wanted = ~found[rows]
        normals[rows[wanted]] = sharp_normals(points, neighbours, planes)[wanted]
        found[rows] |= neighbours[:, MIN_NEIGHBOURS - 1] >= 0
        # The next round needs only the sparse points, and those beside them.
        nearby = neighbours[:, MIN_NEIGHBOURS + 3] < 0
        beside = neighbours[~found[rows]]
        nearby[beside[beside >= 0]] = True
        points, rows, spacing = points[nearby], rows[nearby], 2 * spacing
        if found.all():
            break
    return normals, found


def _pressed_flat(points: Floats, spacing: float, noise: float) -> Floats:
    for _ in range(2):
        planes = local_planes(points, nearest_neighbours(points, 40, max(3 * spacing, 5 * noise)), 5 * noise)
        points = points - planes[:, :3] * planes[:, 3:4]
    return points


def _are_stations(points: Floats, viewpoints: Floats, seen_from: Ints) -> bool:
    """A merged or handheld scan names a position too, but from there most of its points hide behind others."""
    some = spread(len(points), 500_000)
    rays = points[some] - viewpoints[seen_from[some]]
    ranges = np.linalg.norm(rays, axis=1) + 1e-6
    angle = np.sqrt(4 * np.pi * 8 * len(viewpoints) / len(some))  # so that a few rays share each direction
    directions = rays / ranges[:, None]
    directions[:, 0] += 4 * seen_from[some]
    order, starts = sorted_groups(voxel_keys(directions, min(angle, 0.08)))
    nearest = np.repeat(np.minimum.reduceat(ranges[order], starts), np.diff(np.r_[starts, len(order)]))
    hidden = ranges[order] > 1.3 * nearest + 0.2
    return bool(hidden.mean() < MAX_HIDDEN_SHARE and np.median(ranges) < MAX_USUAL_RANGE_M)
