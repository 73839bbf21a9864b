"""The shortest walk between two rooms: Dijkstra's search over the corners of each floor and the passages."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import count, pairwise

from houselayout.geometry.spans import XY
from houselayout.model.interior import Interior
from houselayout.model.names import room_names
from houselayout.navigation.directions import Leg, directions
from houselayout.navigation.floors import Floor
from houselayout.navigation.passages import Passage, passages
from houselayout_shared.contracts.errors import InvalidRequest
from houselayout_shared.contracts.routes import Route
from houselayout_shared.contracts.scene_graph import Point3, SceneGraph

MAX_ROOMS_LISTED = 12


@dataclass(frozen=True)
class _Place:
    room: str
    at: XY
    passed: int = 0  # rooms so far, where the search must follow a given list


def find_route(graph: SceneGraph, start: str, goal: str) -> Route:
    """Rooms are given by id, by name, or by type where only one has it."""
    ends = [find_room(graph, wanted) for wanted in (start, goal)]
    route = _Search(Interior(graph)).run(ends, in_order=False)
    if route is None:
        first, last = (room_names(graph)[end] for end in ends)
        raise InvalidRequest("no_route", f"No doors, openings or stairs in the layout join {first} to {last}.")
    return route


def route_through(graph: SceneGraph, rooms: list[str]) -> Route | None:
    """Through exactly these room ids, if each leads into the next."""
    interior = Interior(graph)
    return _Search(interior).run(rooms, in_order=True) if rooms and interior.rooms.keys() >= set(rooms) else None


def find_room(graph: SceneGraph, wanted: str) -> str:
    def plain(text: str) -> str:
        return " ".join(text.replace("_", " ").casefold().split())

    names = room_names(graph)
    for words in ({room: room for room in names}, names, {room.id: room.type for room in graph.rooms}):
        matches = [room for room, word in words.items() if plain(word) == plain(wanted)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InvalidRequest("ambiguous_room", f"{wanted!r} could be {_listed(matches, names)}. Give the id.")
    raise InvalidRequest("unknown_room", f"No room is called {wanted!r}. The layout has {_listed(list(names), names)}.")


def _listed(rooms: list[str], names: dict[str, str]) -> str:
    more = len(rooms) - MAX_ROOMS_LISTED
    return ", ".join(f"{room} ({names[room]})" for room in rooms[:MAX_ROOMS_LISTED]) + f" and {more} more" * (more > 0)


class _Search:
    def __init__(self, interior: Interior) -> None:
        self._interior = interior
        self._floor = cache(lambda room: Floor(interior, room))
        self._passages = passages(interior)
        self._exits = cache(lambda room: [self._landed(way) for way in self._passages if way.rooms[0] == room])

    def run(self, rooms: list[str], *, in_order: bool) -> Route | None:
        start = _Place(rooms[0], self._floor(rooms[0]).middle)
        goal = _Place(rooms[-1], self._floor(rooms[-1]).middle, len(rooms) - 1 if in_order else 0)
        came: dict[_Place, tuple[_Place, Passage | None] | None] = {}
        order = count(1)
        queue: list[tuple[float, int, _Place, tuple[_Place, Passage | None] | None]] = [(0.0, 0, start, None)]
        while queue and goal not in came:
            walked, _, place, step = heapq.heappop(queue)
            if place not in came:
                came[place] = step
                for onward, length, way in self._moves(place, rooms if in_order else None):
                    heapq.heappush(queue, (walked + length, next(order), onward, (place, way)))
        return self._route(goal, came) if goal in came else None

    def _moves(self, place: _Place, rooms: list[str] | None) -> Iterator[tuple[_Place, float, Passage | None]]:
        floor, exits = self._floor(place.room), self._exits(place.room)
        for point in floor.in_sight(place.at, [floor.middle, *floor.corners, *(way.points[0][:2] for way in exits)]):
            yield replace(place, at=point), math.dist(place.at, point), None
        for way in (way for way in exits if way.points[0][:2] == place.at):
            if rooms is None or rooms[place.passed + 1 : place.passed + 2] == [way.rooms[1]]:
                passed = place.passed + 1 if rooms else 0
                yield _Place(way.rooms[1], way.points[-1][:2], passed), _length(way.points), way

    def _landed(self, way: Passage) -> Passage:
        """With both ends on floor that can be walked."""
        ends = zip(map(self._floor, way.rooms), (way.points[0], way.points[-1]), strict=True)
        first, last = ((*floor.nearest(point[:2]), floor.height) for floor, point in ends)
        return replace(way, points=[first, *way.points[1:-1], last])

    def _route(self, goal: _Place, came: dict[_Place, tuple[_Place, Passage | None] | None]) -> Route:
        legs, place = [Leg(goal.room, [goal.at], None)], goal
        while step := came[place]:
            place, way = step
            if way:
                legs.insert(0, Leg(place.room, [], way))
            legs[0].points.insert(0, place.at)
        waypoints: list[Point3] = []
        for leg in legs:
            waypoints += [(x, y, self._floor(leg.room).height) for x, y in leg.points]
            waypoints += leg.exit.points[1:-1] if leg.exit else []
        return Route(
            rooms=[leg.room for leg in legs],
            through=[leg.exit.id for leg in legs if leg.exit],
            waypoints=waypoints,
            length=_length(waypoints),
            steps=directions(self._interior, legs),
        )


def _length(points: list[Point3]) -> float:
    return sum(math.dist(*pair) for pair in pairwise(points))
