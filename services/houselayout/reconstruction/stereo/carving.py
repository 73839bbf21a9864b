"""Removes the fused points that other views saw through, and measures how well the rest agree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from houselayout.geometry.arrays import Floats, Ints, Mask
from houselayout.geometry.threads import in_threads
from houselayout.geometry.voxels import spread, voxel_keys
from houselayout.model.scan import Sightlines
from houselayout.reconstruction.advice import no_parallax
from houselayout.reconstruction.fusion import MIN_POINTS
from houselayout.reconstruction.samples import Samples
from houselayout.reconstruction.stereo.agreement import DepthMap

SAME_SURFACE_M = 0.04
SAME_SURFACE_PER_M = 0.008  # more, for each metre from the camera
MIN_COSINE = 0.4
NEAR_M = 2.0  # a view counts less the farther beyond this it is
MAX_DISTANCE_M = 8.0
MAX_DENIAL = 0.35  # for each unit of support
MIN_SUPPORT = 0.6
SOUND_SUPPORT = 2.0
PATCHES = 150
PATCH_RADIUS_M = 0.8
PATCH_THICKNESS_M = 0.08
MIN_PATCH_SHARE = 0.4  # of a whole disc


@dataclass(frozen=True)
class Carved:
    samples: Samples
    contested: Floats  # for each view, the share of the well-supported surface in its sight that it saw through
    seen: list[Ints]  # for each view, some of the samples that it saw


def carve(samples: Samples, maps: Sequence[DepthMap], metres_per_unit: float) -> Carved:
    origin = samples.points.mean(0)
    points = ((samples.points - origin) * metres_per_unit).T.astype(np.float32, order="C")
    support, denial = np.zeros(len(samples.points)), np.zeros(len(samples.points))
    votes = []
    for rows, weights, agrees in in_threads(
        lambda view: _votes(points, samples.normals, view, origin, metres_per_unit), maps
    ):
        support[rows[agrees]] += weights[agrees]
        denial[rows[~agrees]] += weights[~agrees]
        some = spread(len(rows), 2000)
        votes.append((rows[some], agrees[some]))
    kept = (support > MIN_SUPPORT) & (denial < MAX_DENIAL * support)
    if kept.sum() < MIN_POINTS:
        raise no_parallax()
    sound = support > SOUND_SUPPORT
    contested = np.array([(~agrees & sound[rows]).sum() / (sound[rows].sum() + 100) for rows, agrees in votes])
    renumbered = np.cumsum(kept) - 1
    seen: list[Ints] = [renumbered[rows[agrees & kept[rows]]] for rows, agrees in votes]
    lines = samples.sightlines
    if lines is not None:
        ends, spots = (voxel_keys(each - origin, samples.spacing / 4) for each in (lines.ends, samples.points[kept]))
        still = np.isin(ends, spots)
        lines = Sightlines(lines.origins[still], lines.ends[still])
    noise = _scatter(points.T[kept], samples.normals[kept], samples.spacing * metres_per_unit) / metres_per_unit
    left = replace(samples, points=samples.points[kept], normals=samples.normals[kept], sightlines=lines)
    return Carved(replace(left, noise=max(noise, samples.noise / 2)), contested, seen)


def _votes(
    points: Floats, normals: Floats, view: DepthMap, origin: Floats, metres_per_unit: float
) -> tuple[Ints, Floats, Mask]:
    """The (3, n) points that the view saw, or saw through; how much its word counts; and which it saw."""
    matrix, (height, width) = view.projection[:3, :3].astype(np.float32), view.depth.shape
    centre = ((np.linalg.inv(view.projection)[:3, 3] - origin) * metres_per_unit).astype(np.float32)
    x, y, z = matrix @ points - (matrix @ centre)[:, None]
    rows = np.flatnonzero((np.abs(x) < z) & (np.abs(y) < z) & (z < MAX_DISTANCE_M))
    x, y, z = x[rows], y[rows], z[rows]
    pixel = tuple(np.minimum(((v / z + 1) * (n / 2)).astype(int), n - 1) for v, n in ((y, height), (x, width)))
    depth = view.depth * np.float32(metres_per_unit)
    # Thin things are not denied by a ray that only just misses them.
    least = cv2.erode(np.where(depth > 0, depth, np.float32(np.inf)), np.ones((3, 3), np.uint8))[pixel]
    facing = -np.einsum("in,ni->n", points[:, rows] - centre[:, None], normals[rows]) / z
    tolerance = (SAME_SURFACE_M + SAME_SURFACE_PER_M * z) / np.maximum(np.abs(facing), MIN_COSINE)
    agrees = (np.abs(depth[pixel] - z) < tolerance) & (facing > 0)
    votes = agrees | ((depth[pixel] > 0) & (least - z > 1.5 * tolerance))
    return rows[votes], np.minimum(NEAR_M / z[votes], 1) ** 2, agrees[votes]


def _scatter(points: Floats, normals: Floats, spacing: float) -> float:
    """About planes as large as a piece of wall. Fusion makes small patches look far flatter than they are."""
    some = spread(len(points), 100_000)
    enough = MIN_PATCH_SHARE * np.pi * (PATCH_RADIUS_M / spacing) ** 2 * len(some) / max(len(points), 1)
    points, normals, scatters = points[some], normals[some], []
    for seed in spread(len(points), PATCHES):
        offsets = points[normals @ normals[seed] > 0.9] - points[seed]
        offsets = offsets[
            ((offsets**2).sum(1) < PATCH_RADIUS_M**2) & (np.abs(offsets @ normals[seed]) < PATCH_THICKNESS_M)
        ]
        if len(offsets) > max(enough, 10):
            scatters.append(np.sqrt(abs(np.linalg.eigvalsh(np.cov(offsets.T))[0])))
    return float(np.percentile(scatters, 60)) if scatters else PATCH_THICKNESS_M / 3
