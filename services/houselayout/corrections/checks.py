"""Refuses a change of shape that breaks what was sound before it."""

from collections.abc import Iterator

import numpy as np
from shapely import Polygon

from houselayout.corrections.lookup import refusal
from houselayout.geometry.planes import Plane, area_vector
from houselayout.geometry.regions import common, minus, region_of, union
from houselayout.model.interior import MIN_SURFACE_M2, Interior, height_range, sill_line
from houselayout.model.stairways import covered_by, steps_of
from houselayout_shared.contracts.scene_graph import Aperture, Surface

MIN_ROOM_M2 = 0.25
SLACK = 0.01  # m or m2, by which a fault may grow


def check_change(before: Interior, after: Interior, rooms: set[str]) -> None:
    old = dict(_faults(before, rooms))
    for fault, size in _faults(after, rooms):
        if size > old.get(fault, 0.0) + SLACK:
            raise refusal(fault)
    for was, now in zip(before.graph.surfaces, after.graph.surfaces, strict=True):
        if was != now and _is_sound(was, was) and not _is_sound(now, was):
            raise refusal(f"The wall would pass a corner of room {now.room}, turning {now.kind} {now.id} inside out.")


def _is_sound(surface: Surface, was: Surface) -> bool:
    vector = area_vector(surface.outer)
    if np.linalg.norm(vector) < MIN_SURFACE_M2 or vector @ area_vector(was.outer) <= 0:
        return False
    plane = Plane.of(surface.outer)
    outer = Polygon(plane.flatten(surface.outer))
    return bool(outer.is_valid and all(outer.buffer(SLACK).contains(Polygon(plane.flatten(h))) for h in surface.holes))


def _faults(interior: Interior, rooms: set[str]) -> Iterator[tuple[str, float]]:
    """Each possible fault, and how large it is."""
    graph = interior.graph
    for room in (interior.rooms[room] for room in sorted(rooms)):
        yield f"Room {room.id} would be smaller than {MIN_ROOM_M2} m2.", max(MIN_ROOM_M2 - room.floor_area, 0)
        for other in (other for other in interior.rooms_on(room.level) if other != room):
            overlap = common(interior.airspaces[room.id], interior.airspaces[other.id]).area
            yield f"Room {room.id} would overlap room {other.id}.", overlap
    for aperture in (*graph.doors, *graph.windows):
        for name in sorted(rooms & set(aperture.rooms)):
            noun = type(aperture).__name__
            yield (
                f"{noun} {aperture.id} would no longer lie in a wall of room {name}.",
                _off_wall(interior, aperture, name),
            )
    for stair in (stair for stair in graph.stairs if rooms & set(stair.rooms)):
        air = union(interior.airspaces[room.id] for room in interior.rooms_on(stair.levels[0]))
        yield f"The wall would cut into stair {stair.id}.", minus(covered_by(steps_of(stair)), air).area
    for void in (void for void in graph.voids if rooms & set(void.rooms)):
        outside = minus(region_of(void.outline), interior.airspaces[void.rooms[0]]).area
        yield f"Void {void.id} would no longer lie over room {void.rooms[0]}.", outside


def _off_wall(interior: Interior, aperture: Aperture, room: str) -> float:
    """The area of the aperture that no face of the room holds."""
    span, (bottom, top) = sill_line(aperture), height_range(aperture)
    faces = [face for face in interior.faces_of(room) if face.holds(aperture)]
    wall = union(region_of([(span.along(point), point[2]) for point in face.surface.outer]) for face in faces)
    return float(minus(region_of([(0, bottom), (span.length, bottom), (span.length, top), (0, top)]), wall).area)
