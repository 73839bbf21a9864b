"""360 degree pictures, cut into the six faces of a cube so that the rest of the work sees ordinary lenses."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import cv2
import numpy as np

from houselayout.geometry.arrays import Floats, Pixels
from houselayout.geometry.transforms import rotation_from_vector
from houselayout.model.capture import Frame, Intrinsics
from houselayout.model.views import Camera
from houselayout.reconstruction.poses.posed import Posed

FACE_FOCAL = 0.46  # of a face's side, so that neighbours overlap a little
MAX_FACE_PX = 1024
MAX_SEAM_RATIO = 3.0  # of the step across the seam to the step between neighbouring columns

# Face to panorama: ahead, right, behind, left, up, down
FACE_ROTATIONS = rotation_from_vector(
    np.pi / 2 * np.array([[0, 0, 0], [0, 1, 0], [0, 2, 0], [0, -1, 0], [1, 0, 0], [-1, 0, 0]])
)


def is_wide(size: tuple[int, int]) -> bool:
    return abs(size[0] - 2 * size[1]) <= 2


def wraps_around(picture: Pixels) -> bool:
    """Phones also take ordinary pictures twice as wide as they are high, but their two ends do not meet."""
    columns = picture[:, [-2, -1, 0, 1]].astype(float)
    before, seam, after = np.abs(np.diff(columns, axis=1)).mean(axis=(0, 2))
    return bool(seam < MAX_SEAM_RATIO * (before + after) / 2 + 2)


def faces_of(panorama: Frame) -> list[Frame]:
    side = min(MAX_FACE_PX, panorama.size[0] // 3)
    return [
        Frame(
            panorama.name,
            (side, side),
            partial(_face, panorama, face, side),
            camera="panorama",
            focal_hint=FACE_FOCAL,
            time=panorama.time,
        )
        for face in range(len(FACE_ROTATIONS))
    ]


def made_whole(posed: Posed, panoramas: Sequence[Frame]) -> Posed:
    """With each panorama listed once, under the pose of its first face, which looks at its middle."""
    left = {(frame.name, frame.time): frame for frame in panoramas}
    others = [camera for camera in posed.cameras if (camera.name, camera.time) not in left]
    missed = [frame for frame in posed.missed if (frame.name, frame.time) not in left]
    for camera in posed.cameras:
        if frame := left.pop((camera.name, camera.time), None):
            width, height = frame.size
            lens = Intrinsics(width, height, height, height, width / 2, height / 2)
            others.append(Camera(frame.name, lens, camera.pose, frame.time, panorama=True))
    return replace(posed, cameras=others, missed=missed + list(left.values()))


def _face(panorama: Frame, face: int, side: int, longest_side: int) -> Pixels:
    side = min(side, longest_side)
    picture = panorama.read_image(4 * side)
    places = (_directions(face, side) * picture.shape[1::-1] - 0.5).astype(np.float32)
    places[..., 1] = np.clip(places[..., 1], 0, len(picture) - 1)
    return np.asarray(
        cv2.remap(picture, places[..., 0], places[..., 1], cv2.INTER_CUBIC, None, cv2.BORDER_WRAP), np.uint8
    )


@cache
def _directions(face: int, side: int) -> Floats:
    """(side, side, 2) where each pixel lies in the panorama, as shares of its width and height."""
    across, down = np.meshgrid(*[(np.arange(side) + 0.5) / side - 0.5] * 2)
    x, y, z = np.tensordot(FACE_ROTATIONS[face], [across, down, np.full_like(down, FACE_FOCAL)], 1)
    return np.dstack([np.arctan2(x, z) / (2 * np.pi), np.arctan2(y, np.hypot(x, z)) / np.pi]).astype(np.float32) + 0.5
