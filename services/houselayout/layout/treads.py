"""Draws a stair from what was seen of its treads: equal rectangles along a flight, equal wedges around a spiral."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely

from houselayout.geometry.arrays import Floats
from houselayout.geometry.planes import off_square
from houselayout.geometry.regions import edges, grown
from houselayout.geometry.spans import Span

LANDING_DEPTH_M = 0.55
IN_FLIGHT_RAD = np.radians(14)
SQUARE_RAD = np.radians(5)
GOING_M = (0.15, 0.45)
ON_FLIGHT_M = 0.12
NARROWEST_M = 0.6  # a narrower flight was seen only in part
MIN_FLIGHT = 2
MIN_SPIRAL = 5
SPIRAL_RAD = 2.5
MAX_SPIRAL_RADIUS_M = 2.5
ROUND_SHARE = 0.2
NEWEL_M = 0.06
OUTLINE_M = 0.05


@dataclass(frozen=True)
class _Run:
    """A straight flight, from one seen tread to another."""

    first: int
    last: int
    axis: Span  # from where tread 0's nosing would be, one going long
    right: float
    left: float

    def nosing(self, number: int) -> shapely.LineString:
        return shapely.LineString([self.axis.at(number * self.axis.length, side) for side in (self.right, self.left)])

    def tread(self, number: int) -> shapely.Polygon:
        return self.axis.part(number * self.axis.length, (number + 1) * self.axis.length).band(self.right, self.left)


def draw_treads(seen: dict[int, Floats], risers: int, turn: float) -> list[shapely.Polygon]:
    """Treads 1 to risers - 1 in plan, from the points (n, 2) on some of them."""
    runs = _runs(seen, turn)
    in_runs = sum(run.first <= k <= run.last for run in runs for k in seen if run.last - run.first > 2)
    if in_runs < len(seen) / 2 and (wedges := _spiral(seen, risers)):
        return wedges
    drawn = {k: _outline(points) for k, points in seen.items()}
    for run in runs:
        drawn |= {k: run.tread(k) for k in range(run.first, run.last + 1)}
    for lower, upper in pairwise(runs):
        drawn |= _around_landing(lower, upper, seen)
    if runs:
        drawn |= {k: runs[0].tread(k) for k in range(1, runs[0].first) if min(seen) == runs[0].first}
        drawn |= {k: runs[-1].tread(k) for k in range(runs[-1].last, risers) if max(seen) == runs[-1].last}
    return [shapely.orient_polygons(drawn.get(k) or _between(drawn, k)) for k in range(1, risers)]


def _outline(points: Floats) -> shapely.Polygon:
    hull = shapely.MultiPoint(points).convex_hull.buffer(OUTLINE_M / 4)
    box = hull.minimum_rotated_rectangle
    return box if hull.area > 0.75 * box.area else hull.simplify(OUTLINE_M)


def _long_side(points: Floats) -> tuple[Span, float]:
    box = shapely.MultiPoint(points).convex_hull.buffer(1e-3).minimum_rotated_rectangle
    side = max(edges(box), key=lambda edge: edge.length)
    return side, box.area / side.length


def _runs(seen: dict[int, Floats], turn: float) -> list[_Run]:
    """The flight that holds most treads, then those below and above it."""
    sides = {k: side for k, points in seen.items() for side, depth in [_long_side(points)] if depth < LANDING_DEPTH_M}
    found = [run for k in sides if (run := _run_through(k, sides, seen, turn))]
    best = max(found, key=lambda run: sum(run.first <= k <= run.last for k in sides), default=None)
    if best is None:
        return []
    below, above = ({k: p for k, p in seen.items() if side(k)} for side in (best.first.__gt__, best.last.__lt__))
    return [*_runs(below, turn), best, *_runs(above, turn)]


def _run_through(start: int, sides: dict[int, Span], seen: dict[int, Floats], turn: float) -> _Run | None:
    side = sides[start]
    across = np.array([np.cos(side.angle), np.sin(side.angle)])
    own = seen[start] @ across
    skews = {k: (other.angle - side.angle + np.pi / 2) % np.pi - np.pi / 2 for k, other in sides.items()}
    abreast = [k for k in sides if k > start and own.min() < np.median(seen[k] @ across) < own.max()]
    abreast = [k for k in abreast if abs(skews[k]) < IN_FLIGHT_RAD or sides[k].length < side.length / 2]
    if not abreast:
        return None
    # One ragged tread must not turn the whole flight.
    angle = side.angle + np.median([skews[k] for k in (start, *abreast) if abs(skews[k]) < IN_FLIGHT_RAD])
    off = off_square(angle, turn)
    angle -= off if abs(off) < SQUARE_RAD else 0
    across = np.array([np.cos(angle), np.sin(angle)])
    forward = np.array([across[1], -across[0]])
    forward *= np.sign((seen[abreast[0]].mean(axis=0) - seen[start].mean(axis=0)) @ forward) or 1
    numbers = np.array([start, *abreast])
    # From above or below, a tread's nosing is the part that is seen.
    nosings = np.array([np.quantile(seen[k] @ forward, 0.02) for k in numbers])
    going = float(np.median((nosings[1:] - nosings[0]) / (numbers[1:] - start)))
    origin = float(np.median(nosings - going * numbers))
    numbers = numbers[np.abs(nosings - going * numbers - origin) < ON_FLIGHT_M]
    if len(numbers) < MIN_FLIGHT or not GOING_M[0] < going < GOING_M[1]:
        return None
    axis = Span(tuple(origin * forward), tuple((origin + going) * forward))
    bounds = np.array([np.quantile(seen[k] @ axis.left, [0, 1]) for k in numbers])
    right, left = float(np.quantile(bounds[:, 0], 0.25)), float(np.quantile(bounds[:, 1], 0.75))
    if left - right < NARROWEST_M:
        right, left = bounds[:, 0].min(), bounds[:, 1].max()
    return _Run(int(numbers[0]), int(numbers[-1]), axis, right, left)


def _around_landing(lower: _Run, upper: _Run, seen: dict[int, Floats]) -> dict[int, shapely.Polygon]:
    """Both flights carried on to the landing at which they meet. Winders, which are seen to turn, stay as seen."""
    between = range(lower.last + 1, upper.first)
    if not between or sum(k in seen for k in between) > 1:
        return {}
    landings = [k for k in between if k in seen and _long_side(seen[k])[1] > LANDING_DEPTH_M] or between
    number = min(landings, key=lambda k: lower.nosing(k).distance(upper.nosing(k + 1)))
    start, end = lower.nosing(number), upper.nosing(number + 1)
    corners = [*start.coords, *end.coords, *seen.get(number, [])]
    if lower.axis.cosine(upper.axis) < -0.5:
        corners.append(lower.axis.at(number * lower.axis.length + lower.left - lower.right, lower.left))
    along, across = np.array([(lower.axis.along(p), lower.axis.across(p)) for p in corners]).T
    landing = lower.axis.part(number * lower.axis.length, along.max()).band(across.min(), across.max())
    drawn = {k: (lower if k < number else upper).tread(k) for k in between}
    return drawn | {number: landing if landing.area > 1e-2 else grown(start, OUTLINE_M)}


def _spiral(seen: dict[int, Floats], risers: int) -> list[shapely.Polygon]:
    if len(seen) < MIN_SPIRAL:
        return []
    numbers, middles = np.array(list(seen)), np.array([points.mean(axis=0) for points in seen.values()])
    # Every tread points at the newel.
    lines = [_long_side(points)[0] for points in seen.values()]
    normals = np.array([line.left for line in lines])
    centre = np.linalg.lstsq(normals, (normals * middles).sum(axis=1))[0]
    radii = np.linalg.norm(middles - centre, axis=1)
    angles = np.unwrap(np.arctan2(*(middles - centre).T[::-1]))
    if np.ptp(angles) < SPIRAL_RAD or radii.max() > MAX_SPIRAL_RADIUS_M or radii.std() > ROUND_SHARE * radii.mean():
        return []
    step, start = np.polyfit(numbers, angles, 1)
    inner, outer = np.median([np.quantile(np.linalg.norm(p - centre, axis=1), [0, 1]) for p in seen.values()], axis=0)
    wedges = []
    for k in range(1, risers):
        turns = start + step * (k + np.array([-0.5, 0, 0.5, 0.5, -0.5]))
        reach = np.array([outer] * 3 + [max(inner / 2, NEWEL_M)] * 2)
        wedges.append(
            shapely.orient_polygons(shapely.Polygon(centre + reach[:, None] * np.c_[np.cos(turns), np.sin(turns)]))
        )
    return wedges


def _between(drawn: dict[int, shapely.Polygon], number: int) -> shapely.Polygon:
    """A tread that was not seen: the nearest one, moved on."""
    near, *others = sorted(drawn, key=lambda k: abs(k - number))
    if not others:
        return drawn[near]
    other = next((k for k in others if (k - number) * (near - number) < 0), others[0])
    shift = shapely.get_coordinates(drawn[other].centroid) - shapely.get_coordinates(drawn[near].centroid)
    return shapely.transform(drawn[near], lambda xy: xy + shift * (number - near) / (other - near))
