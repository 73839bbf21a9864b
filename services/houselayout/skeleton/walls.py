"""Which upright faces are walls: those with no air above them, and not seen through a hole in another."""

from itertools import compress

import numpy as np
from scipy.spatial import cKDTree

from houselayout.geometry.arrays import extent
from houselayout.geometry.crossings import SegmentIndex, open_above
from houselayout.geometry.raster import Raster
from houselayout.geometry.threads import in_threads
from houselayout.model.skeleton import air_margin
from houselayout.skeleton.floors import STOREY_M, Floor
from houselayout.skeleton.patches import Patch

MIN_WALL_M2 = 0.05
COLUMN_M = 0.1
OPEN_SHARE = 0.5  # of a face's length
FLUSH_M = 0.12  # a face that ends this near a floor's height carries that floor
STOREY_WALL_M = 2.2
RECESS_DEPTH_M = (0.012, 0.6)
HOST_M2 = 0.5
SHALLOW_M = 0.05  # no deeper than this, anything but a door leaf is the wall itself, bowed or drifted
LEAF_HEIGHT_M = (1.0, 2.6)
MIN_LEAF_WIDTH_M = 0.5
LEAF_M2 = 4.0  # anything larger must have wall on both sides of it
CREST_M = 0.3
THINNEST_WALL_M = 0.07
MIN_GAP_M = 0.05
FAR_AWAY = (1e6, 1e6, 1e6)  # keeps a search tree from being empty


def find_walls(
    patches: list[Patch], floors: list[Floor], ceilings: list[Patch], air: SegmentIndex, noise: float
) -> list[Patch]:
    upright = [p for p in patches if p.upright and p.area > MIN_WALL_M2]
    overhead = cKDTree(np.concatenate([[FAR_AWAY]] + [p.points for p in ceilings]), balanced_tree=False)
    kept = in_threads(
        lambda p: _carries_a_floor(p, floors) or not _is_furniture(p, floors, overhead, air, noise), upright
    )
    return list(compress(upright, kept))


def find_recesses(patches: list[Patch], walls: list[Patch]) -> list[Patch]:
    """Linings, frames and shut leaves: patches close behind a wall, where the wall has a hole."""
    centres = np.array([p.centre for p in patches])
    normals = np.array([p.plane.normal for p in patches])
    tops = np.array([p.top for p in patches])
    walled = np.isin([p.id for p in patches], [w.id for w in walls if w.area > HOST_M2])
    recesses = []
    for wall in (w for w in walls if w.area > HOST_M2):
        low, high = extent(wall.flat) + np.array([[-COLUMN_M], [COLUMN_M]])
        depth, flat = -wall.plane.distance(centres), wall.plane.flatten(centres)
        near = (depth > RECESS_DEPTH_M[0]) & (depth < RECESS_DEPTH_M[1]) & ((flat > low) & (flat < high)).all(axis=1)
        far_side = (
            walled & (normals @ wall.plane.normal < -0.98) & (depth > THINNEST_WALL_M) & (depth < RECESS_DEPTH_M[1])
        )
        near &= (normals @ wall.plane.normal > -0.5) & (tops < wall.top - 0.03)
        rows = np.flatnonzero(near)
        for other in (patches[k] for k in np.flatnonzero(far_side)):
            # What stands in the next room is no lining.
            span = extent(wall.plane.flatten(other.sample(200)))
            abreast = ((flat[rows] > span[0] - COLUMN_M) & (flat[rows] < span[1] + COLUMN_M)).all(axis=1)
            near[rows] &= ~(abreast & (other.plane.distance(centres[rows]) > 0.02))
        if not near.any():
            continue
        raster = Raster.around(wall.flat, COLUMN_M, 2 * COLUMN_M)
        solid = raster.mark(wall.flat)
        hole = ~raster.shrink(solid, COLUMN_M)
        lintel = np.logical_or.accumulate(solid[:, ::-1], axis=1)[:, ::-1]
        flanked = np.logical_or.accumulate(solid, axis=0) & np.logical_or.accumulate(solid[::-1], axis=0)[::-1]
        for patch in (patches[k] for k in np.flatnonzero(near)):
            points = patch.sample(200)
            shallow = -wall.plane.distance(patch.centre) < SHALLOW_M and patch.plane.normal @ wall.plane.normal > 0.9
            if shallow and not _is_leaf(patch):
                continue
            within = raster.read(hole & lintel & (flanked | (patch.area < LEAF_M2)), wall.plane.flatten(points))
            if (within & (np.abs(wall.plane.distance(points)) < RECESS_DEPTH_M[1])).mean() > 0.85:
                recesses.append(patch)
    return recesses


def _is_leaf(patch: Patch) -> bool:
    width, height = np.ptp(patch.flat, axis=0)
    tall = np.quantile(patch.flat[patch.flat[:, 1] > patch.flat[:, 1].max() - 2 * COLUMN_M, 0], [0, 1])
    return bool(LEAF_HEIGHT_M[0] < height < LEAF_HEIGHT_M[1] and np.ptp(tall) > max(0.8 * width, MIN_LEAF_WIDTH_M))


def _carries_a_floor(patch: Patch, floors: list[Floor]) -> bool:
    """A slab's edge, or the wall under a gallery, has air above it too."""
    return any(
        (abs(patch.top - floor.height) < FLUSH_M and patch.bottom < floor.height - FLUSH_M / 2)
        or (patch.top > floor.height > patch.bottom + STOREY_WALL_M)
        for floor in floors[1:]
    )


def _is_furniture(patch: Patch, floors: list[Floor], overhead: cKDTree, air: SegmentIndex, noise: float) -> bool:
    raster = Raster.around(patch.flat, COLUMN_M)
    column = ((patch.flat[:, 0] - raster.origin[0]) / COLUMN_M).astype(int)
    tops = np.full(raster.shape[0], np.nan)
    np.fmax.at(tops, column, patch.flat[:, 1])
    present = np.isfinite(tops)
    slab = min((f.height for f in floors if f.height > max(patch.top, floors[0].height + STOREY_M)), default=np.inf)
    if open_above(air, patch.plane, raster, tops, slab, air_margin(noise))[present].mean() > OPEN_SHARE:
        return True
    # Few sightlines pass over a wardrobe that nearly reaches the ceiling, but the ceiling runs on above its front.
    crest = patch.plane.lift(np.c_[raster.centres(0), tops + CREST_M / 2][present])
    nearest = overhead.query(crest - THINNEST_WALL_M / 2 * patch.plane.normal, 8, distance_upper_bound=CREST_M)[1]
    points = overhead.data.take(nearest, axis=0, mode="clip")
    depth, gap = -patch.plane.distance(points), points[..., 2] - tops[present, None]
    over = (nearest < overhead.n) & (depth > 0.015 + 2 * noise) & (depth < THINNEST_WALL_M) & (gap > MIN_GAP_M)
    return bool(over.any(axis=1).mean() > OPEN_SHARE)
