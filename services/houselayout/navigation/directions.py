"""A walk as turn-by-turn text."""

import math
from dataclasses import dataclass

from shapely import LineString

from houselayout.geometry.spans import XY, Span
from houselayout.model.interior import Interior
from houselayout.model.names import level_names, room_names
from houselayout.model.units import FOOT_M
from houselayout.navigation.passages import Passage
from houselayout_shared.contracts.scene_graph import PlanUnits

SMOOTHING_M = 0.4
MIN_WALK_M = 0.3
TURNS_DEG = ((25, "go straight on"), (60, "bear {side}"), (150, "turn {side}"), (181, "turn around to the {side}"))


@dataclass(frozen=True)
class Leg:
    """The walk across one room, and the way out of it."""

    room: str
    points: list[XY]
    exit: Passage | None


def directions(interior: Interior, legs: list[Leg]) -> list[str]:
    rooms, units = room_names(interior.graph), interior.graph.plan_units
    if len(legs) == 1:
        return [f"You are already in {rooms[legs[0].room]}."]
    steps, facing = [f"Start in the middle of {rooms[legs[0].room]}."], None
    for leg in legs:
        if way := leg.exit:
            target = "the stairs" if way.kind == "stair" else f"the {way.kind} to {rooms[way.rooms[1]]}"
            walk, facing = _walk(leg.points, facing, units)
            text = f"{', then '.join(walk)} to {target}" if walk else f"face {target}"
            if facing is not None and (turn := _turn(facing, _heading(way.points[:2]))) != TURNS_DEG[0][1]:
                text += f", {turn}"
            steps.append(f"{text[0].upper()}{text[1:]} and {_crossing(interior, way)}.")
            facing = _heading(way.points[-2:])
    return [*steps, f"You are in {rooms[legs[-1].room]}."]


def _walk(points: list[XY], facing: float | None, units: PlanUnits) -> tuple[list[str], float | None]:
    corners = list(LineString(points).simplify(SMOOTHING_M).coords) if len(points) > 1 else []
    phrases = []
    for span in (span for span in map(Span, corners, corners[1:]) if span.length > MIN_WALK_M):
        distance = f"{span.length:.1f} m" if units == "metric" else f"{span.length / FOOT_M:.0f} ft"
        phrases.append(f"walk {distance}" if facing is None else f"{_turn(facing, span.angle)} for {distance}")
        facing = span.angle
    return phrases, facing


def _crossing(interior: Interior, way: Passage) -> str:
    if way.kind != "stair":
        return "go through"
    room, up = interior.rooms[way.rooms[1]], way.points[-1][2] > way.points[0][2]
    place = f"{room_names(interior.graph)[room.id]} on {level_names(interior.graph)[room.level]}"
    return f"go {'up' if up else 'down'} to {place}"


def _heading(points: list[tuple[float, float, float]]) -> float:
    return Span(points[0][:2], points[1][:2]).angle


def _turn(facing: float, heading: float) -> str:
    degrees = math.degrees(math.remainder(heading - facing, math.tau))
    phrase = next(phrase for limit, phrase in TURNS_DEG if abs(degrees) < limit)
    return phrase.format(side="left" if degrees > 0 else "right")
