"""How a capture falls short of the building."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from houselayout.geometry.arrays import Floats, Mask
from houselayout.geometry.transforms import affine, rotation_from_vector, transform_points
from houselayout.simulation.building import Building
from houselayout.simulation.walking import distances_along

HOLE_RADIUS_M = (0.25, 0.7)
DRIFT_LEVER_M = 15.0  # a metre of drift comes with the turn that moves a point this far away by a metre
Y_UP_FROM_Z_UP = rotation_from_vector(np.array([-np.pi / 2, 0, 0]))


@dataclass(frozen=True)
class Faults:
    noise: float = 1.0  # a multiple of the sensor's usual noise
    holes: int = 0  # patches for each room that give no reading
    drift: float = 0.0  # error of the last pose, as a share of the distance walked
    moved: bool = True  # whether the capture has an arbitrary heading and origin

    def placement(self, rng: Generator, y_up: bool = False) -> Floats:
        """(4, 4) from the truth's coordinates to the capture's."""
        if not self.moved:
            return np.eye(4)
        turn = rotation_from_vector(np.array([0, 0, rng.uniform(-np.pi, np.pi)]))
        return affine(Y_UP_FROM_Z_UP @ turn if y_up else turn, rng.uniform(-10, 10, 3))

    def drifted(self, poses: Floats, rng: Generator) -> Floats:
        """(n, 4, 4) poses as a tracker that knows gravity but closes no loops would report them."""
        walked = distances_along(poses[:, :3, 3])
        if not self.drift or not walked[-1]:
            return poses
        turns = rotation_from_vector(np.outer(walked * self.drift / DRIFT_LEVER_M, [0, 0, rng.choice([-1, 1])]))
        steps = np.diff(poses[:, :3, 3], axis=0, prepend=poses[:1, :3, 3])
        centres = poses[0, :3, 3] + np.einsum("nij,nj->ni", turns, steps).cumsum(axis=0)
        way = rng.normal(0, (1, 1, 0.25))
        slip = self.drift * walked[-1] * way / np.linalg.norm(way) - (centres[-1] - poses[-1, :3, 3])
        return affine(turns @ poses[:, :3, :3], centres + np.outer(walked / walked[-1], slip))


class Holes:
    """Balls within which surfaces give no reading, as dark and glossy ones do."""

    def __init__(self, building: Building, faults: Faults) -> None:
        rng = np.random.default_rng([building.seed, 3])
        spots = building.ways.spots
        count = faults.holes * len(building.plan.spaces)
        origins = np.array([spots[i].point for i in rng.integers(len(spots), size=count)]).reshape(-1, 3)
        origins, directions = origins + np.array([0, 0, 1.4]), rng.normal(size=(count, 3))
        reach = building.scenery.first_hits(origins, directions)[0] if count else np.zeros(0)
        self.centres = origins + np.minimum(reach, 1e3)[:, None] * directions
        self.radii = rng.uniform(*HOLE_RADIUS_M, count)

    def spare(self, points: Floats) -> Mask:
        spared = np.ones(len(points), bool)
        for centre, radius in zip(self.centres, self.radii, strict=True):
            near = np.flatnonzero(np.abs(points[:, 0] - centre[0]) < radius)
            spared[near] &= np.linalg.norm(points[near] - centre, axis=1) > radius
        return spared


def misplaced(points: Floats, true_pose: Floats, reported_pose: Floats) -> Floats:
    return transform_points(reported_pose @ np.linalg.inv(true_pose), points)
