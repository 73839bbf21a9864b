"""A directed line segment in plan, as a frame: `along` it from its start, and `across` it to the left."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from shapely import LineString, Polygon

PARALLEL_COSINE = math.cos(math.radians(10))

XY = tuple[float, float]


@dataclass(frozen=True)
class Span:
    start: XY
    end: XY

    @cached_property
    def length(self) -> float:
        return math.dist(self.start, self.end)

    @cached_property
    def angle(self) -> float:
        """Radians, counter-clockwise from x."""
        return math.atan2(self.end[1] - self.start[1], self.end[0] - self.start[0])

    @cached_property
    def direction(self) -> XY:
        return math.cos(self.angle), math.sin(self.angle)

    @property
    def left(self) -> XY:
        return -self.direction[1], self.direction[0]

    @property
    def middle(self) -> XY:
        return self.at(self.length / 2)

    @property
    def line(self) -> LineString:
        return LineString([self.start, self.end])

    def at(self, along: float, across: float = 0.0) -> XY:
        dx, dy = self.direction
        return self.start[0] + along * dx - across * dy, self.start[1] + along * dy + across * dx

    def along(self, point: Sequence[float]) -> float:
        dx, dy = self.direction
        return (point[0] - self.start[0]) * dx + (point[1] - self.start[1]) * dy

    def across(self, point: Sequence[float]) -> float:
        dx, dy = self.direction
        return (point[1] - self.start[1]) * dx - (point[0] - self.start[0]) * dy

    def cosine(self, other: "Span") -> float:
        return math.cos(self.angle - other.angle)

    def is_parallel(self, other: "Span") -> bool:
        return abs(self.cosine(other)) > PARALLEL_COSINE

    def overlap(self, other: "Span") -> tuple[float, float]:
        """The stretch of this span that lies abreast of the other; empty where the first figure is not the lower."""
        low, high = sorted((self.along(other.start), self.along(other.end)))
        return max(low, 0.0), min(high, self.length)

    def shared_length(self, other: "Span", reach: float) -> float:
        """How far the other span runs beside this one, no further off than `reach`."""
        if not self.is_parallel(other):
            return 0.0
        low, high = self.overlap(other)
        return high - low if high > low and abs(other.across(self.at((low + high) / 2))) <= reach else 0.0

    def part(self, low: float, high: float, across: float = 0.0) -> "Span":
        return Span(self.at(low, across), self.at(high, across))

    def band(self, right: float, left: float, extend: float = 0.0) -> Polygon:
        """The rectangle between two offsets across the span, made longer by `extend` at each end."""
        low, high = -extend, self.length + extend
        return Polygon([self.at(low, right), self.at(high, right), self.at(high, left), self.at(low, left)])
