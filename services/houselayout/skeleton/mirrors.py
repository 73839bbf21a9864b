"""Mirrors: holes in a wall behind which the room appears again, reflected."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from houselayout.geometry.arrays import Floats, Ints, Mask
from houselayout.geometry.crossings import SegmentIndex
from houselayout.geometry.planes import Plane
from houselayout.geometry.raster import Raster, components
from houselayout.model.scan import Sightlines
from houselayout.skeleton.patches import Patch

CELL_M = 0.08
MIN_WALL_M2 = 1.5
MIN_MIRROR_M2 = 0.12
RECTANGULAR_SHARE = 0.7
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
STOREY_M = 1.8
GHOST_REACH_M = 12.0
LINING_M = (0.04, 0.3)
MAX_LINING_M2 = 0.05


@dataclass(frozen=True)
class Mirror:
    plane: Plane
    outline: Floats  # (4, 3)


def find_mirrors(patches: list[Patch], known: Sightlines | None, noise: float) -> list[Mirror]:
    centres, normals = np.array([p.centre for p in patches]), np.array([p.plane.normal for p in patches])
    mirrors = []
    for wall in (p for p in patches if p.upright and p.area > MIN_WALL_M2):
        for low, high in _holes(wall):
            if not _is_lined(wall.plane, low, high, patches, centres) and (
                glass := _glass(wall.plane, (low + high) / 2, patches, centres, normals, MATCH_M + 2 * noise)
            ):
                mirrors.append(Mirror(glass, glass.lift(np.array([low, [high[0], low[1]], high, [low[0], high[1]]]))))
    return [mirror for mirror in mirrors if known is None or len(_through(mirror, known)) > MIN_SIGHTLINES]


def reflections(mirrors: list[Mirror], points: Floats, patches: list[Patch], spacing: float) -> Mask:
    """The points behind a mirror that have a twin in front of it, but for those on surfaces square to it."""
    ghost = np.zeros(len(points), bool)
    for mirror in mirrors:
        near = np.flatnonzero(np.abs(points - mirror.outline[0]).max(axis=1) < GHOST_REACH_M)
        depth = mirror.plane.distance(points[near])
        behind, tree = near[depth < -2 * PROUD_M], cKDTree(points[near[depth > 0]], balanced_tree=False)
        twinned = np.zeros(len(points), bool)
        twinned[behind] = np.isfinite(
            tree.query(_reflect(mirror.plane, points[behind]), distance_upper_bound=1.5 * spacing)[0]
        )
        for patch in patches:
            square_on = abs(patch.plane.normal @ mirror.plane.normal) > SQUARE_ON_COSINE
            twinned[patch.members] = square_on and twinned[patch.members].mean() > MATCH_SHARE
        ghost |= twinned
    return ghost


def without_reflected(sightlines: Sightlines, mirrors: list[Mirror]) -> Sightlines:
    keep = np.ones(len(sightlines.ends), bool)
    for mirror in mirrors:
        keep[_through(mirror, sightlines)] = False
    return Sightlines(sightlines.origins[keep], sightlines.ends[keep])


def _through(mirror: Mirror, sightlines: Sightlines) -> Ints:
    low, high = mirror.plane.flatten(mirror.outline[::2])
    crossings = SegmentIndex(sightlines.origins, sightlines.ends).crossings(mirror.plane, low, high, LINING_M[1])
    return crossings.segments


def _reflect(plane: Plane, points: Floats) -> Floats:
    return points - 2 * plane.distance(points)[:, None] * plane.normal


def _holes(wall: Patch) -> list[tuple[Floats, Floats]]:
    """The corners of each roughly rectangular hole in a wall."""
    raster = Raster.around(wall.flat, CELL_M)
    count, regions = components(raster.open(~raster.mark(wall.flat), CELL_M))
    holes = []
    for region in set(range(1, count + 1)) - set(regions[:, [0, -1]].ravel()):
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


def _glass(
    plane: Plane, middle: Floats, patches: list[Patch], centres: Floats, normals: Floats, tolerance: float
) -> Plane | None:
    """The plane, just in front of a wall, that reflects enough of what is behind it onto what is in front."""
    out, square_on = plane.distance(centres), np.abs(normals @ plane.normal) > SQUARE_ON_COSINE
    aside = np.abs(plane.flatten(centres) - middle)
    square_on &= (aside[:, 0] < GHOST_REACH_M) & (aside[:, 1] < STOREY_M)
    front: Ints = np.flatnonzero(square_on & (out > 2 * PROUD_M))
    found = []
    for k in np.flatnonzero(square_on & (out < -LINING_M[1]) & (out > -GHOST_REACH_M) & (aside[:, 0] < 1 - 2.5 * out)):
        normal = normals[k] - 2 * (normals[k] @ plane.normal) * plane.normal
        proud = (centres[front] - _reflect(plane, centres[k : k + 1])) @ normal / (2 * normal @ plane.normal)
        alike = (np.abs(normals[front] @ normal) > MATCH_COSINE) & (proud > -tolerance / 2) & (proud < PROUD_M)
        for twin, shift in zip(front[alike], proud[alike], strict=True):
            raster = Raster.around(patches[twin].flat, CELL_M)
            reflected = patches[twin].plane.flatten(_reflect(plane, patches[k].sample(100)))
            if raster.read(raster.mark(patches[twin].flat), reflected).mean() > MATCH_SHARE:
                found.append((patches[k].area, float(shift), patches[k].area / patches[twin].area, float(out[k])))
                break
    if not found:
        return None
    # Rooms of one size repeat by chance, but a mirror shows only part of a wall, and things at several depths.
    _, shift, _, _ = max(found)
    areas, _, shares, depths = np.array([f for f in found if abs(f[1] - shift) < tolerance / 2]).T
    several = np.ptp(depths) > LINING_M[1]
    partial = areas[shares < PART_SHARE].sum() > MIN_GHOST_M2 * (1 if several else 3)
    return Plane(plane.normal, plane.offset + shift) if partial else None
