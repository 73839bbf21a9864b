"""Follows corners along a walk by optical flow, and picks its keyframes by parallax and sharpness."""

from dataclasses import dataclass

import cv2
import numpy as np

from houselayout.geometry.arrays import Floats, Ints, Mask, Pixels
from houselayout.reconstruction.poses.flow import MIN_FOLLOWED, FlowImage, corners, flow
from houselayout.reconstruction.poses.sparse import SIDE_PX, centred
from houselayout.reconstruction.poses.two_views import fit_fundamental

MAX_EPIPOLAR_PX = 1.5
MAX_AGE_KEYFRAMES = 20  # flow slides a little with each frame
KEYFRAME_PARALLAX_PX = 6.0
KEYFRAME_SHIFT_PX = 95.0
KEYFRAME_LOSS = 0.35  # share of the last keyframe's corners
BLURRED_RATIO = 0.7  # of recent sharpness
BLURRED_DELAY = 1.5  # how overdue a keyframe may get while frames are blurred


@dataclass(frozen=True)
class Followed:
    """The corners in one frame."""

    ids: Ints  # (c,)
    xy: Floats  # (c, 2)
    keyframe: bool
    motion: Floats  # (2, 3) the step from the last frame, as an affine function of position; NaN if it is unknown


class Tracker:
    """Give it the frames of one walk, in order. Corner ids count up from `first_id`."""

    def __init__(self, first_id: int) -> None:
        self.next_id = first_id
        self._last: FlowImage | None = None
        self._sharpness, self._zoom = 0.0, 1.0
        self._warp: Floats = np.eye(3)
        self._ids, self._ages = np.zeros(0, int), np.zeros(0, int)
        self._now = self._at_keyframe = np.zeros((0, 2), np.float32)
        self._keyframe_count = 0

    def follow(self, picture: Pixels) -> Followed:
        image = FlowImage.of(picture)
        self._zoom = SIDE_PX / max(image.contrast.shape)
        motion = np.full((2, 3), np.nan)
        if self._last is not None:
            before = self._now
            self._now, found, self._warp = flow(self._last, image, before, self._warp)
            self._keep(found)
            if found.sum() >= MIN_FOLLOWED:
                start, end = (centred(xy, image.contrast.shape) for xy in (before[found], self._now))
                motion = np.linalg.lstsq(np.column_stack([(start + end) / 2, np.ones(len(end))]), end - start)[0].T
        self._last = image
        blurred = image.sharpness < BLURRED_RATIO * self._sharpness
        self._sharpness += 0.3 * (image.sharpness - self._sharpness)
        keyframe = self._overdue() >= (BLURRED_DELAY if blurred else 1)
        if keyframe:
            self._keep(self._rigid())
            self._add_corners(image)
        followed = Followed(self._ids, centred(self._now, image.contrast.shape), keyframe, motion)
        if keyframe:
            self._ages = self._ages + 1
            self._keep(self._ages < MAX_AGE_KEYFRAMES * (0.75 + self._ids % 16 / 32))  # never all at once
            self._at_keyframe, self._keyframe_count = self._now, len(self._now)
        return followed

    def _keep(self, rows: Mask) -> None:
        self._ids, self._ages, self._now = self._ids[rows], self._ages[rows], self._now[rows]
        self._at_keyframe = self._at_keyframe[rows]

    def _overdue(self) -> float:
        """1 when the next keyframe is due."""
        if len(self._now) < MIN_FOLLOWED:
            return np.inf
        warp, _ = cv2.findHomography(self._at_keyframe, self._now)
        if warp is None:
            return np.inf
        parallax = np.linalg.norm(cv2.perspectiveTransform(self._at_keyframe[None], warp)[0] - self._now, axis=1)
        shift = np.linalg.norm(self._now - self._at_keyframe, axis=1)
        return max(
            self._zoom * float(np.percentile(parallax, 75)) / KEYFRAME_PARALLAX_PX,
            self._zoom * float(np.median(shift)) / KEYFRAME_SHIFT_PX,
            (1 - len(self._now) / self._keyframe_count) / KEYFRAME_LOSS,
        )

    def _rigid(self) -> Mask:
        if len(self._now) < MIN_FOLLOWED:
            return np.zeros(len(self._now), bool)
        return fit_fundamental(self._at_keyframe, self._now, MAX_EPIPOLAR_PX, 200)[1]

    def _add_corners(self, image: FlowImage) -> None:
        new = corners(image, self._now)
        self._ids = np.append(self._ids, self.next_id + np.arange(len(new)))
        self._ages = np.append(self._ages, np.zeros(len(new), int))
        self._now = self._at_keyframe = np.concatenate([self._now, new])
        self.next_id += len(new)
