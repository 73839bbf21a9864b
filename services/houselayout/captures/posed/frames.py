"""What the readers of posed captures share."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from houselayout.captures.damage import Unreadable
from houselayout.captures.pictures import open_photo
from houselayout.captures.upload import File, Upload
from houselayout.geometry.arrays import Floats, Pixels
from houselayout.geometry.transforms import SWAP_GL_AND_CV, affine
from houselayout.model.capture import Frame, Intrinsics
from houselayout_shared.contracts.errors import CaptureRejected

ARKIT_UP = np.array([0.0, 1.0, 0.0])
MAX_ASPECT_ERROR = 0.02
MAX_SHEAR = 0.02


def pose_from_gl(rows: Any) -> Floats:
    """Three or four rows of a camera-to-world matrix with OpenGL's camera axes."""
    matrix = np.asarray(rows, np.float64).reshape(-1, 4)
    return affine(matrix[:3, :3], matrix[:3, 3]) @ SWAP_GL_AND_CV


def posed_frame(
    upload: Upload,
    name: str,
    picture: File | None,
    intrinsics: Intrinsics,
    pose: Floats,
    depth: Callable[[], Callable[[], Floats] | None] = lambda: None,
) -> list[Frame]:
    """The frame, or nothing where neither its picture nor its depth can be used. What is left out is listed."""
    frame, read_depth = None, None
    with upload.skipping_unreadable():
        pose = rigid(name, pose)
        check_lens(name, intrinsics)
        with upload.skipping_unreadable():
            frame = _photo_for(picture, intrinsics) if picture else None
        read_depth = depth()
    if frame is None and read_depth is None:
        return []
    frame = frame or Frame(name, (intrinsics.width, intrinsics.height), partial(_no_picture, name), has_picture=False)
    return [replace(frame, read_depth=read_depth, intrinsics=intrinsics.resized(*frame.size), pose=pose)]


def rigid(name: str, pose: Floats) -> Floats:
    """The pose with rounding, and any scale that a tool left in it, taken out of its rotation."""
    if np.isfinite(pose).all() and np.linalg.det(pose[:3, :3]) > 0:
        left, stretch, right = np.linalg.svd(pose[:3, :3])
        if stretch[0] < (1 + MAX_SHEAR) * stretch[2]:
            return affine(left @ right, pose[:3, 3])
    raise Unreadable(name, "its pose is not a rotation and a position")


def check_lens(name: str, lens: Intrinsics) -> None:
    numbers = np.array([lens.width, lens.height, lens.fx, lens.fy, lens.cx, lens.cy, *lens.distortion], float)
    if not (np.isfinite(numbers).all() and (numbers[:4] > 0).all()):
        raise Unreadable(name, "its focal length or image size is not a positive number")


def unsupported_lens(name: str, model: str) -> CaptureRejected:
    message = f"{name} uses the camera model {model}. Undistort the pictures first, or send the pictures alone."
    return CaptureRejected("unsupported_camera", message)


def _photo_for(picture: File, intrinsics: Intrinsics) -> Frame:
    for upright in (False, True):
        photo = open_photo(picture, upright=upright)
        if abs(photo.size[0] * intrinsics.height / (photo.size[1] * intrinsics.width) - 1) < MAX_ASPECT_ERROR:
            return photo
    raise Unreadable(picture.name, f"its shape does not match its camera's {intrinsics.width} x {intrinsics.height}")


def _no_picture(name: str, _longest_side: int) -> Pixels:
    raise Unreadable(name, "the capture holds no picture for it")
