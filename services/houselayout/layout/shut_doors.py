"""Shut doors that lie almost flush with their wall, from the shallow step around the leaf or from the pictures."""

from itertools import pairwise

import numpy as np
import shapely
from numpy.lib.stride_tricks import sliding_window_view

from houselayout.geometry.arrays import Floats, Ints, Mask
from houselayout.layout.holes import Hole
from houselayout.layout.wall_maps import WallMap

COLUMN_M = 0.04
LEAF_BAND_M = (0.9, 1.8)  # above most furniture
HEADER_M = 2.4
MIN_STEP_M = 0.009
FRAME_BINS = 3
LEAF_WIDTH_M = (0.6, 1.25)
LEAF_HEIGHT_M = (1.85, 2.2)
MIN_POINTS = 8
ROW_M = 0.05
PICTURED_M = 0.25  # how far from a face an outline in the pictures may lie
PIER_M = 0.5  # a window between piers is pictured in their plane
MIN_SILL_M = 0.3
PICTURED_SHARE = 0.7


def find_flush_doors(wall: WallMap) -> list[Hole]:
    along, up, out = (wall.relief - [0, wall.face.room.height, 0]).T
    if len(along) < MIN_POINTS:
        return []
    column = ((along - along.min()) / COLUMN_M).astype(int)
    leaf = _profile(column, out, (up > LEAF_BAND_M[0]) & (up < LEAF_BAND_M[1]), column.max() + 1)
    drop = _steps(leaf)
    steps = np.sort(np.r_[_peaks(drop), _peaks(-drop)])
    doors = []
    for first, second in pairwise(steps):
        left, right = along.min() + COLUMN_M * np.array([first, second])
        if drop[first] > 0 > drop[second] and LEAF_WIDTH_M[0] < right - left < LEAF_WIDTH_M[1]:
            own = (along > left) & (along < right)
            height = _leaf_height(up[own], out[own])
            if height:
                floor = wall.face.room.height
                doors.append(Hole(wall.face, left, right, floor, floor + height, filled=1.0, rim=1.0, lined=True))
    return doors


def find_pictured(wall: WallMap, outlines: Floats) -> list[Hole]:
    """Door and window outlines (f, 4, 3) that the pictures showed on this face."""
    face, found = wall.face, []
    for outline in outlines:
        ahead, sill = face.plane.distance(outline), outline[:, 2].min() - face.shape.bounds[1]
        if ahead.min() < -PICTURED_M or ahead.max() > (PIER_M if sill > MIN_SILL_M else PICTURED_M):
            continue
        box = shapely.MultiPoint(face.plane.flatten(outline)).envelope
        if (part := box.intersection(face.shape)).area > PICTURED_SHARE * box.area:
            left, bottom, right, top = part.bounds
            found.append(Hole(face, left, right, bottom, top, filled=1.0, rim=1.0, lined=True))
    return found


def _profile(bins: Ints, values: Floats, chosen: Mask, count: int) -> Floats:
    counts = np.bincount(bins[chosen], minlength=count)
    return np.where(
        counts >= MIN_POINTS, np.bincount(bins[chosen], values[chosen], count) / np.maximum(counts, 1), np.nan
    )


def _steps(profile: Floats) -> Floats:
    """At each border between bins, how much the profile falls across it."""
    windows = sliding_window_view(np.pad(profile, FRAME_BINS, constant_values=np.nan), FRAME_BINS)
    counts = np.isfinite(windows).sum(axis=1)
    means = np.where(counts > 1, np.nansum(windows, axis=1) / np.maximum(counts, 1), np.nan)
    return np.asarray(np.nan_to_num(means[:-FRAME_BINS] - means[FRAME_BINS:]))


def _peaks(steps: Floats) -> Ints:
    highest = sliding_window_view(np.pad(steps, FRAME_BINS), 2 * FRAME_BINS + 1).max(axis=1)
    return np.flatnonzero((steps > MIN_STEP_M) & (steps == highest))


def _leaf_height(up: Floats, out: Floats) -> float | None:
    """Where the wall stands forward again, if that is at a door's height and the leaf is flat below it."""
    rows = round(HEADER_M / ROW_M)
    rise = -_steps(_profile((up / ROW_M).astype(int), out, (up > 0) & (up < rows * ROW_M), rows))
    height = float(rise.argmax() * ROW_M)
    flat = np.abs(rise[round(LEAF_BAND_M[0] / ROW_M) : round(LEAF_BAND_M[1] / ROW_M) - 1]).max() < rise.max() / 2
    return height if rise.max() > MIN_STEP_M and flat and LEAF_HEIGHT_M[0] < height < LEAF_HEIGHT_M[1] else None
