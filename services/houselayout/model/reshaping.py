"""A scene graph with its points moved."""

from collections.abc import Callable
from typing import TypeVar

from houselayout.geometry.regions import region_of
from houselayout_shared.contracts.scene_graph import Aperture, Footprint, Point2, Point3, Room, SceneGraph, Surface

Move = Callable[[Point3], Point3]
AnyAperture = TypeVar("AnyAperture", bound=Aperture)


def moved_graph(graph: SceneGraph, move: Move) -> SceneGraph:
    """Every point moved. Elevations, thicknesses and the capture's transform are left to the caller."""
    changes = {
        "rooms": [moved_room(room, move) for room in graph.rooms],
        "surfaces": [moved_surface(surface, move) for surface in graph.surfaces],
        "doors": [moved_aperture(door, move) for door in graph.doors],
        "windows": [moved_aperture(window, move) for window in graph.windows],
        "openings": [moved_aperture(opening, move) for opening in graph.openings],
        "voids": [void.model_copy(update={"outline": list(map(move, void.outline))}) for void in graph.voids],
        "stairs": [stair.model_copy(update={"polygons": _rings(stair.polygons, move)}) for stair in graph.stairs],
    }
    return graph.model_copy(update=changes)


def moved_room(room: Room, move: Move) -> Room:
    def ring(points: list[Point2]) -> list[Point2]:
        return [move((x, y, 0.0))[:2] for x, y in points]

    outline = Footprint(outer=ring(room.footprint.outer), holes=[ring(hole) for hole in room.footprint.holes])
    return room.model_copy(update={"footprint": outline, "floor_area": region_of(outline.outer, outline.holes).area})


def moved_surface(surface: Surface, move: Move) -> Surface:
    return surface.model_copy(update={"outer": list(map(move, surface.outer)), "holes": _rings(surface.holes, move)})


def moved_aperture(aperture: AnyAperture, move: Move) -> AnyAperture:
    return aperture.model_copy(update={"corners": tuple(map(move, aperture.corners))})


def _rings(rings: list[list[Point3]], move: Move) -> list[list[Point3]]:
    return [list(map(move, ring)) for ring in rings]
