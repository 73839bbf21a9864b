"""A planar polygon in space, together with its plane."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import shapely

from houselayout.geometry.arrays import Floats
from houselayout.geometry.planes import Plane, Points
from houselayout.geometry.regions import Region, pieces, rings


@dataclass(frozen=True)
class Facet:
    plane: Plane
    shape: shapely.Polygon

    @classmethod
    def of(cls, outer: Points, holes: Sequence[Points] = ()) -> "Facet":
        """From rings (n, 3). The normal points to the side from which `outer` runs counter-clockwise."""
        plane = Plane.of(outer)
        flat = [plane.flatten(ring) for ring in (outer, *holes)]
        return cls(plane, shapely.Polygon(flat[0], flat[1:]))

    @property
    def normal(self) -> Floats:
        return self.plane.normal

    @property
    def offset(self) -> float:
        return self.plane.offset

    def shape_on(self, other: "Facet") -> shapely.Polygon:
        """This facet projected onto the other's plane."""
        return shapely.transform(self.shape, lambda flat: other.plane.flatten(self.plane.lift(flat)))

    def pieces(self, shape: Region) -> list["Facet"]:
        """Each polygon of a shape on this plane, as a facet."""
        return [Facet(self.plane, polygon) for polygon in pieces(shape)]

    @cached_property
    def rings(self) -> list[Floats]:
        """The outer ring, counter-clockwise about the normal, then the holes. No point is repeated."""
        return [self.plane.lift(ring) for ring in rings(shapely.orient_polygons(self.shape))]

    @cached_property
    def triangles(self) -> Floats:
        """(t, 3, 3), counter-clockwise about the normal."""
        return self.plane.triangles(self.shape)


def fused(shapes: Iterable[Region], gap: float) -> Region:
    """The union of shapes, with cracks up to `gap` wide closed and no vertex left along a straight edge."""
    grown = shapely.union_all(shapely.make_valid(list(shapes))).buffer(gap / 2, join_style="mitre", mitre_limit=20)
    return grown.buffer(-gap / 2, join_style="mitre", mitre_limit=20).simplify(gap / 10)
