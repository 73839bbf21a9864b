"""Gives each part of a room the ceiling plane that lies first above it."""

from itertools import combinations

import numpy as np
import shapely

from houselayout.geometry.arrays import Ints
from houselayout.geometry.planes import UP, Plane
from houselayout.geometry.raster import groups
from houselayout.geometry.regions import Region, common, minus, pieces, union, without_slivers
from houselayout.layout.partition import faces_between, meeting_line, partition
from houselayout.layout.site import Site
from houselayout.layout.spaces import Space
from houselayout.model.prototype import Polygon

MAX_CEILINGS = 30
MIN_CEILING_M2 = 0.3
MIN_HEADROOM_M = 1.2  # at a ceiling's highest
SAME_CEILING_M = 0.05
MEETING_M = 2.0  # planes whose polygons are further apart than this do not meet
SOFFIT_M = 0.25
USUAL_SLAB_M = 0.25
USUAL_HEIGHT_M = 2.5
EAVES_M = 1e-3

Roof = tuple[Plane, shapely.Polygon]


def assign_ceilings(site: Site, room: Space, rooms: list[Space]) -> None:
    room.roofs = []
    holes = room.voids_above(rooms)
    covered = minus(room.air, union(void for _, void in holes)) if holes else room.air
    if holes:
        # Where the wall above stands a little further in, its underside closes the gap.
        soffits = common(minus(covered, without_slivers(covered, SOFFIT_M)), room.tall)
        soffits = without_slivers(soffits, EAVES_M)
        room.roofs += [(holes[0][0], piece) for piece in pieces(soffits)]
        covered = without_slivers(minus(covered, soffits), EAVES_M)
    if not covered.is_empty:
        room.roofs += _roofs(site, room, covered, rooms)
    _stop_at_eaves(room)


def _roofs(site: Site, room: Space, region: Region, rooms: list[Space]) -> list[Roof]:
    seen = _first_above(site, room, region, rooms)
    if not seen:
        return [(Plane(-UP, -_assumed_height(site, room)), piece) for piece in pieces(region)]
    if len(seen) == 1:
        return [(next(iter(seen)).plane, piece) for piece in pieces(region)]
    ceilings = list(seen)
    heights = np.concatenate([site.covered[ceiling][1] for ceiling in ceilings])
    lines = faces_between(site, region, heights.min(), heights.max())
    for first, second in combinations(ceilings, 2):
        if first.plan.dwithin(second.plan, MEETING_M):
            lines += meeting_line(first.plane, second.plane, region)
    planes = [ceiling.plane for ceiling in ceilings]
    evidence = [site.raster.mask(pixels) for pixels in seen.values()]
    return [(planes[k], piece) for k, piece in partition(site, region, evidence, lines, planes)]


def _first_above(site: Site, room: Space, region: Region, rooms: list[Space]) -> dict[Polygon, Ints]:
    """The raster cells at which each ceiling is the lowest, for those that cover enough of the region."""
    limit = np.zeros(room.storey.base.size) - np.inf
    limit[site.raster.cells_in(region)] = np.inf
    for above in (r for r in rooms if r.height > room.height + MIN_HEADROOM_M and r.air.intersects(region)):
        pixels = site.raster.cells_in(above.air)
        limit[pixels] = np.minimum(limit[pixels], above.height)
    owner = np.full(len(limit), -1)
    ceilings = [c for c in site.prototype.of("ceiling") if c.plan.intersects(region) and len(site.covered[c][1])]
    for k, ceiling in enumerate(ceilings):
        pixels, z = site.covered[ceiling]
        if z.max() > room.height + MIN_HEADROOM_M:
            lower = (z > room.height) & (z < limit[pixels])
            limit[pixels[lower]], owner[pixels[lower]] = z[lower], k
    claims = sorted(groups(owner).items(), key=lambda claim: -len(claim[1]))[:MAX_CEILINGS]
    found: dict[Polygon, Ints] = {}
    for k, pixels in claims:
        xy, tolerance = site.raster.positions(pixels), SAME_CEILING_M + 2 * site.skeleton.noise
        same = next((c for c in found if np.abs(c.plane.height_at(xy) - limit[pixels]).max() < tolerance), None)
        if same:
            found[same] = np.append(found[same], pixels)
        elif len(pixels) * site.raster.cell**2 > min(MIN_CEILING_M2, region.area / 10):
            found[ceilings[k]] = pixels
    return found


def _assumed_height(site: Site, room: Space) -> float:
    """For a room whose ceiling was not seen: that of the storey's other rooms, or else what its walls reach."""
    top = float(np.median(room.storey.top.flat[site.raster.cells_in(room.air)]))
    level = [c for c in site.prototype.of("ceiling") if c.plane.normal[2] == -1]
    level = [c for c in level if room.height + 1.5 * MIN_HEADROOM_M < -c.plane.offset < top]
    if level:
        return -max(level, key=lambda ceiling: ceiling.seen.area).plane.offset
    if np.isfinite(top):
        return top - USUAL_SLAB_M
    tops = [wall.seen.bounds[3] for wall in site.prototype.of("wall") if wall.seen.area > 1]
    return float(max([room.height + USUAL_HEIGHT_M, *tops]))


def _stop_at_eaves(room: Space) -> None:
    """A room ends where a slope comes down to its floor."""
    lost = [plane.lower_than(room.height + EAVES_M, piece) for plane, piece in room.roofs if plane.normal[2] > -1]
    if any(not part.is_empty for part in lost) and (left := pieces(minus(room.air, union(lost)))):
        room.air = left[0]
        room.roofs = [(plane, part) for plane, piece in room.roofs for part in pieces(common(piece, room.air))]
        room.voids = [(below, part) for below, void in room.voids for part in pieces(common(void, room.air))]
