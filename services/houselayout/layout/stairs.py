"""Each flight of the skeleton as treads and landings, between the rooms at its foot and head."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely

from houselayout.geometry.arrays import Floats
from houselayout.geometry.raster import Raster, components
from houselayout.geometry.regions import grown, pieces, rings
from houselayout.layout.site import Site
from houselayout.layout.spaces import Space
from houselayout.model.skeleton import Label

SAME_TREAD_M = 0.05
TREAD_REACH_M = 0.25  # between the parts of one tread
UP_COSINE = 0.85
RECTANGULAR_SHARE = 0.8
CONVEX_SHARE = 0.75
OUTLINE_M = 0.05
SAME_FLOOR_M = 0.3
MAX_ROOM_DISTANCE_M = 1.5
MAX_RISE_M = 0.25

Tread = tuple[float, shapely.Polygon]


@dataclass(frozen=True)
class Flight:
    foot: Space
    head: Space
    polygons: list[Floats]


def find_stairs(site: Site, rooms: list[Space]) -> list[Flight]:
    skeleton, flights = site.skeleton, []
    for ids in skeleton.flights:
        members = np.flatnonzero(np.isin(skeleton.superpoints, ids, kind="table"))
        low, *seen, high = (skeleton.points[members[skeleton.superpoints[members] == k]] for k in ids)
        if not seen:
            continue
        treads = _with_missing([_tread(site, points) for points in seen], *(float(p[:, 2].mean()) for p in (low, high)))
        foot, head = _room_at(rooms, low, treads[0][1]), _room_at(rooms, high, treads[-1][1])
        if foot and head and foot.elevation != head.elevation:
            outlines = [np.c_[rings(shape)[0], np.full(len(rings(shape)[0]), z)] for z, shape in treads]
            flights.append(Flight(foot, head, outlines))
    return flights


def _tread(site: Site, patch: Floats) -> Tread:
    """The patch, with whatever else faces up at its height and adjoins it."""
    skeleton, z = site.skeleton, float(np.median(patch[:, 2]))
    reach = np.array([1.0, 1.0, 0]) + [0, 0, SAME_TREAD_M]
    near = site.points_in(
        np.append(patch[:, :2].min(axis=0), z) - reach, np.append(patch[:, :2].max(axis=0), z) + reach
    )
    near = near[(skeleton.normals[near, 2] > UP_COSINE) & np.isin(skeleton.labels[near], (Label.STAIRS, Label.OBJECT))]
    xy = np.vstack([patch[:, :2], skeleton.points[near, :2]])
    raster = Raster.around(xy, max(OUTLINE_M, skeleton.spacing), TREAD_REACH_M)
    covered = raster.close(raster.mark(xy), raster.cell)
    regions = components(covered)[1]
    own = np.isin(regions, regions[raster.mark(patch[:, :2])])
    hull = grown(shapely.MultiPoint(xy[raster.read(own, xy)]).convex_hull.buffer(1e-3), skeleton.spacing / 2)
    if own.sum() * raster.cell**2 < CONVEX_SHARE * hull.area and hull.area > 1:
        return z, shapely.Polygon(pieces(grown(raster.trace(own, 2 * OUTLINE_M), OUTLINE_M / 2))[0].exterior)
    box = hull.minimum_rotated_rectangle
    return z, shapely.orient_polygons(box if hull.area > RECTANGULAR_SHARE * box.area else hull.simplify(OUTLINE_M))


def _with_missing(seen: list[Tread], bottom: float, top: float) -> list[Tread]:
    """Rises are even, so a double rise means an unseen tread: it is put half-way, or one going on from the last."""
    rises = np.diff([bottom, *(z for z, _ in seen), top])
    rise = float(np.median(rises[rises < MAX_RISE_M])) if (rises < MAX_RISE_M).any() else MAX_RISE_M
    treads = seen[:1]
    for lower, upper in pairwise(seen):
        steps = round((upper[0] - lower[0]) / rise)
        near, far = sorted((lower, upper), key=lambda tread: tread[1].area)
        treads += sorted((_moved(near, far, k / steps) for k in range(1, steps)), key=lambda t: t[0]) + [upper]
    if len(treads) > 1:
        before = [_moved(treads[0], treads[1], -k) for k in range(round(rises[0] / rise) - 1, 0, -1)]
        after = [_moved(treads[-1], treads[-2], -k) for k in range(1, round(rises[-1] / rise))]
        treads = before + treads + after
    return treads


def _moved(tread: Tread, towards: Tread, share: float) -> Tread:
    shift = shapely.get_coordinates(towards[1].centroid) - shapely.get_coordinates(tread[1].centroid)
    return tread[0] + share * (towards[0] - tread[0]), shapely.transform(tread[1], lambda xy: xy + share * shift)


def _room_at(rooms: list[Space], floor: Floats, tread: shapely.Polygon) -> Space | None:
    level = [room for room in rooms if abs(room.height - floor[0, 2]) < SAME_FLOOR_M]
    room = min(level, key=lambda r: (r.air.distance(tread.centroid), -r.air.area), default=None)
    return room if room and room.air.dwithin(tread, MAX_ROOM_DISTANCE_M) else None
