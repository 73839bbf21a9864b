"""Pictures taken along a walk, with or without a depth sensor. Each is rendered when it is asked for."""

from dataclasses import dataclass, field
from functools import partial

import cv2
import numpy as np

from houselayout.geometry.arrays import Floats, Pixels
from houselayout.geometry.transforms import affine, rotation_from_vector
from houselayout.model.capture import Capture, Frame, Intrinsics
from houselayout.simulation.building import Building
from houselayout.simulation.design import Finish
from houselayout.simulation.faults import Faults, Holes
from houselayout.simulation.rendering import Lens, Panorama, Renderer, Sheet, pinhole, rays_of
from houselayout.simulation.walking import CAMERA_HEIGHT_M, distances_along, walk

DEPTH_NOISE = 0.006  # as a share of the depth
DEPTH_RANGE_M = 5.0
POSE_NOISE_M = 0.005
POSE_NOISE_RAD = 0.001
PANORAMA_SPACING_M = 0.9


@dataclass(frozen=True)
class Shoot:
    """How to film."""

    lens: Lens = field(default_factory=pinhole)
    pace: float = 1.0  # at 1, frames are at most 11 cm and 7 degrees apart
    height: float = CAMERA_HEIGHT_M
    finish: Finish = "textured"
    sheets: tuple[Sheet, ...] = ()


class Film:
    def __init__(self, building: Building, shoot: Shoot | None = None, faults: Faults | None = None) -> None:
        self.building, self.shoot, self.faults = building, shoot or Shoot(), faults or Faults()
        self.lens = self.shoot.lens
        self.renderer = Renderer(building, self.shoot.finish, self.shoot.sheets)
        self.poses = walk(building, self.shoot.pace, self.shoot.height)  # true, in the truth's coordinates
        if isinstance(self.lens, Panorama):
            walked = distances_along(self.poses[:, :3, 3])
            self.poses = self.poses[np.unique(walked // PANORAMA_SPACING_M, return_index=True)[1]]
        rng = np.random.default_rng([building.seed, 6])
        self.capture_from_truth = self.faults.placement(rng, y_up=True)
        turns, shifts = self.faults.noise * rng.normal(size=(2, len(self), 3))
        jitter = affine(rotation_from_vector(POSE_NOISE_RAD * turns), POSE_NOISE_M * shifts)
        self.reported_poses = self.capture_from_truth @ self.faults.drifted(self.poses, rng) @ jitter
        self._holes = Holes(building, self.faults)

    def __len__(self) -> int:
        return len(self.poses)

    def image(self, index: int, longest_side: int | None = None) -> Pixels:
        image = self.renderer.image(self.poses[index], self.lens)
        shrink = (longest_side or np.inf) / max(image.shape)
        return image if shrink >= 1 else np.asarray(cv2.resize(image, None, None, shrink, shrink, cv2.INTER_AREA))

    def sensed_depth(self, index: int) -> Floats:
        """(h, w) in metres, 0 where unknown: noisy, smeared across edges, and cut off at the sensor's range."""
        depth = self.renderer.depth(self.poses[index], self.lens)
        known = (depth > 0) & (depth < DEPTH_RANGE_M)
        if self.faults.holes:
            origin, rays = rays_of(self.poses[index], self.lens)
            known &= self._holes.spare(origin + depth.reshape(-1, 1) * rays).reshape(depth.shape)
        if self.faults.noise:
            rng = np.random.default_rng([self.building.seed, 7, index])
            smeared = cv2.GaussianBlur(np.where(depth > 0, depth, np.float32(DEPTH_RANGE_M)), (3, 3), 0.5)
            depth = np.asarray(smeared, np.float32) * (
                1 + DEPTH_NOISE * self.faults.noise * rng.standard_normal(depth.shape, np.float32)
            )
        return np.where(known, depth, 0)

    def capture(self, posed: bool = False, depth: bool = False) -> Capture:
        """As a reader would give it: photos, posed photos, or posed RGB-D."""
        posed |= depth
        frames = (
            Frame(
                name=f"{index:05d}.jpg",
                size=(self.lens.width, self.lens.height),
                read_image=partial(self.image, index),
                read_depth=partial(self.sensed_depth, index) if depth else None,
                intrinsics=self.lens if posed and isinstance(self.lens, Intrinsics) else None,
                pose=self.reported_poses[index] if posed else None,
            )
            for index in range(len(self))
        )
        return Capture("nerfstudio" if posed else "photos", tuple(frames))
