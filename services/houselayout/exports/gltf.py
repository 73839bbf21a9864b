"""`layout.glb`: nodes nest level, room, element. Faces are one-sided, so that one looks into the house."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from houselayout.exports.glb import Material, Node, glb_bytes
from houselayout.geometry.arrays import Floats
from houselayout.geometry.planes import Plane, area_vector
from houselayout.geometry.regions import Ring, edges, minus, union
from houselayout.model.interior import MIN_SURFACE_M2, Interior
from houselayout.model.names import level_names, room_names
from houselayout.model.stairways import steps_of
from houselayout_shared.contracts.scene_graph import Aperture, Stair, Surface

MAX_RISER_M = 0.25
NO_TRIANGLES: Floats = np.zeros((0, 3, 3))
MATERIALS = {
    material.name: material
    for material in (
        Material("wall", (0.86, 0.85, 0.82, 1)),
        Material("floor", (0.56, 0.42, 0.28, 1)),
        Material("ceiling", (0.93, 0.93, 0.93, 1)),
        Material("reveal", (0.72, 0.71, 0.68, 1)),
        Material("inferred", (0.95, 0.55, 0.16, 0.55)),
        Material("door", (0.33, 0.19, 0.09, 0.6), two_sided=True),
        Material("window", (0.3, 0.58, 0.85, 0.4), two_sided=True),
        Material("stair", (0.36, 0.25, 0.15, 1), two_sided=True),
    )
}


def layout_glb(interior: Interior) -> bytes:
    graph = interior.graph
    elements: dict[str, list[Node]] = defaultdict(list)
    for room, node in _elements(interior):
        elements[room].append(node)
    names, levels = room_names(graph), []
    for level, level_name in level_names(graph).items():
        rooms = [
            _node(room.id, "room", elements[room.id], name=names[room.id], type=room.type, floor_area=room.floor_area)
            for room in interior.rooms_on(level)
        ]
        stairs = [_stair(stair, interior) for stair in graph.stairs if stair.levels[0] == level]
        levels.append(_node(level, "level", rooms + stairs, name=level_name))
    return glb_bytes(_node("layout", "building", levels), f"houselayout {graph.provenance.version}")


def _node(identifier: str, kind: str, children: list[Node], **extras: object) -> Node:
    return Node(identifier, {"id": identifier, "kind": kind, **extras}, children)


def _elements(interior: Interior) -> Iterator[tuple[str, Node]]:
    graph = interior.graph
    apertures = _apertures_by_room(interior)
    for surface in graph.surfaces:
        face = interior.faces.get(surface.id)
        cuts = [aperture for aperture in apertures[surface.room] if face and face.holds(aperture)]
        node = _node(surface.id, surface.kind, [], observed=surface.observed)
        node.mesh = _cut_surface(surface, cuts), MATERIALS[_finish(surface)]
        yield surface.room, node
    for kind, group in (("door", graph.doors), ("window", graph.windows), ("opening", graph.openings)):
        for aperture in group:
            node = _node(aperture.id, kind, [], rooms=aperture.rooms)
            if kind in MATERIALS:
                node.mesh = _quad(aperture.corners), MATERIALS[kind]
            yield aperture.rooms[0], node


def _finish(surface: Surface) -> str:
    return "inferred" if surface.observed == 0 and surface.kind != "reveal" else surface.kind


def _apertures_by_room(interior: Interior) -> dict[str, list[Aperture]]:
    """A tall window beside a void goes through the walls of the rooms below and above."""
    listed: dict[str, list[Aperture]] = defaultdict(list)
    stacked = [void.rooms for void in interior.graph.voids]
    for aperture in interior.apertures:
        for room in {*aperture.rooms, *(room for pair in stacked if aperture.rooms[0] in pair for room in pair)}:
            listed[room].append(aperture)
    return listed


def _cut_surface(surface: Surface, cuts: list[Aperture]) -> Floats:
    if np.linalg.norm(area_vector(surface.outer)) < MIN_SURFACE_M2:
        return NO_TRIANGLES
    plane = Plane.of(surface.outer)
    region = plane.region(surface.outer, surface.holes)
    return plane.triangles(minus(region, union(plane.region(cut.corners) for cut in cuts)) if cuts else region)


def _quad(corners: Ring) -> Floats:
    return np.array(corners)[[[0, 1, 2], [0, 2, 3]]]


def _stair(stair: Stair, interior: Interior) -> Node:
    """Each tread with a skirt one riser deep, so that the flight reads as solid."""
    triangles, below = [NO_TRIANGLES], interior.levels[stair.levels[0]].elevation
    for step in steps_of(stair):
        top, bottom = step.height, max(below, step.height - MAX_RISER_M)
        triangles.append(Plane.level(top).triangles(step.region))
        for edge in edges(step.region):
            triangles.append(_quad([(*edge.start, bottom), (*edge.end, bottom), (*edge.end, top), (*edge.start, top)]))
        below = top
    node = _node(stair.id, "stair", [], rooms=stair.rooms, levels=stair.levels)
    node.mesh = np.concatenate(triangles), MATERIALS["stair"]
    return node
