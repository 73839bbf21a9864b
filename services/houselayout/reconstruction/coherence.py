"""Catches a model that is bent or doubled. Poses can fit their own matches well and still be either."""

from collections.abc import Sequence

import numpy as np

from houselayout.geometry.arrays import Floats
from houselayout.model.views import Camera
from houselayout.reconstruction.advice import HOW, named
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


def _floor_tilt(normals: Floats, up: Floats) -> float:
    """NaN where a view shows too little floor."""
    level = normals[normals @ up > NEARLY_LEVEL_COSINE]
    if len(level) < MIN_LEVEL_POINTS:
        return np.nan
    return float(np.linalg.norm(np.cross(np.median(level, axis=0), up)))
