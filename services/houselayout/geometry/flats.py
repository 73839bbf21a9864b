"""Planar polygons in space, handled as regions in their own plane."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import shapely
from shapely import Polygon

from houselayout.geometry.arrays import Floats
from houselayout.geometry.regions import Region, Ring, common, pieces, region_of
from houselayout.geometry.spans import XY, Span

FLAT_GRADIENT = 1e-4


def area_vector(ring: Ring) -> Floats:
    """(3,) along the normal from which the ring looks counter-clockwise, and as long as its area."""
    points = np.array(ring, dtype=float).reshape(-1, 3)
    points = points - points[:1]
    products = points[:-1].T @ points[1:]
    twist = products - products.T
    return np.array([twist[1, 2] / 2, twist[2, 0] / 2, twist[0, 1] / 2])


@dataclass(frozen=True)
class Flat:
    """A plane with axes. The first is level, so a wall's second points up."""

    origin: Floats  # (3,)
    axes: Floats  # (2, 3)
    normal: Floats  # (3,)

    @classmethod
    def of(cls, ring: Ring) -> "Flat":
        """The ring must have an area."""
        vector = area_vector(ring)
        x, y, z = normal = vector / np.linalg.norm(vector)
        level = float(np.hypot(x, y))
        u, v = (-y / level, x / level) if level > FLAT_GRADIENT else (1.0, 0.0)
        return cls(np.mean(np.array(ring), axis=0), np.array([[u, v, 0], [-z * v, z * u, x * v - y * u]]), normal)

    @classmethod
    def level(cls, height: float) -> "Flat":
        """Facing up, with the plan's own x and y."""
        return cls(np.array([0.0, 0.0, height]), np.eye(3)[:2], np.eye(3)[2])

    def region(self, outer: Ring, holes: Iterable[Ring] = ()) -> Region:
        return region_of(self.flatten(outer).tolist(), [self.flatten(hole).tolist() for hole in holes])

    def flatten(self, points: Ring) -> Floats:
        flat: Floats = (np.array(points, dtype=float).reshape(-1, 3) - self.origin) @ self.axes.T
        return flat

    def lift(self, points: Floats | Ring) -> Floats:
        lifted: Floats = np.asarray(points) @ self.axes + self.origin
        return lifted

    def triangles(self, region: Region) -> Floats:
        """(t, 3, 3), counter-clockwise seen from the normal's side."""
        parts = shapely.get_parts(shapely.constrained_delaunay_triangles(shapely.MultiPolygon(pieces(region))))
        return self.lift(shapely.get_coordinates(shapely.orient_polygons(parts)).reshape(-1, 4, 2)[:, :3])


@dataclass(frozen=True)
class Slope:
    """A plane that is not upright, as a height over the plan."""

    origin: XY
    height: float
    gradient: XY = (0.0, 0.0)

    @classmethod
    def of(cls, ring: Ring) -> "Slope":
        nx, ny, nz = area_vector(ring).tolist()
        x, y, z = np.mean(np.array(ring), axis=0).tolist()
        return cls((x, y), z, (-nx / nz, -ny / nz))

    @property
    def steepness(self) -> float:
        return float(np.hypot(*self.gradient))

    @property
    def is_level(self) -> bool:
        return self.steepness < FLAT_GRADIENT

    def at(self, point: XY) -> float:
        (gx, gy), (x, y) = self.gradient, self.origin
        return self.height + gx * (point[0] - x) + gy * (point[1] - y)

    def heights(self, region: Region) -> list[float]:
        """At the region's corners."""
        return [self.at(point) for point in shapely.get_coordinates(region).tolist()]

    def lower_than(self, height: float, region: Region) -> Region:
        """The part of the region where the plane is below that height."""
        heights = self.heights(region)
        if not heights or min(heights) >= height:
            return Polygon()
        if max(heights) < height:
            return region
        x, y = region.centroid.coords[0]
        uphill = Span((x, y), (x + self.gradient[0], y + self.gradient[1]))
        crossing, reach = (height - self.at((x, y))) / self.steepness, 2 * region.envelope.length
        return common(region, uphill.part(-reach, crossing).band(-reach, reach))
