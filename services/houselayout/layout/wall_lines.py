"""A storey's walls in plan: lines, and how surely each stretch of them bounds a room."""

from dataclasses import dataclass, replace

import numpy as np

from houselayout.geometry.arrays import Floats, Mask
from houselayout.geometry.crossings import open_above
from houselayout.geometry.raster import Raster, runs
from houselayout.layout.site import Site
from houselayout.layout.storeys import Storey
from houselayout.model.prototype import Polygon

STEP_M = 0.05
SURE_HEIGHT_M = 0.4  # this much wall in a column, as over a door, is enough
SLAB_M = 0.5  # a wall that comes this near the next floor reaches the ceiling
WAIST_M = (0.3, 1.7)
WIDEST_DOOR_M = 2.3
HIGHEST_LINTEL_M = 2.35
BEHIND_M = 0.7
DOORWAY_M = 1.35
DOORWAY_TRUST = 0.6
DOOR_TOP_M = 2.15
MIN_LENGTH_M = 0.1
LONG_WALL_M = 1.5
MEETS_CEILING_M = 0.12
CORNER_M = 0.12  # the most by which a wall's seen end may miss its corner


@dataclass(frozen=True, eq=False)
class WallLine:
    wall: Polygon
    along: Floats  # (n,) the middle of each column, in the wall's coordinates
    trust: Floats  # (n,) 0 to 1
    beam: Mask  # (n,) where it only hangs from the ceiling
    assumed: bool = False  # never seen: it may bound a room, but is no evidence for one

    def at(self, along: Floats, in_front: float = 0.0) -> Floats:
        plane = self.wall.plane
        return np.asarray(np.outer(along, plane.axes[0, :2]) + (plane.offset + in_front) * plane.normal[:2])

    def trusted_lengths(self, start: Floats, end: Floats) -> Floats:
        """(n, 3) for each stretch: the least and the most of it that may be wall, and how much the line runs on."""
        stations = np.append(self.along - STEP_M / 2, self.along[-1] + STEP_M / 2)
        reach = round(CORNER_M / STEP_M)
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(self.trust, reach), 2 * reach + 1)
        totals = [np.append(0, np.cumsum(t)) * STEP_M for t in (windows[:, 1:-1].min(axis=1), windows.max(axis=1))]
        least, most = (np.interp(end, stations, total) - np.interp(start, stations, total) for total in totals)
        return np.abs(
            np.c_[least * (not self.assumed), most, (end - start) * min(self.trust.sum() * STEP_M / LONG_WALL_M, 1)]
        )

    def stretches(self, flags: Mask) -> list[tuple[float, float]]:
        return [(self.along[a] - STEP_M / 2, self.along[b - 1] + STEP_M / 2) for a, b in runs(flags)]


def find_wall_lines(site: Site, storey: Storey, ceiling: Floats, indoors: Mask) -> list[WallLine]:
    """`indoors` is where the storey has a ceiling, or would have one if the scan had looked up."""
    low, high = storey.base.min(), storey.top.max()
    walls = [w for w in site.prototype.of("wall") if w.shape.bounds[3] > low and w.shape.bounds[1] < high]
    lines = [line for wall in walls if (line := _line(site, storey, wall, ceiling, indoors))]
    standing = site.raster.grow(barriers(site, lines), STEP_M)
    return [_bridge_doorways(site, storey, line, standing) for line in lines]


def barriers(site: Site, lines: list[WallLine]) -> Mask:
    feet = [line.at(line.along[line.trust > 0.15]) for line in lines]
    return site.raster.mark(np.concatenate([np.zeros((0, 2)), *feet]))


def _line(site: Site, storey: Storey, wall: Polygon, ceiling: Floats, indoors: Mask) -> WallLine | None:
    left, bottom, right, top = wall.shape.bounds
    raster = Raster.around(np.array([[left - DOORWAY_M, bottom], [right + DOORWAY_M, top]]), STEP_M)
    along, z = raster.centres(0), raster.centres(1)
    line = WallLine(wall, along, np.zeros(len(along)), np.zeros(len(along), bool))
    front = site.raster.index(line.at(along, 2 * STEP_M))[0]
    base, slab = storey.base.flat[front][:, None], storey.top.flat[front][:, None] - SLAB_M
    solid = raster.fill(wall.shape) & (z > base + STEP_M) & (z < slab + SLAB_M / 2)
    present = solid.any(axis=1)
    if present.sum() * STEP_M < MIN_LENGTH_M:
        return None
    tops = np.where(present, np.where(solid, z, -np.inf).max(axis=1), np.nan)
    overlooked = open_above(site.air, wall.plane, raster, tops, slab[present].min() + SLAB_M, site.margin) & (
        tops < slab[:, 0]
    )
    overlooked = np.convolve(overlooked, np.ones(5), "same") > 1
    # However little there is of it over a glass front, a wall that meets the ceiling ends the room.
    meets_ceiling = np.abs(tops - ceiling.flat[front]) < MEETS_CEILING_M
    trust = np.clip(solid.sum(axis=1) * STEP_M / SURE_HEIGHT_M, 0.8 * meets_ceiling, 1) * ~overlooked

    hanging = present & ~(solid & (z > base + WAIST_M[0]) & (z < base + WAIST_M[1])).any(axis=1)
    underside = np.where(solid & (z > base + WAIST_M[1]), z - base, np.inf).min(axis=1)
    room_behind = site.raster.read(indoors, line.at(along, -BEHIND_M))
    for a, b in runs(hanging):
        no_door = (b - a) * STEP_M > WIDEST_DOOR_M or np.median(underside[a:b]) > HIGHEST_LINTEL_M
        if no_door and room_behind[a:b].mean() > 0.5 and _walked_under(site, line, a, b, base[a, 0]):
            line.beam[a:b] = True
    return replace(line, trust=trust * ~line.beam)


def _walked_under(site: Site, line: WallLine, first: int, end: int, base: float) -> bool:
    """Whether there is air under most of a hanging face, and not a wardrobe that hides the rest of its wall."""
    return bool(_passable(site, line, first, end, base + WAIST_M[0], base + WAIST_M[1]) > 0.5)


def _passable(site: Site, line: WallLine, first: int, end: int, low: float, high: float) -> float:
    """The share of a stretch's length that sightlines cross between two heights."""
    start, stop = line.along[first], line.along[end - 1] + STEP_M / 2
    flat = site.air.crossings(line.wall.plane, np.array([start, low]), np.array([stop, high]), site.margin).flat
    return float((np.histogram(flat[:, 0], (end - first) // 3 + 1, (start, stop))[0] > 0).mean())


def _bridge_doorways(site: Site, storey: Storey, line: WallLine, standing: Mask) -> WallLine:
    """Carries a wall over a door's width to the next wall, unless the gap was seen to be open up to the ceiling."""
    own = line.trust > 0.15
    walled = own | site.raster.read(standing, line.at(line.along, 2 * STEP_M))
    walled |= site.raster.read(standing, line.at(line.along)) & (np.convolve(own, np.ones(7), "same") == 0)
    trust, anchor = line.trust.copy(), round(0.3 / STEP_M)
    for a, b in runs(~walled):
        bounded = a > 0 and b < len(own) and (b - a) * STEP_M < DOORWAY_M and not line.beam[a:b].any()
        if bounded and max(own[max(a - 2 * anchor, 0) : a].sum(), own[b : b + 2 * anchor].sum()) >= 1.5 * anchor:
            base = float(storey.base.flat[site.raster.index(line.at(line.along[a : a + 1]))[0][0]])
            if _passable(site, line, a, b, base + DOOR_TOP_M, base + DOOR_TOP_M + SURE_HEIGHT_M) < 0.3:
                trust[a:b] = DOORWAY_TRUST
    return replace(line, trust=trust)
