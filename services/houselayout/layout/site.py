"""What every step of the layout looks things up in."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from houselayout.geometry.arrays import Floats, Ints, Mask
from houselayout.geometry.planes import UP, Plane
from houselayout.geometry.raster import Raster
from houselayout.geometry.regions import Region, heading
from houselayout.geometry.spans import Span
from houselayout.model.prototype import Polygon, Prototype
from houselayout.model.skeleton import Skeleton, air_margin

CELL_M = 0.05
MAX_CELLS = 4e6
BORDER_M = 1.5
STRIP_M, STRIP_LENGTH_M = 1.0, 1e5
AIR_GAP_M = 0.15


@dataclass(frozen=True, eq=False)
class Site:
    skeleton: Skeleton
    prototype: Prototype

    @cached_property
    def raster(self) -> Raster:
        """Over the whole plan."""
        corners = np.concatenate([p.plane.lift(shapely.get_coordinates(p.shape)) for p in self.prototype.polygons])
        cell = max(CELL_M, float(np.sqrt(np.prod(np.ptp(corners[:, :2], axis=0)) / MAX_CELLS)))
        return Raster.around(corners[:, :2], cell, BORDER_M)

    @property
    def margin(self) -> float:
        return air_margin(self.skeleton.noise)

    @cached_property
    def turn(self) -> float:
        """The main direction of the walls, radians."""
        return heading(
            [foot(wall, *wall.shape.bounds[::2]) for wall in self.prototype.of("wall") if wall.seen.area > 1]
        )

    @cached_property
    def covered(self) -> dict[Polygon, tuple[Ints, Floats]]:
        """Each floor's and ceiling's raster cells, and its height at them."""
        cells = {p: self.raster.cells_in(p.plan) for p in self.prototype.polygons if p.kind != "wall"}
        return {p: (pixels, p.plane.height_at(self.raster.positions(pixels))) for p, pixels in cells.items()}

    @cached_property
    def seen_floors(self) -> dict[Polygon, Mask]:
        return {floor: self.raster.fill(floor.seen) for floor in self.prototype.of("floor")}

    def passed_through(self, height: float, region: Region) -> Mask:
        """Where sightlines cross a level plane, around a region."""
        low, high = np.reshape(region.bounds, (2, 2))
        crossed = self.raster.mark(self.skeleton.air.crossings(Plane(UP, height), low, high, 2 * self.margin).flat)
        return self.raster.open(self.raster.close(crossed, AIR_GAP_M), AIR_GAP_M / 2)

    def points_in(self, low: Floats, high: Floats) -> Ints:
        """The skeleton's points in a box."""
        order, keys, heights = self._by_strip
        strips = np.arange(np.floor(low[0] / STRIP_M), np.floor(high[0] / STRIP_M) + 1) * STRIP_LENGTH_M
        bounds = zip(np.searchsorted(keys, strips + low[1]), np.searchsorted(keys, strips + high[1]), strict=True)
        near = np.concatenate([order[a:b][(heights[a:b] > low[2]) & (heights[a:b] < high[2])] for a, b in bounds])
        x = self.skeleton.points[near, 0]
        return np.asarray(near[(x > low[0]) & (x < high[0])])

    @cached_property
    def _by_strip(self) -> tuple[Ints, Floats, Floats]:
        """The points in strips across x, each sorted by y."""
        x, y, z = self.skeleton.points.T
        keys = np.floor(x / STRIP_M).astype(float) * STRIP_LENGTH_M + y
        order = np.argsort(keys)
        return order, keys[order], z[order]


def foot(wall: Polygon, start: float, end: float) -> Span:
    """A stretch of a wall in plan, with the air on its left."""
    first, second = wall.plane.lift(np.array([[end, 0.0], [start, 0.0]]))[:, :2].tolist()
    return Span(tuple(first), tuple(second))
