"""Rooms as they are before they have faces: the air over a floor, storey by storey."""

from dataclasses import dataclass, field

import shapely

from houselayout.geometry.planes import UP, Plane
from houselayout.geometry.regions import Region, minus, pieces, union
from houselayout.layout.storeys import Storey


@dataclass(eq=False)
class Space:
    storey: Storey
    elevation: float  # of its level
    height: float  # of its own floor
    air: shapely.Polygon  # with the voids that it looks down into
    voids: list[tuple["Space", shapely.Polygon]] = field(default_factory=list)  # each with the space below
    tall: Region = field(default_factory=shapely.Polygon)  # where its air goes on above the next storey's floor
    roofs: list[tuple[Plane, shapely.Polygon]] = field(default_factory=list)

    @property
    def floor(self) -> list[shapely.Polygon]:
        return pieces(minus(self.air, union(void for _, void in self.voids)) if self.voids else self.air)

    def voids_above(self, rooms: list["Space"]) -> list[tuple[Plane, shapely.Polygon]]:
        """The holes in other rooms' floors that open into this one, each as a roof at that floor's height."""
        return [(Plane(-UP, -above.height), void) for above in rooms for below, void in above.voids if below is self]
