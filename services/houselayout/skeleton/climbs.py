"""Stairs from the walk itself: where the camera rose from one floor to another, there is one, seen well or not."""

from itertools import pairwise

import numpy as np

from houselayout.geometry.arrays import Floats
from houselayout.model.skeleton import Flight
from houselayout.skeleton.floors import Floor

USUAL_RISE_M = 0.18
EYE_HEIGHT_M = (0.8, 2.0)
ON_FLOOR_M = 0.12
MIN_CLIMB_M = 0.5
LONGEST_STRIDE_M = 1.2  # between pictures; more, and they are not a walk
GOING_M = (0.1, 0.8)


def find_climbs(walk: Floats, floors: list[Floor], found: list[Flight]) -> list[Flight]:
    """`walk` is (c, 3) camera positions in order. Floors that a stair already joins are left alone."""
    heights = np.array([floor.height for floor in floors])
    above = walk[:, 2, None] - heights
    eyes = above[(above > EYE_HEIGHT_M[0]) & (above < EYE_HEIGHT_M[1])]
    if not len(eyes):
        return []
    off = np.abs(above - np.median(eyes))
    standing = np.flatnonzero(off.min(axis=1) < ON_FLOOR_M)
    joined, climbs = {(flight.bottom, flight.top) for flight in found}, []
    for start, end in pairwise(standing.tolist()):
        path = walk[start : end + 1] if walk[end, 2] > walk[start, 2] else walk[start : end + 1][::-1]
        bottom, top = sorted(heights[off[[start, end]].argmin(axis=1)].tolist())
        strides = np.linalg.norm(np.diff(path[:, :2], axis=0), axis=1)
        risers = round((top - bottom) / USUAL_RISE_M)
        walked = strides.max() < LONGEST_STRIDE_M and GOING_M[0] * risers < strides.sum() < GOING_M[1] * risers
        if top - bottom > MIN_CLIMB_M and walked and (bottom, top) not in joined:
            rise = np.maximum.accumulate(path[:, 2]) - np.median(eyes)
            x, y = (np.interp(np.linspace(bottom, top, risers + 1), rise, path[:, axis]).tolist() for axis in (0, 1))
            climbs.append(Flight(bottom, top, risers, (), tuple(zip(x, y, strict=True))))
            joined.add((bottom, top))
    return climbs
