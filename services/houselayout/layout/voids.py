"""Where a room is open to the storey above: stairwells, and double-height spaces."""

import numpy as np
import shapely

from houselayout.geometry.planes import Plane, off_square
from houselayout.geometry.raster import components
from houselayout.geometry.regions import Region, edges, union, without_gaps, without_slivers
from houselayout.geometry.spans import Span
from houselayout.layout.partition import faces_between, meeting_line, partition
from houselayout.layout.site import Site
from houselayout.layout.spaces import Space
from houselayout.layout.stairs import Steps
from houselayout.model.skeleton import Label

SLAB_M = 0.45
STAIR_HEADROOM_M = 1.9  # nobody lays a floor this low over a stair
MIN_TALL_M2 = 0.4
MIN_WIDTH_M = 0.3
FURNITURE_M = (0.2, 0.85)
ROUND_M = 0.15
ASKEW_RAD = np.radians(3)
BLIND_SPOT_M2 = 2.5  # inferred sightlines pass where holes in a floor and a ceiling line up
SPREAD_M = 2.0  # into parts where neither the ceiling nor the floor above it was seen


def find_tall_part(site: Site, room: Space, stairs: list[Steps]) -> Region:
    raster, inside = site.raster, site.raster.fill(room.air)
    top = float(np.median(room.storey.top[inside]))
    if not np.isfinite(top):
        return shapely.Polygon()
    stairs = [s for s in stairs if shapely.dwithin(room.air, [tread for _, tread in s.treads], SPREAD_M).any()]
    closed, slopes = np.zeros(raster.shape, bool), []
    for polygon, (covered, z) in site.covered.items():
        if polygon.kind == "floor" and abs(polygon.plane.offset - top) < SLAB_M:
            closed |= site.seen_floors[polygon]
        elif polygon.kind == "ceiling" and polygon.plan.intersects(room.air):
            closed.flat[covered[(z > room.height + SLAB_M) & (z < top)]] = True
            slopes += [polygon.plane] if len(z) and z.min() < top < z.max() else []
    low, high = np.reshape(room.air.bounds, (2, 2))
    near = site.skeleton.index.within(np.append(low, top + FURNITURE_M[0]), np.append(high, top + FURNITURE_M[1]))
    near = near[site.skeleton.labels[near] == Label.OBJECT]
    # Furniture stands on a floor, seen or not. A railing is too thin to count.
    closed |= raster.open(raster.close(raster.mark(site.skeleton.points[near, :2]), raster.cell), MIN_WIDTH_M / 2)
    climbed = union(tread for steps in stairs for z, tread in steps.treads if 0 < top - z < STAIR_HEADROOM_M)
    tall = (site.passed_through(top - SLAB_M / 4, room.air) | raster.fill(climbed)) & inside & ~closed
    if tall.sum() * raster.cell**2 < MIN_TALL_M2:
        return shapely.Polygon()
    unseen = components(raster.open(inside & ~closed, MIN_WIDTH_M / 2))[1]
    tall |= np.isin(unseen, unseen[tall]) & (unseen > 0) & raster.grow(tall, SPREAD_M)
    lines = faces_between(site, room.air, top - SLAB_M, top)
    lines += [line for slope in slopes for line in meeting_line(slope, Plane.level(top), room.air)]
    # No one slab edge bounds a spiral's well.
    for steps in (s for s in stairs if abs(s.top - top) < SLAB_M):
        well = without_gaps(union(tread for _, tread in steps.treads), MIN_WIDTH_M).simplify(raster.cell / 2)
        lines += [
            np.array([edge.at(-ROUND_M), edge.at(edge.length + ROUND_M)])
            for edge in edges(well)
            if _is_askew(site, edge)
        ]
    parts = [part for label, part in partition(site, room.air, [closed, tall], lines) if label]
    least = MIN_TALL_M2 if site.skeleton.viewpoints_known else BLIND_SPOT_M2
    parts = [part for part in parts if part.area > (MIN_TALL_M2 if part.intersects(climbed) else least)]
    return without_slivers(union(parts), MIN_WIDTH_M)


def _is_askew(site: Site, edge: Span) -> bool:
    return abs(off_square(edge.angle, site.turn)) > ASKEW_RAD or edge.length < 4 * ROUND_M
