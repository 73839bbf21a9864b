"""Mirrors: holes in a wall behind which the room appears again, reflected."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from houselayout.geometry.arrays import Floats, Ints, Mask, extent
from houselayout.geometry.crossings import SegmentIndex
from houselayout.geometry.planes import Plane
from houselayout.geometry.raster import Raster, components
from houselayout.model.scan import Sightlines
from houselayout.skeleton.patches import Patch

CELL_M = 0.08
MIN_WALL_M2 = 1.5
MIN_MIRROR_M2 = 0.12
RECTANGULAR_SHARE = 0.5
PROUD_M = 0.04  # the glass may stand this far in front of the wall
MATCH_M = 0.015
MATCH_COSINE = 0.995
MATCH_SHARE = 0.75
SQUARE_ON_COSINE = 0.2  # floors and side walls are their own reflections, so they prove nothing
MIN_GHOST_M2 = 0.6
PART_SHARE = 0.7
FURNITURE_M = 0.9
MIRROR_TOP_M = 1.2
MIN_SIGHTLINES = 50
SURE_TWINS = 3
THICKEST_M = 0.45
SMALL_M2 = 1.0
GHOST_REACH_M = 10.0
VIEW_M = (GHOST_REACH_M, GHOST_REACH_M, 1.5)
LINING_M = (0.04, 0.3)
MAX_LINING_M2 = 0.05


@dataclass(frozen=True)
class Mirror:
    plane: Plane
    outline: Floats  # (4, 3)
    shown: tuple[Patch, ...]


def find_mirrors(patches: list[Patch], known: Sightlines | None, noise: float) -> list[Mirror]:
    centres, normals = np.array([p.centre for p in patches]), np.array([p.plane.normal for p in patches])
    mirrors = []
    for wall in (p for p in patches if p.upright and p.area > MIN_WALL_M2):
        holes = _holes(wall)
        twins = _twins(wall, patches, centres, normals, MATCH_M + 2 * noise) if holes else {}
        if not twins:
            continue
        glass = Plane(wall.plane.normal, wall.plane.offset + twins[max(twins, key=lambda patch: patch.area)])
        areas, depths = np.array([(patch.area, glass.distance(patch.centre)) for patch in twins]).T
        # One wall may lie by chance where another's reflection would; several things at several depths do not.
        sure = len(twins) >= SURE_TWINS and np.ptp(depths) > LINING_M[1] and areas.sum() > 3 * MIN_GHOST_M2
        likely = areas.sum() > MIN_GHOST_M2 * (1 if np.ptp(depths) > LINING_M[1] else 3)
        bare = [hole for hole in holes if likely and not _is_lined(wall.plane, *hole, patches, centres)]
        for low, high in bare or ([max(holes, key=lambda hole: np.prod(hole[1] - hole[0]))] if sure else []):
            outline = glass.lift(np.array([low, [high[0], low[1]], high, [low[0], high[1]]]))
            mirrors.append(Mirror(glass, outline, tuple(twins)))
    if known is None or not mirrors:
        return mirrors
    air = SegmentIndex(known.origins, known.ends)
    return [mirror for mirror in mirrors if len(_through(mirror, air)) > MIN_SIGHTLINES]


def reflections(mirrors: list[Mirror], points: Floats, patches: list[Patch], spacing: float) -> Mask:
    """The points behind a mirror that have a twin in front of it, but for those on surfaces square to it."""
    ghost = np.zeros(len(points), bool)
    for mirror in {mirror.plane: mirror for mirror in mirrors}.values():
        near = np.flatnonzero((np.abs(points - mirror.outline.mean(axis=0)) < VIEW_M).all(axis=1))
        depth = mirror.plane.distance(points[near])
        behind, tree = near[depth < -2 * PROUD_M], cKDTree(points[near[depth > 0]], balanced_tree=False)
        twinned = np.zeros(len(points), bool)
        twinned[behind] = np.isfinite(
            tree.query(_reflect(mirror.plane, points[behind]), distance_upper_bound=1.5 * spacing)[0]
        )
        for patch in patches:
            square_on = abs(patch.plane.normal @ mirror.plane.normal) > SQUARE_ON_COSINE
            small = square_on and patch.area < SMALL_M2 and twinned[patch.members].mean() > MATCH_SHARE
            twinned[patch.members] = small or patch in mirror.shown
        ghost |= twinned
    return ghost


def without_reflected(sightlines: Sightlines, mirrors: list[Mirror]) -> Sightlines:
    if not mirrors:
        return sightlines
    air, keep = SegmentIndex(sightlines.origins, sightlines.ends), np.ones(len(sightlines.ends), bool)
    for mirror in mirrors:
        keep[_through(mirror, air)] = False
    return Sightlines(sightlines.origins[keep], sightlines.ends[keep])


def _through(mirror: Mirror, air: SegmentIndex) -> Ints:
    low, high = mirror.plane.flatten(mirror.outline[::2])
    return air.crossings(mirror.plane, low, high, LINING_M[1]).segments


def _reflect(plane: Plane, points: Floats) -> Floats:
    return points - 2 * plane.distance(points)[:, None] * plane.normal


def _holes(wall: Patch) -> list[tuple[Floats, Floats]]:
    """The corners of each roughly rectangular hole in a wall."""
    raster = Raster.around(wall.flat, CELL_M)
    count, regions = components(raster.open(~raster.mark(wall.flat), CELL_M))
    holes = []
    for region in set(range(1, count + 1)) - set(regions[:, -1]):
        xy = raster.positions(np.flatnonzero(regions == region))
        low, high = xy.min(axis=0) - CELL_M / 2, xy.max(axis=0) + CELL_M / 2
        if (
            len(xy) * CELL_M**2 > max(MIN_MIRROR_M2, RECTANGULAR_SHARE * np.prod(high - low))
            and high[1] > wall.bottom + MIRROR_TOP_M
        ):
            holes.append((low, high))
    return holes


def _is_lined(plane: Plane, low: Floats, high: Floats, patches: list[Patch], centres: Floats) -> bool:
    """A window has a lining just behind it, and a shadow has what casts it in front."""
    flat, out = plane.flatten(centres), plane.distance(centres)
    within = ((flat > low - 2 * CELL_M) & (flat < high + 2 * CELL_M)).all(axis=1)
    behind = sum(patches[k].area for k in np.flatnonzero(within & (-out > LINING_M[0]) & (-out < LINING_M[1])))
    in_front = sum(patches[k].area for k in np.flatnonzero(within & (out > 0.005) & (out < FURNITURE_M)))
    return bool(behind > MAX_LINING_M2 * (high - low).sum() or in_front > np.prod(high - low) / 2)


def _twins(wall: Patch, patches: list[Patch], centres: Floats, normals: Floats, tolerance: float) -> dict[Patch, float]:
    """Patches behind a wall that are part of one in front, reflected; each with how far forward the glass stands."""
    plane = wall.plane
    out, facing = plane.distance(centres), normals @ plane.normal
    flat, (low, high) = plane.flatten(centres), extent(wall.flat)
    aside = np.maximum(low - flat, flat - high)
    in_view = (aside[:, 0] < np.abs(out)) & (aside[:, 1] < 0) & (np.abs(out) < GHOST_REACH_M)
    # A mirror shows only what faces it. That rules out the like walls of a row of like rooms.
    front = np.flatnonzero(in_view & (facing < -SQUARE_ON_COSINE) & (out > 2 * PROUD_M))
    behind = np.flatnonzero(in_view & (np.abs(facing) > SQUARE_ON_COSINE) & (out < -LINING_M[1]))
    turned = normals[behind] - 2 * facing[behind, None] * plane.normal
    gaps = turned @ centres[front].T - (turned * _reflect(plane, centres[behind])).sum(axis=1)[:, None]
    proud = gaps / (-2 * facing[behind, None])
    alike = (np.abs(turned @ normals[front].T) > MATCH_COSINE) & (proud > -tolerance / 2) & (proud < PROUD_M)
    found = {}
    for row, column in zip(*np.nonzero(alike), strict=True):
        ghost, twin = patches[behind[row]], patches[front[column]]
        if ghost.area < PART_SHARE * twin.area:
            raster = Raster.around(twin.flat, CELL_M)
            reflected = twin.plane.flatten(_reflect(plane, ghost.sample(100)))
            if raster.read(raster.mark(twin.flat), reflected).mean() > MATCH_SHARE:
                found[ghost] = float(proud[row, column])
    found = {ghost: shift for ghost, shift in found.items() if not _has_a_back(ghost, patches, centres, normals)}
    lead = found[max(found, key=lambda patch: patch.area)] if found else 0.0
    return {ghost: shift for ghost, shift in found.items() if abs(shift - lead) < tolerance / 2}


def _has_a_back(patch: Patch, patches: list[Patch], centres: Floats, normals: Floats) -> bool:
    """A real partition or door leaf has a second face; a reflection has none."""
    depth = -patch.plane.distance(centres)
    backs = np.flatnonzero(
        (np.abs(normals @ patch.plane.normal) > MATCH_COSINE) & (np.abs(depth) > MATCH_M) & (np.abs(depth) < THICKEST_M)
    )
    raster = Raster.around(patch.flat, 2 * CELL_M)
    own = raster.mark(patch.flat)
    return any((raster.mark(patch.plane.flatten(patches[k].points)) & own).sum() > own.sum() / 2 for k in backs)
