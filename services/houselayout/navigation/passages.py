"""The graph's edges as ways from one room into the next."""

from collections.abc import Iterator
from dataclasses import dataclass

from shapely import Point

from houselayout.geometry.spans import Span
from houselayout.model.interior import Interior, height_range, sill_line
from houselayout.model.stairways import steps_of, walking_line
from houselayout_shared.contracts.scene_graph import Aperture, Point3

APPROACH_M = 0.45  # in front of a door, or of the first step
WIDE_M = 1.6  # a wider opening may also be crossed near either end
MAX_STEP_UP_M = 0.5


@dataclass(frozen=True)
class Passage:
    id: str
    kind: str  # door, opening or stair
    rooms: tuple[str, str]
    points: list[Point3]  # from a point in the first room to one in the second

    def reversed(self) -> "Passage":
        return Passage(self.id, self.kind, (self.rooms[1], self.rooms[0]), self.points[::-1])


def passages(interior: Interior) -> list[Passage]:
    """Each in both directions."""
    found = [way for door in interior.graph.doors for way in _through(interior, door, "door")]
    found += [way for opening in interior.graph.openings for way in _through(interior, opening, "opening")]
    found += _stairs(interior)
    return [way for one in found if one.rooms[0] != one.rooms[1] for way in (one, one.reversed())]


def _through(interior: Interior, aperture: Aperture, kind: str) -> Iterator[Passage]:
    floors = [interior.floor_heights[room] for room in aperture.rooms]
    if len(floors) < 2 or height_range(aperture)[0] - min(floors) > MAX_STEP_UP_M:
        return
    span, (first, second) = sill_line(aperture), aperture.rooms
    right, left = (
        interior.footprints[first].distance(Point(span.at(span.length / 2, s * APPROACH_M))) for s in (-1, 1)
    )
    side = APPROACH_M if left < right else -APPROACH_M
    ends = [APPROACH_M, span.length - APPROACH_M] if span.length > WIDE_M else []
    for along in (span.length / 2, *ends):
        points = [
            (*span.at(along, side), floors[0]),
            (*span.at(along), max(floors)),
            (*span.at(along, -side), floors[1]),
        ]
        yield Passage(aperture.id, kind, (first, second), points)


def _stairs(interior: Interior) -> Iterator[Passage]:
    for stair in interior.graph.stairs:
        line = walking_line(steps_of(stair))
        if len(stair.rooms) > 1 and line:
            foot, head = stair.rooms[0], stair.rooms[-1]
            before, after = (
                _beyond(line[:2], interior.floor_heights[foot]),
                _beyond(line[:-3:-1], interior.floor_heights[head]),
            )
            yield Passage(stair.id, "stair", (foot, head), [before, *line, after])


def _beyond(inward: list[Point3], height: float) -> Point3:
    return (*Span(inward[0][:2], inward[-1][:2]).at(-APPROACH_M), height)
