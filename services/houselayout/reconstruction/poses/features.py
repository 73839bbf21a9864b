"""SIFT features, and their matches between two pictures."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from houselayout.geometry.arrays import Floats, Ints, Pixels
from houselayout.reconstruction.pictures import grey
from houselayout.reconstruction.poses.sparse import centred
from houselayout.reconstruction.poses.two_views import fit_fundamental

MAX_DISTANCE_RATIO = 0.92  # of the best match to the second best
MAX_EPIPOLAR_PX = 1.5
MIN_INLIERS = 12
MIN_INLIER_SHARE = 0.4
NEIGHBOURS = 16  # of a match
MIN_AGREEING = 3
MAX_SHAPE_CHANGE = 0.55  # between neighbouring matches, as a fraction
SEARCH_RADIUS_PX = 45.0
UNRELATED_DISTANCE = 0.6  # between descriptors
CHUNK = 256  # rows of similarities at a time, so that they stay in the cache


@dataclass(frozen=True)
class Features:
    """Largest first: those survive a change of viewpoint best."""

    xy: Floats  # (f, 2)
    shapes: NDArray[np.complex64]  # (f,) size and direction
    codes: Pixels  # (f, 128) RootSIFT, of length 512

    def descriptors(self, count: int | None = None) -> Floats:
        return self.codes[:count].astype(np.float32) / 512


NO_FEATURES = Features(np.zeros((0, 2)), np.zeros(0, np.complex64), np.zeros((0, 128), np.uint8))


def describe(picture: Pixels, count: int) -> Features:
    # Without levelled contrast the strongest features crowd on a plant and leave the walls bare.
    levelled = cv2.createCLAHE(3.0, (6, 6)).apply(grey(picture))
    sift = cv2.SIFT.create(count, contrastThreshold=0.012, enable_precise_upscale=True)
    keypoints, histograms = sift.detectAndCompute(levelled, None)
    if not keypoints:
        return NO_FEATURES
    table = np.array([(*point.pt, point.angle, -point.size) for point in keypoints])
    order = np.lexsort(table.T)
    roots = np.sqrt(histograms / np.maximum(histograms.sum(1, keepdims=True), 1))
    shapes = (-table[:, 3] * np.exp(1j * np.radians(table[:, 2]))).astype(np.complex64)
    codes = np.minimum(512 * roots + 0.5, 255).astype(np.uint8)
    return Features(centred(table[order, :2], picture.shape), shapes[order], codes[order])


def match(one: Features, other: Features, count: int | None = None, expected: Floats | None = None) -> Ints:
    """(m, 2) rows of the unambiguous matches among the largest `count` features of each, best first.

    `expected` gives, for each feature of the first, about where it should be in the second.
    """
    here, there = one.descriptors(count), other.descriptors(count)
    sought = np.arange(len(here))
    if expected is not None:
        sought = np.flatnonzero((np.abs(expected) < np.abs(other.xy).max(0, initial=0)).all(1))
        sought = sought[np.argsort(expected[sought, 0])]  # a chunk then lies in one strip of the picture
        here, expected = here[sought], expected[sought]
    if min(len(here), len(there)) < 2:
        return np.zeros((0, 2), int)
    here_half, there_half = (here**2).sum(1) / 2, (there**2).sum(1) / 2
    nearest, ratios = np.zeros(len(here), int), np.ones(len(here))
    for start in range(0, len(here), CHUNK):
        chunk, among = slice(start, start + CHUNK), np.arange(len(there))
        if expected is None:
            closeness = here[chunk] @ there.T
            closeness -= there_half
        else:
            left, right = expected[chunk, 0][[0, -1]] + (-SEARCH_RADIUS_PX, SEARCH_RADIUS_PX)
            if len(among := among[(other.xy[:, 0] > left) & (other.xy[:, 0] < right)]) < 2:
                continue
            near = cdist(expected[chunk], other.xy[among], "sqeuclidean") < SEARCH_RADIUS_PX**2
            unrelated = here_half[chunk, None] - UNRELATED_DISTANCE**2 / 2
            closeness = np.where(near, here[chunk] @ there[among].T - there_half[among], unrelated)
        rows, columns = np.arange(len(closeness)), closeness.argmax(1)
        best = here_half[chunk] - closeness[rows, columns]
        closeness[rows, columns] = -np.inf
        nearest[chunk], ratios[chunk] = among[columns], (best + 1e-5) / (here_half[chunk] - closeness.max(1) + 1e-5)
    rows = np.argsort(ratios)[: np.count_nonzero(ratios < MAX_DISTANCE_RATIO**2)]
    rows = rows[np.sort(np.unique(nearest[rows], return_index=True)[1])]
    return _with_agreeing_neighbours(one, other, np.column_stack([sought[rows], nearest[rows]]))


def _with_agreeing_neighbours(one: Features, other: Features, pairs: Ints) -> Ints:
    """A true match turns and scales its surroundings as it does its own patch. Chance matches do not."""
    if len(pairs) <= MIN_AGREEING:
        return pairs[:0]
    near = KDTree(one.xy[pairs[:, 0]]).query(one.xy[pairs[:, 0]], min(NEIGHBOURS + 1, len(pairs)))[1]
    here, there = (each.xy[rows] @ (1, 1j) for each, rows in zip((one, other), pairs.T, strict=True))
    change = other.shapes[pairs[:, 1]] / one.shapes[pairs[:, 0]]
    expected, found = (here[near] - here[:, None]) * change[:, None], there[near] - there[:, None]
    agreeing = np.abs(found - expected) < MAX_SHAPE_CHANGE * np.abs(expected)
    agreeing &= np.abs(change[near] / change[:, None] - 1) < MAX_SHAPE_CHANGE
    return np.asarray(pairs[agreeing.sum(1) >= MIN_AGREEING])


def verified_matches(one: Features, other: Features, count: int | None = None) -> Ints:
    """(m, 2) the matches that one rigid motion explains; none if they are too few to trust."""
    pairs = match(one, other, count)
    if len(pairs) < MIN_INLIERS:
        return pairs[:0]
    _, inliers = fit_fundamental(one.xy[pairs[:, 0]], other.xy[pairs[:, 1]], MAX_EPIPOLAR_PX, 300)
    return pairs[inliers] if inliers.sum() >= max(MIN_INLIERS, MIN_INLIER_SHARE * len(pairs)) else pairs[:0]
