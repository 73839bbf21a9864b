"""Stairs: chains of evenly rising treads that lead from one floor to another, whatever way they turn."""

from dataclasses import dataclass
from itertools import combinations, compress

import numpy as np
import shapely

from houselayout.geometry.arrays import Floats, Ints, Mask
from houselayout.geometry.raster import Raster
from houselayout.model.skeleton import Flight
from houselayout.skeleton.floors import Floor
from houselayout.skeleton.grid import Grid
from houselayout.skeleton.patches import Patch

TREAD_COSINE = 0.94  # 20 degrees: coarse meshes round treads off
RISE_M = (0.125, 0.235)
TALLEST_M = 6.5
EVEN_M = 0.03  # how far a tread may lie from its place in an even rise
THIN_TREAD_M = 0.07
THIN_TREAD_M2 = 0.6
TREAD_LENGTH_M = (0.3, 6.0)
FULL_TREAD_M2 = 0.12
HEADROOM_M = (0.3, 1.3)
TOUCH_M = 0.17  # between one tread and the next, in plan
GOING_M = (0.08, 0.33)
LANDING_M = 1.0  # how much further apart two treads may be around a landing that was not seen
MAX_MISSING_TREADS = 5
MISSING_COST = 0.25  # against 1 for a full tread
MIN_SCORE_SHARE = 0.25
BARRIER_M2 = 1.5
CHEST_M = 1.2
BODY_M = (0.2, 0.6)  # how far beside and below its treads a stair's own structure reaches


@dataclass(frozen=True, eq=False)
class _Step:
    patch: Patch
    shape: shapely.Geometry  # in plan
    height: float


def find_flights(patches: list[Patch], floors: list[Floor], plan: Raster, grid: Grid, noise: float) -> list[Flight]:
    if len(floors) < 2:
        return []
    taken = {p.id for floor in floors for p in floor.patches}
    solid, walls = (
        _voxels(grid, among) for among in (patches, [p for p in patches if p.upright and p.area > BARRIER_M2])
    )
    treads = [
        _Step(p, shapely.MultiPoint(p.sample(400)[:, :2]).convex_hull, p.height)
        for p in patches
        if p.id not in taken and _may_be_tread(p) and _has_headroom(p, grid, solid)
    ]
    ends = [_Step(floor.patches[0], plan.trace(floor.plan, plan.cell / 2), floor.height) for floor in floors]
    flights = []
    for low, high in sorted(combinations(ends, 2), key=lambda pair: pair[1].height - pair[0].height):
        if high.height - low.height < TALLEST_M:
            between = sorted((s for s in treads if low.height < s.height < high.height), key=lambda s: s.height)
            found, used = _flights_between([low, *between, high], grid, walls, EVEN_M + noise)
            flights += found
            treads = [step for step in treads if step not in used]
    return sorted(flights, key=lambda flight: flight.bottom)


def stair_body(patches: list[Patch], flights: list[Flight]) -> list[Patch]:
    """Treads, with their risers, strings and undersides."""
    ids = {id_ for flight in flights for _, id_ in flight.treads}
    treads = [patch for patch in patches if patch.id in ids]
    if not treads:
        return []
    zones = [shapely.MultiPoint(t.sample(400)[:, :2]).convex_hull.buffer(BODY_M[0]) for t in treads]
    tree, heights = shapely.STRtree(zones), np.array([t.height for t in treads])
    whole = shapely.union_all(zones)
    body = []
    for patch in patches:
        if shapely.contains_xy(whole, *patch.centre[:2]):
            points = patch.sample(100)
            point, tread = tree.query(shapely.points(points[:, :2]), "within")
            below = heights[tread] - points[point, 2]
            share = len(np.unique(point[(below > -RISE_M[1]) & (below < BODY_M[1])])) / len(points)
            if share > (0.8 if patch.upright else 0.6):
                body.append(patch)
    return body + treads


def _voxels(grid: Grid, patches: list[Patch]) -> Mask:
    occupied = np.zeros(grid.size, bool)
    occupied[grid.keys(np.concatenate([np.zeros((0, 3))] + [p.points for p in patches]))] = True
    return occupied


def _may_be_tread(patch: Patch) -> bool:
    # An open stair's thin treads are seen from both sides, so which way they face is only a hint.
    rise = patch.plane.normal[2] if patch.area > THIN_TREAD_M2 else abs(patch.plane.normal[2])
    return bool(rise > TREAD_COSINE and TREAD_LENGTH_M[0] < np.hypot(*np.ptp(patch.flat, axis=0)) < TREAD_LENGTH_M[1])


def _has_headroom(patch: Patch, grid: Grid, solid: Mask) -> bool:
    """Shelves have none."""
    above = patch.sample(20)[:, None] + np.arange(*HEADROOM_M, grid.cell)[:, None] * [0, 0, 1]
    return bool(solid[grid.keys(above.reshape(-1, 3))].reshape(len(above), -1).any(axis=1).mean() < 0.6)


def _flights_between(steps: list[_Step], grid: Grid, walls: Mask, even: float) -> tuple[list[Flight], set[_Step]]:
    """Every way up from the first step to the last, which are floors, and the treads that those take."""
    heights = np.array([step.height for step in steps]) - steps[0].height
    first, second, gaps = _links(steps, heights, grid, walls)
    flights: list[Flight] = []
    used = np.zeros(len(steps), bool)
    while True:
        free = ~used[first] & ~used[second]
        risers, chain = _best_chain(steps, heights, (first[free], second[free], gaps[free]), even)
        if not chain:
            return flights, set(compress(steps, used))
        flights.append(Flight(steps[0].height, steps[-1].height, risers, tuple((k, s.patch.id) for k, s in chain)))
        # Scraps of the same treads must not make a second stair.
        well = shapely.union_all([step.shape for _, step in chain]).convex_hull.buffer(TOUCH_M)
        used[1:-1] |= shapely.intersects(well, [step.shape for step in steps[1:-1]])


def _best_chain(
    steps: list[_Step], heights: Floats, links: tuple[Ints, Ints, Floats], even: float
) -> tuple[int, list[tuple[int, _Step]]]:
    """The number of risers, and each seen tread with its number, for the way up that has most tread on it."""
    first, second, gaps = links
    under = np.array([step.patch.plane.normal[2] < 0 for step in steps])
    worth = np.array([min(step.patch.area / FULL_TREAD_M2, 1) + 0.05 * min(step.patch.area, 1) for step in steps])
    worth = np.where(under, 0.7 * worth, worth) * np.r_[0, np.ones(len(steps) - 2), 0]
    best: tuple[float, int, list[tuple[int, _Step]]] = (0.0, 0, [])
    for risers in range(max(int(np.ceil(heights[-1] / RISE_M[1])), 2), int(heights[-1] / RISE_M[0]) + 1):
        places = (heights + under * THIN_TREAD_M / 2) * risers / heights[-1]
        numbers = np.round(places).astype(int)
        off = np.abs(places - numbers) * heights[-1] / risers / (even + under * THIN_TREAD_M / 2)
        missing = numbers[second] - numbers[first] - 1
        reach = TOUCH_M + missing * GOING_M[1]
        usable = (off[second] < 1) & (missing >= 0) & (missing <= MAX_MISSING_TREADS)
        usable &= (gaps < reach + LANDING_M * (missing > 0)) & (gaps >= (missing - 1) * GOING_M[0])
        gains = worth[second] * (1 - off[second] ** 2 / 2) - MISSING_COST * missing - np.maximum(gaps - reach, 0)
        score, previous = np.r_[0, np.full(len(steps) - 1, -np.inf)], np.zeros(len(steps), int)
        for a, b, gain in zip(first[usable], second[usable], gains[usable], strict=True):
            if score[a] + gain > score[b]:
                score[b], previous[b] = score[a] + gain, a
        if score[-1] > max(best[0], MIN_SCORE_SHARE * (risers - 1)):
            chain = [int(previous[-1])]
            while chain[-1]:
                chain.append(int(previous[chain[-1]]))
            best = (float(score[-1]), risers, [(int(numbers[k]), steps[k]) for k in chain[-2::-1]])
    return best[1:]


def _links(steps: list[_Step], heights: Floats, grid: Grid, walls: Mask) -> tuple[Ints, Ints, Floats]:
    """Pairs of steps, lower first, that are close enough with no wall between, and how far apart they are in plan."""
    shapes = np.array([step.shape for step in steps])
    rise, boxes = heights - heights[:, None], shapely.bounds(shapes)
    reach = TOUCH_M + LANDING_M + (rise / RISE_M[0] - 1) * GOING_M[1]
    apart = (boxes[:, None, :2] - boxes[:, 2:]).max(axis=2)
    in_reach = np.maximum(apart, apart.T) < reach
    first, second = np.nonzero(in_reach & (rise > RISE_M[0] / 2) & (rise < (MAX_MISSING_TREADS + 1) * RISE_M[1]))
    gaps = shapely.distance(shapes[first], shapes[second])
    near = gaps < reach[first, second]
    first, second, gaps = first[near], second[near], gaps[near]
    # From the middle of a tread to the nearest part of the other step, and a little way into it.
    tread, other = np.where(first == 0, second, first), np.where(first == 0, first, second)
    way = shapely.get_coordinates(shapely.shortest_line(shapely.centroid(shapes[tread]), shapes[other])).reshape(
        -1, 2, 2
    )
    along = way[:, :1] + (way[:, 1:] - way[:, :1]) * np.linspace(0, 1, 40)[:, None]
    chest = np.broadcast_to((steps[0].height + heights[second] + CHEST_M)[:, None, None], (len(first), 40, 1))
    clear = ~walls[grid.keys(np.concatenate([along, chest], axis=2).reshape(-1, 3))].reshape(-1, 40).any(axis=1)
    return first[clear], second[clear], gaps[clear]
