"""A region cut into cells by lines, so that any union of cells has exact corners."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from houselayout.geometry.arrays import Floats, Ints, extent
from houselayout.geometry.raster import Raster
from houselayout.geometry.regions import GRID_M, Region, pieces

MIN_SPLIT_M2 = 0.1  # of evidence that a split must put right
MIN_SPLIT_DEPTH_M = 0.07  # the same, for each metre of the split's length
ISLAND_M2 = 1.0  # no one split helps much around an island
MAX_SPLITS_DEEP = 7


@dataclass(frozen=True)
class Cells:
    shapes: list[shapely.Polygon]
    pixels: list[Ints]  # the raster cells in each
    edges: Floats  # (e, 2, 2); one that two cells share is listed once for each
    left: Ints  # (e,) the cell on each edge's left
    right: Ints  # (e,) the cell on its right, or -1

    @classmethod
    def cut(cls, region: Region, lines: Sequence[Floats], raster: Raster) -> "Cells":
        """Lines are (2, 2) segments."""
        segments = shapely.linestrings(np.reshape(lines, (-1, 2, 2)))
        network = shapely.union_all(
            [region.boundary, *segments[shapely.intersects(region, segments)]], grid_size=GRID_M
        )
        shapes = shapely.get_parts(shapely.polygonize(shapely.get_parts(network)))
        shapes = shapely.orient_polygons(shapes[shapely.contains(region, shapely.point_on_surface(shapes))])
        rings, owner = shapely.get_rings(shapes, return_index=True)
        points, ring = shapely.get_coordinates(rings, return_index=True)
        starts = np.flatnonzero(ring[:-1] == ring[1:])
        edges, left = np.stack([points[starts], points[starts + 1]], axis=1), owner[ring[starts]]
        keys = list(map(tuple, edges.reshape(-1, 4).tolist()))
        cell_of = dict(zip(keys, left.tolist(), strict=True))
        right = np.array([cell_of.get(key[2:] + key[:2], -1) for key in keys], int)
        return cls(list(shapes), [raster.cells_in(shape) for shape in shapes], edges, left, right)

    @classmethod
    def fitted(cls, region: Region, lines: Sequence[Floats], raster: Raster, costs: Floats, turn: float) -> "Cells":
        """Where a cell's evidence is mixed, a line is missing: adds those that sort it best, square to `turn`."""
        cells = cls.cut(region, lines, raster)
        frame = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
        added: list[Floats] = []
        for shape, pixels in zip(cells.shapes, cells.pixels, strict=True):
            xy = raster.positions(pixels)
            box = extent(shapely.get_coordinates(shape) @ frame.T)
            added += [s @ frame for s in _splits(xy @ frame.T, costs[pixels], box, raster.cell, MAX_SPLITS_DEEP)]
        return cls.cut(region, [*lines, *added], raster) if added else cells

    @property
    def lengths(self) -> Floats:
        return np.asarray(np.linalg.norm(self.edges[:, 1] - self.edges[:, 0], axis=1))

    def integrate(self, values: Floats, raster: Raster) -> Floats:
        """(cells, k) from values for each m2 at each raster cell, (pixels, k)."""
        return np.array([values[pixels].sum(axis=0) * raster.cell**2 for pixels in self.pixels])

    def join(self, chosen: Ints) -> list[shapely.Polygon]:
        """The connected regions that some cells make."""
        return pieces(shapely.union_all([self.shapes[k] for k in chosen], grid_size=GRID_M).simplify(10 * GRID_M))


def _splits(xy: Floats, costs: Floats, box: Floats, cell: float, depth: int) -> list[Floats]:
    """A decision tree's splits: each takes most from the variance of the costs."""
    wrong = (costs.sum(axis=0).min() - costs.min(axis=1).sum()) * cell**2
    if not depth or wrong < MIN_SPLIT_M2:
        return []
    best = (0.0, 0, 0.0)
    for axis in (0, 1):
        strip = ((xy[:, axis] - xy[:, axis].min()) / cell + 0.5).astype(int)
        before = np.cumsum(np.bincount(strip))[:-1]
        if len(before):
            excess = np.stack([np.cumsum(np.bincount(strip, c - c.mean()))[:-1] for c in costs.T], axis=1)
            gain = (excess**2).sum(axis=1) * len(xy) / (before * (len(xy) - before))
            best = max(best, (gain.max(), axis, xy[:, axis].min() + (gain.argmax() + 0.5) * cell))
    gain, axis, at = best
    if not gain or (gain * cell**2 < MIN_SPLIT_DEPTH_M * np.ptp(xy[:, 1 - axis]) and wrong < ISLAND_M2):
        return []
    line, lower, upper = box + np.array([[-cell], [cell]]), box.copy(), box.copy()
    line[:, axis] = lower[1, axis] = upper[0, axis] = at
    low = xy[:, axis] < at
    return [
        line,
        *_splits(xy[low], costs[low], lower, cell, depth - 1),
        *_splits(xy[~low], costs[~low], upper, cell, depth - 1),
    ]
