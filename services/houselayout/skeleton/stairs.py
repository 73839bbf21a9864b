"""Stairs: chains of treads that lead from one floor to another, whatever way they turn."""

import heapq

import numpy as np
import shapely

from houselayout.geometry.raster import Raster
from houselayout.skeleton.floors import Floor
from houselayout.skeleton.patches import Patch

TREAD_COSINE = 0.94  # 20 degrees: coarse meshes round treads off
MIN_RISE_M, USUAL_RISE_M, MAX_RISE_M = 0.1, 0.18, 0.25
MAX_MISSING_TREADS = 3
TOUCH_M = 0.17  # between one tread and the next, in plan
GOING_M = 0.3
MIN_TREAD_LENGTH_M = 0.35
MISSING_TREAD_COST = 3.0
MIN_SEEN_SHARE = 0.5
BODY_M = (0.15, 0.45)  # how far beside and below its treads a stair's own structure reaches


def find_flights(patches: list[Patch], floors: list[Floor], raster: Raster) -> list[list[Patch]]:
    """Each stair as a patch of its lower floor, its treads going up, and a patch of its upper floor."""
    taken = {p.id for floor in floors for p in floor.patches}
    treads = {
        p: shapely.MultiPoint(p.sample(400)[:, :2]).convex_hull
        for p in patches
        if p.id not in taken and abs(p.plane.normal[2]) > TREAD_COSINE and _length(p) > MIN_TREAD_LENGTH_M
    }
    outlines = {floor: raster.trace(floor.plan, raster.cell / 2) for floor in floors}
    flights = []
    pairs = [(low, high) for k, low in enumerate(floors) for high in floors[k + 1 :]]
    for low, high in sorted(pairs, key=lambda pair: pair[1].height - pair[0].height):
        while chain := _chain(low, high, treads, outlines):
            flights.append([low.patches[0], *chain, high.patches[0]])
            # Scraps of the same treads must not make a second stair.
            used = [(tread.height, treads[tread]) for tread in chain]
            treads = {
                p: hull
                for p, hull in treads.items()
                if not any(abs(p.height - z) < MAX_RISE_M and hull.distance(other) < TOUCH_M for z, other in used)
            }
    return sorted(flights, key=lambda flight: flight[1].height)


def stair_body(patches: list[Patch], flights: list[list[Patch]]) -> list[Patch]:
    """Treads, with their risers, strings and undersides."""
    treads = [tread for flight in flights for tread in flight[1:-1]]
    if not treads:
        return []
    zones = [shapely.MultiPoint(t.sample(400)[:, :2]).convex_hull.buffer(BODY_M[0]) for t in treads]
    tree, heights = shapely.STRtree(zones), np.array([t.height for t in treads])
    whole = shapely.union_all(zones).convex_hull
    body = []
    for patch in patches:
        if shapely.contains_xy(whole, *patch.centre[:2]):
            points = patch.sample(100)
            point, tread = tree.query(shapely.points(points[:, :2]), "within")
            below = heights[tread] - points[point, 2]
            if len(np.unique(point[(below > -MAX_RISE_M) & (below < BODY_M[1])])) > 0.8 * len(points):
                body.append(patch)
    return body + treads


def _length(patch: Patch) -> float:
    return float(np.linalg.norm(np.ptp(patch.points[:, :2], axis=0)))


def _chain(
    low: Floor, high: Floor, treads: dict[Patch, shapely.Geometry], outlines: dict[Floor, shapely.Geometry]
) -> list[Patch]:
    """The cheapest way up, by Dijkstra's algorithm. Large, evenly rising treads are cheap and missing ones dear."""
    between = [p for p in treads if low.height + MIN_RISE_M < p.height < high.height - MIN_RISE_M]
    heights = np.array([low.height, *(p.height for p in between), high.height])
    shapes = np.array([outlines[low], *(treads[p] for p in between), outlines[high]])
    # An open stair's thin treads are seen from both sides, so which way they face is only a hint.
    smallness = np.array([0, *(0.05 / p.area + (p.plane.normal[2] < 0) for p in between), 0])
    queue: list[tuple[float, int, tuple[int, ...]]] = [(0.0, 0, ())]
    done = set()
    while queue:
        cost, node, path = heapq.heappop(queue)
        if node == len(heights) - 1:
            needed = (high.height - low.height) / MAX_RISE_M - 1
            return [between[k - 1] for k in path[1:]] if len(path) - 1 >= MIN_SEEN_SHARE * needed else []
        if node in done:
            continue
        done.add(node)
        rise = heights - heights[node]
        above = np.flatnonzero((rise > MIN_RISE_M) & (rise < MAX_RISE_M + MAX_MISSING_TREADS * USUAL_RISE_M))
        missing = np.where(rise[above] < MAX_RISE_M, 0, np.maximum(np.round(rise[above] / USUAL_RISE_M) - 1, 1))
        gap = shapely.distance(shapes[node], shapes[above])
        # With treads missing, the next one must also lie further on: a shelf is no stair.
        possible = (gap < TOUCH_M + missing * GOING_M) & (gap >= (missing - 1) * GOING_M / 4)
        costs = cost + 1 + MISSING_TREAD_COST * missing + smallness[above] + gap
        for other, total in zip(above[possible], costs[possible], strict=True):
            heapq.heappush(queue, (float(total), int(other), (*path, node)))
    return []
