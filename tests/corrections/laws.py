"""What is true of every sound layout."""

import numpy as np
import pytest
from shapely import Point, Polygon

from houselayout.geometry.planes import Plane, area_vector
from houselayout.model.interior import Interior, sill_line
from houselayout_shared.contracts.scene_graph import SceneGraph


def leak(graph, room):
    """A closed shell's area vectors add up to nothing. This is what is left, in m2."""
    faces = [s for s in graph.surfaces if s.room == room and s.kind != "reveal"]
    total = sum(area_vector(ring) for face in faces for ring in (face.outer, *face.holes))
    for void in graph.voids:
        total += area_vector(void.outline) * ((void.rooms[1] == room) - (void.rooms[0] == room))
    for opening in (opening for opening in graph.openings if room in opening.rooms):
        sill, air = sill_line(opening), Interior(graph).airspaces[room]
        right, left = (air.distance(Point(sill.at(sill.length / 2, side))) for side in (-0.02, 0.02))
        total += area_vector(opening.corners) * (1 if right < left else -1) * (min(right, left) == 0)
    return float(np.abs(total).max())


def assert_sound(graph):
    assert SceneGraph.model_validate_json(graph.model_dump_json()) == graph
    rooms, surfaces = {room.id for room in graph.rooms}, {surface.id for surface in graph.surfaces}
    links = [*graph.doors, *graph.windows, *graph.openings, *graph.voids, *graph.stairs]
    ids = [element.id for element in (*graph.rooms, *graph.surfaces, *graph.walls, *links)]
    assert len(ids) == len(set(ids))
    assert {room for link in links for room in link.rooms} | {surface.room for surface in graph.surfaces} == rooms
    assert {face for wall in graph.walls for face in wall.surfaces} <= surfaces
    assert all(door.swing.into in (*door.rooms, None) for door in graph.doors if door.swing)
    for surface in graph.surfaces:
        plane = Plane.of(surface.outer)
        assert np.abs(plane.distance(surface.outer)).max() < 0.005, surface.id
    for room in graph.rooms:
        footprint = Polygon(room.footprint.outer, room.footprint.holes)
        floors = [
            ring for s in graph.surfaces if (s.room, s.kind) == (room.id, "floor") for ring in (s.outer, *s.holes)
        ]
        assert footprint.is_valid
        assert footprint.area == pytest.approx(room.floor_area, abs=0.01)
        assert sum(area_vector(ring)[2] for ring in floors) == pytest.approx(room.floor_area, abs=0.01)
        assert leak(graph, room.id) < 0.02, room.id
