"""Depth for plain walls and ceilings, which have nothing to match.

The edges around a plain patch do have depth. Each either lies on the patch's surface (skirting, frames, corners) or
stands in front of it (furniture); none is behind. So the patch takes the plane that many lie on and few lie behind.
"""

import cv2
import numpy as np

from houselayout.geometry.arrays import Floats, Mask, Pixels
from houselayout.geometry.transforms import unit
from houselayout.geometry.voxels import spread
from houselayout.reconstruction.axes import dominant_axes

EDGE_THRESHOLDS = (14, 30)  # Canny's, on colours 0 to 255
MIN_PATCH_SHARE = 0.01  # of the picture
RIM_PX = 4
ON_PLANE = 0.02  # as a fraction of depth
BEHIND = 0.06
BEHIND_WEIGHT = 3
MIN_SUPPORT_PX = 80
MIN_FACING_COSINE = 0.2
MIN_SPANNED_SHARE = 0.15  # of a patch, that the points on its plane must enclose
WHOLE_SPANNED_SHARE = 0.5  # with more, the plane runs on to the patch's edges
MIN_SPAN_PX = 5.0  # points along one line lie on many planes
MAX_PLANES = 3  # a patch may run round a faint corner
DIRECTION_COSINE = np.cos(np.radians(8))
MIN_DIRECTION_SHARE = 0.02


def surface_directions(normals: Floats) -> Floats:
    """(k, 3) the building's axes, and the ways that its roofs and diagonal walls face."""
    normals = normals[spread(len(normals), 5000)]
    directions = list(dominant_axes(normals))
    for _ in range(4):
        rest = normals[np.abs(normals @ np.array(directions).T).max(1) < np.cos(np.radians(20))]
        alike = rest[spread(len(rest), 300)] @ rest.T > DIRECTION_COSINE
        if alike.sum(1).max(initial=0) < MIN_DIRECTION_SHARE * len(normals):
            break
        rough = unit(rest[alike[alike.sum(1).argmax()]].sum(0))
        directions.append(unit(rest[rest @ rough > DIRECTION_COSINE].sum(0)))
    return np.array(directions)


def with_planes(depth: Floats, picture: Pixels, rays: Floats, directions: Floats) -> Floats:
    """`rays` (h, w, 3) reach a depth of 1, in the same axes as the directions."""
    edges = cv2.Canny(cv2.GaussianBlur(picture, (0, 0), 1.2), *EDGE_THRESHOLDS, L2gradient=True)
    plain = cv2.dilate(edges, np.ones((3, 3), np.uint8)) == 0
    _, labels, stats, _ = cv2.connectedComponentsWithStats(plain.view(np.uint8), connectivity=4)
    facing = np.einsum("hwi,ki->khw", rays, directions).astype(np.float32)
    facing *= np.abs(facing) > MIN_FACING_COSINE * np.linalg.norm(rays, axis=2)
    filled = depth.copy()
    for label in 1 + np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] > MIN_PATCH_SHARE * depth.size):
        patch = labels == label
        surface = _surface(patch, _grown(patch, RIM_PX) & (depth > 0), depth, facing)
        taken = _grown(patch, 2) & np.isfinite(surface) & ((depth == 0) | (np.abs(depth / surface - 1) < BEHIND))
        filled[taken] = surface[taken]
    return filled


def _surface(patch: Mask, known: Mask, depth: Floats, facing: Floats) -> Floats:
    """(h, w) the nearest of the planes that suit the patch; infinite where none does."""
    surface, unexplained = np.full(depth.shape, np.inf, np.float32), known.copy()
    for _ in range(MAX_PLANES):
        best, most = None, MIN_SPANNED_SHARE * (patch & np.isinf(surface)).sum()
        for side in (*facing, *-facing):
            if (offset := _best_offset(depth[known] * side[known], unexplained[known])) is None:
                continue
            plane = np.where(side > 0, offset / np.maximum(side, 1e-6), np.inf)
            support = unexplained & (np.abs(depth / plane - 1) < ON_PLANE)
            spanned = _enclosed(support)
            if (area := (spanned & patch).sum()) > most:
                best, most = (plane, spanned), area
        if best is None:
            break
        plane, spanned = best
        whole = most > WHOLE_SPANNED_SHARE * (patch & np.isinf(surface)).sum()
        surface = np.minimum(surface, np.where(spanned | whole, plane, np.inf))
        unexplained &= np.abs(depth / plane - 1) > BEHIND
    return surface


def _best_offset(offsets: Floats, unexplained: Mask) -> float | None:
    """The distance from the camera to a plane, given those of the parallel planes through each known point."""
    candidates = np.sort(offsets[unexplained & (offsets > 0)])
    if len(candidates) < MIN_SUPPORT_PX:
        return None
    trials = candidates[:: len(candidates) // 100 + 1]
    starts, stops = (np.searchsorted(candidates, trials * (1 + side * ON_PLANE)) for side in (-1, 1))
    behind = len(offsets) - np.searchsorted(np.sort(offsets), trials * (1 + BEHIND))
    scores = stops - starts - BEHIND_WEIGHT * behind
    best = scores.argmax()
    return float(np.median(candidates[starts[best] : stops[best]])) if scores[best] >= MIN_SUPPORT_PX else None


def _enclosed(support: Mask) -> Mask:
    hull = np.zeros(support.shape, np.uint8)
    solid = cv2.findNonZero((support & (cv2.blur(support.astype(np.float32), (5, 5)) > 0.35)).view(np.uint8))
    if solid is not None and len(solid) >= MIN_SUPPORT_PX:
        points = solid.reshape(-1, 2)
        if np.linalg.eigvalsh(np.cov(points.T))[0] > MIN_SPAN_PX**2:
            cv2.fillConvexPoly(hull, cv2.convexHull(points), 1)
    return hull.view(bool)


def _grown(mask: Mask, radius_px: int) -> Mask:
    return np.asarray(cv2.dilate(mask.view(np.uint8), np.ones((2 * radius_px + 1,) * 2, np.uint8)) > 0)
