"""Steps and railings as scenery."""

from itertools import pairwise

import numpy as np
import shapely
from numpy.random import Generator

from houselayout.geometry.arrays import Floats
from houselayout.simulation.plan import Flight, Plan
from houselayout.simulation.scenery import Label, Workshop

RAILING_HEIGHT_M = 0.95
BALUSTER_SPACING_M = 0.13
TOUCH_M = 1e-3


def add_stairs(shop: Workshop, plan: Plan, rng: Generator) -> None:
    build = rng.choice(["open", "closed", "solid"])
    for flight in plan.flights:
        floor = plan.floor(flight.rooms[0])
        riser = flight.treads[0][1] - floor
        for tread, z in flight.treads:
            underside = z - 0.045 if build == "open" else max(floor, z - riser - 0.12)
            on_ground = build == "solid" and floor == 0 and plan.design.stair != "spiral"
            shop.prism(Label.STAIRS, tread, (floor if on_ground else underside, z))
        _guard_flight(shop, plan, flight)
        _guard_floor(shop, plan, flight)


def _guard_flight(shop: Workshop, plan: Plan, flight: Flight) -> None:
    """A railing along each tread's free sides."""
    walls = plan.spaces[flight.rooms[0]].outline.exterior
    exits = plan.footprint(flight.rooms[1]) & flight.treads[-1][0].buffer(0.01)
    for index, (tread, z) in enumerate(flight.treads):
        neighbours = [other for other, _ in flight.treads[max(index - 1, 0) : index + 2] if other is not tread]
        free = tread.exterior - shapely.union_all([walls, *neighbours]).buffer(TOUCH_M)
        for start, end in _segments(free):
            across = np.linalg.norm(end - start) > 0.5
            way_on_or_off = across and (index == 0 or exits.dwithin(shapely.Point((start + end) / 2), 0.02))
            if not way_on_or_off:
                _railing(shop, start, end, z)
    if plan.design.stair == "spiral":
        centre = shapely.get_coordinates(flight.treads[0][0])[0]
        bottom, top = (np.append(centre, plan.floor(room)) for room in flight.rooms)
        shop.bar(Label.RAILING, bottom, top + np.array([0, 0, RAILING_HEIGHT_M]), 0.11)


def _guard_floor(shop: Workshop, plan: Plan, flight: Flight) -> None:
    """A railing wherever the floor at the stair's head ends in a drop."""
    below, above = flight.rooms
    drops = [well.outline for well in plan.wells if well.rooms[1] == above] or [plan.spaces[below].outline]
    edge = plan.footprint(above).boundary & shapely.union_all(drops).buffer(2 * TOUCH_M)
    for start, end in _segments(edge - flight.treads[-1][0].buffer(0.02)):
        _railing(shop, start, end, plan.floor(above))


def _segments(lines: shapely.Geometry) -> list[tuple[Floats, Floats]]:
    pairs = (pair for line in shapely.get_parts(lines) for pair in pairwise(shapely.get_coordinates(line)))
    return [(start, end) for start, end in pairs if np.linalg.norm(end - start) > 0.05]


def _railing(shop: Workshop, start: Floats, end: Floats, z: float) -> None:
    shop.bar(Label.RAILING, np.append(start, z + RAILING_HEIGHT_M), np.append(end, z + RAILING_HEIGHT_M), 0.045)
    count = max(1, round(np.linalg.norm(end - start) / BALUSTER_SPACING_M))
    for share in (np.arange(count) + 0.5) / count:
        xy = start + share * (end - start)
        shop.bar(Label.RAILING, np.append(xy, z), np.append(xy, z + RAILING_HEIGHT_M), 0.02)
