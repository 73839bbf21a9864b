"""The air of each room, as prisms under flat, stepped and sloped ceilings."""

import numpy as np
import shapely
from numpy.random import Generator

from houselayout.geometry.regions import pieces
from houselayout.simulation.plan import TOUCHING_M, Cell, Plan, Plane, Space, half_plane

MIN_HEIGHT_UNDER_STEP_M = 2.2


def draw_cells(plan: Plan, rng: Generator) -> list[Cell]:
    roof = _roof(plan, rng) if "sloped" in plan.design.features else []
    cells = []
    for space in plan.spaces.values():
        if roof and space.roofed:
            cells += _under(roof, space, plan.floor(space.id))
        elif (
            "stepped" in plan.design.features
            and _stands_alone(plan, space)
            and space.type != "bathroom"
            and rng.random() < 0.7
        ):
            cells += _stepped(space, plan.floor(space.id), rng)
        else:
            cells.append(Cell(space.id, space.outline, plan.floor(space.id), (0, 0, space.ceiling)))
    for well in plan.wells:
        below, above = well.rooms
        cells.append(Cell(below, well.outline, plan.spaces[below].ceiling, (0, 0, plan.floor(above))))
    return cells


def _roof(plan: Plan, rng: Generator) -> list[Plane]:
    """Slopes from over the hall down to knee walls, sometimes cut off by a flat ceiling."""
    left, _, right, _ = plan.outline.bounds
    ridge_x = plan.spaces["R1"].outline.centroid.x if left < 0 else 0.0
    floor = plan.elevations[-1]
    ridge, knee = floor + rng.uniform(3.3, 4.2), floor + rng.uniform(1.0, 1.8)
    slopes = [(knee - ridge) / (eave - ridge_x) for eave in (left, right) if eave != ridge_x]
    collar = [(0.0, 0.0, floor + rng.uniform(2.45, 2.8))] * (rng.random() < 0.5)
    return [*((slope, 0.0, ridge - slope * ridge_x) for slope in slopes), *collar]


def _under(roof: list[Plane], space: Space, floor: float) -> list[Cell]:
    cells = []
    for plane in roof:
        lowest = space.outline
        for other in roof:
            if other != plane:
                crease = (other[2] - plane[2]) / (plane[0] - other[0])
                lowest &= half_plane((crease, 0), 0 if plane[0] < other[0] else np.pi)
        cells += [Cell(space.id, part, floor, plane) for part in pieces(lowest) if part.area > TOUCHING_M]
    return cells


def _stepped(space: Space, floor: float, rng: Generator) -> list[Cell]:
    low = max(space.ceiling - rng.uniform(0.2, 0.45), floor + MIN_HEIGHT_UNDER_STEP_M)
    dropped = half_plane(
        tuple(shapely.get_coordinates(space.outline.centroid)[0] + rng.uniform(-0.4, 0.4, 2)),
        np.pi / 2 * rng.integers(4),
    )
    parts = ((space.outline & dropped, low), (space.outline - dropped, space.ceiling))
    return [Cell(space.id, piece, floor, (0, 0, z)) for part, z in parts for piece in pieces(part)]


def _stands_alone(plan: Plan, space: Space) -> bool:
    """Whether walls and a ceiling close the room off from all others."""
    neighbours = [other for other in plan.spaces.values() if other is not space and other.level == space.level]
    joined = any(other.outline.distance(space.outline) < TOUCHING_M for other in neighbours)
    pierced = any(space.id in link.rooms for link in plan.wells) or any(space.id in f.rooms for f in plan.flights)
    return not joined and not pierced
