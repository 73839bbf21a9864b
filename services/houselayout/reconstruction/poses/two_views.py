"""The geometry of two pictures of one scene."""

import cv2
import numpy as np

from houselayout.geometry.arrays import Floats, Mask


def fit_fundamental(here: Floats, there: Floats, tolerance_px: float, tries: int) -> tuple[Floats | None, Mask]:
    """The matrix and its inliers. Matches that all lie on one plane have inliers but no matrix."""
    try:
        matrix, inliers = cv2.findFundamentalMat(here, there, cv2.USAC_DEFAULT, tolerance_px, 0.995, tries)
    except cv2.error:  # how OpenCV's test for a dominant plane sometimes ends
        matrix = None
    if matrix is None:
        return None, fit_homography(here, there, 2 * tolerance_px)[1]
    return np.asarray(matrix, float), inliers.ravel() > 0


def fit_homography(here: Floats, there: Floats, tolerance_px: float) -> tuple[Floats, Mask]:
    """The homography that explains most matches, and those."""
    warp, inliers = cv2.findHomography(here, there, cv2.RANSAC, tolerance_px, maxIters=100)
    return (np.eye(3), np.zeros(len(here), bool)) if warp is None else (np.asarray(warp, float), inliers.ravel() > 0)
