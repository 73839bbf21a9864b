"""The exact scene graph of a plan."""

from importlib.metadata import version
from itertools import combinations
from typing import Any

import numpy as np
import shapely

from houselayout.geometry.arrays import Floats
from houselayout.simulation.apertures import MAX_INNER_WALL_M
from houselayout.simulation.plan import Gap, Plan
from houselayout.simulation.shells import Face, boundary, cell_of
from houselayout_shared.contracts.scene_graph import SceneGraph

Fields = dict[str, Any]
MIN_SHARED_WALL_M2 = 0.1


def scene_graph_of(plan: Plan) -> SceneGraph:
    faces, contacts = boundary(plan.cells)
    faces.sort(key=lambda face: list(plan.spaces).index(face.owner))
    surfaces = [_surface(face, face.owner, face.kind) for face in faces]
    surfaces += [reveal for gap in plan.doors + plan.windows for reveal in _reveals(gap)]
    openings = [_opening(face, other) for face, other in contacts if face.kind == "wall" and face.owner < other]
    level = {room: f"L{space.level}" for room, space in plan.spaces.items()}
    voids = [
        {
            "level": level[well.rooms[1]],
            "rooms": well.rooms,
            "outline": _ring_at(well.outline, plan.floor(well.rooms[1])),
        }
        for well in plan.wells
    ]
    stairs = [
        {
            "levels": [level[room] for room in flight.rooms],
            "rooms": flight.rooms,
            "polygons": [_ring_at(tread, z) for tread, z in flight.treads],
        }
        for flight in plan.flights
    ]
    return SceneGraph.model_validate(
        {
            "layout_from_capture": np.eye(4).tolist(),
            "scale": {"source": "sensor", "uncertainty": 0},
            "levels": [{"id": f"L{i}", "elevation": round(z, 5)} for i, z in enumerate(plan.elevations)],
            "rooms": [_room(plan, room, level[room]) for room in plan.spaces],
            "surfaces": _numbered("S", surfaces),
            "walls": _numbered("WL", _walls(plan, faces)),
            "doors": [_aperture(door) | {"swing": _swing(door)} for door in plan.doors],
            "windows": [_aperture(window) for window in plan.windows],
            "openings": _numbered("O", openings),
            "voids": _numbered("V", voids),
            "stairs": _numbered("ST", stairs),
            "provenance": {"version": version("houselayout"), "engines": {"layout": "simulation"}},
        }
    )


def _room(plan: Plan, room: str, level: str) -> Fields:
    footprint = shapely.orient_polygons(plan.footprint(room))
    outer, *holes = (_points(shapely.get_coordinates(ring)[:-1]) for ring in shapely.get_rings(footprint))
    area, kind = round(footprint.area, 4), plan.spaces[room].type
    return {"id": room, "level": level, "type": kind, "floor_area": area, "footprint": {"outer": outer, "holes": holes}}


def _surface(face: Face, room: str, kind: str) -> Fields:
    outer, *holes = map(_points, face.facet.rings)
    return {"room": room, "kind": kind, "outer": outer, "holes": holes, "observed": 1}


def _reveals(gap: Gap) -> list[Fields]:
    inward = np.array(gap.strip.left)
    linings = [face for face in boundary([cell_of(gap)])[0] if abs(face.facet.normal[:2] @ inward) < 0.5]
    return [_surface(face, gap.rooms[0], "reveal") for face in linings]


def _walls(plan: Plan, faces: list[Face]) -> list[Fields]:
    upright = {f"S{i + 1}": face.facet for i, face in enumerate(faces) if face.kind == "wall"}
    walls: list[Fields] = []
    for (first, a), (second, b) in combinations(upright.items(), 2):
        thickness = a.offset + b.offset
        facing_apart = 0 < thickness < MAX_INNER_WALL_M and a.normal @ b.normal < -1 + 1e-9
        if facing_apart and (a.shape & b.shape_on(a)).area > MIN_SHARED_WALL_M2:
            walls.append(
                {"surfaces": [first, second], "thickness": round(thickness, 5), "thickness_source": "measured"}
            )
    rim = plan.outline.exterior.buffer(1e-3)
    for name, facet in upright.items():
        if shapely.contains_xy(rim, facet.plane.lift(shapely.get_coordinates(facet.shape.centroid))[:, :2]).all():
            walls.append({"surfaces": [name], "thickness": round(plan.outer_wall, 5), "thickness_source": "supplied"})
    return walls


def _aperture(gap: Gap) -> Fields:
    inward = -gap.depth / 2 if len(gap.rooms) == 2 else 0.0
    start, end = gap.strip.at(0, inward), gap.strip.at(gap.strip.length, inward)
    corners = np.array([(*start, gap.bottom), (*end, gap.bottom), (*end, gap.top), (*start, gap.top)])
    return {"id": gap.id, "corners": _points(corners), "rooms": gap.rooms}


def _swing(door: Gap) -> Fields:
    return {"hinge": "start" if door.hinged_at_start else "end", "into": door.rooms[0]}


def _opening(patch: Face, other: str) -> Fields:
    left, bottom, right, top = patch.facet.shape.bounds
    corners = patch.facet.plane.lift(np.array([[left, bottom], [right, bottom], [right, top], [left, top]]))
    return {"corners": _points(corners), "rooms": [patch.owner, other]}


def _ring_at(outline: shapely.Polygon, z: float) -> Any:
    ring = shapely.get_coordinates(shapely.orient_polygons(outline).exterior)[:-1]
    return _points(np.column_stack([ring, np.full(len(ring), z)]))


def _points(points: Floats) -> Any:
    return (points.round(5) + 0.0).tolist()


def _numbered(prefix: str, items: list[Fields]) -> list[Fields]:
    return [{"id": f"{prefix}{i + 1}", **item} for i, item in enumerate(items)]
