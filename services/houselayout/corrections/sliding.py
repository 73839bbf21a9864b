"""Slides the faces of a wall at right angles to it. Each corner runs along the other surfaces that meet there."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

import numpy as np
from shapely import Point

from houselayout.corrections.apertures import is_lining
from houselayout.corrections.checks import check_change
from houselayout.corrections.lookup import changed, refusal
from houselayout.corrections.sections import TOUCH_M
from houselayout.geometry.planes import Plane, area_vector
from houselayout.geometry.regions import Region
from houselayout.geometry.spans import Span
from houselayout.model.interior import MIN_SURFACE_M2, Face, Interior, sill_line
from houselayout.model.reshaping import AnyAperture, moved_aperture, moved_room, moved_surface
from houselayout_shared.contracts.scene_graph import Point3, SceneGraph, Surface

SAME_DIRECTION = 0.02  # singular values below this are planes that differ only by noise
MAX_SLIDE = 8.0  # times the shift; more means a neighbouring wall that is all but in line

Shift = Callable[[float], float]  # how far leftwards a point goes, from how far left of the first face it lies


class WallLine:
    """All that must move with a face: the faces that back it, and those that carry on in its plane."""

    def __init__(self, interior: Interior, first: Face) -> None:
        self.axis = first.span
        self.faces: dict[str, Face] = {}
        self.spans: dict[str, list[Span]] = defaultdict(list)  # by room
        self._interior = interior
        self._add_face(first)

    def holds(self, room: str, point: Point3) -> bool:
        return any(_touches(span, point) for span in self.spans.get(room, []))

    def _add_face(self, face: Face) -> None:
        if face.surface.id in self.faces:
            return
        self.faces[face.surface.id] = face
        interior, room = self._interior, face.surface.room
        self._add_span(room, face.span)
        for wall in (wall for wall in interior.graph.walls if face.surface.id in wall.surfaces):
            for surface in interior.faces.keys() & set(wall.surfaces):
                self._add_face(interior.faces[surface])
        for void in (void for void in interior.graph.voids if room in void.rooms):
            reaches = face.bottom - TOUCH_M < void.outline[0][2] < face.top + TOUCH_M
            if reaches and sum(_touches(face.span, corner) for corner in void.outline) > 1:
                for other in void.rooms:
                    self._add_span(other, face.span)

    def _add_span(self, room: str, span: Span) -> None:
        if span in self.spans[room]:
            return
        self.spans[room].append(span)
        for face in self._interior.faces_of(room):
            if _carries_on(span, face.span):
                self._add_face(face)
        for opening in (opening for opening in self._interior.graph.openings if room in opening.rooms):
            sill = sill_line(opening)
            if _touches(span, sill.start) or _touches(span, sill.end) or _carries_on(span, sill):
                for other in opening.rooms:
                    self._add_span(other, sill if _carries_on(span, sill) else span)


def slid(interior: Interior, line: WallLine, shift: Shift) -> SceneGraph:
    graph, planes = interior.graph, {room: _other_planes(interior, line, room) for room in line.spans}
    held = [a for a in interior.apertures if any(f.surface.room in a.rooms and f.holds(a) for f in line.faces.values())]

    def straight(point: Point3) -> Point3:
        across = line.axis.across(point)
        return (*line.axis.at(line.axis.along(point), across + shift(across)), point[2])

    def corner(rooms: tuple[str, ...], point: Point3) -> Point3:
        if not any(line.holds(room, point) for room in rooms):
            return point
        near = [plane for room in planes if line.holds(room, point) for plane in planes[room]]
        return _run_along(point, line.axis, shift(line.axis.across(point)), near)

    def on_floor(room: str, point: Point3) -> Point3:
        return corner((room,), (point[0], point[1], interior.floor_heights[room]))

    def surface(one: Surface) -> Surface:
        if one.kind == "reveal":
            return moved_surface(one, straight) if any(is_lining(one, aperture) for aperture in held) else one
        return moved_surface(one, partial(corner, (one.room,))) if one.room in planes else one

    def carried(aperture: AnyAperture) -> AnyAperture:
        return moved_aperture(aperture, straight) if aperture in held else aperture

    result = changed(
        graph,
        rooms=[moved_room(room, partial(on_floor, room.id)) if room.id in planes else room for room in graph.rooms],
        surfaces=list(map(surface, graph.surfaces)),
        doors=list(map(carried, graph.doors)),
        windows=list(map(carried, graph.windows)),
        openings=[
            carried(o) if o in held else moved_aperture(o, partial(corner, tuple(o.rooms))) for o in graph.openings
        ],
        voids=[
            changed(void, outline=[corner(void.rooms[1:], point) for point in void.outline]) for void in graph.voids
        ],
    )
    check_change(interior, Interior(result), set(planes))
    return result


def _touches(span: Span, point: Point3 | tuple[float, float]) -> bool:
    return abs(span.across(point)) < TOUCH_M and -TOUCH_M < span.along(point) < span.length + TOUCH_M


def _carries_on(span: Span, other: Span) -> bool:
    low, high = span.overlap(other)
    return high - low > -TOUCH_M and span.is_parallel(other) and abs(span.across(other.middle)) < TOUCH_M


def _other_planes(interior: Interior, line: WallLine, room: str) -> list[tuple[Plane, Region]]:
    """The room's surfaces and open sides that stay where they are."""
    loops = [(s.outer, s.holes) for s in interior.surfaces[room] if s.id not in line.faces and s.kind != "reveal"]
    still = [o for o in interior.graph.openings if room in o.rooms and sill_line(o) not in line.spans[room]]
    loops += [(list(opening.corners), []) for opening in still]
    planes = [
        (Plane.of(outer), outer, holes) for outer, holes in loops if np.linalg.norm(area_vector(outer)) > MIN_SURFACE_M2
    ]
    return [(plane, plane.region(outer, holes)) for plane, outer, holes in planes]


def _run_along(point: Point3, axis: Span, distance: float, planes: list[tuple[Plane, Region]]) -> Point3:
    normals = [
        plane.normal
        for plane, region in planes
        if abs(plane.distance(point)) < TOUCH_M and region.dwithin(Point(plane.flatten([point])[0]), TOUCH_M)
    ]
    in_wall = np.array([[*axis.direction, 0.0], [0.0, 0.0, 1.0]])
    step = np.array([*axis.left, 0.0]) * distance
    if normals:
        step += np.linalg.lstsq(normals @ in_wall.T, -(normals @ step), rcond=SAME_DIRECTION)[0] @ in_wall
        if np.abs(normals @ step).max() > TOUCH_M or np.linalg.norm(step) > MAX_SLIDE * abs(distance):
            raise refusal(f"The surfaces that meet the wall at ({point[0]:.2f}, {point[1]:.2f}) cannot follow it.")
    x, y, z = (point + step).tolist()
    return x, y, z
