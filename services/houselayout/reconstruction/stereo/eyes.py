"""Shots as stereo takes them: small, and through a lens with no distortion."""

from dataclasses import replace

import cv2
import numpy as np

from houselayout.geometry.arrays import Floats, Pixels
from houselayout.model.views import Camera
from houselayout.reconstruction.pictures import grey, lens_matrix, local_contrast, shrunk
from houselayout.reconstruction.poses.posed import Shot
from houselayout.reconstruction.stereo.sweep import Eye

DEPTH_SIDE_PX = 320


def pinhole(camera: Camera) -> Camera:
    return replace(camera, intrinsics=replace(camera.intrinsics, distortion=()))


def undistorted(shot: Shot, longest_side: int) -> Pixels:
    """The picture as `pinhole(shot.camera)` would have taken it, all at one instant."""
    picture = shot.frame.read_image(longest_side)
    matrix, distortion = lens_matrix(shot.camera.intrinsics.resized(*picture.shape[1::-1]))
    maps = cv2.initUndistortRectifyMap(matrix, distortion, np.eye(3), matrix, picture.shape[1::-1], cv2.CV_32FC1)
    places = np.dstack(maps).astype(np.float32)
    shift = shot.shutter_shift(places[4::8, 4::8], picture.shape).astype(np.float32)
    places += np.asarray(cv2.resize(shift, picture.shape[1::-1]), np.float32)
    return np.asarray(
        cv2.remap(picture, places[..., 0], places[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE), np.uint8
    )


def projection_of(camera: Camera) -> Floats:
    """(4, 4) world to (x z, y z, z, 1), with x and y from -1 to 1 across the picture."""
    lens, matrix = camera.intrinsics.resized(2, 2), np.eye(4)
    matrix[:2, :3] = [lens.fx, 0, lens.cx - 1], [0, lens.fy, lens.cy - 1]
    return np.asarray(matrix @ np.linalg.inv(camera.pose))


def eye_of(shot: Shot) -> Eye:
    picture = grey(undistorted(shot, 2 * DEPTH_SIDE_PX)).astype(np.float32)  # so that averaging keeps faint grain
    fine = shrunk(picture, DEPTH_SIDE_PX)
    coarse = shrunk(fine, DEPTH_SIDE_PX // 2)
    return Eye(local_contrast(coarse, 9), local_contrast(fine, 11), projection_of(shot.camera).astype(np.float64))
