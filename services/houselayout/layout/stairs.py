"""Each flight of the skeleton as treads and landings, between the rooms at its foot and head."""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from houselayout.geometry.arrays import Floats
from houselayout.geometry.raster import Raster, components
from houselayout.geometry.regions import common, grown, rings, union
from houselayout.layout.site import Site
from houselayout.layout.spaces import Space
from houselayout.layout.treads import draw_treads
from houselayout.model.prototype import Polygon
from houselayout.model.skeleton import Label

SAME_TREAD_M = 0.025
TREAD_REACH_M = 1.2
TREAD_CELL_M = 0.05
UP_COSINE = 0.8
SAME_FLOOR_M = 0.3
USUAL_TREAD_M = (0.8, 0.26)
SOFFIT_M = (0.15, 0.6)  # beside and below a tread
MAX_ROOM_DISTANCE_M = 1.5


@dataclass(frozen=True)
class Steps:
    bottom: float
    top: float
    treads: list[tuple[float, shapely.Polygon]]  # each with its height


@dataclass(frozen=True)
class Stair:
    foot: Space
    head: Space
    polygons: list[Floats]


def find_steps(site: Site) -> list[Steps]:
    skeleton, found = site.skeleton, []
    on_stairs = np.flatnonzero(skeleton.labels == Label.STAIRS)
    for flight in skeleton.flights:
        patches = {k: skeleton.points[on_stairs[skeleton.superpoints[on_stairs] == id_]] for k, id_ in flight.treads}
        seen = {k: _whole_tread(site, patch) for k, patch in patches.items() if len(patch)}
        if seen := seen or _under_walk(np.array(flight.walk)):
            heights = np.linspace(flight.bottom, flight.top, flight.risers + 1)[1:-1].tolist()
            treads = [
                tread if tread.is_valid else tread.convex_hull for tread in draw_treads(seen, flight.risers, site.turn)
            ]
            found.append(Steps(flight.bottom, flight.top, list(zip(heights, treads, strict=True))))
    return found


def without_soffits(site: Site, stairs: list[Steps]) -> Site:
    """The undersides of flights and landings are part of the stair, and no ceiling."""

    def is_soffit(ceiling: Polygon) -> bool:
        above = [
            grown(tread, SOFFIT_M[0])
            for steps in stairs
            for z, tread in steps.treads
            if 0 < z - ceiling.plane.height_at(np.array(tread.centroid.coords[0])) < SOFFIT_M[1]
        ]
        return bool(common(ceiling.plan, union(above)).area > 0.7 * ceiling.plan.area)

    polygons = tuple(p for p in site.prototype.polygons if p.kind != "ceiling" or not is_soffit(p))
    return replace(site, prototype=replace(site.prototype, polygons=polygons))


def join_rooms(stairs: list[Steps], rooms: list[Space]) -> list[Stair]:
    joined = []
    for steps in stairs:
        foot, head = _room_at(rooms, steps.bottom, steps.treads[0][1]), _room_at(rooms, steps.top, steps.treads[-1][1])
        if foot and head and foot.elevation != head.elevation:
            outlines = [np.array([(x, y, z) for x, y in rings(shape)[0]]) for z, shape in steps.treads]
            joined.append(Stair(foot, head, outlines))
    return joined


def _whole_tread(site: Site, patch: Floats) -> Floats:
    """(n, 2) the patch, with whatever else is level at its height and adjoins it."""
    skeleton, z = site.skeleton, float(np.median(patch[:, 2]))
    reach = np.array([TREAD_REACH_M, TREAD_REACH_M, SAME_TREAD_M + skeleton.noise])
    near = skeleton.index.within(
        np.append(patch[:, :2].min(axis=0), z) - reach, np.append(patch[:, :2].max(axis=0), z) + reach
    )
    near = near[(np.abs(skeleton.normals[near, 2]) > UP_COSINE) & (skeleton.labels[near] != Label.CEILING)]
    xy = np.vstack([patch[:, :2], skeleton.points[near, :2]]).astype(float)
    raster = Raster.around(xy, max(TREAD_CELL_M, 1.5 * skeleton.spacing))
    regions = components(raster.mark(xy))[1]
    return xy[raster.read(np.isin(regions, regions[raster.mark(patch[:, :2])]), xy)]


def _under_walk(walk: Floats) -> dict[int, Floats]:
    """Points on a tread of the usual size under each step of a walk."""
    across, along = (grid.reshape(-1, 1) for grid in np.meshgrid(np.linspace(-0.5, 0.5, 9), np.linspace(-0.5, 0.5, 3)))
    treads = {}
    for k in range(1, len(walk) - 1):
        x, y = forward = (walk[k + 1] - walk[k - 1]) / max(float(np.linalg.norm(walk[k + 1] - walk[k - 1])), 1e-6)
        treads[k] = walk[k] + USUAL_TREAD_M[0] * across * [-y, x] + USUAL_TREAD_M[1] * along * forward
    return treads


def _room_at(rooms: list[Space], height: float, tread: shapely.Polygon) -> Space | None:
    level = [room for room in rooms if abs(room.height - height) < SAME_FLOOR_M]
    room = min(level, key=lambda r: (r.air.distance(tread.centroid), -r.air.area), default=None)
    return room if room and room.air.dwithin(tread, MAX_ROOM_DISTANCE_M) else None
