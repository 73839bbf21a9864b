"""Catches a model that is bent or doubled. Poses can fit their own matches well and still be either."""

from collections.abc import Sequence

import numpy as np

from houselayout.geometry.arrays import Floats
from houselayout.model.views import Camera
from houselayout.reconstruction.advice import HOW, MAX_NAMED, named
from houselayout.reconstruction.stereo.carving import Carved
from houselayout_shared.contracts.errors import CaptureRejected
from houselayout_shared.contracts.scene_graph import Notice

MAX_CONTESTED = 0.18  # share of what other views saw, that one view may see through
NEARLY_LEVEL_COSINE = np.cos(np.radians(25))
MIN_LEVEL_POINTS = 150
MAX_TILT_RAD = np.radians(5)
MAX_FAULTY_SHARE = 0.2  # of the views
NOTABLE_SHARE = 0.06
MIN_FAULTY_VIEWS = 4
MIN_WALK = 50  # keyframes, to know the usual step
LEAP_RATIO = 8.0  # to a brisk step


def check_coherence(carved: Carved, cameras: Sequence[Camera], up: Floats) -> list[Notice]:
    """There is one camera for each view that was carved with."""
    tilts = np.array([_floor_tilt(carved.samples.normals[rows], up) for rows in carved.seen])
    notices = []
    for faulty, judged, fault in (
        (carved.contested > MAX_CONTESTED, len(cameras), "see through walls that others show, so the model is doubled"),
        (tilts > MAX_TILT_RAD, np.isfinite(tilts).sum(), "show a sloping floor, so the model is bent"),
    ):
        if faulty.sum() < max(MIN_FAULTY_VIEWS, NOTABLE_SHARE * judged):
            continue
        which = named(*([cameras[row] for row in np.flatnonzero(rows).tolist()] for rows in (faulty, ~faulty)))
        message = f"{faulty.sum()} of {judged} pictures {fault} there: {which}."
        if faulty.sum() > MAX_FAULTY_SHARE * judged:
            raise CaptureRejected("poses_inconsistent", f"{message} Capture those parts again. {HOW}")
        notices.append(Notice(code="poses_doubtful", message=f"{message} Check those rooms, or capture them again."))
    return notices


def check_walks(cameras: Sequence[Camera]) -> None:
    """Nobody leaps across a building: where a video's camera does, a stretch was joined to a look-alike place."""
    for name in sorted({camera.name for camera in cameras if camera.time is not None}):
        walk = np.array(sorted((c.time or 0.0, *c.pose[:3, 3]) for c in cameras if c.name == name))
        if len(walk) < MIN_WALK:
            continue
        steps = np.linalg.norm(np.diff(walk[:, 1:], axis=0), axis=1)
        speeds = steps / np.maximum(np.diff(walk[:, 0]), 1e-3)
        leaps = (steps > LEAP_RATIO * np.quantile(steps, 0.9)) & (speeds > LEAP_RATIO * np.quantile(speeds, 0.9))
        if leaps.any():
            seconds = ", ".join(str(int(time)) for time in walk[:-1, 0][leaps][:MAX_NAMED])
            raise CaptureRejected(
                "poses_inconsistent",
                f"The walk in {name} could not be followed at second {seconds}, so some rooms would be misplaced. "
                f"Film from there again. If the recording was paused there, send its parts as separate videos. {HOW}",
            )


def _floor_tilt(normals: Floats, up: Floats) -> float:
    """NaN where a view shows too little floor."""
    level = normals[normals @ up > NEARLY_LEVEL_COSINE]
    if len(level) < MIN_LEVEL_POINTS:
        return np.nan
    return float(np.linalg.norm(np.cross(np.median(level, axis=0), up)))
