"""Walls that are all glass: nothing but frames is seen of them, and the ceiling stops at them."""

from itertools import pairwise

import numpy as np

from houselayout.geometry.arrays import Floats, Mask
from houselayout.geometry.raster import runs
from houselayout.layout.holes import Hole
from houselayout.layout.site import Site
from houselayout.layout.wall_maps import WallMap

MIN_WIDTH_M = 1.5
MULLION_M = 0.15
SOLID_SHARE = 0.3
FRAME_SHARE = 0.3  # of the height, for a column to be a frame
MIN_FRAME_POINTS = 60
MIN_PANE_M = 0.4
FRAME_M = 0.08
EYE_LEVEL_M = (1.6, 0.4)  # and how far above and below
INSIDE_M, OUTSIDE_M = 0.35, 0.7


def find_glass_fronts(site: Site, wall: WallMap) -> list[Hole]:
    raster, face = wall.raster, wall.face
    heights = np.maximum(wall.within.sum(axis=1), 1)
    solid = (wall.solid & wall.within).sum(axis=1) / heights > SOLID_SHARE
    frame = raster.close(wall.solid | raster.mark(wall.recess[:, :2]), FRAME_M) & wall.within
    framed = frame.sum(axis=1) / heights
    pier = wall.within.sum(axis=1) == 0
    for start, end in runs(solid):
        pier[start:end] |= (end - start) * raster.cell > MULLION_M
    upper = np.abs(raster.centres(1) - face.room.height - EYE_LEVEL_M[0]) < EYE_LEVEL_M[1]
    fronts = []
    for start, end in runs(~pier):
        along = raster.centres(0)[start:end]
        inner = (along > along[0] + MIN_PANE_M) & (along < along[-1] - MIN_PANE_M)
        mullions = [
            (a, b) for a, b in runs(inner & (framed[start:end] > FRAME_SHARE)) if (b - a) * raster.cell < MULLION_M
        ]
        glazed = np.count_nonzero((wall.recess[:, 0] > along[0]) & (wall.recess[:, 0] < along[-1])) > MIN_FRAME_POINTS
        clear = upper.any() and (wall.hidden | wall.touched)[start:end, upper].mean() < SOLID_SHARE
        if np.ptp(along) > MIN_WIDTH_M and mullions and glazed and clear and _ends_the_ceiling(site, wall, along):
            fronts += _windows(wall, frame, start, end)
    return fronts


def _windows(wall: WallMap, frame: Mask, start: int, end: int) -> list[Hole]:
    """One window, but that a bay with transoms across it is a stack of windows of its own."""
    raster, (_, bottom, _, top) = wall.raster, wall.face.shape.bounds
    along, up = raster.centres(0), raster.centres(1)
    rows = (up > bottom + MIN_PANE_M) & (up < top - MIN_PANE_M)
    boxes, plain = [], np.zeros(len(along), bool)
    plain[start:end] = True
    for a, b in runs(plain & (frame[:, rows].mean(axis=1) < FRAME_SHARE)):
        transoms = [
            up[c:d].mean() for c, d in runs(rows & (frame[a:b].mean(axis=0) > 0.5)) if (d - c) * raster.cell < MULLION_M
        ]
        if transoms and along[b - 1] - along[a] > MIN_PANE_M:
            plain[a:b] = False
            boxes += [(along[a], along[b - 1], low, high) for low, high in pairwise([bottom, *transoms, top])]
    boxes += [(along[a], along[b - 1], bottom, top) for a, b in runs(plain) if along[b - 1] - along[a] > MIN_PANE_M]
    return [Hole(wall.face, a, b, low + FRAME_M, high - FRAME_M, rim=1.0, lined=True) for a, b, low, high in boxes]


def _ends_the_ceiling(site: Site, wall: WallMap, along: Floats) -> bool:
    """Where a scan merely runs out, its ceiling does not stop along a straight line."""
    plane, (_, bottom, _, top) = wall.face.plane, wall.face.shape.bounds
    feet = plane.lift(np.c_[along, along])[:, :2]
    roofed = np.zeros(site.raster.shape, bool)
    for polygon, (pixels, z) in site.covered.items():
        roofed.flat[pixels[(z > (bottom + top) / 2) & (z < top + INSIDE_M)]] |= polygon.kind == "ceiling"
    inside, outside = (site.raster.read(roofed, feet + d * plane.normal[:2]).mean() for d in (INSIDE_M, -OUTSIDE_M))
    return bool(inside > 0.7 and outside < 0.1)
