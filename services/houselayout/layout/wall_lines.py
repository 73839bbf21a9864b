"""A storey's walls in plan: lines, and how surely each stretch of them bounds a room."""

from dataclasses import dataclass

import numpy as np

from houselayout.geometry.arrays import Floats, Mask
from houselayout.geometry.crossings import open_above
from houselayout.geometry.planes import off_square
from houselayout.geometry.raster import Raster, runs
from houselayout.layout.site import Site
from houselayout.layout.storeys import Storey
from houselayout.model.prototype import Polygon

STEP_M = 0.05
SURE_HEIGHT_M = 0.4  # this much wall in a column, as over a door, is enough
SLAB_M = 0.5  # a wall that comes this near the next floor reaches the ceiling
WAIST_M = (0.3, 1.7)
DOORWAY_M = 1.35
FAINT_TRUST = 0.15
SURE_M2 = 0.3
NOISY_M = 0.01
ASKEW_RAD = np.radians(2)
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
        lengths: Floats = np.c_[
            least * (not self.assumed), most, (end - start) * min(self.trust.sum() * STEP_M / LONG_WALL_M, 1)
        ]
        return np.abs(lengths)

    def stretches(self, flags: Mask) -> list[tuple[float, float]]:
        return [(self.along[a] - STEP_M / 2, self.along[b - 1] + STEP_M / 2) for a, b in runs(flags)]


def find_wall_lines(site: Site, storey: Storey, ceiling: Floats) -> list[WallLine]:
    """`ceiling` is its height at each raster cell, or nan. Until they are corrected, all that hangs is a beam."""
    low, high = storey.base.min(), storey.top.max()
    walls = [w for w in site.prototype.of("wall") if w.shape.bounds[3] > low and w.shape.bounds[1] < high]
    return [line for wall in walls if (line := _line(site, storey, wall, ceiling))]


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
    overlooked = open_above(site.skeleton.air, wall.plane, raster, tops, slab[present].min() + SLAB_M, site.margin)
    overlooked = np.convolve(overlooked & (tops < slab[:, 0]), np.ones(5), "same") > 1
    meets_ceiling = np.abs(seen_tops - ceiling.flat[front]) < MEETS_CEILING_M
    if not site.skeleton.viewpoints_known and meets_ceiling.sum() * STEP_M > LONG_WALL_M:
        # Inferred sightlines also pass through holes in the scan.
        overlooked &= ~(tops > base[:, 0] + WAIST_M[1])
    overlooked &= ~meets_ceiling
    # However little there is of it over a glass front, a wall that meets the ceiling ends the room.
    trust = np.clip(solid.sum(axis=1) * STEP_M / SURE_HEIGHT_M, 0.8 * meets_ceiling, 1) * ~overlooked
    trust *= _credibility(site, wall, seen.sum() * STEP_M**2, meets_ceiling.sum() > present.sum() / 3)

    hanging: Mask = present & ~np.asarray((seen & (z > base + WAIST_M[0]) & (z < base + WAIST_M[1])).any(axis=1))
    # Under a slope, a rafter comes down to waist height.
    hanging |= (
        meets_ceiling & (seen.sum(axis=1) * STEP_M < SURE_HEIGHT_M) & (seen_tops > base[:, 0] + 2 * SURE_HEIGHT_M)
    )
    undersides = np.where(seen & (z > base + WAIST_M[1]), z - base, np.inf).min(axis=1)
    return WallLine(wall, along, trust, hanging, float(np.median(base[present])), undersides, seen.sum(axis=1) * STEP_M)


def _credibility(site: Site, wall: Polygon, area: float, meets_ceiling: bool) -> float:
    """Scraps count for little. Askew ones, and askew faces of a door leaf's size, count for nothing."""
    enough = SURE_M2 * (1 + site.skeleton.noise / NOISY_M)
    off = off_square(wall.plane.azimuth, site.turn)
    left, _, right, _ = wall.seen.bounds
    if abs(off) > ASKEW_RAD and (area < 2 * enough or (right - left < DOORWAY_M and not meets_ceiling)):
        return 0.0
    return min(area / enough, 1.0)
