"""Shows a shot to a model as it was trained to see it: upright, and through a plain lens."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from houselayout.geometry.arrays import Floats, Pixels
from houselayout.model.capture import Intrinsics
from houselayout.model.views import Camera
from houselayout.reconstruction.poses.posed import Shot
from houselayout.reconstruction.stereo.eyes import pinhole, undistorted

PICTURE_SIDE_PX = 1024
STEEP_SINE = 0.3  # a camera that looks this nearly straight up or down has no upright


def ask(model: Callable[[Pixels, Camera], NDArray[Any]], shot: Shot, up: Floats, size: tuple[int, int]) -> NDArray[Any]:
    """The model's answer for each pixel of the undistorted shot, at this width and height."""
    picture = undistorted(shot, PICTURE_SIDE_PX)
    lens, pose = pinhole(shot.camera).intrinsics.resized(*picture.shape[1::-1]), shot.camera.pose
    turns = _quarter_turns(up @ pose[:3, :3])
    for _ in range(turns):
        lens = Intrinsics(lens.height, lens.width, lens.fy, lens.fx, lens.cy, lens.width - lens.cx)
        pose = pose[:, [1, 0, 2, 3]] * (1, -1, 1, 1)
    answer = model(np.rot90(picture, turns).copy(), replace(shot.camera, intrinsics=lens, pose=pose))
    return np.asarray(cv2.resize(np.rot90(answer, -turns).copy(), size, interpolation=cv2.INTER_NEAREST_EXACT))


def _quarter_turns(up: Floats) -> int:
    """Anticlockwise, that bring `up`, in the camera's axes, to the top. Scanning apps save pictures on their side."""
    return int(np.argmax([-up[1], up[0], up[1], -up[0]])) if np.hypot(up[0], up[1]) > STEEP_SINE else 0
