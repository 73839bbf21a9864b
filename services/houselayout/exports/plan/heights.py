"""What a plan says about the third dimension: stairs, voids and low headroom."""

import math
from collections.abc import Iterator
from itertools import pairwise

import shapely
from shapely import LineString

from houselayout.exports.areas import ansi, woflv
from houselayout.exports.areas.working import open_air
from houselayout.exports.plan.fabric import shapes
from houselayout.exports.plan.lettering import Lettering
from houselayout.exports.plan.marks import Layer, Line, Mark, Shape, Text, readable
from houselayout.exports.storeys import ON_FACE_M, Storey
from houselayout.geometry.regions import Region, common, grown, lines, minus, pieces, region_of, union
from houselayout.geometry.spans import XY, Span
from houselayout.model.interior import Interior
from houselayout.model.stairways import Step, covered_by, steps_of, walking_line
from houselayout_shared.contracts.scene_graph import PlanUnits

CUT_HEIGHT_M = 1.5  # steps above this are overhead
STRAIGHT_FLIGHT_M = 0.2  # treads whose middles stray less are in one line
MIN_WINDING_RAD = math.radians(4)
ARROW_MM = 1.8
NOTE_MM = 2.1
HEADROOM_LINES: dict[PlanUnits, dict[str, float]] = {
    "metric": {"1 m": woflv.HALF_HEADROOM_M, "2 m": woflv.FULL_HEADROOM_M},
    "imperial": {"5 ft": ansi.MIN_HEADROOM_M, "7 ft": ansi.FULL_HEADROOM_M},
}


def stairs(interior: Interior, storey: Storey, lettering: Lettering) -> Iterator[Mark]:
    """A stair that goes up is drawn as far as the cut, and hides any that goes down beneath it."""
    level, flights = storey.level, [(stair.levels, steps_of(stair)) for stair in interior.graph.stairs]
    visible = storey.voids
    for steps in (steps for levels, steps in flights if levels[0] == level.id and steps):
        cut = [step for step in steps if step.height <= level.elevation + CUT_HEIGHT_M]
        solid = covered_by(cut)
        visible = minus(visible, solid)
        overhead = [step for step in steps[len(cut) :] if common(step.region, storey.voids).area < step.region.area / 2]
        for step in cut:
            yield from shapes(Layer.STAIR, minus(step.region, storey.masonry))
        for step in overhead:
            yield from shapes(Layer.OVERHEAD, minus(minus(step.region, solid), storey.masonry))
        lettering.keep_clear(covered_by(cut + overhead))
        yield from _arrow(_way(steps, cut + overhead), "UP", lettering)
    for steps in (steps for levels, steps in flights if levels[1] == level.id):
        seen: list[Step] = []
        for step in reversed(steps):
            part = common(step.region, visible)
            yield from shapes(Layer.STAIR, part)
            visible = minus(visible, step.region)
            seen += [step] if part.area > step.region.area / 2 else []
        yield from _arrow(_way(steps, seen)[::-1], "DN", lettering)


def _way(steps: list[Step], shown: list[Step]) -> list[XY]:
    heights = {step.height for step in shown}
    return [(x, y) for x, y, z in walking_line(steps) if z in heights]


def _winds(way: list[XY]) -> bool:
    """Whether it turns the same way at nearly every step."""
    steps = list(map(Span, way, way[1:]))
    turns = [math.remainder(after.angle - before.angle, math.tau) for before, after in pairwise(steps)]
    return max(sum(side * turn > MIN_WINDING_RAD for turn in turns) for side in (-1, 1)) > 0.6 * len(turns)


def _arrow(way: list[XY], word: str, lettering: Lettering) -> Iterator[Mark]:
    if len(set(way)) < 2:
        return
    way = list(LineString(way).simplify(ON_FACE_M / 5 if _winds(way) else STRAIGHT_FLIGHT_M).coords)
    first, last, size = Span(way[0], way[1]), Span(way[-1], way[-2]), ARROW_MM * lettering.mm
    yield Line(Layer.ARROW, way)
    yield Shape(Layer.ARROW, [[last.start, last.at(size, size / 3), last.at(size, -size / 3)]])
    options = [Text(Layer.NOTE, word, first.at(-back * size), NOTE_MM * lettering.mm) for back in (2, 2.5, 3, 4)]
    yield from lettering.first_clear(options)


def voids(interior: Interior, storey: Storey, lettering: Lettering) -> Iterator[Mark]:
    yield from shapes(Layer.VOID, storey.voids)
    for piece in pieces(open_air(interior, storey)):
        yield from lettering.block(piece, [[("Open to below", NOTE_MM * 1.2, False)], [("Void", NOTE_MM, False)]])
    rooms = {room.id for room in storey.rooms}
    above = union(region_of(void.outline) for void in interior.graph.voids if void.rooms[0] in rooms)
    for line in _free_edges(above, storey):
        yield Line(Layer.OVERHEAD, line)


def headroom(interior: Interior, storey: Storey, lettering: Lettering) -> Iterator[Mark]:
    for index, (word, height) in enumerate(HEADROOM_LINES[interior.graph.plan_units].items()):
        low = union(interior.lower_than(room.id, height) for room in storey.rooms)
        yield from shapes(Layer.LOW_AREA, low) if index == 0 else []
        for line in _free_edges(low, storey):
            yield Line(Layer.HEADROOM, line)
            longest = readable(max(map(Span, line, line[1:]), key=lambda span: span.length))
            size = NOTE_MM * lettering.mm
            spots = [
                longest.at(share * longest.length, side * size) for share in (0.15, 0.85, 0.5) for side in (0.7, -0.7)
            ]
            yield from lettering.first_clear([Text(Layer.NOTE, word, at, size, longest.angle) for at in spots])
            lettering.prefer_clear(LineString(line))


def _free_edges(region: Region, storey: Storey) -> list[list[XY]]:
    """The region's outline where it crosses a room, and does not run along a wall."""
    if region.is_empty:
        return []
    found = lines(shapely.intersection(region.boundary, grown(minus(storey.air, storey.voids), -ON_FACE_M / 2)))
    return [line for line in found if LineString(line).length > 2 * ON_FACE_M]
