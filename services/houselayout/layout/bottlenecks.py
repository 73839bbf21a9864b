"""Splits an open plan into rooms where it narrows, along the line of a wall or a beam."""

from collections.abc import Callable

import shapely
from shapely.ops import split

from houselayout.geometry.regions import Region, edges, grown, minus, pieces, without_slivers
from houselayout.geometry.spans import Span

WIDEST_NECK_M = 2.5
WIDEST_NECK_UNDER_BEAM_M = 4.5
NECK_SHARE = 0.7  # of the width of the space on either side
MIN_WALL_M = 0.3
MIN_ROOM_M2 = 2.5
MIN_ROOM_WIDTH_M = 0.8
ASIDE_M = 0.6
UNSEEN_WALL_M = 0.1  # a neck that was not seen to be open is the rest of its wall
OVERSHOOT_M = 1e-3


def split_at_bottlenecks(
    air: shapely.Polygon, beams: shapely.STRtree, voids: Region, seen_open: Callable[[Span], bool]
) -> list[shapely.Polygon]:
    if air.area < 2 * MIN_ROOM_M2:
        return [air]
    for neck in sorted(_necks(air), key=lambda span: round(span.length, 2)):
        along = shapely.points([neck.at(share * neck.length) for share in (0.25, 0.5, 0.75)])
        under_beam = all(beams.query(point, "dwithin", 0.1).size for point in along)
        if neck.length > (WIDEST_NECK_UNDER_BEAM_M if under_beam else WIDEST_NECK_M):
            continue
        if grown(neck.line, 0.05).intersection(voids).area > 0.07 * neck.length:
            continue
        parts = pieces(split(air, neck.part(-OVERSHOOT_M, neck.length + OVERSHOOT_M).line))
        if len(parts) == 2 and all(_is_room(part, voids) for part in parts) and _narrows(air, neck):
            if not seen_open(neck):
                wall = neck.band(-UNSEEN_WALL_M, 0, OVERSHOOT_M)
                parts = [pieces(without_slivers(minus(part, wall), UNSEEN_WALL_M))[0] for part in parts]
            return [room for part in parts for room in split_at_bottlenecks(part, beams, voids, seen_open)]
    return [air]


def _necks(air: shapely.Polygon) -> list[Span]:
    """Each wall carried on from where it stops in the open, to the next wall. The wall's own room is on the left."""
    necks = []
    for edge in edges(air):
        for wall in (edge, Span(edge.end, edge.start)) if edge.length > MIN_WALL_M else ():
            ray = wall.part(wall.length + OVERSHOOT_M, wall.length + WIDEST_NECK_UNDER_BEAM_M)
            # A ray along the same wall's far stretch would graze it without meeting anything.
            hits = shapely.get_coordinates(air.boundary.intersection(ray.band(-1e-4, 1e-4)))
            if len(hits) and air.contains(shapely.Point(wall.at(wall.length + 0.05))):
                neck = wall.part(wall.length, min(wall.along(hit) for hit in hits))
                necks.append(neck if wall is edge else Span(neck.end, neck.start))
    return [neck for neck in necks if neck.length > MIN_WALL_M]


def _is_room(part: shapely.Polygon, voids: Region) -> bool:
    floor = part.difference(voids)
    return floor.area > MIN_ROOM_M2 and not grown(floor, -MIN_ROOM_WIDTH_M / 2).is_empty


def _narrows(air: shapely.Polygon, neck: Span) -> bool:
    def width(across: float) -> float:
        chords = shapely.get_parts(air.intersection(neck.part(-air.length, air.length, across).line))
        beside = neck.part(0, neck.length, across).line
        return max((chord.length for chord in chords if chord.dwithin(beside, 1e-3)), default=0.0)

    return neck.length < NECK_SHARE * min(width(ASIDE_M), width(-ASIDE_M))
