"""Which pictures get a depth map, and which others each is matched with and checked against."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.transforms import unit
from houselayout.geometry.voxels import spread
from houselayout.reconstruction.poses.posed import Posed
from houselayout.reconstruction.stereo.eyes import projection_of

SOURCES = 4
WITNESSES = 8
MIN_POINTS = 12
SAMPLED_POINTS = 64
BEST_ANGLE_RAD = np.radians(8)
MIN_WORTH = 0.08  # of a source: 1 sees all from the best angle
MAX_ALL_USED = 250  # shots; of more, those that repeat another get no depth map
SAME_PLACE = 0.1  # of the scene's depth
SAME_DIRECTION_COSINE = np.cos(np.radians(14))
MAX_NEARNESS_RATIO = 4.0  # to the scene's usual


@dataclass(frozen=True)
class Partners:
    shot: int
    sources: list[int]  # shots
    witnesses: list[int]  # shots that have depth maps too
    max_nearness: float


def choose_partners(posed: Posed) -> list[Partners]:
    count = len(posed.shots)
    poses = np.array([shot.camera.pose for shot in posed.shots])
    projections = np.array([projection_of(shot.camera) for shot in posed.shots])
    saw = sparse.csr_array(
        (np.ones(len(posed.seen)), (posed.seen.picture, posed.seen.point)), (count, len(posed.points))
    )
    shared = saw @ saw.T
    related = (shared @ shared).tolil().rows  # by way of shared points, so never through a wall
    chosen: dict[int, tuple[list[int], float, Ints, Floats]] = {}
    for shot, rows in enumerate(posed.seen.rows_by_picture(count)):
        points = posed.points[posed.seen.point[rows]]
        depths = (points - poses[shot, :3, 3]) @ poses[shot, :3, 2]
        points, depths = points[depths > 0], depths[depths > 0]
        if len(points) < MIN_POINTS or (
            count > MAX_ALL_USED and _repeats(poses[shot], poses[list(chosen)], np.median(depths))
        ):
            continue
        others = np.array(related[shot])
        worth = _worth(
            points[spread(len(points), SAMPLED_POINTS)], poses[shot, :3, 3], poses[others], projections[others]
        )
        if sources := _covering(worth, others, SOURCES):
            nearest = min(1.3 / np.percentile(depths, 2), MAX_NEARNESS_RATIO / np.median(depths))
            chosen[shot] = (sources, float(nearest), others, worth)
    return [
        Partners(
            shot, sources, _covering(np.sqrt(worth) * np.isin(others, list(chosen))[:, None], others, WITNESSES), near
        )
        for shot, (sources, near, others, worth) in chosen.items()
    ]


def _repeats(pose: Floats, earlier: Floats, depth: float) -> bool:
    near = np.linalg.norm(earlier[:, :3, 3] - pose[:3, 3], axis=1) < SAME_PLACE * depth
    return bool((near & (earlier[:, :3, 2] @ pose[:3, 2] > SAME_DIRECTION_COSINE)).any())


def _worth(points: Floats, centre: Floats, poses: Floats, projections: Floats) -> Floats:
    """(v, p) from 0 to 1: a small angle gives no depth, and after a large one a patch looks different."""
    local = points @ projections[:, :3, :3].transpose(0, 2, 1) + projections[:, None, :3, 3]
    inside = np.abs(local[..., :2]).max(2) < local[..., 2]
    here, there = points - centre, points - poses[:, None, :3, 3]
    angle = np.arccos(np.minimum((unit(here) * unit(there)).sum(2), 1)) / BEST_ANGLE_RAD
    zoom = np.linalg.norm(here, axis=1) / np.maximum(np.linalg.norm(there, axis=2), 1e-9)
    return np.asarray(inside * np.minimum(angle**2, 1 / np.maximum(angle, 1)) * np.minimum(zoom, 1 / zoom) ** 2)


def _covering(worth: Floats, shots: Ints, most: int) -> list[int]:
    """The best shots, with less weight on the points that earlier ones already see."""
    chosen: list[int] = []
    covered = np.zeros(worth.shape[1])
    for _ in range(most):
        gains = (worth / (1 + covered) ** 2).mean(1) * (worth.mean(1) > MIN_WORTH)
        gains[chosen] = 0
        if gains.max() <= 0:
            break
        chosen.append(int(gains.argmax()))
        covered += worth[chosen[-1]]
    return [int(shots[row]) for row in chosen]
