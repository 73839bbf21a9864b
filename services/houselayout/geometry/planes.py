"""Planes, and the 2D coordinates in which polygons lie on them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from houselayout.geometry.arrays import Floats

UP = np.array([0.0, 0.0, 1.0])
LEVEL_COSINE = 0.999  # closer to level than this, a plane's first axis follows x


@dataclass(frozen=True, eq=False)
class Plane:
    """The points x with normal . x = offset. The normal points into the air."""

    normal: Floats
    offset: float

    @classmethod
    def through(cls, point: Floats, normal: Floats) -> "Plane":
        unit = np.asarray(normal, float) / np.linalg.norm(normal)
        return cls(unit, float(unit @ point))

    @cached_property
    def axes(self) -> Floats:
        """(2, 3), right-handed with the normal. On a wall they point to the viewer's right, and up."""
        towards = UP if abs(self.normal[2]) < LEVEL_COSINE else np.array([0.0, 1.0, 0.0]) * np.sign(self.normal[2])
        first = np.cross(towards, self.normal)
        first /= np.linalg.norm(first)
        return np.array([first, np.cross(self.normal, first)])

    @property
    def azimuth(self) -> float:
        return float(np.arctan2(self.normal[1], self.normal[0]))

    def distance(self, points: Floats) -> Floats:
        """Signed: positive on the air's side."""
        return points @ self.normal - self.offset

    def flatten(self, points: Floats) -> Floats:
        """(..., 3) -> (..., 2)"""
        return points @ self.axes.T

    def lift(self, flat: Floats) -> Floats:
        return flat @ self.axes + self.offset * self.normal

    def in_plan(self, shape: shapely.Geometry) -> shapely.Geometry:
        """A shape on this plane, seen from above."""
        return shapely.transform(shape, lambda flat: self.lift(flat)[:, :2])

    def height_at(self, xy: Floats) -> Floats:
        """z above each plan position, for a plane that is not upright."""
        return np.asarray((self.offset - xy @ self.normal[:2]) / self.normal[2])


def fit_plane(points: Floats, towards: Floats) -> Plane:
    """Least squares, with the normal on the side of `towards`."""
    centre = points.mean(axis=0, dtype=np.float64)
    centred = points - centre
    normal = np.linalg.eigh(centred.T @ centred)[1][:, 0]
    return Plane.through(centre, normal if normal @ towards >= 0 else -normal)


def off_square(angle: float, turn: float) -> float:
    """How far a direction is from lying along or across another. Radians, within 45 degrees."""
    return float((angle - turn + np.pi / 4) % (np.pi / 2) - np.pi / 4)
