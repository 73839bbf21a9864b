"""What every step of the layout looks things up in."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from houselayout.geometry.arrays import Floats, Ints, Mask
from houselayout.geometry.planes import Plane
from houselayout.geometry.raster import Raster
from houselayout.geometry.regions import Region
from houselayout.model.prototype import Polygon, Prototype
from houselayout.model.skeleton import Skeleton, air_margin

CELL_M = 0.05
MAX_CELLS = 4e6
BORDER_M = 1.5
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

    @property
    def turn(self) -> float:
        return self.prototype.turn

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
        crossed = self.raster.mark(self.skeleton.air.crossings(Plane.level(height), low, high, 2 * self.margin).flat)
        return self.raster.open(self.raster.close(crossed, AIR_GAP_M), AIR_GAP_M / 2)

    def walls_near(self, place: shapely.Geometry, reach: float) -> list[Polygon]:
        """Those whose seen length comes so near in plan."""
        walls, feet = self._walls
        return [walls[k] for k in np.sort(feet.query(place, "dwithin", reach))]

    @cached_property
    def _walls(self) -> tuple[list[Polygon], shapely.STRtree]:
        walls = self.prototype.of("wall")
        ends = [wall.plane.lift(np.reshape(wall.seen.bounds, (2, 2)))[:, :2] for wall in walls]
        return walls, shapely.STRtree(shapely.linestrings(ends))
