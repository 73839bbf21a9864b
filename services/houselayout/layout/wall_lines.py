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
OVER_DOOR_M = (2.15, 2.55)
ANCHOR_M = 0.6
FAINT_TRUST = 0.15
SURE_M2 = 0.3
NOISY_M = 0.01
ASKEW_RAD = np.radians(2)
UNIT_DEPTH_M = (0.3, 0.9)
OVER_UNITS_M = (1.7, 2.1)
UNIT_LENGTH_M = 1.2
UNIT_END_COLUMNS = 12
WORKTOP_M = (0.95, 1.45)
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
    base: float  # the floor in front of it
    undersides: Floats  # (n,) above that floor, of what hangs
    heights: Floats  # (n,) how much of each column was seen, m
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


def find_wall_lines(site: Site, storey: Storey, ceiling: Floats, treads: Mask, indoors: Mask) -> list[WallLine]:
    """`indoors` is where the storey has a ceiling, or would have one if the scan had looked up."""
    low, high = storey.base.min(), storey.top.max()
    walls = [w for w in site.prototype.of("wall") if w.shape.bounds[3] > low and w.shape.bounds[1] < high]
    lines = [line for wall in walls if (line := _line(site, storey, wall, ceiling))]
    standing = site.raster.grow(barriers(site, [replace(w, trust=w.trust * ~w.beam) for w in lines]), STEP_M)
    lines = [_without_beams(site, line, standing, indoors) for line in lines]
    lines = [_without_units(site, line) for line in lines]
    return [_bridge_doorways(site, line, standing, np.isfinite(ceiling) | treads) for line in lines]


def barriers(site: Site, lines: list[WallLine]) -> Mask:
    feet = [line.at(line.along[line.trust > FAINT_TRUST]) for line in lines]
    return site.raster.mark(np.concatenate([np.zeros((0, 2)), *feet]))


def _line(site: Site, storey: Storey, wall: Polygon, ceiling: Floats) -> WallLine | None:
    left, bottom, right, top = wall.shape.bounds
    raster = Raster.around(np.array([[left - DOORWAY_M, bottom], [right + DOORWAY_M, top]]), STEP_M)
    along, z = raster.centres(0), raster.centres(1)
    front = site.raster.index(wall.plane.lift(np.c_[along, along])[:, :2] + 2 * STEP_M * wall.plane.normal[:2])[0]
    base, slab = storey.base.flat[front][:, None], storey.top.flat[front][:, None] - SLAB_M
    in_storey = (z > base + STEP_M) & (z < slab + SLAB_M / 2)
    solid, seen = raster.fill(wall.shape) & in_storey, raster.fill(wall.seen) & in_storey
    present = solid.any(axis=1)
    if present.sum() * STEP_M < MIN_LENGTH_M or not seen.any():
        return None
    tops, seen_tops = (np.where(present, np.where(m, z, -np.inf).max(axis=1), np.nan) for m in (solid, seen))
    overlooked = open_above(site.air, wall.plane, raster, tops, slab[present].min() + SLAB_M, site.margin)
    overlooked = np.convolve(overlooked & (tops < slab[:, 0]), np.ones(5), "same") > 1
    meets_ceiling = np.abs(seen_tops - ceiling.flat[front]) < MEETS_CEILING_M
    if not site.skeleton.viewpoints_known and meets_ceiling.sum() * STEP_M > LONG_WALL_M:
        # Inferred sightlines also pass through holes in the scan.
        overlooked &= ~(tops > base[:, 0] + WAIST_M[1])
    # However little there is of it over a glass front, a wall that meets the ceiling ends the room.
    trust = np.clip(solid.sum(axis=1) * STEP_M / SURE_HEIGHT_M, 0.8 * meets_ceiling, 1) * ~overlooked
    trust *= _credibility(site, wall, seen.sum() * STEP_M**2, meets_ceiling.sum() > present.sum() / 3)

    hanging = present & ~(solid & (z > base + WAIST_M[0]) & (z < base + WAIST_M[1])).any(axis=1)
    undersides = np.where(solid & (z > base + WAIST_M[1]), z - base, np.inf).min(axis=1)
    return WallLine(wall, along, trust, hanging, float(np.median(base[present])), undersides, seen.sum(axis=1) * STEP_M)


def _credibility(site: Site, wall: Polygon, area: float, meets_ceiling: bool) -> float:
    """Scraps count for little. Askew ones, and askew faces of a door leaf's size, count for nothing."""
    enough = SURE_M2 * (1 + site.skeleton.noise / NOISY_M)
    off = (np.arctan2(wall.plane.normal[1], wall.plane.normal[0]) - site.turn + np.pi / 4) % (np.pi / 2) - np.pi / 4
    left, _, right, _ = wall.seen.bounds
    if abs(off) > ASKEW_RAD and (area < 2 * enough or (right - left < DOORWAY_M and not meets_ceiling)):
        return 0.0
    return min(area / enough, 1.0)


def _without_beams(site: Site, line: WallLine, standing: Mask, indoors: Mask) -> WallLine:
    """Of what hangs from the ceiling with air below and room behind, only the lintel of a door is wall."""
    beam = np.zeros_like(line.beam)
    room_behind = site.raster.read(indoors, line.at(line.along, -BEHIND_M))
    held = site.raster.read(site.raster.grow(standing, 2 * STEP_M), line.at(line.along))
    for a, b in runs(line.beam):
        door = (b - a) * STEP_M < WIDEST_DOOR_M and np.median(line.undersides[a:b]) < HIGHEST_LINTEL_M
        door &= held[max(a - 5, 0) : a + 1].any() and held[b - 1 : b + 5].any()
        # A wardrobe may hide the rest of a wall, so the air must be seen.
        beam[a:b] = not door and room_behind[a:b].mean() > 0.5 and _passable(site, line, a, b, WAIST_M) > 0.5
    return replace(line, trust=line.trust * ~beam, beam=beam)


def _without_units(site: Site, line: WallLine) -> WallLine:
    """The fronts of fitted units may reach the ceiling, but over the worktop one sees a long, low niche in them."""
    if line.trust.sum() * STEP_M < UNIT_LENGTH_M:
        return line
    niche, high = (_crossed(site, line, band, UNIT_DEPTH_M) for band in (WORKTOP_M, OVER_UNITS_M))
    through = _crossed(site, line, WORKTOP_M, (UNIT_DEPTH_M[1] + 0.5, np.inf))
    trust = line.trust.copy()
    for a, b in runs(np.convolve(niche, np.ones(5), "same") > 0):
        if (b - a) * STEP_M > UNIT_LENGTH_M and (high | through)[a:b].mean() < 0.25:
            trust[max(a - UNIT_END_COLUMNS, 0) : b + UNIT_END_COLUMNS] = 0
    return replace(line, trust=trust)


def _crossed(site: Site, line: WallLine, heights: tuple[float, float], depths: tuple[float, float]) -> Mask:
    """The columns that sightlines enter between two heights above the floor, to end at such a depth behind."""
    start = line.along[0] - STEP_M / 2
    low, high = np.array([[start, line.base + heights[0]], [line.along[-1], line.base + heights[1]]])
    found = site.air.crossings(line.wall.plane, low, high, site.margin)
    depth = -line.wall.plane.distance(site.skeleton.sightlines.ends[found.segments])
    columns = ((found.flat[(depth > depths[0]) & (depth < depths[1]), 0] - start) / STEP_M).astype(int)
    return np.bincount(columns, minlength=len(line.along)) > 0


def _passable(site: Site, line: WallLine, first: int, end: int, heights: tuple[float, float]) -> float:
    """The share of a stretch's length that sightlines cross between two heights above the floor."""
    start, stop = line.along[first], line.along[end - 1] + STEP_M / 2
    low, high = np.array([[start, line.base + heights[0]], [stop, line.base + heights[1]]])
    flat = site.air.crossings(line.wall.plane, low, high, site.margin).flat
    return float((np.histogram(flat[:, 0], (end - first) // 3 + 1, (start, stop))[0] > 0).mean())


def _bridge_doorways(site: Site, line: WallLine, standing: Mask, open_air: Mask) -> WallLine:
    """Carries a wall over a door's width to the next wall, unless the gap was seen to be open up to the ceiling."""
    own = line.trust > FAINT_TRUST
    walled = own | site.raster.read(standing, line.at(line.along, 2 * STEP_M))
    walled |= site.raster.read(standing, line.at(line.along)) & (np.convolve(own, np.ones(7), "same") == 0)
    spanned = np.logical_and.reduce([site.raster.read(open_air, line.at(line.along, k * STEP_M)) for k in (1, -1, -2)])
    trust, anchor = line.trust.copy(), round(ANCHOR_M / STEP_M)
    for a, b in runs(~walled):
        bounded = a > 0 and b < len(own) and (b - a) * STEP_M < DOORWAY_M and not line.beam[a:b].any()
        anchored = max(own[max(a - anchor, 0) : a].sum(), own[b : b + anchor].sum()) >= 0.75 * anchor
        if bounded and anchored and spanned[a:b].mean() < 0.5:
            seen_open = site.skeleton.viewpoints_known and _passable(site, line, a, b, OVER_DOOR_M) > 0.3
            trust[a:b] = np.maximum(trust[a:b], DOORWAY_TRUST * (not seen_open))
    return replace(line, trust=trust)
