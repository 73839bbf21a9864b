"""Stairs, each laid out in a hall that spans x from 0 and y from 0, against its wall at x = 0."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from shapely import Polygon, box

from houselayout.geometry.arrays import Floats
from houselayout.geometry.facets import fused
from houselayout.simulation.design import StairKind
from houselayout.simulation.plan import Flight, one_piece

USUAL_RISER_M = 0.183
STANDING_M = 0.5  # from the first or last riser
SPIRAL_SWEEP = np.radians(290)


@dataclass(frozen=True)
class StairShape:
    treads: list[Polygon]
    foot: Floats
    head: Floats

    @property
    def outline(self) -> Polygon:
        return one_piece(fused(self.treads, 1e-4))

    def between(self, rooms: tuple[str, str], bottom: float, top: float) -> Flight:
        heights = np.linspace(bottom, top, len(self.treads) + 2)[1:-1]
        return Flight(rooms, list(zip(self.treads, heights.tolist(), strict=True)), self.foot, self.head)


def draw_stair(kind: StairKind, rise: float, hall_depth: float, rng: Generator) -> StairShape:
    count = round(rise / USUAL_RISER_M) - 1
    width, going = rng.uniform(0.85, 1.05), rng.uniform(0.24, 0.28)
    if kind == "straight":
        return straight(count, width, going, rng.uniform(1.4, hall_depth - count * going - 1.3))
    if kind == "l":
        return _quarter_turn(count, width, going, hall_depth, int(rng.integers(3, 5)))
    if kind == "winder":
        return _winder(count, width, going, hall_depth)
    if kind == "u":
        return _half_turn(count, width, going, hall_depth, rng.uniform(0.05, 0.2))
    radius = rng.uniform(0.85, 1.0)
    return _spiral(count, radius, np.array([radius + 0.3, rng.uniform(2.4, hall_depth - 2.4)]))


def straight(count: int, width: float, going: float, start: float) -> StairShape:
    treads = [box(0, start + i * going, width, start + (i + 1) * going) for i in range(count)]
    ends = np.array([[width / 2, start - STANDING_M], [width / 2, start + count * going + STANDING_M]])
    return StairShape(treads, ends[0], ends[1])


def _quarter_turn(count: int, width: float, going: float, end: float, after: int) -> StairShape:
    before, corner = count - after - 1, end - width
    first = straight(before, width, going, corner - before * going)
    second = [box(width + i * going, corner, width + (i + 1) * going, end) for i in range(after)]
    head = np.array([width + after * going + STANDING_M, end - width / 2])
    return StairShape([*first.treads, box(0, corner, width, end), *second], first.foot, head)


def _winder(count: int, width: float, going: float, end: float) -> StairShape:
    """A quarter turn with three wedges in place of the landing."""
    turned = _quarter_turn(count - 2, width, going, end, 3)
    newel, reach = (width, end - width), width * np.tan(np.pi / 6)
    first, second = (0, end - width + reach), (width - reach, end)
    wedges = [[newel, (0, end - width), first], [newel, first, (0, end), second], [newel, second, (width, end)]]
    return StairShape([*turned.treads[:-4], *map(Polygon, wedges), *turned.treads[-3:]], turned.foot, turned.head)


def _half_turn(count: int, width: float, going: float, end: float, gap: float) -> StairShape:
    before, turn, across = (count - 1) // 2, end - width, 2 * width + gap
    first = straight(before, width, going, turn - before * going)
    second = [box(width + gap, turn - (i + 1) * going, across, turn - i * going) for i in range(count - 1 - before)]
    head = np.array([across - width / 2, turn - len(second) * going - STANDING_M])
    return StairShape([*first.treads, box(0, turn, across, end), *second], first.foot, head)


def _spiral(count: int, radius: float, centre: Floats) -> StairShape:
    spare = 2 * np.pi - SPIRAL_SWEEP  # the floor above keeps this sector, as the landing
    angles = np.linspace(spare / 2, 2 * np.pi - spare / 2, count + 1)
    rim = centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    treads = [Polygon([centre, rim[i], rim[i + 1]]) for i in range(count)]
    beside = centre + np.array([radius + 0.1, 0])
    return StairShape(treads, beside, beside)
