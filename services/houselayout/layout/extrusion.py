"""Closed shells: each room is a set of prisms, and has a face wherever no other prism touches them."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from houselayout.geometry.arrays import Floats
from houselayout.geometry.planes import Plane
from houselayout.geometry.regions import Region, common, edges, minus, pieces, union, without_gaps, without_slivers
from houselayout.geometry.spans import Span
from houselayout.layout.spaces import Space
from houselayout.model.prototype import Kind

ON_LINE_M = 1e-3
SLIVER_M = 2e-3


@dataclass(frozen=True, eq=False)
class Face:
    room: Space
    kind: Kind
    plane: Plane
    shape: shapely.Polygon  # in the plane's coordinates

    @cached_property
    def outline(self) -> Floats:
        """(n, 3) counter-clockwise seen from the room."""
        return self.plane.lift(np.array(self.shape.exterior.coords[:-1]))


@dataclass(frozen=True)
class Gap:
    """Where two rooms touch with no wall."""

    rooms: tuple[Space, Space]
    plane: Plane  # faces the first room
    shape: shapely.Polygon


@dataclass(frozen=True)
class _Side:
    room: Space
    span: Span  # the prism is on its left
    roof: Plane


def extrude(rooms: list[Space]) -> tuple[list[Face], list[Gap]]:
    faces, sides = [], []
    for room in rooms:
        faces += [_level_face(room, "floor", Plane.level(room.height), piece) for piece in room.floor]
        faces += [_level_face(room, "ceiling", plane, piece) for plane, piece in room.roofs]
        holes = room.voids_above(rooms)
        sides += [_Side(room, span, plane) for plane, piece in room.roofs + holes for span in edges(piece)]
    gaps = []
    for line in _by_line(sides):
        walls, open_parts = _walls_on(line)
        faces += walls
        gaps += open_parts
    return faces, gaps


def wall_plane(span: Span) -> Plane:
    return Plane.through(np.array([*span.start, 0.0]), np.array([*span.left, 0.0]))


def _level_face(room: Space, kind: Kind, plane: Plane, piece: shapely.Polygon) -> Face:
    shape = shapely.transform(piece, lambda xy: plane.flatten(np.c_[xy, plane.height_at(xy)]))
    return Face(room, kind, plane, shapely.orient_polygons(shape.simplify(ON_LINE_M / 10)))


def _by_line(sides: list[_Side]) -> list[list[_Side]]:
    sides = sorted((side for side in sides if side.span.length > ON_LINE_M), key=lambda side: -side.span.length)
    ends = np.array([[side.span.start, side.span.end] for side in sides]).reshape(-1, 2, 2)
    free, lines = np.ones(len(sides), bool), []
    for k, side in enumerate(sides):
        if free[k]:
            on = free & (np.abs((ends - side.span.start) @ side.span.left).max(axis=1) < ON_LINE_M)
            lines.append([sides[j] for j in np.flatnonzero(on)])
            free &= ~on
    return lines


def _walls_on(line: list[_Side]) -> tuple[list[Face], list[Gap]]:
    plane = wall_plane(line[0].span)
    panels: dict[tuple[Space, bool], list[Region]] = defaultdict(list)
    for side in line:
        ends = np.array([side.span.start, side.span.end])
        (a, b), (top_a, top_b) = ends @ plane.axes[0, :2], np.maximum(side.roof.height_at(ends), side.room.height)
        panel = shapely.Polygon([(a, side.room.height), (b, side.room.height), (b, top_b), (a, top_a)]).buffer(0)
        panels[side.room, bool(b < a)].append(panel)
    whole = {key: without_gaps(union(parts), SLIVER_M) for key, parts in panels.items()}
    faces, gaps = [], []
    for (room, forward), shape in whole.items():
        opposite = {r: s for (r, f), s in whole.items() if f != forward and s.intersects(shape)}
        facing = plane if forward else Plane(-plane.normal, -plane.offset)
        for piece in pieces(without_slivers(minus(shape, union(opposite.values())), SLIVER_M) if opposite else shape):
            piece = piece if forward else shapely.transform(piece, lambda flat: flat * [-1, 1])
            faces.append(Face(room, "wall", facing, shapely.orient_polygons(piece.simplify(ON_LINE_M / 2))))
        for other, theirs in opposite.items() if forward else ():
            if other is not room:
                gaps += [Gap((room, other), plane, p) for p in pieces(without_slivers(common(shape, theirs), SLIVER_M))]
    return faces, gaps
