"""Shares a region out among labels, such as floors or ceilings, by their evidence and along known lines."""

from collections.abc import Callable, Sequence

import numpy as np
import shapely

from houselayout.geometry.arrays import Floats, Ints, Mask
from houselayout.geometry.cells import Cells
from houselayout.geometry.cuts import expand_labels
from houselayout.geometry.planes import Plane
from houselayout.geometry.regions import Region, edges, pieces
from houselayout.geometry.spans import Span
from houselayout.layout.site import Site

BORDER_COST_M = 0.15  # m2 of evidence for each metre
KNOWN_LINE_SHARE = 0.4
FULL_STEP_M = 0.25  # a border between planes costs in proportion to the step, up to this
ON_LINE_M = 2e-4
LINE_REACH_M = 1.0


def partition(
    site: Site, region: Region, evidence: Sequence[Mask], lines: list[Floats], planes: Sequence[Plane] = ()
) -> list[tuple[int, shapely.Polygon]]:
    """Each piece with its label. Where the labels are planes, unseen parts go to those that meet without a step."""
    pixels = site.raster.cells_in(region)
    claims = np.stack([mask.take(pixels) for mask in evidence], axis=1)
    costs = np.zeros((evidence[0].size, len(evidence)), np.float32)
    costs[pixels] = claims.any(axis=1, keepdims=True) & ~claims
    lines = lines + [extended(edge) for edge in edges(region)]
    cells = Cells.fitted(region, lines, site.raster, costs, site.turn)
    if not cells.shapes:
        return [(0, piece) for piece in pieces(region)]
    inner = np.flatnonzero(cells.left < cells.right)
    middles = cells.edges[inner].mean(axis=1)
    known = shapely.dwithin(shapely.multilinestrings(np.array(lines)), shapely.points(middles), ON_LINE_M)
    weights = BORDER_COST_M * cells.lengths[inner] * np.where(known, KNOWN_LINE_SHARE, 1)
    border = _stepped(weights, cells.edges[inner], planes) if planes else lambda a, b: weights * (a != b)
    labels = expand_labels(cells.integrate(costs, site.raster), cells.left[inner], cells.right[inner], border)
    return [(int(k), piece) for k in np.unique(labels) for piece in cells.join(np.flatnonzero(labels == k))]


def faces_between(site: Site, region: Region, low: float, high: float) -> list[Floats]:
    """The lines of upright faces around a region, between two heights: slab edges, steps and the walls under them."""
    lines = []
    for wall in site.walls_near(region, LINE_REACH_M + ON_LINE_M):
        left, bottom, right, top = wall.seen.bounds
        if bottom < high and top > low:
            part = wall.seen.intersection(shapely.box(left, low, right, high))
            if not part.is_empty:
                end, start = wall.plane.lift(np.reshape(part.bounds, (2, 2)))[:, :2].tolist()
                lines.append(extended(Span(tuple(start), tuple(end))))
    return lines


def extended(edge: Span) -> Floats:
    return np.array([edge.at(-LINE_REACH_M), edge.at(edge.length + LINE_REACH_M)])


def meeting_line(first: Plane, second: Plane, region: Region) -> list[Floats]:
    """Where two planes are at one height, in plan, if they are not parallel."""
    centre = np.array(region.centroid.coords[0])
    gradient = second.normal[:2] / second.normal[2] - first.normal[:2] / first.normal[2]
    steepness = np.linalg.norm(gradient)
    if steepness < 0.02:
        return []
    point = centre - gradient * (first.height_at(centre) - second.height_at(centre)) / steepness**2
    return [point + np.outer([-1, 1], [-gradient[1], gradient[0]]) * region.envelope.length / steepness]


def _stepped(weights: Floats, borders: Floats, planes: Sequence[Plane]) -> Callable[[Ints, Ints], Floats]:
    heights = np.stack([plane.height_at(borders) for plane in planes], axis=1)
    rows = np.arange(len(weights))

    def cost(first: Ints, second: Ints) -> Floats:
        step = np.abs(heights[rows, first] - heights[rows, second]).mean(axis=1)
        return np.asarray(weights * (0.1 * (first != second) + 2 * np.sqrt(np.minimum(step / FULL_STEP_M, 1))))

    return cost
