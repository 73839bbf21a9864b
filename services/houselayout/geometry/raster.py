"""Square grids over a plan or a wall, for evidence that comes as points."""

from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from houselayout.geometry.arrays import Floats, Ints, Mask, extent


@dataclass(frozen=True, eq=False)
class Raster:
    """Arrays on it are indexed [first coordinate, second coordinate]."""

    origin: Floats  # (2,) the low corner of cell (0, 0)
    cell: float
    shape: tuple[int, int]

    @classmethod
    def around(cls, points: Floats, cell: float, margin: float = 0.0) -> "Raster":
        low, high = extent(points)
        low, high = low - margin, high + margin
        rows, columns = np.floor((high - low) / cell).astype(int) + 1
        return cls(low.astype(float), cell, (int(rows), int(columns)))

    @property
    def end(self) -> Floats:
        return np.asarray(self.origin + np.array(self.shape) * self.cell)

    def positions(self, cells: Ints) -> Floats:
        """(n, 2) centres of cells given by flat index."""
        return np.asarray(self.origin + (np.stack(np.divmod(cells, self.shape[1]), axis=1) + 0.5) * self.cell)

    def centres(self, axis: int) -> Floats:
        return np.asarray(self.origin[axis] + (np.arange(self.shape[axis]) + 0.5) * self.cell)

    def index(self, points: Floats) -> tuple[Ints, Mask]:
        """Each point's flat cell index (0 off the grid), and whether it is on the grid."""
        row, column = (np.floor((points[..., k] - self.origin[k]) / self.cell).astype(np.int64) for k in (0, 1))
        inside = (row >= 0) & (row < self.shape[0]) & (column >= 0) & (column < self.shape[1])
        return np.where(inside, row * self.shape[1] + column, 0), inside

    def mark(self, points: Floats) -> Mask:
        index, inside = self.index(points)
        return self.mask(index[inside])

    def mask(self, cells: Ints) -> Mask:
        mask = np.zeros(self.shape, bool)
        mask.ravel()[cells] = True
        return mask

    def read(self, mask: Mask, points: Floats) -> Mask:
        index, inside = self.index(points)
        return np.asarray(mask.ravel()[index] & inside)

    def cells_in(self, shape: shapely.Geometry) -> Ints:
        """Flat indices of the cells whose centres lie in a polygon."""
        rings = shapely.get_rings(shapely.get_parts(shapely.get_parts(shape)))
        points, ring = shapely.get_coordinates(rings, return_index=True)
        x, y = ((points - self.origin) / self.cell - 0.5).T
        # Along each row of centres, every other crossing of the outline starts a run of inside cells.
        next_row = np.clip(np.ceil(x), 0, self.shape[0]).astype(np.int64)
        counts = np.abs(np.diff(next_row)) * (ring[1:] == ring[:-1])
        edge = np.repeat(np.arange(len(counts)), counts)
        row = ranges(np.minimum(next_row[:-1], next_row[1:]), counts)
        across = y[edge] + (row - x[edge]) * np.diff(y)[edge] / np.diff(x)[edge]
        crossings = np.sort(row * self.shape[1] + np.clip(np.ceil(across), 0, self.shape[1]).astype(np.int64))
        return ranges(crossings[::2], crossings[1::2] - crossings[::2])

    def fill(self, shape: shapely.Geometry) -> Mask:
        return self.mask(self.cells_in(shape))

    def trace(self, mask: Mask, tolerance: float) -> shapely.Geometry:
        """The outline of a mask through its border cells' centres, simplified by Ramer-Douglas-Peucker."""
        # At twice the resolution, a strip one cell wide still has an area.
        fine = np.repeat(np.repeat(mask, 2, axis=0), 2, axis=1).view(np.uint8)
        contours, tree = cv2.findContours(fine, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        rings = [self.origin + (c[:, 0, ::-1] + 0.5) * self.cell / 2 for c in contours]
        holes: dict[int, list[Floats]] = {k: [] for k in range(len(rings)) if tree[0, k, 3] < 0}
        for k, ring in enumerate(rings):
            if k not in holes and len(ring) > 3:
                holes[tree[0, k, 3]].append(ring)
        parts = [shapely.Polygon(rings[k], inner) for k, inner in holes.items() if len(rings[k]) > 3]
        return shapely.MultiPolygon(parts).simplify(tolerance).buffer(0)

    def grow(self, mask: Mask, radius: float) -> Mask:
        side = 2 * round(radius / self.cell) + 1
        return cv2.dilate(mask.view(np.uint8), np.ones((side, side), np.uint8)).view(bool)

    def shrink(self, mask: Mask, radius: float) -> Mask:
        return ~self.grow(~mask, radius)

    def close(self, mask: Mask, radius: float) -> Mask:
        """Fills gaps up to twice the radius."""
        return self.shrink(self.grow(mask, radius), radius)

    def open(self, mask: Mask, radius: float) -> Mask:
        """Removes what is thinner than twice the radius."""
        return self.grow(self.shrink(mask, radius), radius)

    def widest(self, mask: Mask) -> float:
        """The diameter of the largest disc that fits."""
        distance = cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
        return max(2 * float(distance.max()) - 1, 0) * self.cell


def components(mask: Mask) -> tuple[int, Ints]:
    """The number of edge-connected regions, and each cell's region counted from 1."""
    count, labels = cv2.connectedComponents(np.ascontiguousarray(mask).view(np.uint8), connectivity=4)
    return count - 1, labels.astype(np.int32, copy=False)


def runs(flags: Mask) -> list[tuple[int, int]]:
    """Start and end (exclusive) of each stretch of true values."""
    changes = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(changes[::2], changes[1::2], strict=True))


def ranges(starts: Ints, counts: Ints) -> Ints:
    """The numbers from each start, so many of them, one range after another."""
    return np.arange(counts.sum()) + np.repeat(starts - np.cumsum(counts) + counts, counts)


def groups(labels: Ints) -> dict[int, Ints]:
    """The positions that hold each label, in the labels' order. Negative labels are left out."""
    labelled = np.flatnonzero(labels >= 0)
    order = labelled[np.argsort(labels[labelled], kind="stable")]
    starts = np.flatnonzero(np.diff(labels[order], prepend=-2))
    return {int(labels[part[0]]): part for part in np.split(order, starts)[1:]}
