"""Which way a door opens, from its leaf where that stands open."""

from typing import Literal

import numpy as np
import shapely

from houselayout.geometry.raster import groups
from houselayout.layout.apertures import Aperture
from houselayout.layout.site import Site
from houselayout.layout.spaces import Space
from houselayout.model.skeleton import Label

HINGE_M = 0.26  # from the jamb's corner to the leaf's near edge
LEAF_WIDTH_SHARE = (0.7, 1.2)
LEAF_TOP_M = 0.2
LEAF_HEIGHT_SHARE = 0.5
AJAR_M = 0.06


def find_swing(site: Site, door: Aperture) -> tuple[Literal["start", "end"], Space | None] | None:
    """The end at which the leaf hangs, and the room that it opens into (None for outdoors)."""
    skeleton, corners = site.skeleton, door.corners(door.thickness / 2)
    width, height = door.hole.right - door.hole.left, door.hole.top - door.hole.bottom
    reach = np.array([1, 1, 0]) * (width + door.thickness + HINGE_M) + [0, 0, 2 * LEAF_TOP_M]
    near = site.skeleton.index.within(corners.min(axis=0) - reach, corners.max(axis=0) + reach)
    near = near[np.isin(skeleton.labels[near], (Label.OBJECT, Label.WALL)) & (np.abs(skeleton.normals[near, 2]) < 0.3)]
    # A leaf that stands square to its wall lies in one plane with the jamb.
    out = door.hole.face.plane.distance(skeleton.points[near])
    near = near[np.abs(out + door.thickness / 2) > door.thickness / 2 + AJAR_M]
    leaves = []
    for members in groups(skeleton.superpoints[near]).values():
        points, normal = skeleton.points[near[members]], skeleton.normals[near[members], :2].mean(axis=0)
        if abs(points[:, 2].max() - door.hole.top) > LEAF_TOP_M or np.ptp(points[:, 2]) < LEAF_HEIGHT_SHARE * height:
            continue
        along = points[:, :2] @ [-normal[1], normal[0]]
        edges = points[[along.argmin(), along.argmax()]]
        side = float(door.hole.face.plane.distance(edges.mean(axis=0)))
        if LEAF_WIDTH_SHARE[0] < np.linalg.norm(np.ptp(edges[:, :2], axis=0)) / width < LEAF_WIDTH_SHARE[1]:
            jambs = door.corners(0.0 if side > -door.thickness / 2 else door.thickness)[:2, :2]
            gaps = np.linalg.norm(jambs[:, None] - edges[None, :, :2], axis=2).min(axis=1)
            if gaps.min() < HINGE_M:
                leaves.append((gaps.min(), int(gaps.argmin()), shapely.Point(edges.mean(axis=0)[:2])))
    if not leaves:
        return None
    _, end, middle = min(leaves, key=lambda leaf: leaf[0])
    return "end" if end else "start", next((room for room in door.rooms if room.air.contains(middle)), None)
