"""Small copies of depth maps, and how far one frame's points lie from the surface that another saw there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from houselayout.geometry.arrays import Floats, Ints, Mask
from houselayout.geometry.threads import in_threads
from houselayout.geometry.voxels import spread
from houselayout.model.views import DepthView
from houselayout.reconstruction.rgbd.pixels import PHONE_NOISE, trusted_pixels

SIDE_PX = 96
PROBES = 160  # points of each frame that are looked for in others
MIN_ALIKE_COSINE = 0.85


@dataclass(frozen=True)
class Thumbnails:
    """Of f frames, each in its own camera's axes. A pixel without depth is all zeros."""

    lenses: Floats  # (f, 6) width, height, fx, fy, cx, cy
    pixels: Floats  # (f, SIDE_PX ** 2, 6) point and normal, row by row
    probes: Floats  # (f, PROBES, 6)

    @property
    def usual_depth(self) -> float:
        depths = self.probes[..., 2]
        return float(np.median(depths[depths > 0])) if depths.any() else 0.0

    def scaled(self, factor: float) -> "Thumbnails":
        factors = np.array([factor] * 3 + [1] * 3, np.float32)
        return self if factor == 1 else replace(self, pixels=self.pixels * factors, probes=self.probes * factors)


@dataclass(frozen=True)
class Matches:
    """For p pairs of frames, each probe of the first against the second's depth, in the second's camera axes."""

    points: Floats  # (p, PROBES, 3)
    normals: Floats  # (p, PROBES, 3)
    distances: Floats  # (p, PROBES) in front of the second's surface
    depths: Floats  # (p, PROBES) of that surface
    seen: Mask  # the probe falls on a pixel with depth
    alike: Mask  # and the surface there faces the same way


def thumbnails(views: Sequence[DepthView]) -> Thumbnails:
    count = len(views)
    small = Thumbnails(
        np.zeros((count, 6), np.float32),
        np.zeros((count, SIDE_PX**2, 6), np.float32),
        np.zeros((count, PROBES, 6), np.float32),
    )

    def fill(index: int) -> None:
        pixels = trusted_pixels(views[index].read_depth(), views[index].camera.intrinsics, PHONE_NOISE, SIDE_PX)
        lens, rows = pixels.lens, np.flatnonzero(pixels.depth)
        small.lenses[index] = lens.width, lens.height, lens.fx, lens.fy, lens.cx, lens.cy
        small.pixels[index, rows] = np.concatenate(pixels.at(pixels.depth > 0), axis=1)
        chosen = rows[spread(len(rows), PROBES)]
        small.probes[index, : len(chosen)] = small.pixels[index, chosen]

    list(in_threads(fill, range(count)))
    return small


def match(small: Thumbnails, poses: Floats, pairs: Ints) -> Matches:
    first, second = pairs.T
    relative = (np.linalg.inv(poses)[second] @ poses[first]).astype(np.float32)
    turn, probes = relative[:, :3, :3].transpose(0, 2, 1), small.probes[first]
    points, facing = probes[..., :3] @ turn + relative[:, None, :3, 3], probes[..., 3:] @ turn
    width, height, fx, fy, cx, cy = small.lenses[second].T[..., None]
    ahead = (points[..., 2] > 0) & (probes[..., 2] > 0)
    depth = np.where(ahead, points[..., 2], np.inf)
    column, row = np.floor(points[..., 0] / depth * fx + cx), np.floor(points[..., 1] / depth * fy + cy)
    inside = ahead & (column >= 0) & (column < width) & (row >= 0) & (row < height)
    index = np.where(inside, row * width + column, 0).astype(np.int64) + second[:, None] * SIDE_PX**2
    found = np.take(small.pixels.reshape(-1, 6), index, axis=0)
    seen = inside & (found[..., 2] > 0)
    normals = (found[..., 3:] + facing) / 2
    distances = np.einsum("pnd,pnd->pn", points - found[..., :3], normals)
    alike = seen & (np.einsum("pnd,pnd->pn", found[..., 3:], facing) > MIN_ALIKE_COSINE)
    return Matches(points, normals, distances, found[..., 2], seen, alike)
