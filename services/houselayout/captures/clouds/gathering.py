"""Collects a cloud of any size in bounded memory."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from houselayout.captures import limits
from houselayout.captures.damage import Unreadable
from houselayout.captures.upload import File
from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.voxels import spread, thin
from houselayout.model.capture import Geometry

CHUNK_POINTS = 1_000_000
MAX_KEPT_POINTS = 8_000_000  # a house then keeps a point every centimetre, and 7,000 m2 of surface one every three
FIRST_SPACING_PER_RADIUS = 1 / 1000
SPACING_GROWTH = 1.25
MAX_COORDINATE = 1e12  # the Earth in millimetres is far smaller


@dataclass(frozen=True)
class Chunk:
    points: Floats  # (n, 3)
    station: tuple[float, float, float] | None = None  # where the scanner stood


def check_count(file: File, points: int) -> None:
    limits.check_limit(file.name, points, limits.MAX_POINTS, "points", "Export it with a point every centimetre.")


def check_complete(file: File, found: int, stated: int) -> None:
    if found < stated:
        raise Unreadable(file.name, f"it is cut short after {found:,} of {stated:,} points")


def gather(chunks: Iterable[Chunk]) -> Geometry:
    """Thins only when memory demands it. The unit is not known yet, so the spacing comes from the cloud's size."""
    stations: dict[tuple[float, float, float] | None, int] = {}
    points: list[Floats] = [np.zeros((0, 3))]
    sources: list[Ints] = [np.zeros(0, np.int32)]
    spacing = 0.0
    for chunk in chunks:
        kept = np.asarray(chunk.points, np.float64)
        if not np.abs(kept).max(initial=0) < MAX_COORDINATE:
            kept = kept[(np.abs(kept) < MAX_COORDINATE).all(axis=1)]
        kept = kept[thin(kept, spacing)] if spacing and len(kept) else kept
        points.append(kept)
        sources.append(np.full(len(kept), stations.setdefault(chunk.station, len(stations)), np.int32))
        if sum(map(len, points)) > 1.5 * MAX_KEPT_POINTS:
            spacing = _compact(points, sources, spacing)
    if sum(map(len, points)) > MAX_KEPT_POINTS:
        _compact(points, sources, spacing)
    if None in stations or not stations:
        return Geometry(np.concatenate(points))
    return Geometry(np.concatenate(points), viewpoints=np.array(list(stations)), seen_from=np.concatenate(sources))


def _compact(points: list[Floats], sources: list[Ints], spacing: float) -> float:
    """Thins both lists in place, and gives the spacing that it took."""
    points[:], sources[:] = [np.concatenate(points)], [np.concatenate(sources)]
    if not spacing:
        some = points[0][spread(len(points[0]), 100_000)]
        radius = np.percentile(np.linalg.norm(some - np.median(some, axis=0), axis=1), 75)
        spacing = max(float(radius) * FIRST_SPACING_PER_RADIUS, 1e-9)
    while len(kept := thin(points[0], spacing)) > MAX_KEPT_POINTS:
        spacing *= SPACING_GROWTH
    points[0], sources[0] = points[0][kept], sources[0][kept]
    return spacing
