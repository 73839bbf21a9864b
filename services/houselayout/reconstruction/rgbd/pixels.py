"""The trustworthy pixels of one depth map, as points with normals in its camera's frame."""

import functools
from dataclasses import dataclass

import cv2
import numpy as np

from houselayout.geometry.arrays import Floats, Mask
from houselayout.geometry.transforms import unit
from houselayout.model.capture import Intrinsics

MAX_SIDE_PX = 384
MAX_SLANT_DEG = 78  # a surface seen at a flatter angle than this cannot be told from a smeared edge
SMOOTHING_RAD = 0.008  # of the view, over which a normal is averaged at the noise of a phone's LiDAR
PHONE_NOISE = 0.006

_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@dataclass(frozen=True)
class DepthPixels:
    """Images of the depth map's own size."""

    lens: Intrinsics
    depth: Floats  # (h, w) 0 where it is not to be trusted
    slopes: Floats  # (h, w, 2) of inverse depth, across the image plane at distance 1

    def at(self, rows: Mask) -> tuple[Floats, Floats]:
        """Points and normals of the chosen pixels, which must have depth."""
        index = np.flatnonzero(rows)
        depth = self.depth.ravel()[index]
        rays = np.take(pixel_rays(self.lens).reshape(-1, 3), index, axis=0)
        a, b = np.take(self.slopes.reshape(-1, 2), index, axis=0).T
        # On a plane, inverse depth is linear in the ray, and its coefficients are the normal.
        normals = np.stack([-a, -b, a * rays[:, 0] + b * rays[:, 1] - 1 / depth], axis=1)
        return rays * depth[:, None], unit(normals)


def trusted_pixels(
    depth: Floats, intrinsics: Intrinsics, relative_noise: float, longest_side: int = MAX_SIDE_PX
) -> DepthPixels:
    depth, lens = pinhole_depth(depth, intrinsics, longest_side)
    inverse, known = _without_pinholes(depth)
    across = cv2.Sobel(inverse, cv2.CV_32F, 1, 0, scale=lens.fx / 8, borderType=cv2.BORDER_REPLICATE)
    down = cv2.Sobel(inverse, cv2.CV_32F, 0, 1, scale=lens.fy / 8, borderType=cv2.BORDER_REPLICATE)
    steepest = np.tan(np.radians(MAX_SLANT_DEG))
    # A lone flying pixel has no slope at its own centre, but its neighbours have.
    smooth = cv2.magnitude(across, down) < inverse * (steepest + relative_noise * lens.fx)
    whole = cv2.erode(known.view(np.uint8), np.ones((3, 3), np.uint8), borderValue=(0,)).view(bool)
    good = whole & cv2.erode((smooth | ~whole).view(np.uint8), _CROSS).view(bool)
    sigma = max(1.0, SMOOTHING_RAD * lens.fx * float(np.sqrt(relative_noise / PHONE_NOISE)))
    weight = good.astype(np.float32)
    support = cv2.GaussianBlur(weight, (0, 0), sigma)
    slopes = [cv2.GaussianBlur(slope * weight, (0, 0), sigma) / (support + 1e-6) for slope in (across, down)]
    good &= (support > 0.25) & (cv2.magnitude(slopes[0], slopes[1]) * depth < steepest)
    return DepthPixels(lens, depth * good, cv2.merge(slopes))


def _without_pinholes(depth: Floats) -> tuple[Floats, Mask]:
    """Inverse depth, and where it is known. Depth that was warped into a colour camera is full of small holes."""
    measured = depth > 0
    inverse = np.divide(1, depth, out=np.zeros_like(depth), where=measured)
    known = cv2.morphologyEx(measured.view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8)).view(bool)
    if (holes := known & ~measured).any():
        inverse[holes] = cv2.blur(inverse, (3, 3))[holes] / cv2.blur(measured.astype(np.float32), (3, 3))[holes]
    return inverse, known


def pinhole_depth(depth: Floats, intrinsics: Intrinsics, longest_side: int = MAX_SIDE_PX) -> tuple[Floats, Intrinsics]:
    """The map without lens distortion, and no larger than is useful. Depths are picked, never blended."""
    height, width = depth.shape
    lens = intrinsics.resized(width, height)
    step = -(-max(width, height) // longest_side)
    first = step // 2
    depth = np.ascontiguousarray(depth[first::step, first::step], np.float32)
    cx, cy = ((centre - first - 0.5) / step + 0.5 for centre in (lens.cx, lens.cy))
    pinhole = Intrinsics(depth.shape[1], depth.shape[0], lens.fx / step, lens.fy / step, cx, cy)
    if lens.distortion:
        depth = np.asarray(cv2.remap(depth, *_undistortion(pinhole, lens.distortion), cv2.INTER_NEAREST), np.float32)
    return depth, pinhole


@functools.lru_cache(maxsize=8)
def pixel_rays(lens: Intrinsics) -> Floats:
    """(h, w, 3) through each pixel's centre, to a depth of 1."""
    rays = np.ones((lens.height, lens.width, 3), np.float32)
    rays[..., 0] = (np.arange(lens.width) + 0.5 - lens.cx) / lens.fx
    rays[..., 1] = ((np.arange(lens.height) + 0.5 - lens.cy) / lens.fy)[:, None]
    return rays


@functools.lru_cache(maxsize=8)
def _undistortion(lens: Intrinsics, distortion: tuple[float, ...]) -> tuple[Floats, Floats]:
    matrix = np.array([[lens.fx, 0, lens.cx - 0.5], [0, lens.fy, lens.cy - 0.5], [0, 0, 1]])
    coefficients = np.r_[distortion, np.zeros(8 - len(distortion))]
    x, y = cv2.initUndistortRectifyMap(matrix, coefficients, np.eye(3), matrix, (lens.width, lens.height), cv2.CV_32FC1)
    return np.asarray(x, np.float32), np.asarray(y, np.float32)
