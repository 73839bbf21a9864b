"""Keeps ids and references true after surfaces have been cut up or joined."""

from itertools import product

from houselayout.corrections.lookup import changed, fresh_ids
from houselayout.corrections.sections import TOUCH_M
from houselayout.model.interior import face_of
from houselayout_shared.contracts.scene_graph import Door, SceneGraph, Surface, Wall

Successor = tuple[Surface, set[str]]  # a new surface, and the ids of those that it comes from


def with_surfaces(graph: SceneGraph, rooms: set[str], successors: list[Successor]) -> SceneGraph:
    """The rooms' surfaces replaced. An id goes to the first successor that bears it, and walls follow their faces."""
    ids, used = fresh_ids(graph, graph.surfaces, "s"), {""}
    surfaces = [surface for surface in graph.surfaces if surface.room not in rooms]
    heirs = {surface.id: [surface] for surface in surfaces}
    for surface, sources in successors:
        surfaces.append(changed(surface, id=next(ids)) if surface.id in used else surface)
        used.add(surface.id)
        for source in sources:
            heirs.setdefault(source, []).append(surfaces[-1])
    return changed(graph, surfaces=surfaces, walls=_walls(graph, heirs))


def reassigned(graph: SceneGraph, old: str, new: dict[str, str]) -> SceneGraph:
    """Elements of the room `old` go to the room that `new` gives for their id."""

    def room(name: str, element: str) -> str:
        return new[element] if name == old else name

    def swung(door: Door) -> Door:
        into = door.swing and door.swing.into and room(door.swing.into, door.id)
        return changed(door, swing=door.swing and changed(door.swing, into=into))

    return changed(
        graph,
        doors=[changed(swung(one), rooms=[room(name, one.id) for name in one.rooms]) for one in graph.doors],
        windows=[changed(one, rooms=[room(name, one.id) for name in one.rooms]) for one in graph.windows],
        openings=[changed(one, rooms=[room(name, one.id) for name in one.rooms]) for one in graph.openings],
        stairs=[changed(one, rooms=[room(name, one.id) for name in one.rooms]) for one in graph.stairs],
        voids=[changed(one, rooms=tuple(room(name, one.id) for name in one.rooms)) for one in graph.voids],
    )


def _walls(graph: SceneGraph, heirs: dict[str, list[Surface]]) -> list[Wall]:
    ids, walls, seen = fresh_ids(graph, graph.walls, "wall"), [], set()
    for wall in graph.walls:
        pairings = list(product(*(heirs.get(surface, []) for surface in wall.surfaces)))
        identity = wall.id
        for sides in pairings:
            names = [side.id for side in sides]
            if frozenset(names) not in seen and _back_to_back(sides):
                seen.add(frozenset(names))
                walls.append(changed(wall, id=identity or next(ids), surfaces=names))
                identity = ""
    return walls


def _back_to_back(sides: tuple[Surface, ...]) -> bool:
    first, last = face_of(sides[0]), face_of(sides[-1])
    low, high = first.span.overlap(last.span) if first and last else (0, 0)
    return high - low > TOUCH_M
