"""The floor among sparse points. It is flat, so a scale that drifts along a walk shows as a floor that rises."""

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.reconstruction.poses.sparse import SparseModel, Tracks

THICKNESS = 0.04  # this and the like are shares of the camera's height
REACH = 0.07
STOREY = 0.5
SIGMA = 0.015
UPRIGHT = 0.8  # along a corridor the pictures' right is as steady as their down
MIN_POINTS = 80
MIN_SHARE = 0.15  # of all that is seen below the camera
MAX_SHARE_UNDER = 0.15  # of the floor's points; with more under it, it is a table
MIN_PARALLAX_RAD = np.radians(2)


def downward(rotations: Floats, axes: Floats) -> Floats:
    """The pictures' own down, unless they lie on their side; cameras then look down more often than up."""
    right, below, ahead = (axes @ rotations.mean(0)).T
    if np.abs(below).max() > UPRIGHT * np.abs(right).max():
        return np.asarray(axes[np.abs(below).argmax()] * np.sign(below[np.abs(below).argmax()]))
    return np.asarray(axes[np.abs(right).argmax()] * np.sign(ahead[np.abs(right).argmax()]))


def floor_below(drops: Floats) -> tuple[float, int]:
    """From how far below their cameras points are: the cameras' height, and how many show it; none if it is unclear."""
    drops = np.sort(drops[drops > 0])
    starts, stops, under = (np.searchsorted(drops, drops * (1 + step * THICKNESS)) for step in (-1, 1, 4))
    support = stops - starts
    clear = (support >= max(MIN_POINTS, MIN_SHARE * len(drops))) & (len(drops) - under < MAX_SHARE_UNDER * support)
    if not clear.any():
        return 1.0, 0
    best = np.argmax(support * clear)
    return float(drops[best]), int(support[best])


def floor_levels(model: SparseModel, seen: Tracks, down: Floats) -> tuple[float, Floats, list[Ints]]:
    """The cameras' height; how far down each floor is, in that unit; and each one's points."""
    seen = seen[model.parallax(seen) > MIN_PARALLAX_RAD]
    drops = (model.points[seen.point] - model.centres[seen.picture]) @ down
    height, support = floor_below(drops)
    rows = np.unique(seen.point[np.abs(drops / height - 1) < STOREY / 2]) if support else np.zeros(0, int)
    levels = model.points[rows] @ down / height
    floors, members = [], []
    while len(rows) >= MIN_POINTS:
        ordered = np.sort(levels)
        starts, stops = (np.searchsorted(ordered, ordered + side * THICKNESS) for side in (-1, 1))
        best = np.argmax(stops - starts)
        if stops[best] - starts[best] < MIN_POINTS:
            break
        floors.append(np.median(ordered[starts[best] : stops[best]]))
        members.append(rows[np.abs(levels - floors[-1]) < REACH])
        elsewhere = np.abs(levels - floors[-1]) > STOREY
        rows, levels = rows[elsewhere], levels[elsewhere]
    return height, np.array(floors), members


def floor_planes(model: SparseModel, seen: Tracks, down: Floats) -> Floats:
    """(p, 4) for each point on a floor, the plane's coefficients in standard deviations; zeros for the others."""
    planes = np.zeros((len(model.points), 4))
    height, floors, members = floor_levels(model, seen, down)
    for level, rows in zip(floors, members, strict=True):
        planes[rows] = np.append(down / height, -level) / SIGMA
    return planes
