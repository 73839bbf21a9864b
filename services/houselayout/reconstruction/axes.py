"""The directions that a building's surfaces face."""

from dataclasses import dataclass

import numpy as np

from houselayout.geometry.arrays import Floats
from houselayout.geometry.transforms import frame_about, unit
from houselayout.geometry.voxels import spread
from houselayout.reconstruction.samples import Samples

ALIGNED_COSINE = np.cos(np.radians(10))
PATCHES = 160
PATCH_RADIUS_IN_SPACINGS = 60
MIN_PATCH_POINTS = 20
MIN_PATCHES = 6


@dataclass(frozen=True)
class Patches:
    """Planes through a few square metres of surface each."""

    normals: Floats  # (p, 3)
    weights: Floats  # (p,) the inverse of each normal's variance
    roughness: float  # of the usual one; unlike a sample's noise, this includes a wall's slow waves


def dominant_axes(normals: Floats) -> Floats:
    """(3, 3) a rotation whose rows are the square frame that most normals lie along, to about a degree."""
    normals = normals[spread(len(normals), 6000)].astype(np.float64)
    candidates = normals[spread(len(normals), 150)]
    first = candidates[np.argmax((np.abs(candidates @ normals.T) > ALIGNED_COSINE).sum(axis=1))]
    axes = turned_to_walls(_settled(first, normals), normals, np.radians(5))
    left, _, right = np.linalg.svd([_settled(axis, normals) * (1 + _aligned(axis, normals).sum()) for axis in axes])
    return np.asarray(left @ right)


def aligned_share(normals: Floats, axes: Floats) -> float:
    return float((np.abs(normals[spread(len(normals), 20_000)] @ axes.T).max(axis=1) > ALIGNED_COSINE).mean())


def level_frame(samples: Samples, patches: Patches, up: Floats) -> Floats:
    """A rotation that takes `up`, made exact, to Z, and the main walls to X and Y by the least turn.

    Single normals are good to a few degrees. Planes through metres of surface are good to a hundredth.
    """
    normals, weights = patches.normals, patches.weights
    if len(normals) < MIN_PATCHES:
        return turned_to_walls(up, samples.normals[spread(len(samples.normals), 20_000)], np.radians(3))
    for width in np.radians([3, 1.5, 0.7]):
        up = _levelled(up, normals, weights, width)
    return turned_to_walls(up, normals, np.radians(1))


def turned_to_walls(up: Floats, normals: Floats, width: float) -> Floats:
    """A rotation whose last row is `up`, with most of the upright normals along its other two."""
    frame = frame_about(up)
    x, y, z = frame @ normals.T
    phases = np.exp(4j * np.arctan2(y, x)[np.abs(z) < 0.2])  # a quarter turn makes no difference
    if not len(phases):
        return frame
    trials = np.exp(1j * np.radians(np.arange(0, 360, 2)))
    sharpness = 1 / (4 * width) ** 2
    best = trials[np.argmax([np.exp(sharpness * ((phases / trial).real - 1)).sum() for trial in trials])]
    for _ in range(4):
        best = np.exp(1j * np.angle(np.exp(sharpness * ((phases / best).real - 1)) @ phases))
    cos, sin = np.cos(np.angle(best) / 4), np.sin(np.angle(best) / 4)
    return np.asarray(np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) @ frame)


def _aligned(axis: Floats, normals: Floats) -> Floats:
    return np.asarray(np.abs(normals @ axis) > ALIGNED_COSINE, float)


def _settled(axis: Floats, normals: Floats) -> Floats:
    for _ in range(4):
        axis = unit(axis + (_aligned(axis, normals) * np.sign(normals @ axis)) @ normals)
    return axis


def flat_patches(samples: Samples) -> Patches:
    some = spread(len(samples.points), 40_000)
    points = (samples.points[some] - samples.points[0]).astype(np.float32)
    directions = samples.normals[some].astype(np.float32)
    squares = (points**2).sum(axis=1)
    radius = samples.spacing * max(PATCH_RADIUS_IN_SPACINGS, 8 * np.sqrt(len(samples.points) / len(some)))
    planes = []
    for seed in spread(len(points), PATCHES):
        near = np.flatnonzero(squares - 2 * (points @ points[seed]) < radius**2 - squares[seed])
        cosines = directions[near] @ directions[seed]
        alike = near[np.abs(cosines) > 0.95]
        normal = unit(np.sign(cosines[np.abs(cosines) > 0.95]) @ directions[alike])
        if plane := _plane_through(points[alike] - points[seed], normal, samples.spacing + 2 * samples.noise):
            planes.append(plane)
    rows = np.array(planes).reshape(-1, 5)
    return Patches(rows[:, :3], rows[:, 3], float(np.median(rows[:, 4])) if planes else 0.0)


def _plane_through(offsets: Floats, normal: Floats, tolerance: float) -> tuple[float, ...] | None:
    """The normal, its weight and the roughness."""
    centre = np.zeros(3)
    for _ in range(3):
        inliers = offsets[np.abs((offsets - centre) @ normal) <= tolerance]
        if len(inliers) < MIN_PATCH_POINTS:
            return None
        centre = inliers.mean(axis=0, dtype=np.float64)
        scatter, vectors = np.linalg.eigh((inliers - centre).T @ (inliers - centre))
        normal = vectors[:, 0]
        variance = max(scatter[0] / len(inliers), (tolerance / 100) ** 2)
        tolerance = min(tolerance, 2.5 * np.sqrt(variance))
    # No real floor is truer than about a fiftieth of a degree, however many points it has.
    return *normal, 1 / (variance / max(scatter[1], 1e-30) + np.radians(0.02) ** 2), np.sqrt(variance)


def _levelled(up: Floats, normals: Floats, weights: Floats, width: float) -> Floats:
    """The direction along which floors face and across which walls do, heeding patches within about `width`."""
    frame = frame_about(up)
    x, y, z = frame @ normals.T
    level, upright = np.abs(z) > 0.9, np.abs(z) < 0.3
    rows = np.concatenate([np.repeat(np.eye(2), level.sum(), axis=0), np.stack([x, y], axis=1)[upright]])
    wanted = np.concatenate([x[level] / z[level], y[level] / z[level], -z[upright]])
    trust = np.concatenate([weights[level], weights[level], weights[upright]])
    tilt = np.zeros(2)
    for _ in range(6):
        errors = rows @ tilt - wanted
        robust = trust / np.sqrt(1 + trust * errors**2) * np.exp(-0.5 * (errors / width) ** 2)
        tilt = np.linalg.solve((rows.T * robust) @ rows + np.eye(2), (rows.T * robust) @ wanted)
    return unit(np.r_[tilt, 1.0] @ frame)
