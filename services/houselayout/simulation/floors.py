"""The rooms of every level. A hall runs from front to back and holds the stairs; a wing of rooms lies on each side."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from shapely import Polygon, box

from houselayout.geometry.facets import fused
from houselayout.simulation.design import Design
from houselayout.simulation.partition import (
    add_chimney,
    carve_corner,
    check_room,
    cut_across,
    draw_outline,
    inner_wall,
    row_of_rooms,
)
from houselayout.simulation.plan import Plan, Space, Well, half_plane, one_piece
from houselayout.simulation.stairs import StairShape, draw_stair, straight
from houselayout_shared.contracts.scene_graph import RoomType

Rooms = list[tuple[RoomType, Polygon]]
MAX_BATHROOM_M2 = 6.5
MIN_HEATED_M2 = 10.0


@dataclass(frozen=True)
class Bays:
    hall: Polygon
    left: Polygon | None
    right: Polygon
    height: float  # floor to ceiling


def draw_floors(design: Design, rng: Generator) -> Plan:
    height, depth = rng.uniform(2.4, 2.9), rng.uniform(7.2, 10.5)
    if design.rooms:
        return _flat(design, height, rng)
    if "split-level" in design.features:
        return _split_level(design, height, depth, rng)
    storey = height + rng.uniform(0.2, 0.35)
    stair = draw_stair(design.stair, storey, depth, rng)
    if design.levels > 1:
        fills_hall = design.stair == "u" and not design.features & {"gallery", "mezzanine"} and rng.random() < 0.5
        hall_width = stair.outline.bounds[2] + (0 if fills_hall else rng.uniform(1.15, 1.5))
    else:
        hall_width = rng.uniform(1.1, 1.4) if "corridor" in design.features else rng.uniform(1.8, 2.6)
    plan, bays = _site(design, [i * storey for i in range(design.levels)], hall_width, depth, height, rng)
    _storeys(plan, bays, stair, rng)
    return plan


def _flat(design: Design, height: float, rng: Generator) -> Plan:
    width, depth = rng.uniform(3.6, 4.4), rng.uniform(4.2, 5.0)
    outline = box(0, 0, width, depth + (design.rooms == 2) * rng.uniform(3.0, 3.6))
    plan = Plan(design, [0.0], outline, 0.3)
    parts = cut_across(outline, depth, inner_wall(rng)) if design.rooms == 2 else (outline,)
    types: list[RoomType] = ["living_room", "bedroom"]
    _add(plan, 0, list(zip(types, parts, strict=False)), height)
    return plan


def _site(
    design: Design, elevations: list[float], hall_width: float, depth: float, height: float, rng: Generator
) -> tuple[Plan, Bays]:
    left = -rng.uniform(2.8, 4.2) if design.levels == 1 or rng.random() < 0.65 else 0.0
    wing = rng.uniform(4.6, 6.0) if "l-outline" in design.features else rng.uniform(3.8, 5.4)
    outline = draw_outline(left, hall_width + wing, depth, wing, design.features, rng)
    bays = Bays(
        box(0, 0, hall_width, depth),
        box(left, 0, -inner_wall(rng), depth) if left else None,
        one_piece(outline & half_plane((hall_width + inner_wall(rng), 0), 0)),
        height,
    )
    return Plan(design, elevations, outline, rng.uniform(0.24, 0.42)), bays


def _storeys(plan: Plan, bays: Bays, stair: StairShape, rng: Generator) -> None:
    features = plan.design.features
    divide = bays.hall.bounds[3] * rng.uniform(0.45, 0.58)
    lounge, back = cut_across(bays.right, divide, inner_wall(rng))
    living, kitchen = lounge, back
    if "open-plan" in features and "double-height" not in features and not features & {"sloped", "stepped"}:
        living, kitchen = cut_across(bays.right, divide, 0)
    if "mezzanine" in features or ("open-plan" in features and "double-height" not in features):
        living = one_piece(living | box(bays.hall.bounds[2], 0, living.bounds[0] + 0.01, divide))
    ground: Rooms = [("hall", bays.hall), ("living_room", living), ("kitchen", kitchen)]
    below, living_id, *_ = _add(plan, 0, ground + _wing(plan, bays.left, rng), bays.height)
    for level in range(1, plan.design.levels):
        galleried = level == 1 and bool(features & {"gallery", "mezzanine"})
        over_lounge = galleried or (level == 1 and "double-height" in features)
        rooms: Rooms = [("hall", one_piece(fused([bays.hall, lounge], 0.3)) if galleried else bays.hall)]
        if "mezzanine" not in features:
            rooms += _wing(plan, back if over_lounge else bays.right, rng) + _wing(plan, bays.left, rng)
        above, *_ = _add(plan, level, rooms, bays.height)
        plan.flights.append(stair.between((below, above), *plan.elevations[level - 1 : level + 1]))
        plan.wells.append(Well((below, above), stair.outline))
        if galleried:
            edge = lounge.bounds[0] + rng.uniform(0.5, 1.4)
            plan.wells.append(Well((living_id, above), one_piece(lounge & half_plane((edge, 0), 0))))
        elif over_lounge:
            plan.spaces[living_id].ceiling = plan.spaces[above].ceiling
            plan.spaces[living_id].roofed = plan.spaces[above].roofed
        below = above


def _split_level(design: Design, height: float, depth: float, rng: Generator) -> Plan:
    """The back of the house stands half a storey above the front."""
    steps, going, width = int(rng.integers(5, 8)), rng.uniform(0.26, 0.3), rng.uniform(0.9, 1.1)
    rise, divide = (steps + 1) * 0.175, depth * rng.uniform(0.48, 0.56)
    plan, bays = _site(design, [0.0, rise], width + rng.uniform(1.1, 1.4), depth, height, rng)
    halls, right = cut_across(bays.hall, divide, 0), cut_across(bays.right, divide, 0.24)
    left = cut_across(bays.left, divide, 0.24) if bays.left else (None, None)
    below, *_ = _add(plan, 0, [("hall", halls[0]), ("living_room", right[0]), *_wing(plan, left[0], rng)], height)
    above, *_ = _add(plan, 1, [("hall", halls[1]), *_wing(plan, right[1], rng), *_wing(plan, left[1], rng)], height)
    plan.spaces[below].ceiling, plan.spaces[below].roofed = rise + height, True
    plan.flights.append(straight(steps, width, going, divide - steps * going).between((below, above), 0, rise))
    return plan


def _wing(plan: Plan, outline: Polygon | None, rng: Generator) -> Rooms:
    if outline is None:
        return []
    rooms = row_of_rooms(outline, plan.design.features, rng)
    if "l-room" in plan.design.features:
        largest = rooms.pop(int(np.argmax([room.area for room in rooms])))
        rooms += carve_corner(largest, outline.centroid.x > 0, rng)
    if "chimneys" in plan.design.features:
        rooms = [add_chimney(room, rng) if room.area > MIN_HEATED_M2 else room for room in rooms]
    types: list[RoomType] = ["bedroom", "bedroom", "office", "dining_room"]
    return [("bathroom" if room.area < MAX_BATHROOM_M2 else types[rng.integers(len(types))], room) for room in rooms]


def _add(plan: Plan, level: int, rooms: Rooms, height: float) -> list[str]:
    ids = [f"R{len(plan.spaces) + i + 1}" for i in range(len(rooms))]
    for name, (kind, outline) in zip(ids, rooms, strict=True):
        check_room(outline)
        top = level == len(plan.elevations) - 1
        plan.spaces[name] = Space(name, level, kind, outline, plan.elevations[level] + height, roofed=top)
    return ids
