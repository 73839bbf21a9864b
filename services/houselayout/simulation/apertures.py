"""Doors that make every room reachable, a front door, and windows in the outer walls."""

from collections.abc import Iterator
from itertools import combinations, pairwise

import numpy as np
import shapely
from numpy.random import Generator

from houselayout.geometry.regions import edges
from houselayout.geometry.spans import Span
from houselayout.simulation.plan import TOUCHING_M, Gap, Plan, Space, Unbuildable

MAX_INNER_WALL_M = 0.3
DOOR_WIDTHS_M = (0.72, 0.76, 0.81, 0.885, 0.885, 0.92)
DOOR_APPROACH_M = 0.95
WINDOW_BAY_M = 3.2
JAMB_M = 0.12  # least wall beside a door or window


def add_doors(plan: Plan, rng: Generator) -> None:
    height = rng.uniform(1.98, 2.12)
    for level in range(len(plan.elevations)):
        spaces = [space for space in plan.spaces.values() if space.level == level]
        _connect(plan, spaces, height, rng)
        if "shut-doors" in plan.design.features:
            # Only doors that nobody needs are shut, so a walk still reaches every room.
            for first, second in combinations(spaces, 2):
                if not any({first.id, second.id} == set(door.rooms) for door in plan.doors):
                    _try_door(plan, second, first, height, 0.0, rng)
        if len(spaces) > 2 and level == 0 and "shut-doors" in plan.design.features and all(d.angle for d in plan.doors):
            raise Unbuildable
    entrance = plan.spaces["R1"]
    walls = [(strip, plan.outer_wall) for strip in outer_strips(plan, entrance)]
    if not _place_door(plan, (entrance.id,), walls, rng.uniform(0.9, 1.05), height, 0.0, rng):
        raise Unbuildable


def _connect(plan: Plan, spaces: list[Space], height: float, rng: Generator) -> None:
    """Breadth first from the hall, so that a room is entered through another only where it must be."""
    reached = [spaces[0]]
    for source in reached:
        for space in spaces:
            if space not in reached:
                angle = np.radians(rng.uniform(70, 150) if rng.random() < 0.5 else rng.uniform(82, 95))
                open_plan = space.outline.distance(source.outline) < TOUCHING_M
                if open_plan or _try_door(plan, space, source, height, angle, rng):
                    reached.append(space)
    if len(reached) < len(spaces):
        raise Unbuildable


def _try_door(plan: Plan, inner: Space, outer: Space, height: float, angle: float, rng: Generator) -> bool:
    walls = [wall for a in edges(inner.outline) for b in edges(outer.outline) if (wall := back_to_back(a, b))]
    return _place_door(plan, (inner.id, outer.id), walls, float(rng.choice(DOOR_WIDTHS_M)), height, angle, rng)


def back_to_back(first: Span, second: Span) -> tuple[Span, float] | None:
    """The part of the first strip that shares a wall with the second, and that wall's thickness."""
    (start, end), depth = first.overlap(second), -first.across(second.start)
    if first.cosine(second) > -1 + 1e-9 or not 0.01 < depth < MAX_INNER_WALL_M or end - start < 0.05:
        return None
    return first.part(start, end), depth


def outer_strips(plan: Plan, space: Space) -> list[Span]:
    rim = plan.outline.exterior.buffer(1e-4)
    return [strip for strip in edges(space.outline) if rim.contains(strip.line)]


def _place_door(
    plan: Plan,
    rooms: tuple[str, ...],
    walls: list[tuple[Span, float]],
    width: float,
    height: float,
    angle: float,
    rng: Generator,
) -> bool:
    if not walls:
        return False
    floor = plan.floor(rooms[0])
    free = [plan.walkable(room).buffer(1e-4) for room in rooms]
    taken = shapely.union_all([d.strip.band(-d.depth - 0.2, 1.0, 0.1) for d in plan.doors if d.bottom == floor])
    for wall, depth in walls:
        for strip in _spots(wall, width, rng):
            sides = [strip.band(0, DOOR_APPROACH_M), strip.band(-depth - DOOR_APPROACH_M, -depth)]
            fits = all(
                floor_space.contains(side) and plan.headroom(room, side) > height + 0.05
                for room, floor_space, side in zip(rooms, free, sides, strict=False)
            )
            if fits and not taken.intersects(strip.band(-depth - 0.2, 1.0)):
                at_start = bool(rng.random() < 0.5)
                if angle > np.pi / 2 and not free[0].contains(strip.band(0, width, width)):
                    angle = np.radians(rng.uniform(75, 90))  # a wall would stop the leaf
                name = f"D{len(plan.doors) + 1}"
                plan.doors.append(Gap(name, rooms, strip, depth, floor, floor + height, at_start, angle))
                return True
    return False


def add_windows(plan: Plan, rng: Generator) -> None:
    lintel = rng.uniform(2.05, 2.25)
    for space in plan.spaces.values():
        for wall in outer_strips(plan, space):
            for ends in pairwise(np.linspace(0, wall.length, 1 + max(1, round(wall.length / WINDOW_BAY_M)))):
                if plan.design.rooms or rng.random() < 0.75:
                    _place_window(plan, space, wall.part(*ends), lintel, rng)
            if plan.design.rooms and sum(space.id in window.rooms for window in plan.windows) >= 2:
                break


def _place_window(plan: Plan, space: Space, wall: Span, lintel: float, rng: Generator) -> None:
    width, sill = rng.uniform(0.8, min(2.2, max(0.8, wall.length - 0.8))), rng.uniform(0.75, 1.05)
    if space.type == "bathroom":
        width, sill = rng.uniform(0.55, 0.8), rng.uniform(1.2, 1.4)
    elif space.type == "living_room" and not plan.design.rooms and rng.random() < 0.3:
        sill = rng.uniform(0.1, 0.4)
    floor = plan.floor(space.id)
    doors = shapely.union_all([door.strip.band(-0.1, 0.9, 0.3) for door in plan.doors if space.id in door.rooms])
    for strip in _spots(wall, width, rng):
        if plan.envelope.intersects(strip.band(-plan.outer_wall - 0.1, -plan.outer_wall - 0.01, 0.05)):
            continue  # in an inside corner, it would open onto the other wall
        before = strip.band(0, 0.1, JAMB_M)
        top = min(lintel, plan.headroom(space.id, before) - 0.12)
        if top - sill > 0.6 and not doors.intersects(before) and plan.walkable(space.id).buffer(1e-4).contains(before):
            name = f"W{len(plan.windows) + 1}"
            plan.windows.append(Gap(name, (space.id,), strip, plan.outer_wall, floor + sill, floor + top))
            return


def _spots(wall: Span, width: float, rng: Generator) -> Iterator[Span]:
    for along in rng.permutation(np.arange(JAMB_M, wall.length - width - JAMB_M, 0.15)):
        yield wall.part(along, along + width)
