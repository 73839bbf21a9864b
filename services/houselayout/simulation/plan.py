"""A building as its architect drew it. Metres, Z up; the ground floor is at 0."""

from dataclasses import dataclass, field

import numpy as np
import shapely
from shapely import Polygon

from houselayout.geometry.arrays import Floats
from houselayout.geometry.regions import pieces
from houselayout.geometry.spans import XY, Span
from houselayout.simulation.design import Design
from houselayout_shared.contracts.scene_graph import RoomType

Plane = tuple[float, float, float]  # z = a x + b y + c
TOUCHING_M = 1e-6
FAR_M = 100.0


class Unbuildable(Exception):
    """These random choices give no sensible building, so others are drawn."""


@dataclass
class Space:
    id: str
    level: int
    type: RoomType
    outline: Polygon  # between the wall faces, voids included
    ceiling: float  # z, unless a roof comes lower
    roofed: bool


@dataclass(frozen=True)
class Cell:
    """An upright prism of air."""

    owner: str
    outline: Polygon
    floor: float
    ceiling: Plane

    def top(self, xy: Floats | XY) -> Floats:
        return np.asarray(np.asarray(xy) @ self.ceiling[:2] + self.ceiling[2])


@dataclass(frozen=True)
class Gap:
    """A door or a window: a hole through a wall."""

    id: str
    rooms: tuple[str, ...]  # the strip's room, which a door opens into, then the room behind
    strip: Span  # along the wall's face, with the first room on its left
    depth: float
    bottom: float
    top: float
    hinged_at_start: bool = True
    angle: float = 0.0  # of a door's leaf, radians; 0 is shut


@dataclass(frozen=True)
class Flight:
    """A stair from one level to the next."""

    rooms: tuple[str, str]
    treads: list[tuple[Polygon, float]]  # outline and z, going up
    foot: Floats  # (2,) where one stands before the first tread
    head: Floats  # and after the last


@dataclass(frozen=True)
class Well:
    """A hole in the upper room's floor."""

    rooms: tuple[str, str]  # below, above
    outline: Polygon


@dataclass
class Plan:
    design: Design
    elevations: list[float]
    outline: Polygon  # inside the outer walls
    outer_wall: float  # thickness
    spaces: dict[str, Space] = field(default_factory=dict)
    flights: list[Flight] = field(default_factory=list)
    wells: list[Well] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    doors: list[Gap] = field(default_factory=list)
    windows: list[Gap] = field(default_factory=list)

    @property
    def envelope(self) -> Polygon:
        return self.outline.buffer(self.outer_wall, join_style="mitre")

    def floor(self, room: str) -> float:
        return self.elevations[self.spaces[room].level]

    def footprint(self, room: str) -> Polygon:
        holes = shapely.union_all([well.outline for well in self.wells if well.rooms[1] == room])
        return one_piece(self.spaces[room].outline - holes)

    def walkable(self, room: str) -> shapely.Geometry:
        treads = [tread for flight in self.flights if flight.rooms[0] == room for tread, _ in flight.treads]
        return self.footprint(room) - shapely.union_all(treads)

    def headroom(self, room: str, zone: Polygon) -> float:
        """The least height of the room over a zone of its floor."""
        under = ((cell, cell.outline & zone) for cell in self.cells if cell.owner == room)
        tops = [cell.top(shapely.get_coordinates(part)).min() for cell, part in under if part.area > TOUCHING_M]
        return float(min(tops, default=-np.inf)) - self.floor(room)

    def landings(self, room: str) -> list[Floats]:
        """Where people step on and off the room's stairs."""
        ends = [pair for flight in self.flights for pair in zip(flight.rooms, (flight.foot, flight.head), strict=True)]
        return [point for owner, point in ends if owner == room]


def one_piece(shape: shapely.Geometry) -> Polygon:
    """The shape without slivers and without vertices along straight edges."""
    solid = shape.buffer(-1e-5, join_style="mitre").buffer(1e-5, join_style="mitre").simplify(TOUCHING_M)
    parts = pieces(solid)
    if len(parts) != 1:
        raise Unbuildable
    return parts[0]


def half_plane(point: tuple[float, float], heading: float) -> Polygon:
    """All on the heading's side of a point."""
    along = Span(point, (point[0] + np.sin(heading), point[1] - np.cos(heading)))
    return along.band(0, FAR_M, FAR_M)
