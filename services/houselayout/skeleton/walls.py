"""Which upright faces are walls: those with no air above them, and not seen through a hole in another."""

import numpy as np

from houselayout.geometry.crossings import SegmentIndex, open_above
from houselayout.geometry.raster import Raster
from houselayout.skeleton.floors import Floor
from houselayout.skeleton.patches import Patch

MIN_WALL_M2 = 0.05
COLUMN_M = 0.1
OPEN_SHARE = 0.5  # of a face's length
FLUSH_M = 0.12  # a face that ends this near a floor's height carries that floor
STOREY_WALL_M = 2.2
RECESS_DEPTH_M = (0.012, 0.6)
HOST_M2 = 0.5


def find_walls(patches: list[Patch], floors: list[Floor], air: SegmentIndex, margin: float) -> list[Patch]:
    upright = [p for p in patches if p.upright and p.area > MIN_WALL_M2]
    return [p for p in upright if _carries_a_floor(p, floors) or not _is_furniture(p, air, margin)]


def find_recesses(patches: list[Patch], walls: list[Patch]) -> list[Patch]:
    """Linings, frames and shut leaves: patches close behind a wall, where the wall has a hole."""
    centres = np.array([p.centre for p in patches])
    normals = np.array([p.plane.normal for p in patches])
    tops = np.array([p.top for p in patches])
    recesses = []
    for wall in (w for w in walls if w.area > HOST_M2):
        low, high = wall.flat.min(axis=0) - COLUMN_M, wall.flat.max(axis=0) + COLUMN_M
        depth, flat = -wall.plane.distance(centres), wall.plane.flatten(centres)
        near = (depth > RECESS_DEPTH_M[0]) & (depth < RECESS_DEPTH_M[1]) & ((flat > low) & (flat < high)).all(axis=1)
        near &= (normals @ wall.plane.normal > -0.5) & (tops < wall.top - 0.03)
        if not near.any():
            continue
        raster = Raster.around(wall.flat, COLUMN_M, 2 * COLUMN_M)
        solid = raster.mark(wall.flat)
        hole = ~raster.shrink(solid, COLUMN_M)
        lintel = np.logical_or.accumulate(solid[:, ::-1], axis=1)[:, ::-1]
        for patch in (patches[k] for k in np.flatnonzero(near)):
            points = patch.sample(200)
            within = raster.read(hole & lintel, wall.plane.flatten(points))
            if (within & (np.abs(wall.plane.distance(points)) < RECESS_DEPTH_M[1])).mean() > 0.85:
                recesses.append(patch)
    return recesses


def _carries_a_floor(patch: Patch, floors: list[Floor]) -> bool:
    """A slab's edge, or the wall under a gallery, has air above it too."""
    return any(
        (abs(patch.top - floor.height) < FLUSH_M and patch.bottom < floor.height - FLUSH_M / 2)
        or (patch.top > floor.height > patch.bottom + STOREY_WALL_M)
        for floor in floors[1:]
    )


def _is_furniture(patch: Patch, air: SegmentIndex, margin: float) -> bool:
    raster = Raster.around(patch.flat, COLUMN_M)
    column = ((patch.flat[:, 0] - raster.origin[0]) / COLUMN_M).astype(int)
    tops = np.full(raster.shape[0], np.nan)
    np.fmax.at(tops, column, patch.flat[:, 1])
    return bool(open_above(air, patch.plane, raster, tops, margin)[np.isfinite(tops)].mean() > OPEN_SHARE)
