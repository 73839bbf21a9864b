"""Which pictures get a depth map, and which others each is matched with and checked against."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.transforms import transform_points, unit
from houselayout.reconstruction.poses.posed import Posed
from houselayout.reconstruction.stereo.eyes import projection_of

SOURCES = 5
WITNESSES = 8
MIN_POINTS = 12
CLOSE_SHARE = 0.1  # of a shot's points, that a close partner shares
LOOSE_TIE = 0.25
BEST_ANGLE_RAD = np.radians(6)
MIN_WORTH = 0.03  # of a source: 1 sees all from the best angle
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
    count, seen = len(posed.shots), posed.seen
    poses = np.array([shot.camera.pose for shot in posed.shots])
    projections = np.array([projection_of(shot.camera) for shot in posed.shots])
    saw = sparse.csr_array((np.ones(len(seen)), (seen.picture, seen.point)), (count, len(posed.points)))
    shared = saw @ saw.T
    related = (shared @ shared).tolil().rows  # by way of shared points, so never through a wall
    chosen: dict[int, tuple[list[int], float, Ints, Floats]] = {}
    for shot, rows in enumerate(seen.rows_by_picture(count)):
        local = transform_points(projections[shot], posed.points[seen.point[rows]])
        local = local[local[:, 2] > 0]
        if len(local) < MIN_POINTS:
            continue
        usual = float(np.median(local[:, 2]))
        if count > MAX_ALL_USED and _repeats(poses[shot], poses[list(chosen)], usual):
            continue
        others = np.array(related[shot])
        probes = transform_points(np.linalg.inv(projections[shot]), _probes(local))
        worth = _worth(probes, poses[shot, :3, 3], poses[others], projections[others])
        # Shots that share points agree best in their poses and their light.
        ties = np.clip(shared[[shot]].toarray()[0, others] / (CLOSE_SHARE * len(local)), LOOSE_TIE, 1)[:, None]
        if sources := _covering(worth * ties, others, SOURCES):
            nearest = min(1.3 / float(np.percentile(local[:, 2], 2)), MAX_NEARNESS_RATIO / float(usual))
            chosen[shot] = (sources, nearest, others, np.sqrt(worth * ties))
    return [
        Partners(shot, sources, _covering(worth * np.isin(others, list(chosen))[:, None], others, WITNESSES), nearest)
        for shot, (sources, nearest, others, worth) in chosen.items()
    ]


def _probes(local: Floats) -> Floats:
    """A grid over the whole picture, each node at the depth of the points nearest to it."""
    grid = np.mgrid[-0.87:0.88:0.25, -0.87:0.88:0.25].reshape(2, -1).T
    nearest = KDTree(local[:, :2] / local[:, 2:]).query(grid, 3)[1]
    return np.asarray(np.column_stack([grid, np.ones(len(grid))]) * np.median(local[nearest, 2], axis=1)[:, None])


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
    return np.asarray(inside * np.minimum(angle**1.5, 1 / np.maximum(angle, 1)) * np.minimum(zoom, 1 / zoom) ** 2)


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
