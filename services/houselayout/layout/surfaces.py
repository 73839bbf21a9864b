"""Faces as the scene graph's surfaces, each with how much of it the capture saw."""

import numpy as np
import shapely

from houselayout.geometry.arrays import Floats
from houselayout.geometry.raster import runs
from houselayout.geometry.regions import common, minus, pieces, union
from houselayout.layout.apertures import Aperture
from houselayout.layout.extrusion import Face
from houselayout.layout.site import Site
from houselayout.layout.spaces import Space
from houselayout.layout.wall_maps import WallMap

UNSEEN_STRETCH_M = 1.0
MIN_OBSERVED = 0.02
SAME_HEIGHT_M = 0.1
MIN_REVEAL_M = 0.02


def observed_walls(wall: WallMap, apertures: list[Aperture]) -> list[tuple[Face, float]]:
    """The face, cut so that a long stretch of which nothing was seen is a face of its own, with share 0."""
    face, raster = wall.face, wall.raster
    seen = wall.solid.copy()
    for aperture in apertures:
        seen |= raster.fill(aperture.shape_on(face))
    seen &= wall.within
    left, bottom, right, top = face.shape.bounds
    bare = seen.sum(axis=1) <= MIN_OBSERVED * wall.within.sum(axis=1)
    stretches = [raster.origin[0] + raster.cell * np.array(run) for run in runs(bare)]
    long = [(a, b) for a, b in stretches if min(b, right) - max(a, left) > UNSEEN_STRETCH_M]
    unseen = union(shapely.box(a, bottom - 1, b, top + 1) for a, b in long)
    found = [(piece, 0.0) for piece in pieces(common(face.shape, unseen))]
    for piece in pieces(minus(face.shape, unseen)) if long else [face.shape]:
        cells = raster.cells_in(piece)
        found.append((piece, float(seen.flat[cells].mean()) if len(cells) else 0.0))
    return [(Face(face.room, face.kind, face.plane, piece), share) for piece, share in found]


def observed_share(site: Site, face: Face) -> float:
    """Of a floor or a ceiling."""
    outline = face.plane.in_plan(face.shape)
    centre = np.array(outline.centroid.coords[0])
    seen = [
        polygon.plane.in_plan(polygon.seen)
        for polygon in site.prototype.of(face.kind)
        if abs(polygon.plane.height_at(centre) - face.plane.height_at(centre)) < SAME_HEIGHT_M
        and polygon.plan.intersects(outline)
    ]
    return min(float(union(common(part, outline) for part in seen).area / outline.area), 1.0)


def reveals(aperture: Aperture) -> list[tuple[Space, Floats]]:
    """The lining of a door or window, as rectangles. Between two rooms, each has the half on its side."""
    half = aperture.thickness / 2
    depths = [(0.0, half), (half, 2 * half)] if aperture.far_face else [(0.0, aperture.hole.depth)]
    return [
        (room, np.array([near[k], near[(k + 1) % 4], far[(k + 1) % 4], far[k]]))
        for room, (start, end) in zip(aperture.rooms, depths, strict=True)
        if end - start > MIN_REVEAL_M
        for near, far in [(aperture.corners(start), aperture.corners(end))]
        for k in range(4)
    ]
