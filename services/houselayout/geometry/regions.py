"""Regions of the plane: shapely polygons, multipolygons or nothing at all."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import shapely
from shapely import Geometry, MultiPolygon, Polygon

from houselayout.geometry.spans import XY, Span

GRID_M = 1e-5
MIN_PIECE_M2 = 1e-6
MITRE_LIMIT = 3.0
SAME_HEADING_RAD = math.radians(2)

Region: TypeAlias = Geometry
Ring = Sequence[Sequence[float]]


def pieces(shape: Geometry) -> list[Polygon]:
    """The polygons in any geometry, largest first, counter-clockwise with clockwise holes."""
    parts = shapely.get_parts(shapely.get_parts(shape))
    found = [part for part in parts if isinstance(part, Polygon) and part.area > MIN_PIECE_M2]
    return [shapely.orient_polygons(part) for part in sorted(found, key=lambda part: -part.area)]


def region_of(outer: Ring, holes: Iterable[Ring] = ()) -> Region:
    """The rings seen from above, valid even if they touch or cross themselves."""
    if len(outer) < 3:
        return Polygon()
    shape = Polygon([point[:2] for point in outer], [[point[:2] for point in hole] for hole in holes if len(hole) > 2])
    return shape if shape.is_valid else MultiPolygon(pieces(shapely.make_valid(shape, method="structure")))


def union(shapes: Iterable[Geometry]) -> Region:
    return _areas(shapely.union_all(list(shapes), grid_size=GRID_M))


def minus(shape: Region, other: Region) -> Region:
    return _areas(shapely.difference(shape, other, grid_size=GRID_M))


def common(shape: Region, other: Region) -> Region:
    return _areas(shapely.intersection(shape, other, grid_size=GRID_M))


def grown(shape: Geometry, distance: float) -> Region:
    """With square corners; a negative distance shrinks."""
    buffered = shape.buffer(distance, join_style="mitre", cap_style="flat", mitre_limit=MITRE_LIMIT)
    # Mitres can cross one another, and overlays raise on an invalid shape.
    return buffered if buffered.is_valid else _areas(shapely.make_valid(buffered, method="structure"))


def without_gaps(shape: Region, width: float) -> Region:
    return union([shape, grown(grown(shape, width / 2), -width / 2)])


def without_slivers(shape: Region, width: float) -> Region:
    return common(shape, grown(grown(shape, -width / 2), width / 2))


def without_holes(shape: Region, max_area: float) -> Region:
    return union(
        Polygon(piece.exterior, [hole for hole in piece.interiors if Polygon(hole).area > max_area])
        for piece in pieces(shape)
    )


def rings(polygon: Polygon) -> list[list[XY]]:
    """The outer ring, then the holes; the first point of each is not repeated."""
    return [[(x, y) for x, y in ring.coords[:-1]] for ring in (polygon.exterior, *polygon.interiors)]


def edges(shape: Region) -> list[Span]:
    """Each has the region on its left."""
    loops = [ring for piece in pieces(shape) for ring in rings(piece)]
    return [Span(start, end) for ring in loops for start, end in pairwise([*ring, ring[0]]) if start != end]


def lines(shape: Geometry) -> list[list[XY]]:
    """The polylines in any geometry, joined where they meet end to end."""
    parts = [part for part in shapely.get_parts(shapely.get_parts(shape)) if part.geom_type.startswith("Line")]
    joined = shapely.line_merge(shapely.MultiLineString([part.coords for part in parts if part.length > 0]))
    return [[(x, y) for x, y in part.coords] for part in shapely.get_parts(joined)]


def heading(spans: Sequence[Span]) -> float:
    """The turn from the axes, within 45 degrees, that the greatest length of spans shares. Radians."""
    if not spans:
        return 0.0
    turns = np.exp(4j * np.array([span.angle for span in spans]))
    lengths = np.array([span.length for span in spans])
    alike = np.abs(np.angle(turns[:, None] / turns)) < 4 * SAME_HEADING_RAD
    best = alike[np.argmax(alike @ lengths)]
    return float(np.angle(np.sum(turns[best] * lengths[best] ** 2))) / 4


def _areas(shape: Geometry) -> Region:
    """Without the lines and points that overlays leave where shapes only touch."""
    return shape if isinstance(shape, Polygon | MultiPolygon) else MultiPolygon(pieces(shape))
