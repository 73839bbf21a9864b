"""Checks that neighbouring frames' depth agrees, and finds the pose convention and the units under which it does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.transforms import SWAP_GL_AND_CV, scaled_poses
from houselayout.geometry.voxels import spread
from houselayout.model.rejections import no_room
from houselayout.model.views import DepthView
from houselayout.reconstruction.rgbd.overlap import Thumbnails, match, thumbnails
from houselayout.reconstruction.units import METRES_PER_UNIT
from houselayout_shared.contracts.errors import CaptureRejected
from houselayout_shared.contracts.scene_graph import Notice

SOURCES = 24
PARTNER_RANKS = (1, 4, 9, 20)  # of the frames that look the same way, by nearness
MAX_VIEW_ANGLE_DEG = 40
TOLERANCE = 0.02  # of the depth
HIDDEN = 1.25  # times the depth that the other frame saw there
GOOD_AGREEMENT = 0.65  # share of the shared surface
MIN_AGREEMENT = 0.45
CLEARLY_BETTER = 1.15
SAME_UNIT = 0.035
USUAL_DEPTHS_M = (0.4, 8.0)

# Metres in what was read as one: metres, centimetres, 0.1 mm and micrometres taken for millimetres or the reverse,
# then the steps of Matterport and of the TUM data sets, then feet and inches.
DEPTH_UNITS = (1.0, 1000.0, 0.001, 10.0, 0.1, 0.01, 0.25, 0.2, 0.3048, 0.0254)
CONVENTIONS: dict[str, Callable[[Floats], Floats]] = {
    "": lambda poses: poses,
    "have the camera's y and z axes reversed (OpenCV for OpenGL, or the reverse)": lambda poses: poses @ SWAP_GL_AND_CV,
    "are inverted (world to camera, or the reverse)": lambda poses: (
        np.linalg.inv(poses @ SWAP_GL_AND_CV) @ SWAP_GL_AND_CV
    ),
    "are inverted and have the camera's y and z axes reversed": lambda poses: np.linalg.inv(poses @ SWAP_GL_AND_CV),
    "are inverted, with OpenCV's camera axes": np.linalg.inv,
}


@dataclass(frozen=True)
class Agreement:
    share: float | None  # of the surface that neighbouring frames both see, on which they agree; None if there is none
    convention: str
    pose_metres: float  # in one unit of the poses
    depth_metres: float  # in one unit of the depth as it was read
    usual_depth: float  # m

    def corrected(self, poses: Floats) -> Floats:
        return CONVENTIONS[self.convention](poses)

    @property
    def notes(self) -> list[Notice]:
        found = {
            "pose_convention": self.convention and f"The poses {self.convention}",
            "pose_units": self.pose_metres != 1 and f"One unit of the poses is {self.pose_metres:.4g} m",
            "depth_units": self.depth_metres != 1 and f"Depth is {self.depth_metres:.4g} times what the format implies",
        }
        reason = "only then do neighbouring frames agree. It was read that way."
        notes = [Notice(code=code, message=f"{fact}: {reason}") for code, fact in found.items() if fact]
        if self.share is not None and self.share < GOOD_AGREEMENT:
            message = f"Neighbouring frames agree on only {self.share:.0%} of their depth. Check the intrinsics."
            notes.append(Notice(code="depth_doubtful", message=message))
        return notes


def check_agreement(views: Sequence[DepthView], pose_metres: float | None = None) -> Agreement:
    poses = np.array([view.camera.pose for view in views])
    given = _Trial(views, poses)
    if not given.small.usual_depth:
        raise no_room("Its depth maps are empty")
    convention, best, ratio = "", given, 1.0
    if (given.share(1.0) or 0) < GOOD_AGREEMENT or max(given.score(0.95), given.score(1.05)) > given.score(1.0):
        to_beat = given.score(1.0)
        for name, convert in CONVENTIONS.items():
            trial = _Trial(views, convert(poses)) if name else given
            trial_ratio = trial.best_ratio()
            score = trial.score(trial_ratio) / (CLEARLY_BETTER if name else 1)
            if score > to_beat and (trial.share(trial_ratio) or 0) >= GOOD_AGREEMENT:
                convention, best, ratio, to_beat = name, trial, trial_ratio, score
    share = best.share(ratio)
    if share is not None and share < MIN_AGREEMENT:
        raise CaptureRejected(
            "depth_disagrees",
            f"Neighbouring frames agree on only {share:.0%} of the depth that they share, under any pose convention or "
            "unit. Check that each depth map belongs to its pose, and that the intrinsics are those of the stated "
            "image size; or send the pictures alone.",
        )
    pose_unit, depth_unit = _units(ratio, best.small.usual_depth, pose_metres)
    return Agreement(share, convention, pose_unit, depth_unit, best.small.usual_depth * depth_unit)


class _Trial:
    """Some pairs of frames that should overlap if these poses are right. A ratio is depth units per pose unit."""

    def __init__(self, views: Sequence[DepthView], poses: Floats) -> None:
        pairs = _neighbours(poses)
        frames, renumbered = np.unique(np.r_[pairs.ravel(), 0], return_inverse=True)
        self.pairs, self.poses = renumbered[:-1].reshape(-1, 2), poses[frames]
        self.small: Thumbnails = thumbnails([views[index] for index in frames])

    def score(self, ratio: float) -> float:
        agreeing, seen, _, total = self._counts(ratio)
        return agreeing / max(seen, 0.2 * total, 1)

    def share(self, ratio: float) -> float | None:
        """What one frame hides from the other does not count."""
        agreeing, seen, hidden, total = self._counts(ratio)
        return agreeing / (seen - hidden) if seen - hidden > 0.01 * total else None

    def best_ratio(self) -> float:
        centres = self.poses[:, :3, 3]
        reach = float(np.linalg.norm(centres - centres.mean(axis=0), axis=1).max())
        if not reach:
            return 1.0
        ratios = self.small.usual_depth / reach * np.geomspace(0.1, 30, 48)
        coarse = ratios[np.argmax([self.score(ratio) for ratio in ratios])]
        steps = np.linspace(-0.12, 0.12, 17)
        scores = np.array([self.score(coarse * np.exp(step)) for step in steps])
        peak = np.maximum(scores - np.median(scores), 1e-12) ** 2
        fine = float(coarse * np.exp(peak @ steps / peak.sum()))
        return fine if self.score(fine) > 1.01 * self.score(1.0) and abs(fine - 1) > SAME_UNIT else 1.0

    def _counts(self, ratio: float) -> tuple[float, int, int, int]:
        found = match(self.small, scaled_poses(self.poses, ratio), self.pairs)
        errors = found.distances[found.alike] / (TOLERANCE * found.points[found.alike][:, 2])
        hidden = found.seen & (found.points[..., 2] > HIDDEN * found.depths)
        return float(np.exp(-0.5 * errors**2).sum()), int(found.seen.sum()), int(hidden.sum()), found.seen.size


def _neighbours(poses: Floats) -> Ints:
    """Near along the walk where the frames are in order, since across a loop drift would look like disagreement."""
    ahead, centres = poses[:, :3, 2], poses[:, :3, 3]
    steps, leaps = (
        np.median(np.linalg.norm(centres - np.roll(centres, by, axis=0), axis=1)) for by in (1, len(poses) // 3)
    )
    places = np.arange(len(poses))[:, None] if steps < leaps / 2 else centres
    stride = max(1, len(poses) // 500)  # at 60 frames a second the nearest are all but the same frame
    pairs = []
    for source in spread(len(poses), SOURCES):
        alike = np.flatnonzero(ahead @ ahead[source] > np.cos(np.radians(MAX_VIEW_ANGLE_DEG)))
        alike = alike[alike != source]
        nearest = alike[np.argsort(np.linalg.norm(places[alike] - places[source], axis=1), kind="stable")]
        pairs += [(source, nearest[rank * stride - 1]) for rank in PARTNER_RANKS if rank * stride <= len(nearest)]
    return np.array(pairs, int).reshape(-1, 2)


def _units(ratio: float, usual_depth: float, pose_metres: float | None) -> tuple[float, float]:
    """Metres in a unit of the poses and of the depth. Round units are taken where they fit."""
    plausible = [unit for unit in DEPTH_UNITS if USUAL_DEPTHS_M[0] < usual_depth * unit < USUAL_DEPTHS_M[1]]
    for depth_unit in DEPTH_UNITS if pose_metres else plausible:
        for pose_unit in [pose_metres] if pose_metres else METRES_PER_UNIT.values():
            if abs(ratio * depth_unit / pose_unit - 1) < SAME_UNIT:
                return pose_unit, depth_unit
    if pose_metres:
        return pose_metres, pose_metres / ratio
    depth_unit = next(iter(plausible), 1.0)  # poses from structure from motion have no unit, and take the depth's
    return ratio * depth_unit, depth_unit
