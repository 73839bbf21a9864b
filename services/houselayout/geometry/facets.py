"""Planar polygons in space, held as shapely shapes on their planes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import ArrayLike

from houselayout.geometry.arrays import Floats


@dataclass(frozen=True)
class Facet:
    axes: Floats  # (3, 3) rows: the shape's x, the shape's y, the normal
    offset: float  # the normal's dot product with any point of the plane
    shape: shapely.Polygon

    @classmethod
    def of(cls, outer: ArrayLike, holes: Sequence[ArrayLike] = ()) -> "Facet":
        """From rings (n, 3). The normal points to the side from which `outer` runs counter-clockwise."""
        ring = np.asarray(outer, float)
        centre = ring.mean(axis=0)
        moments = (ring - centre).T @ (np.concatenate([ring[1:], ring[:1]]) - centre)
        axes = axes_about((moments - moments.T)[[1, 2, 0], [2, 0, 1]])
        shape = shapely.Polygon(ring @ axes[:2].T, [np.asarray(hole, float) @ axes[:2].T for hole in holes])
        return cls(axes, float(centre @ axes[2]), shape)

    @property
    def normal(self) -> Floats:
        return np.asarray(self.axes[2])

    def lift(self, flat: Floats) -> Floats:
        """Points (..., 2) of the plane, in space."""
        return np.asarray(flat @ self.axes[:2] + self.offset * self.axes[2])

    def shape_on(self, other: "Facet") -> shapely.Polygon:
        """This facet projected onto the other's plane."""
        return shapely.transform(self.shape, lambda flat: self.lift(flat) @ other.axes[:2].T)

    def pieces(self, shape: shapely.Geometry) -> list["Facet"]:
        """Each polygon of a shape on this plane, as a facet."""
        return [Facet(self.axes, self.offset, polygon) for polygon in polygons_of(shape)]

    @cached_property
    def rings(self) -> list[Floats]:
        """The outer ring, counter-clockwise about the normal, then the holes. No point is repeated."""
        rings = shapely.get_rings(shapely.orient_polygons(self.shape))
        return [self.lift(shapely.get_coordinates(ring)[:-1]) for ring in rings]

    @cached_property
    def triangles(self) -> Floats:
        """(t, 3, 3), counter-clockwise about the normal."""
        flat = shapely.orient_polygons(shapely.constrained_delaunay_triangles(self.shape))
        return self.lift(shapely.get_coordinates(flat).reshape(-1, 4, 2)[:, :3])


def axes_about(normal: Floats) -> Floats:
    """A right-handed frame (3, 3) whose last row is the unit normal. On an upright plane its middle row points up."""
    x, y, z = normal / length if (length := np.linalg.norm(normal)) else (0.0, 0.0, 1.0)
    level = np.hypot(x, y)
    ux, uy = (-y / level, x / level) if level > 1e-9 else (1.0, 0.0)
    return np.array([[ux, uy, 0.0], [-z * uy, z * ux, x * uy - y * ux], [x, y, z]])


def polygons_of(shape: shapely.Geometry) -> list[shapely.Polygon]:
    return [part for part in shapely.get_parts(shapely.get_parts(shape)) if part.area > 0]


def fused(shapes: Iterable[shapely.Geometry], gap: float) -> shapely.Geometry:
    """The union of shapes, with cracks up to `gap` wide closed and no vertex left along a straight edge."""
    grown = shapely.union_all(shapely.buffer(list(shapes), gap / 2, join_style="mitre", mitre_limit=20))
    return grown.buffer(-gap / 2, join_style="mitre", mitre_limit=20).simplify(gap / 10)
