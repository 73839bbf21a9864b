"""Where a room is open to the storey above: stairwells, and double-height spaces."""

import numpy as np
import shapely

from houselayout.geometry.planes import UP, Plane
from houselayout.geometry.regions import Region, union, without_slivers
from houselayout.layout.partition import faces_between, meeting_line, partition
from houselayout.layout.site import Site
from houselayout.layout.spaces import Space

SLAB_M = 0.45
STAIR_HEADROOM_M = 1.6  # nobody lays a floor this low over a stair
MIN_TALL_M2 = 0.4
MIN_WIDTH_M = 0.3


def find_tall_part(site: Site, room: Space) -> Region:
    raster, pixels = site.raster, site.raster.cells_in(room.air)
    top = float(np.median(room.storey.top.flat[pixels]))
    if not np.isfinite(top):
        return shapely.Polygon()
    closed, high = np.zeros(raster.shape, bool), np.zeros(raster.shape, bool)
    slopes = []
    for polygon, (covered, z) in site.covered.items():
        if polygon.kind == "floor" and abs(polygon.plane.offset - top) < SLAB_M:
            closed |= site.seen_floors[polygon]
        elif polygon.kind == "ceiling" and polygon.plan.intersects(room.air):
            closed.flat[covered[(z > room.height + SLAB_M) & (z < top)]] = True
            high.flat[covered[z > top]] = True
            slopes += [polygon.plane] if len(z) and z.min() < top < z.max() else []
    stairs = site.stair_points
    climbed = raster.mark(stairs[(stairs[:, 2] > top - STAIR_HEADROOM_M) & (stairs[:, 2] < top - SLAB_M / 4), :2])
    tall = (site.passed_through(top - SLAB_M / 4, room.air) | raster.close(climbed, raster.cell)) & ~closed
    if tall.flat[pixels].sum() * raster.cell**2 < MIN_TALL_M2:
        return shapely.Polygon()
    tall |= high & ~raster.grow(closed, MIN_WIDTH_M) & raster.grow(tall, 2.0)
    lines = faces_between(site, top - SLAB_M, top)
    lines += [line for slope in slopes for line in meeting_line(slope, Plane(UP, top), room.air)]
    parts = [part for label, part in partition(site, room.air, [closed, tall], lines) if label]
    return without_slivers(union(part for part in parts if part.area > MIN_TALL_M2), MIN_WIDTH_M)
