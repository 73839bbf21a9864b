"""Labelled planar polygons that need not yet enclose anything."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from houselayout.geometry.planes import Plane
from houselayout.geometry.regions import Region

Kind = Literal["wall", "floor", "ceiling"]


@dataclass(frozen=True, eq=False)
class Polygon:
    """All that lies on one plane. Walls are exactly upright and floors exactly level."""

    kind: Kind
    plane: Plane
    shape: Region  # in the plane's coordinates, with holes closed
    seen: Region  # the part that the scan has points on

    @cached_property
    def plan(self) -> Region:
        """A floor or ceiling seen from above."""
        return self.plane.in_plan(self.shape)


@dataclass(frozen=True)
class Prototype:
    polygons: tuple[Polygon, ...]
    turn: float  # the main direction of the walls, radians

    def of(self, kind: Kind) -> list[Polygon]:
        return [polygon for polygon in self.polygons if polygon.kind == kind]
