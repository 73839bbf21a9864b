"""Planes, and the 2D coordinates in which polygons lie on them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
import shapely

from houselayout.geometry.arrays import Floats
from houselayout.geometry.regions import Region, Ring, common, pieces, region_of
from houselayout.geometry.spans import XY, Span

UP = np.array([0.0, 0.0, 1.0])
LEVEL_COSINE = 0.999  # closer to level than this, a plane's first axis follows x
LEVEL_GRADIENT = 1e-4

Points = Floats | Ring


@dataclass(frozen=True, eq=False)
class Plane:
    """The points x with normal . x = offset. The normal points into the air."""

    normal: Floats
    offset: float

    @classmethod
    def through(cls, point: Floats, normal: Floats) -> "Plane":
        unit = np.asarray(normal, float) / np.linalg.norm(normal)
        return cls(unit, float(unit @ point))

    @classmethod
    def of(cls, ring: Points) -> "Plane":
        """Facing the side from which the ring looks counter-clockwise. The ring must have an area."""
        return cls.through(np.mean(ring, axis=0), area_vector(ring))

    @classmethod
    def level(cls, height: float) -> "Plane":
        """Facing up, with the plan's own x and y."""
        return cls(UP, height)

    @cached_property
    def axes(self) -> Floats:
        """(2, 3), right-handed with the normal. On a wall they point to the viewer's right, and up."""
        x, y, z = self.normal.tolist()
        u, v, w = (-y, x, 0.0) if abs(z) < LEVEL_COSINE else (abs(z), 0.0, -x * math.copysign(1, z))
        axes = [[u, v, w], [y * w - z * v, z * u - x * w, x * v - y * u]]
        return np.asarray(np.divide(axes, math.hypot(u, v, w)))

    @property
    def azimuth(self) -> float:
        return float(np.arctan2(self.normal[1], self.normal[0]))

    def distance(self, points: Points | Sequence[float]) -> Floats:
        """Signed: positive on the air's side."""
        return np.asarray(points @ self.normal - self.offset)

    def flatten(self, points: Points) -> Floats:
        return np.asarray(points @ self.axes.T)

    def lift(self, flat: Points) -> Floats:
        return np.asarray(flat @ self.axes + self.offset * self.normal)

    def region(self, outer: Points, holes: Iterable[Points] = ()) -> Region:
        """Rings in space, as a shape on this plane."""
        return region_of(self.flatten(outer).tolist(), [self.flatten(hole).tolist() for hole in holes])

    def triangles(self, shape: Region) -> Floats:
        """(t, 3, 3) in space, counter-clockwise seen from the air."""
        parts = shapely.get_parts(shapely.constrained_delaunay_triangles(shapely.MultiPolygon(pieces(shape))))
        return self.lift(shapely.get_coordinates(shapely.orient_polygons(parts)).reshape(-1, 4, 2)[:, :3])

    def in_plan(self, shape: Region) -> Region:
        """A shape on this plane, seen from above."""
        return shapely.transform(shape, lambda flat: self.lift(flat)[:, :2])

    # The rest is for a plane that is not upright, as a height over the plan.

    @property
    def gradient(self) -> XY:
        x, y, z = self.normal.tolist()
        return -x / z + 0.0, -y / z + 0.0

    @property
    def is_level(self) -> bool:
        return math.hypot(*self.gradient) < LEVEL_GRADIENT

    def height_at(self, xy: Floats | XY) -> Floats:
        return np.asarray((self.offset - xy @ self.normal[:2]) / self.normal[2])

    def over(self, point: XY) -> tuple[float, float, float]:
        return *point, float(self.height_at(point))

    def heights(self, plan: Region) -> list[float]:
        """At the region's corners."""
        return cast(list[float], self.height_at(shapely.get_coordinates(plan)).tolist())

    def lower_than(self, height: float, plan: Region) -> Region:
        """The part of the region where the plane is below that height."""
        heights = self.heights(plan)
        if not heights or min(heights) >= height:
            return shapely.Polygon()
        if max(heights) < height:
            return plan
        x, y, z = self.over(plan.centroid.coords[0])
        uphill, reach = Span((x, y), (x + self.gradient[0], y + self.gradient[1])), 2 * plan.envelope.length
        return common(plan, uphill.part(-reach, (height - z) / math.hypot(*self.gradient)).band(-reach, reach))


def area_vector(ring: Points) -> Floats:
    """(3,) along the normal from which the ring looks counter-clockwise, and as long as its area."""
    points = np.array(ring, dtype=float).reshape(-1, 3)
    points = points - points[:1]
    products = points[:-1].T @ points[1:]
    twist = products - products.T
    return np.array([twist[1, 2] / 2, twist[2, 0] / 2, twist[0, 1] / 2])


def fit_plane(points: Floats, towards: Floats) -> Plane:
    """Least squares, with the normal on the side of `towards`."""
    centre = points.mean(axis=0, dtype=np.float64)
    centred = points - centre
    normal = np.linalg.eigh(centred.T @ centred)[1][:, 0]
    return Plane.through(centre, normal if normal @ towards >= 0 else -normal)


def off_square(angle: float, turn: float) -> float:
    """How far a direction is from lying along or across another. Radians, within 45 degrees."""
    return float((angle - turn + np.pi / 4) % (np.pi / 2) - np.pi / 4)
