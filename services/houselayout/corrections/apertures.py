"""Adding and removing doors and windows, with their linings."""

import numpy as np
from shapely import box

from houselayout.corrections.lookup import changed, faces_of_wall, find, fresh_ids, refusal, replaced
from houselayout.corrections.sections import TOUCH_M, elevation
from houselayout.geometry.spans import XY, Span
from houselayout.model.interior import MAX_APERTURE_OFFSET_M, Face, Interior, height_range, sill_line
from houselayout_shared.contracts.corrections import AddDoor, AddWindow, RemoveDoor, RemoveWindow, SetSwing
from houselayout_shared.contracts.scene_graph import Aperture, Corners, Door, SceneGraph, Surface, Swing, Window

MAX_MISS_M = 1.0  # from the point given to the wall named


def add_door(graph: SceneGraph, edit: AddDoor) -> SceneGraph:
    corners, rooms, linings = _cut(graph, edit.wall, edit.at, edit.width, edit.height, 0.0)
    door = Door(id=next(fresh_ids(graph, graph.doors, "door")), corners=corners, rooms=rooms)
    return changed(graph, doors=[*graph.doors, _swinging(door, edit.swing)], surfaces=graph.surfaces + linings)


def add_window(graph: SceneGraph, edit: AddWindow) -> SceneGraph:
    corners, rooms, linings = _cut(graph, edit.wall, edit.at, edit.width, edit.height, edit.sill)
    window = Window(id=next(fresh_ids(graph, graph.windows, "window")), corners=corners, rooms=rooms)
    return changed(graph, windows=[*graph.windows, window], surfaces=graph.surfaces + linings)


def remove_door(graph: SceneGraph, edit: RemoveDoor) -> SceneGraph:
    return without_apertures(graph, [find(graph.doors, edit.door, "door")])


def remove_window(graph: SceneGraph, edit: RemoveWindow) -> SceneGraph:
    return without_apertures(graph, [find(graph.windows, edit.window, "window")])


def set_swing(graph: SceneGraph, edit: SetSwing) -> SceneGraph:
    return changed(graph, doors=replaced(graph.doors, _swinging(find(graph.doors, edit.door, "door"), edit.swing)))


def without_apertures(graph: SceneGraph, gone: list[Aperture]) -> SceneGraph:
    return changed(
        graph,
        doors=[door for door in graph.doors if door not in gone],
        windows=[window for window in graph.windows if window not in gone],
        openings=[opening for opening in graph.openings if opening not in gone],
        surfaces=[surface for surface in graph.surfaces if not any(is_lining(surface, one) for one in gone)],
    )


def is_lining(surface: Surface, aperture: Aperture) -> bool:
    if surface.kind != "reveal" or surface.room not in aperture.rooms:
        return False
    span, (bottom, top), middle = sill_line(aperture), height_range(aperture), np.mean(surface.outer, axis=0).tolist()
    inside = -TOUCH_M < span.along(middle) < span.length + TOUCH_M and bottom - TOUCH_M < middle[2] < top + TOUCH_M
    return inside and abs(span.across(middle)) < MAX_APERTURE_OFFSET_M


def _swinging(door: Door, swing: Swing | None) -> Door:
    sides: list[str | None] = [*door.rooms, None][:2]
    if swing and swing.into not in sides:
        raise refusal(f"The door can open only into {' or '.join(side or 'the outdoors (null)' for side in sides)}.")
    return changed(door, swing=swing)


def _cut(
    graph: SceneGraph, wall_id: str, at: XY, width: float, height: float, sill: float
) -> tuple[Corners, list[str], list[Surface]]:
    interior, wall = Interior(graph), find(graph.walls, wall_id, "wall")
    faces = faces_of_wall(interior, wall)
    rooms, middle = list(dict.fromkeys(face.surface.room for face in faces)), faces[0].span.along(at)
    if abs(faces[0].span.across(at)) > MAX_MISS_M + wall.thickness:
        raise refusal(f"The point ({at[0]:g}, {at[1]:g}) is not at wall {wall.id}.")
    near = faces[0].span.part(middle - width / 2, middle + width / 2)
    depth = abs(faces[-1].span.across(near.middle))
    bottom = max(interior.floor_heights[room] for room in rooms) + sill
    top = bottom + height
    for face in faces:
        _check_fit(interior, face, near, bottom, top, wall.id)
    centre = near.part(0, width, -depth / 2)
    corners = ((*centre.start, bottom), (*centre.end, bottom), (*centre.end, top), (*centre.start, top))
    return corners, rooms, _linings(graph, near, depth, bottom, top, rooms[0]) if depth > TOUCH_M else []


def _check_fit(interior: Interior, face: Face, span: Span, bottom: float, top: float, wall: str) -> None:
    def outline(other: Span, low: float, high: float) -> box:
        start, end = sorted((face.span.along(other.start), face.span.along(other.end)))
        return box(start + TOUCH_M, low + TOUCH_M, end - TOUCH_M, high - TOUCH_M)

    wanted = outline(span, bottom, top)
    if not elevation(face).contains(wanted):
        size = f"{face.span.length:.2f} m long and at most {face.top - face.bottom:.2f} m high"
        raise refusal(f"It does not fit there: in room {face.surface.room}, wall {wall} is {size}.")
    for other in interior.apertures:
        if face.holds(other) and wanted.intersects(outline(sill_line(other), *height_range(other))):
            raise refusal(f"It would overlap {type(other).__name__.lower()} {other.id}.")


def _linings(graph: SceneGraph, near: Span, depth: float, bottom: float, top: float, room: str) -> list[Surface]:
    ids, loop = (
        fresh_ids(graph, graph.surfaces, "s"),
        [(0, bottom), (near.length, bottom), (near.length, top), (0, top)],
    )
    quads = [
        [(*near.at(s0), z0), (*near.at(s0, -depth), z0), (*near.at(s1, -depth), z1), (*near.at(s1), z1)]
        for (s0, z0), (s1, z1) in zip(loop, loop[1:] + loop[:1], strict=True)
    ]
    return [Surface(id=next(ids), room=room, kind="reveal", outer=quad, observed=0) for quad in quads]
