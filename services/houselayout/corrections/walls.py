"""Moving a wall, and giving its thickness."""

import math

from shapely import Point

from houselayout.corrections.lookup import changed, faces_of_wall, find, refusal, replaced
from houselayout.corrections.sections import TOUCH_M
from houselayout.corrections.sliding import WallLine, slid
from houselayout.model.interior import Face, Interior
from houselayout_shared.contracts.corrections import MoveWall, SetWallThickness
from houselayout_shared.contracts.scene_graph import SceneGraph, Wall

MAX_PARTITION_M = 0.6


def move_wall(graph: SceneGraph, edit: MoveWall) -> SceneGraph:
    interior, wall = Interior(graph), find(graph.walls, edit.wall, "wall")
    room, faces = find(graph.rooms, edit.room, "room"), faces_of_wall(interior, wall)
    face = next((face for face in faces if face.surface.room == room.id), None)
    if face is None:
        beside = " and ".join(face.surface.room for face in faces)
        raise refusal(f"Wall {wall.id} does not bound room {room.id}; it bounds {beside}.")
    return slid(interior, WallLine(interior, face), lambda _across: -edit.distance)


def set_wall_thickness(graph: SceneGraph, edit: SetWallThickness) -> SceneGraph:
    interior = Interior(graph)
    if edit.wall is None:
        walls = [_supplied(wall, edit.thickness) if _is_outer(interior, wall) else wall for wall in graph.walls]
        return changed(graph, walls=walls)
    wall = find(graph.walls, edit.wall, "wall")
    faces = faces_of_wall(interior, wall)
    if len(faces) == 2:
        graph = _thickened(interior, faces[0], wall, edit.thickness - wall.thickness)
    return changed(graph, walls=replaced(graph.walls, _supplied(wall, edit.thickness)))


def _supplied(wall: Wall, thickness: float) -> Wall:
    return changed(wall, thickness=thickness, thickness_source="supplied")


def _is_outer(interior: Interior, wall: Wall) -> bool:
    face = interior.faces.get(wall.surfaces[0])
    if face is None or len(wall.surfaces) > 1:
        return False
    rooms = interior.rooms_on(interior.rooms[face.surface.room].level)
    behind = [Point(face.span.at(share * face.span.length, -MAX_PARTITION_M)) for share in (0.1, 0.5, 0.9)]
    return any(all(not interior.airspaces[room.id].intersects(point) for room in rooms) for point in behind)


def _thickened(interior: Interior, face: Face, wall: Wall, growth: float) -> SceneGraph:
    """Other walls that share a face with this one change by as much."""
    line = WallLine(interior, face)
    along = [one for one in interior.graph.walls if len(one.surfaces) == 2 and one.surfaces[0] in line.faces]
    if thin := [one.id for one in along if one.thickness + growth < TOUCH_M]:
        raise refusal(f"Wall {thin[0]} shares a face with wall {wall.id}, and would be left with no thickness.")

    def shift(across: float) -> float:
        off_centre = across + wall.thickness / 2
        return 0.0 if abs(off_centre) < wall.thickness / 4 else math.copysign(1, off_centre) * growth / 2

    graph = slid(interior, line, shift)
    return changed(graph, walls=[changed(w, thickness=w.thickness + growth) if w in along else w for w in graph.walls])
