"""Optical flow of corners between two frames, made to hold on plain walls and through quick turns."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from houselayout.geometry.arrays import Floats, Mask, Pixels
from houselayout.reconstruction.pictures import grey, local_contrast, shrunk
from houselayout.reconstruction.poses.features import describe, match
from houselayout.reconstruction.poses.sparse import SIDE_PX

MAX_CORNERS = 400
CORNER_SPACING_PX = 18
WINDOW_PX = 16
MIN_CORRELATION = 0.7  # of a corner's patch, before and after
MIN_FOLLOWED = 15
PROBES = 60  # corners on which a guess at the overall warp is tried
GOOD_GUESS_SHARE = 0.5


@dataclass(frozen=True)
class FlowImage:
    picture: Pixels
    contrast: Pixels  # lifts the faint grain of plain walls, and cancels changes of exposure
    sharpness: float

    @staticmethod
    def of(picture: Pixels) -> "FlowImage":
        picture = shrunk(picture, SIDE_PX)
        plain = grey(picture)
        smooth = cv2.GaussianBlur(plain.astype(np.float32), (5, 5), 0.9)
        contrast = np.clip(128 + 48 * local_contrast(np.asarray(smooth, np.float32), 31), 0, 255).astype(np.uint8)
        return FlowImage(picture, contrast, float(cv2.norm(cv2.Laplacian(plain, cv2.CV_16S))))


def corners(image: FlowImage, taken: Floats) -> Floats:
    """(c, 2) new corners, away from those already taken."""
    free = np.zeros(image.contrast.shape, np.uint8)
    free[8:-8, 8:-8] = 255
    for x, y in taken.astype(int).tolist():
        cv2.circle(free, (x, y), CORNER_SPACING_PX, 0, -1)
    wanted = max(MAX_CORNERS - len(taken), 1)
    found = cv2.goodFeaturesToTrack(image.contrast, wanted, 0.02, CORNER_SPACING_PX, mask=free, blockSize=9)
    return np.zeros((0, 2), np.float32) if found is None else np.asarray(found, np.float32).reshape(-1, 2)


def flow(before: FlowImage, after: FlowImage, points: Floats, last_warp: Floats) -> tuple[Floats, Mask, Floats]:
    """Where the points went, which were found, and the picture's overall warp."""
    comparable = len(points) >= MIN_FOLLOWED and before.contrast.shape == after.contrast.shape
    warp = _overall_warp(before, after, points[:: len(points) // PROBES + 1], last_warp) if comparable else None
    if warp is None:
        return points, np.zeros(len(points), bool), np.eye(3)
    # Patches are matched after that warp, or they would slide as the camera turns and nears.
    warped, start = _warped(before, points, warp)
    moved, found = _follow(warped, after.contrast, start, start, 2)
    if found.any() and (lost := ~found).any():
        nearest = np.linalg.norm(start[lost, None] - start[found], axis=2).argmin(1)
        guess = start[lost] + (moved - start)[found][nearest]
        moved[lost], found[lost] = _follow(warped, after.contrast, start[lost], guess, 1)
    return moved, found, warp


def _overall_warp(before: FlowImage, after: FlowImage, probes: Floats, last_warp: Floats) -> Floats | None:
    best, most = None, 7
    for guess in _guesses(before, after, last_warp):
        warped, start = _warped(before, probes, guess)
        moved, found = _follow(warped, after.contrast, start, start, 3)
        if found.sum() > most:
            warp, inliers = cv2.findHomography(probes[found], moved[found], cv2.RANSAC, 10.0, maxIters=100)
            if warp is not None and inliers.sum() > most and _is_gentle(np.asarray(warp, float), probes):
                best, most = np.asarray(warp, float), int(inliers.sum())
        if most > GOOD_GUESS_SHARE * len(probes):
            break
    return best


def _guesses(before: FlowImage, after: FlowImage, last_warp: Floats) -> Iterator[Floats]:
    """Cheapest first: the same motion again, the best plain shift, then matched features."""
    yield last_warp
    small = [local_contrast(grey(shrunk(image.picture, SIDE_PX // 4)), 15) for image in (before, after)]
    (x, y), _ = cv2.phaseCorrelate(small[0], small[1])
    zoom = before.contrast.shape[1] / small[0].shape[1]
    yield np.array([[1, 0, zoom * x], [0, 1, zoom * y], [0, 0, 1]])
    one, other = (describe(shrunk(image.picture, SIDE_PX // 2), 500) for image in (before, after))
    if len(pairs := match(one, other)) >= 6:
        height, width = before.contrast.shape
        here, there = (
            xy * max(width, height) / SIDE_PX + (width / 2, height / 2)
            for xy in (one.xy[pairs[:, 0]], other.xy[pairs[:, 1]])
        )
        if (motion := cv2.estimateAffinePartial2D(here, there, ransacReprojThreshold=15.0)[0]) is not None:
            yield np.vstack([motion, (0, 0, 1)])


def _is_gentle(warp: Floats, points: Floats) -> bool:
    zoom = np.linalg.det(warp) / (points @ warp[2, :2] + warp[2, 2]) ** 3
    return bool(zoom.min() > 0.3 and zoom.max() < 3)


def _warped(image: FlowImage, points: Floats, warp: Floats) -> tuple[Pixels, Floats]:
    warped = cv2.warpPerspective(image.contrast, warp, image.contrast.shape[::-1], borderValue=128)
    return np.asarray(warped, np.uint8), np.asarray(cv2.perspectiveTransform(points[None], warp)[0], np.float32)


def _follow(before: Pixels, after: Pixels, start: Floats, guess: Floats, levels: int) -> tuple[Floats, Mask]:
    until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.02)
    window, flags = (WINDOW_PX, WINDOW_PX), cv2.OPTFLOW_USE_INITIAL_FLOW
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, start, guess.copy(), winSize=window, maxLevel=levels, criteria=until, flags=flags
    )
    one, other = _patches(before, start), _patches(after, np.asarray(moved, np.float32))
    alike = (one * other).sum(1) > MIN_CORRELATION * np.sqrt((one**2).sum(1) * (other**2).sum(1))
    inside = ((moved >= 6) & (moved < np.array(after.shape[::-1]) - 7)).all(1)
    return np.asarray(moved, np.float32), (found.ravel() > 0) & alike & inside


def _patches(image: Pixels, points: Floats) -> Floats:
    """Sparse samples of a window wider than the one that was matched, where a false match gives itself away."""
    offsets = np.mgrid[-10:11:2, -10:11:2].reshape(2, -1).T.astype(np.float32)
    samples = cv2.remap(image, points[:, None] + offsets, None, cv2.INTER_LINEAR, borderValue=128)
    return np.asarray(samples - samples.mean(1, keepdims=True), np.float32)
