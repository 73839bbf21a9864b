"""Straight edges run along a building's axes, which therefore give every picture a compass that does not drift."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from houselayout.geometry.arrays import Floats, Ints, Mask, Pixels
from houselayout.geometry.transforms import rotation_from_vector, unit
from houselayout.geometry.voxels import spread
from houselayout.reconstruction.pictures import grey, shrunk
from houselayout.reconstruction.poses.adjustment import PoseTerms, Prior
from houselayout.reconstruction.poses.sparse import SIDE_PX, SparseModel, centred

MIN_LENGTH_PX = 30.0
FULL_LENGTH_PX = 120.0  # a longer line counts for no more
MAX_LINES = 60
ALIGNED_RAD = np.radians(1.5)
LINE_SIGMA_RAD = np.radians(0.35)
MIN_LINES = 100  # in a whole capture, to find its axes
TRIALS = 1500


@dataclass(frozen=True)
class Lines:
    picture: Ints  # (l,) rising
    normals: Floats  # (l, 3) of the plane through the camera and the line, in the camera's axes
    weights: Floats  # (l,) up to 1

    def __getitem__(self, rows: Mask | Ints) -> "Lines":
        return Lines(self.picture[rows], self.normals[rows], self.weights[rows])

    def in_world(self, rotations: Floats) -> Floats:
        return np.asarray(np.einsum("lij,lj->li", rotations[self.picture], self.normals))

    @staticmethod
    def of(model: SparseModel, segments: Sequence[Floats]) -> "Lines":
        picture, ends = np.repeat(np.arange(len(segments)), [len(each) for each in segments]), np.concatenate(segments)
        normals = unit(np.cross(model.rays(picture, ends[:, 0]), model.rays(picture, ends[:, 1])))
        return Lines(picture, normals, np.minimum(np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1) / FULL_LENGTH_PX, 1))


def straight_edges(picture: Pixels) -> Floats:
    """(s, 2, 2) the ends of the longest ones."""
    image = grey(shrunk(picture, SIDE_PX))
    found = cv2.createLineSegmentDetector(cv2.LSD_REFINE_STD, 0.6, quant=1.0).detect(image)[0]
    ends = (
        np.zeros((0, 2, 2)) if found is None else centred(np.asarray(found, np.float32).reshape(-1, 2, 2), image.shape)
    )
    lengths = np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1)
    return ends[np.argsort(-lengths)[: min(MAX_LINES, np.count_nonzero(lengths > MIN_LENGTH_PX))]]


def building_axes(lines: Lines, rotations: Floats) -> Floats:
    """(3, 3) as rows: the square axes that most lines follow."""
    normals, rng = lines.in_world(rotations), np.random.default_rng(0)
    rows = np.minimum(rng.integers(len(normals), size=TRIALS) + rng.integers(20, size=(3, TRIALS)), len(normals) - 1)
    first = unit(np.cross(normals[rows[0]], normals[rows[1]]))
    second = unit(np.cross(first, normals[rows[2]]))
    trials = np.stack([first, second, np.cross(first, second)], axis=1)
    some = spread(len(normals), 2000)
    support = (np.abs(trials @ normals[some].T).min(1) < ALIGNED_RAD) @ lines.weights[some]
    best = trials[np.argmax(support * (np.linalg.det(trials) > 0.5))]
    return np.asarray(best @ turn_onto(best, normals, lines.weights)[0])


def turn_onto(axes: Floats, normals: Floats, weights: Floats) -> tuple[Floats, float, float]:
    """The small turn that puts lines along the axes; the share that then are; how many hold it where it is loosest."""
    turn = np.eye(3)
    for tolerance in ALIGNED_RAD * np.array([3, 3, 2, 2, 1, 1, 0.7, 0.7]):
        turned = normals @ turn.T
        nearest = axes[np.abs(turned @ axes.T).argmin(1)]
        errors, jacobian = (turned * nearest).sum(1), np.cross(turned, nearest)
        weighted = jacobian.T * weights / (1 + (errors / tolerance) ** 2) ** 2
        turn = rotation_from_vector(-np.linalg.solve(weighted @ jacobian + 0.01 * np.eye(3), weighted @ errors)) @ turn
    share = weights[np.abs(errors) < ALIGNED_RAD].sum() / max(weights.sum(), 1)
    return turn, float(share), float(np.linalg.eigvalsh(weighted @ jacobian)[0])


def along_axes(lines: Lines, axes: Floats, rotations: Floats, reach_rad: float) -> Prior:
    """Holds each line to the axis that it nearly follows. A diagonal wall's lines follow none, and are left alone."""
    errors = np.abs(lines.in_world(rotations) @ axes.T)
    best, second = np.sort(errors, axis=1).T[:2]
    clear = (best < reach_rad) & (second > 2 * reach_rad)
    held, directions = lines[clear], axes[errors[clear].argmin(1)]
    stiffness = np.sqrt(held.weights) / LINE_SIGMA_RAD

    def terms(model: SparseModel) -> PoseTerms:
        normals = held.in_world(model.rotations) * stiffness[:, None]
        jacobians = np.column_stack([np.cross(normals, directions), np.zeros_like(normals)])
        return PoseTerms(held.picture, (normals * directions).sum(1), jacobians)

    return terms
