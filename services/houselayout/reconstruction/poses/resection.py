"""One picture's pose from points that are already placed."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from houselayout.geometry.arrays import Floats, Mask
from houselayout.reconstruction.poses.sparse import SparseModel


@dataclass(frozen=True)
class Resection:
    rotation: Floats  # (3, 3) camera to world
    centre: Floats  # (3,)
    inliers: Mask


def resect(
    model: SparseModel, picture: int, points: Floats, xy: Floats, tolerance_px: float, min_inliers: int
) -> Resection | None:
    if len(points) < min_inliers:
        return None
    settings = cv2.UsacParams()
    settings.threshold, settings.maxIterations = tolerance_px, 500
    focal = model.lenses[model.lens_of[picture], 0]
    flat = focal * model.rays(picture, xy)[:, :2]
    found, _, turn, shift, rows = cv2.solvePnPRansac(points, flat, np.diag([focal, focal, 1]), None, params=settings)
    if not found or len(rows) < min_inliers:
        return None
    rotation = Rotation.from_rotvec(turn.ravel()).as_matrix().T
    start = Resection(rotation, -rotation @ shift.ravel(), np.ones(len(xy), bool))
    result = refined(model, picture, points, xy, start, np.full((4, 1), tolerance_px))
    return result if result.inliers.sum() >= min_inliers else None


def refined(
    model: SparseModel, picture: int, points: Floats, xy: Floats, start: Resection, tolerances_px: Floats
) -> Resection:
    """One robust Gauss-Newton step for each row of tolerances, which has one column or one for each point."""
    rotation, centre = start.rotation, start.centre
    rays, focal = model.rays(picture, xy), model.lenses[model.lens_of[picture], 0]
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    for tolerance in tolerances_px / focal:
        distances = np.linalg.norm(points - centre, axis=1, keepdims=True)
        toward = (points - centre) / distances
        errors = rays @ rotation.T - toward
        weights = 1 / (tolerance**2 + 4 * (errors**2).sum(1))
        by_turn = np.cross(toward[:, None], np.eye(3))
        by_move = (toward[:, :, None] * toward[:, None] - np.eye(3)) / distances[:, None]
        jacobian = np.concatenate([by_turn, -by_move], axis=2).reshape(-1, 6)
        weighted = jacobian.T * np.repeat(weights, 3)
        step = -np.linalg.solve(weighted @ jacobian + 1e-3 * np.eye(6), weighted @ errors.ravel())
        rotation, centre = Rotation.from_rotvec(step[:3]).as_matrix() @ rotation, centre + step[3:]
    errors = np.linalg.norm(model.project(picture, (points - centre) @ rotation) - xy, axis=1)
    return Resection(rotation, centre, errors < tolerances_px[-1])
