"""The building itself as scenery: faces with their holes, joinery, beams, and the garden around it."""

import numpy as np
import shapely
from numpy.random import Generator

from houselayout.geometry.regions import edges
from houselayout.geometry.spans import Span
from houselayout.simulation.plan import Cell, Gap, Plan
from houselayout.simulation.scenery import Label, Workshop
from houselayout.simulation.shells import boundary, cell_of

GROUND_Z = -0.15
GARDEN_M = 9.0
LEAF_M = 0.04
FRAME_M = 0.06
OUTDOORS = "outdoors"


def add_shell(shop: Workshop, plan: Plan) -> None:
    eaves = max(cell.top(shapely.get_coordinates(cell.outline)).max() for cell in plan.cells) + 0.3
    plot = plan.envelope.envelope.buffer(GARDEN_M, join_style="mitre")
    outdoors = Cell(OUTDOORS, plot - plan.envelope, GROUND_Z, (0, 0, eaves))
    for face in boundary([*plan.cells, *map(cell_of, plan.doors + plan.windows), outdoors])[0]:
        if face.owner != OUTDOORS:
            shop.sheet(Label[face.kind.upper()], face.facet)
        elif face.kind == "floor":
            shop.sheet(Label.GRASS, face.facet)
        elif face.kind == "wall" and plan.envelope.dwithin(shapely.Point(face.facet.rings[0][0]), 0.01):
            shop.sheet(Label.BUILDING, face.facet)


def add_garden(shop: Workshop, plan: Plan, rng: Generator) -> None:
    for side in edges(plan.envelope.envelope.buffer(rng.uniform(4, 7), join_style="mitre")):
        shop.box(Label.FENCE, side, (0, side.length), (0, 0.08), (GROUND_Z, rng.uniform(1.1, 1.9)))
        for along in rng.uniform(0, side.length, 3):
            foot = np.append(side.at(along, rng.uniform(0.3, 1.5)), GROUND_Z)
            crown = foot + np.array([0, 0, rng.uniform(0.8, 3.2)])
            shop.bar(Label.TREE, foot, crown, 0.2)
            for bough in crown + rng.normal(0, 0.4, (6, 3)):
                shop.bar(Label.TREE, bough, bough + rng.normal(0, 0.4, 3), rng.uniform(0.4, 0.9))
        if rng.random() < 0.4:
            along = rng.uniform(0, side.length - 6)
            shop.box(Label.BUILDING, side, (along, along + 6), (-2, -0.3), (GROUND_Z, rng.uniform(3, 7)))


def leaf_of(door: Gap) -> Span:
    """The door's leaf, from its hinge."""
    width, inward = door.strip.length, 0.035 if door.angle else -0.04
    hinge, way = (0.0, 1) if door.hinged_at_start else (width, -1)
    tip = door.strip.at(hinge + way * width * np.cos(door.angle), inward + width * np.sin(door.angle))
    return Span(door.strip.at(hinge, inward), tip)


def add_door(shop: Workshop, door: Gap) -> None:
    width, leaf = door.strip.length, leaf_of(door)
    shop.box(Label.DOOR, leaf, (0, width), (-LEAF_M / 2, LEAF_M / 2), (door.bottom + 0.005, door.top))
    shop.box(Label.DOOR, leaf, (width - 0.17, width - 0.05), (-0.07, 0.07), (door.bottom + 1.03, door.bottom + 1.05))
    for face in ((0, 0.015), (-door.depth - 0.015, -door.depth)):
        shop.box(Label.DOOR, door.strip, (-FRAME_M, 0), face, (door.bottom, door.top))
        shop.box(Label.DOOR, door.strip, (width, width + FRAME_M), face, (door.bottom, door.top))
        shop.box(Label.DOOR, door.strip, (-FRAME_M, width + FRAME_M), face, (door.top, door.top + FRAME_M))


def add_window(shop: Workshop, window: Gap, rng: Generator) -> None:
    """A frame, mullions and a sill. The glass lets every ray through."""
    wall, width, bottom, top = window.strip, window.strip.length, window.bottom, window.top
    set_back = window.depth * rng.uniform(0.3, 0.65)
    frame = (-set_back - FRAME_M, -set_back)
    for along in np.linspace(0, width - FRAME_M, 2 + int(width / 1.1)):
        shop.box(Label.WINDOW, wall, (along, along + FRAME_M), frame, (bottom + FRAME_M, top - FRAME_M))
    for z in (bottom, top - FRAME_M):
        shop.box(Label.WINDOW, wall, (0, width), frame, (z, z + FRAME_M))
    shop.box(Label.WINDOW, wall, (-0.03, width + 0.03), (-set_back, 0.04), (bottom - 0.025, bottom + 0.002))


def add_beams(shop: Workshop, plan: Plan, rng: Generator) -> None:
    """Joists under flat ceilings and rafters under sloped ones."""
    pierced = {well.rooms[0] for well in plan.wells}
    chosen = {room for room in plan.spaces if room not in pierced and rng.random() < 0.6}
    spacing, width, depth = rng.uniform(0.8, 1.8), rng.uniform(0.1, 0.2), rng.uniform(0.12, 0.24)
    for cell in (cell for cell in plan.cells if cell.owner in chosen):
        left, front, right, back = cell.outline.bounds
        for y in np.arange(np.ceil((front + 0.2) / spacing) * spacing, back - 0.2, spacing):
            for line in shapely.get_parts(cell.outline & shapely.LineString([(left, y), (right, y)])):
                if line.length > 0.3:
                    ends = shapely.get_coordinates(line)[[0, -1]]
                    start, end = np.column_stack([ends, cell.top(ends) - depth / 2])
                    shop.bar(Label.BEAM, start, end, depth, width)
