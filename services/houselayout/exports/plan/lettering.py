"""Finds room for text, so that nothing is written over walls, stairs, door swings or other text."""

import math

import numpy as np
import shapely
from shapely import Geometry

from houselayout.exports.plan.fonts import text_width
from houselayout.exports.plan.marks import Layer, Text
from houselayout.geometry.regions import Region, pieces
from houselayout.geometry.spans import XY, Span

LEADING = 1.3
PADDING_MM = 0.5
GRID_STEPS = 15
SHRINKS = (1.0, 0.85, 0.72)
MIN_TEXT_MM = 1.5

Row = tuple[str, float, bool]  # text, size in mm, bold


class Lettering:
    def __init__(self, mm: float, masonry: Region) -> None:
        self.mm = mm  # metres of building to a millimetre of paper
        self._masonry = masonry
        self._taken: list[Geometry] = []
        self._lines: list[Geometry] = []
        self._texts: list[Geometry] = []
        shapely.prepare(masonry)

    def keep_clear(self, shape: Geometry) -> None:
        self._taken.append(shape)

    def prefer_clear(self, line: Geometry) -> None:
        self._lines.append(line)

    def first_clear(self, options: list[Text]) -> list[Text]:
        """The first that touches nothing, if any."""
        for text in options:
            box = text.box
            if not self._masonry.intersects(box) and not shapely.intersects(box, self._taken + self._texts).any():
                self._texts.append(box)
                return [text]
        return []

    def block(self, region: Region, wordings: list[list[Row]], *, needed: bool = False) -> list[Text]:
        """The fullest wording that fits in the region, near its middle. One that is needed may lie over a stair."""
        parts = pieces(region)
        if not parts:
            return []
        strict, loose = self._taken + self._lines + self._texts, self._taken + self._texts
        for obstacles in ([strict, loose], [self._texts]) if needed else ([strict],):
            spaces = [_Space(parts[0], shapes) for shapes in obstacles]
            for rows in wordings:
                if texts := self._fit(spaces, rows):
                    return texts
        return self._write(wordings[-1], _Space(parts[0], []).middle, SHRINKS[-1], 0.0) if needed else []

    def _fit(self, spaces: list["_Space"], rows: list[Row]) -> list[Text]:
        for angle in (0.0, math.pi / 2):
            for space in spaces:
                for shrink in SHRINKS:
                    sizes = [max(size * shrink, MIN_TEXT_MM) for _, size, _ in rows]
                    width = max(
                        text_width(text, bold) * size for (text, _, bold), size in zip(rows, sizes, strict=True)
                    )
                    half = np.array([width, LEADING * sum(sizes)]) / 2 + PADDING_MM
                    if at := space.spot(*(half[::-1] if angle else half) * self.mm):
                        return self._write(rows, at, shrink, angle)
        return []

    def _write(self, rows: list[Row], at: XY, shrink: float, angle: float) -> list[Text]:
        axis = Span(at, (at[0] + math.cos(angle), at[1] + math.sin(angle)))
        sizes = [max(size * shrink, MIN_TEXT_MM) * self.mm for _, size, _ in rows]
        top, texts = LEADING * sum(sizes) / 2, []
        for (text, _, bold), size in zip(rows, sizes, strict=True):
            layer = Layer.NAME if bold else Layer.NOTE
            texts.append(Text(layer, text, axis.at(0, top - LEADING * size / 2), size, angle, bold))
            top -= LEADING * size
        self._texts += [text.box for text in texts]
        return texts


class _Space:
    """A region less its obstacles, with places to try from the middle outwards."""

    def __init__(self, region: Region, obstacles: list[Geometry]) -> None:
        near = np.array(obstacles, dtype=object)[shapely.intersects(region, obstacles)]
        self._free = region.difference(shapely.union_all(shapely.buffer(near, 1e-3, quad_segs=1)))
        shapely.prepare(self._free)
        centroid = region.centroid
        widest = shapely.maximum_inscribed_circle(region, 0.05)
        central = region.contains(centroid) and region.boundary.distance(centroid) > 0.75 * widest.length
        self.middle: XY = centroid.coords[0] if central else widest.coords[0]
        west, south, east, north = region.bounds
        self._size = east - west, north - south
        xs, ys = np.linspace(west, east, GRID_STEPS + 2)[1:-1], np.linspace(south, north, GRID_STEPS + 2)[1:-1]
        spots = np.stack(np.meshgrid([self.middle[0], *xs], [self.middle[1], *ys]), axis=-1).reshape(-1, 2)
        spots = spots[shapely.contains_xy(self._free, *spots.T)]
        self._spots = spots[np.argsort(np.linalg.norm(spots - self.middle, axis=1), kind="stable")]

    def spot(self, half_width: float, half_height: float) -> XY | None:
        if 2 * half_width > self._size[0] or 2 * half_height > self._size[1]:
            return None
        for spots in (self._spots[:1], self._spots[1:]):
            x, y = spots.T
            fits = shapely.contains(
                self._free, shapely.box(x - half_width, y - half_height, x + half_width, y + half_height)
            )
            if fits.any():
                return float(x[fits][0]), float(y[fits][0])
        return None
