"""Brings each storey to the scale of the one below. Only a stair ties them, and scale drifts between its bare walls.

Walls mostly stand on walls, and a camera is carried at about one height. Neither is sure, so a storey is resized only
where both ask for it, and by no more than either does.
"""

from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d

from houselayout.geometry.arrays import Floats, Mask
from houselayout.reconstruction.poses.floors import MIN_PARALLAX_RAD, downward, floor_levels
from houselayout.reconstruction.poses.sparse import SparseModel

ON_STOREY = 0.15  # this and the like are shares of the camera's height
WALL_BAND = 0.5  # above and below the camera
BIN = 0.01
REACH = 20.0
MIN_CAMERAS = 20
ZOOMS = np.linspace(-0.08, 0.08, 161)


def match_storeys(model: SparseModel, axes: Floats) -> None:
    posed = model.piece >= 0
    down = downward(model.rotations[posed], axes)
    height, floors, _ = floor_levels(model, model.tracks, down)
    drops = np.sort(floors)[::-1, None] - model.centres @ down / height
    storeys = [(on, np.median(drop[on])) for drop in drops if (on := posed & (np.abs(drop - 1) < ON_STOREY)).any()]
    across = axes[np.abs(axes @ down) < 0.5] / height
    for (lower, lower_drop), (upper, upper_drop) in pairwise(each for each in storeys if each[0].sum() >= MIN_CAMERAS):
        levels = model.centres @ -down / height
        climbed = np.interp(levels, (levels[lower].max(), levels[upper].min()), (0, 1))
        if not (on_stair := posed & (climbed > 0) & (climbed < 1)).any():
            continue
        stair = model.centres[on_stair].mean(0)
        walls = [(_beside(model, storey, down / height) - stair) @ across.T for storey in (lower, upper)]
        zoom = np.median([0, _zoom_onto(*walls), np.log(lower_drop / upper_drop)])
        model.centres = stair + (model.centres - stair) * np.exp(zoom * climbed)[:, None]
        model.triangulate(model.tracks)


def _beside(model: SparseModel, cameras: Mask, down: Floats) -> Floats:
    """The points that these cameras saw at about their own height, which are mostly on walls."""
    seen = model.tracks[cameras[model.tracks.picture]]
    level = np.abs((model.points[seen.point] - model.centres[seen.picture]) @ down) < WALL_BAND
    return np.asarray(model.points[np.unique(seen.point[level & (model.parallax(seen) > MIN_PARALLAX_RAD)])])


def _zoom_onto(lower: Floats, upper: Floats) -> float:
    """The log of the zoom about the origin that lays most of the upper points (p, 2) on the lower ones' walls."""

    def profiles(points: Floats) -> Floats:
        counts = [np.histogram(along, round(2 * REACH / BIN), (-REACH, REACH))[0] for along in points.T]
        return np.asarray(gaussian_filter1d(np.array(counts, float), 1.5))

    below = profiles(lower)
    return float(ZOOMS[np.argmax([(below * profiles(upper * np.exp(zoom))).sum() for zoom in ZOOMS])])
