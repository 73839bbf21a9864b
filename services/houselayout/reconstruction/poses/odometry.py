"""Poses a walk from its flow tracks alone, keyframe by keyframe. Nothing here can be fooled by a look-alike room."""

from dataclasses import replace

import cv2
import numpy as np

from houselayout.geometry.arrays import Ints
from houselayout.model.progress import Progress
from houselayout.reconstruction.poses.adjustment import adjust
from houselayout.reconstruction.poses.resection import Resection, refined
from houselayout.reconstruction.poses.sparse import USUAL_DEPTH_M, SparseModel, Tracks

MIN_SHARED = 12  # points that carry a pose from one keyframe to the next
MIN_SETTLED = 25  # points with a measured depth, which carry the scale too
SETTLED_PARALLAX_RAD = np.radians(1.0)
MIN_INLIER_SHARE = 0.65
MIN_START_SHARED = 40
MIN_START_PARALLAX_PX = 2.0
START_GAP = 3  # keyframes
FREE_KEYFRAMES = 6
HELD_KEYFRAMES = 5
MAX_ERROR_PX = 3.0
NARROWING_PX = np.array([200.0, 60, 20, 8, 4, 3])
GUESS_SLACK = 8
CALIBRATE_AT = (25, 75, 200)  # keyframes posed


class Odometry:
    """Grows a piece both ways from the pair with most parallax, then starts again in what is left.

    A piece ends where parallax does, as in a turn on the spot. Beyond that the scale is lost, and the mirrored
    solution fits nearly as well as the true one; a fresh start is safer than carrying on.
    """

    def __init__(self, model: SparseModel, progress: Progress) -> None:
        self.model, self.progress = model, progress
        self.starts = np.searchsorted(model.tracks.picture, np.arange(len(model.piece) + 1))
        self.good = np.ones(len(model.tracks), bool)
        self.settled = np.zeros(len(model.points), bool)
        self.calibrations = list(CALIBRATE_AT)

    def run(self) -> None:
        model = self.model
        scores = np.array([self._start_score(first) for first in range(len(model.piece) - START_GAP)])
        for first in np.argsort(-scores)[: np.count_nonzero(scores)].tolist():
            if (model.piece[first : first + START_GAP + 1] < 0).all() and self._start(first):
                self._grow(first + START_GAP, 1)
                self._grow(first, -1)
        model.tracks = model.tracks[self.good]

    def shared(self, first: int) -> tuple[Tracks, Tracks]:
        """The same corners in this keyframe and the one `START_GAP` later."""
        one, other = self._seen(first), self._seen(first + START_GAP)
        _, here, there = np.intersect1d(one.point, other.point, return_indices=True)
        return one[here], other[there]

    def _rows(self, first: int, last: int) -> Ints:
        first, last = max(min(first, last), 0), min(max(first, last), len(self.model.piece) - 1)
        rows = np.arange(self.starts[first], self.starts[last + 1])
        return rows[self.good[rows]]

    def _seen(self, picture: int) -> Tracks:
        return self.model.tracks[self._rows(picture, picture)]

    def _start_score(self, first: int) -> float:
        """High where many points move in a way that neither a turn nor a single plane explains."""
        one, other = self.shared(first)
        if len(one) < MIN_START_SHARED or (warp := cv2.findHomography(one.xy, other.xy, cv2.LMEDS)[0]) is None:
            return 0.0
        parallax = np.linalg.norm(cv2.perspectiveTransform(one.xy[None], warp)[0] - other.xy, axis=1)
        typical = float(np.percentile(parallax, 70))
        return len(one) * min(typical, 15.0) if typical > MIN_START_PARALLAX_PX else 0.0

    def _start(self, first: int) -> bool:
        model, last = self.model, first + START_GAP
        one, other = self.shared(first)
        if len(one) < MIN_START_SHARED:
            return False
        here, there = model.rays(first, one.xy)[:, :2], model.rays(last, other.xy)[:, :2]
        tolerance = 1.0 / model.lenses[model.lens_of[first], 0]
        essential, inliers = cv2.findEssentialMat(here, there, np.eye(3), cv2.USAC_DEFAULT, 0.9999, tolerance)
        if essential is None:
            return False
        count, rotation, shift, _ = cv2.recoverPose(essential[:3], here, there, np.eye(3), mask=inliers)
        if count < len(one) / 2:
            return False
        model.rotations[first], model.centres[first] = np.eye(3), 0
        model.rotations[last], model.centres[last] = rotation.T, -rotation.T @ shift.ravel()
        model.points[:], self.settled[:] = np.nan, False  # they belong to another piece's frame
        model.triangulate(Tracks.joined([one, other]), usual_depth=10.0)
        zoom = USUAL_DEPTH_M / np.median(model.points[one.point, 2])
        model.points[one.point] *= zoom
        model.centres[last] *= zoom
        self.settled[one.point] = True
        if not all(self._locate(between, between - 1) for between in range(first + 1, last)):
            return False
        model.piece[first : last + 1] = model.piece.max() + 1
        self._refine(last, 1, steps=10)
        return True

    def _grow(self, picture: int, step: int) -> None:
        model = self.model
        while 0 <= picture + step < len(model.piece) and model.piece[picture + step] < 0:
            if not self._locate(picture + step, picture):
                break
            model.piece[picture + step] = model.piece[picture]
            picture += step
            self._refine(picture, step, steps=3)
            self._calibrate()
            self.progress("following the walk", float((model.piece >= 0).mean()))

    def _locate(self, picture: int, last: int) -> bool:
        """From the last pose, with tolerances that narrow. Points whose depth is a guess only steady the rotation."""
        model, seen = self.model, self._seen(picture)
        seen = seen[np.isfinite(model.points[seen.point, 0])]
        settled = self.settled[seen.point]
        if settled.sum() < MIN_SETTLED:
            return False
        tolerances = np.outer(NARROWING_PX, np.where(settled, 1, GUESS_SLACK))
        start = Resection(model.rotations[last], model.centres[last], settled)
        found = refined(model, picture, model.points[seen.point], seen.xy, start, tolerances)
        model.rotations[picture], model.centres[picture] = found.rotation, found.centre
        return bool(found.inliers[settled].mean() >= MIN_INLIER_SHARE)

    def _refine(self, picture: int, step: int, steps: int) -> None:
        """Triangulate the newest keyframe's corners, and adjust it with the few before it."""
        model = self.model
        rows = self._rows(picture, picture - step * (FREE_KEYFRAMES + HELD_KEYFRAMES))
        rows = rows[model.piece[model.tracks.picture[rows]] == model.piece[picture]]
        window = model.tracks[rows]
        age = np.abs(window.picture - picture)
        offsets = model.points[self._seen(picture).point] - model.centres[picture]
        usual = float(np.nanmedian(np.linalg.norm(offsets, axis=1)))
        _, slot, counts = np.unique(window.point, return_inverse=True, return_counts=True)
        young = ~self.settled[window.point] & (np.bincount(slot, age == 0)[slot] > 0)
        model.triangulate(window[young | np.isnan(model.points[window.point, 0])], usual)
        rows = rows[(counts[slot] >= 2) & (np.bincount(slot, age < FREE_KEYFRAMES)[slot] > 0)]
        free = np.zeros(len(model.piece), bool)
        free[window.picture[age < min(FREE_KEYFRAMES, age.max())]] = True
        active = model.tracks[rows]
        adjust(model, active, free, steps=steps, tolerance_px=1.5)
        self.good[rows[model.errors(active) > MAX_ERROR_PX]] = False
        self.settled[active.point] = model.parallax(active) > SETTLED_PARALLAX_RAD

    def _calibrate(self) -> None:
        """A wrong lens passes a turn off as a move, so it is put right early."""
        model = self.model
        if self.calibrations and (model.piece >= 0).sum() >= self.calibrations[0]:
            self.calibrations.pop(0)
            split = replace(model, tracks=model.tracks[self.good]).by_piece()
            adjust(split, split.usable(split.tracks), model.piece >= 0, steps=8, lenses=True)
            model.rotations, model.centres, model.lenses = split.rotations, split.centres, split.lenses
            model.triangulate(model.tracks[self.good & (model.piece[model.tracks.picture] == model.piece.max())])
