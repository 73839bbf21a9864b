"""Takes the jogs out of an outline that are too small to be real, keeping each corner a meeting of two walls."""

from collections.abc import Callable

import numpy as np
import shapely

from houselayout.geometry.regions import Region, edges, minus, pieces, rings
from houselayout.geometry.spans import XY, Span

IN_LINE_COSINE = np.cos(np.radians(12))
THINNEST_WALL_M = 0.04
MIN_HOLE_M2 = 0.03
UNSEEN_JOG_M = 0.35  # an edge that was not seen gives way to one that was, over this distance
UNSEEN_SHARE = 0.2
SCRAP_M = 0.15


def straighten(shape: shapely.Polygon, tolerance: float, seen: Callable[[Span], float]) -> shapely.Polygon:
    """`seen` gives the length of an edge that is surely wall."""
    outer, *holes = (_straighten_ring(ring, tolerance, seen) for ring in rings(shape))
    holes = [hole for hole in holes if len(hole) > 2 and shapely.Polygon(hole).area > MIN_HOLE_M2]
    if len(outer) < 3:
        return shape
    return next(iter(pieces(shapely.make_valid(shapely.Polygon(outer, holes), method="structure"))), shape)


def _straighten_ring(ring: list[XY], tolerance: float, seen: Callable[[Span], float]) -> list[XY]:
    while len(ring) > 3:
        by_length = np.argsort(np.linalg.norm(np.roll(ring, -1, axis=0) - ring, axis=1), kind="stable")
        simpler = next(
            (r for k in by_length if (r := _without_edge(ring[k - 2 :] + ring[: k - 2], tolerance, seen))), None
        )
        if simpler is None:
            break
        ring = simpler
    return ring


def _without_edge(ring: list[XY], tolerance: float, seen: Callable[[Span], float]) -> list[XY] | None:
    """The ring without the edge from its third point to its fourth, if that moves it by less than the tolerance."""
    a, b, c, d, e, f = (ring[k % len(ring)] for k in range(6))
    first, before, edge, after, last = Span(a, b), Span(b, c), Span(c, d), Span(d, e), Span(e, f)
    if len(ring) > 4 and before.cosine(edge) > IN_LINE_COSINE and before.length >= edge.length:
        corner = _meeting(before, after, d, tolerance)
        if corner:
            return [a, b, corner, *ring[4:]]
    if len(ring) > 4 and after.cosine(edge) > IN_LINE_COSINE and after.length >= edge.length:
        corner = _meeting(after, before, c, tolerance)
        if corner:
            return [a, b, corner, *ring[4:]]
    if edge.length > max(tolerance, UNSEEN_JOG_M) or len(ring) < 5:
        return None
    if before.cosine(after) > IN_LINE_COSINE and len(ring) > 5:
        weaker, stronger = sorted((before, after), key=lambda span: seen(span) + 0.01 * span.length)
        if seen(weaker) < UNSEEN_SHARE * weaker.length or seen(weaker) + seen(edge) < SCRAP_M:
            tolerance = max(tolerance, UNSEEN_JOG_M)
        if edge.length > tolerance:
            return None
        if stronger is before:
            corner = _meeting(before, last, e, 1.5 * tolerance)
            return [a, b, corner, *ring[5:]] if corner else None
        corner = _meeting(after, first, b, 1.5 * tolerance)
        return [a, corner, *ring[4:]] if corner else None
    if edge.length > tolerance:
        return None
    if before.cosine(after) < -IN_LINE_COSINE:
        return [a, b, *ring[4:]] if edge.length < THINNEST_WALL_M else None
    corner = _meeting(before, after, edge.middle, 2 * tolerance)
    return [a, b, corner, *ring[4:]] if corner else None


def _meeting(kept: Span, other: Span, near: XY, tolerance: float) -> XY | None:
    """Where two lines cross, if that is near the given point. Lines that run on in line meet abreast of it."""
    start, end = other.across(kept.start), other.across(kept.end)
    along = kept.along(near) if kept.is_parallel(other) or start == end else kept.length * start / (start - end)
    corner = kept.at(along)
    return corner if Span(corner, near).length < tolerance else None


def without_blind_tabs(shape: shapely.Polygon, seen: Callable[[Span], float], kept: Region) -> shapely.Polygon:
    """Cuts off what juts out with no wall seen on any of its three sides: there the scan just peters out."""
    sides = edges(shapely.Polygon(shape.exterior))
    for before, end, after in zip(sides[-1:] + sides[:-1], sides, sides[1:] + sides[:1], strict=True):
        juts = before.cosine(after) < -IN_LINE_COSINE and before.across(end.end) > 0
        if juts and len(sides) > 4 and all(seen(side) < UNSEEN_SHARE * side.length for side in (before, end, after)):
            tab = end.band(-SCRAP_M, min(before.length, after.length), 1e-3)
            if not tab.intersects(kept) and tab.area < shape.area / 4:
                return without_blind_tabs(pieces(minus(shape, tab))[0].simplify(2e-3), seen, kept)
    return shape
