"""What every way of finding poses gives to stereo."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.model.capture import Frame
from houselayout.model.views import Camera
from houselayout.reconstruction.poses.sparse import SIDE_PX, USUAL_DEPTH_M, SparseModel, Tracks, centred, shutter_shift


@dataclass(frozen=True)
class Shot:
    """A picture with its camera."""

    frame: Frame
    camera: Camera
    sweep: Floats = field(default_factory=lambda: np.zeros(2))  # as in `SparseModel`: its rolling shutter
    motion: Floats = field(default_factory=lambda: np.zeros((2, 3)))

    def shutter_shift(self, pixels: Floats, shape: tuple[int, ...]) -> Floats:
        """(..., 2) from where the camera alone would put things to where they are, in a picture of this shape."""
        return shutter_shift(self.sweep, self.motion, centred(pixels, shape)) * (max(shape[:2]) / SIDE_PX)


@dataclass(frozen=True)
class Posed:
    shots: list[Shot]  # through pinhole lenses
    points: Floats  # (p, 3)
    seen: Tracks  # which shot saw which point
    cameras: list[Camera]  # all that have a pose, as the user knows them: keyframes or not, and panoramas whole
    missed: list[Frame]  # those that have none
    engine: str

    @property
    def share(self) -> float:
        return len(self.cameras) / max(len(self.cameras) + len(self.missed), 1)

    @property
    def rough_metres_per_unit(self) -> float:
        """Good to a factor of two."""
        centres = np.array([shot.camera.pose[:3, 3] for shot in self.shots])
        distances = np.linalg.norm(self.points[self.seen.point] - centres[self.seen.picture], axis=1)
        return USUAL_DEPTH_M / float(np.median(distances))

    @staticmethod
    def of(model: SparseModel, frames: Sequence[Frame], engine: str) -> "Posed":
        """From the model's piece 0."""
        posed = model.piece == 0
        shots = [
            Shot(
                frames[row],
                camera_of(model, row, frames[row]),
                model.lenses[model.lens_of[row], 4:],
                model.motions[row],
            )
            for row in np.flatnonzero(posed).tolist()
        ]
        seen = model.tracks[posed[model.tracks.picture]]
        seen = replace(seen, picture=(np.cumsum(posed) - 1)[seen.picture])
        missed = [frames[row] for row in np.flatnonzero(~posed).tolist()]
        return Posed(shots, model.points, seen, [shot.camera for shot in shots], missed, engine)


def camera_of(model: SparseModel, picture: int, frame: Frame) -> Camera:
    return Camera(frame.name, model.intrinsics(picture, frame.size), model.pose(picture), frame.time)


def lenses_of(frames: Sequence[Frame]) -> tuple[Ints, Floats]:
    """Each frame's lens, and each lens's focal length in pixels; NaN where the files do not say."""
    known: dict[tuple[str, int, int, float], int] = {}
    for_frames = []
    for frame in frames:
        hint = frame.intrinsics.fx / max(frame.intrinsics.width, frame.intrinsics.height) if frame.intrinsics else None
        key = (frame.camera, min(frame.size), max(frame.size), round(hint or frame.focal_hint or 0, 2))
        for_frames.append(known.setdefault(key, len(known)))
    return np.array(for_frames, int), np.array([SIDE_PX * key[3] or np.nan for key in known])
