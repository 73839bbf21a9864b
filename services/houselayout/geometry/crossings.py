"""Where segments of air pass through a plane: the proof that nothing solid is there."""

from dataclasses import dataclass

import numpy as np

from houselayout.geometry.arrays import Floats, Ints, Mask, extent
from houselayout.geometry.kernels.crossings import BUNDLE, cross
from houselayout.geometry.planes import Plane
from houselayout.geometry.raster import Raster

BUNDLE_CELL_M = 1.5
OVER_THE_TOP_M = (0.03, 0.6)


@dataclass(frozen=True)
class Crossings:
    flat: Floats  # (k, 2) in the plane's coordinates
    segments: Ints  # (k,)
    inward: Mask  # (k,) from the air's side into the back


class SegmentIndex:
    def __init__(self, origins: Floats, ends: Floats) -> None:
        cells = np.floor(np.hstack([origins, ends]) / BUNDLE_CELL_M).astype(np.int64) % 1024
        self._order = np.argsort(cells @ (1024 ** np.arange(5, -1, -1)), kind="stable")
        self._origins, self._ends = (
            np.take(p, self._order, axis=0).astype(np.float32, copy=False) for p in (origins, ends)
        )
        self._bundles = _bundled(np.minimum(self._origins, self._ends), np.maximum(self._origins, self._ends))
        self._sheaves = _bundled(self._bundles[:, 0], self._bundles[:, 1])

    def crossings(self, plane: Plane, low: Floats, high: Floats, margin: float) -> Crossings:
        """Those within a rectangle on the plane, of segments whose two ends are both over `margin` from it."""
        corners = plane.lift(np.array([low, high, [low[0], high[1]], [high[0], low[1]]]))
        frame = np.vstack([plane.axes, plane.normal])
        window = np.array([low[0], low[1], high[0], high[1], plane.offset, margin], float)
        found = cross(self._origins, self._ends, self._bundles, self._sheaves, extent(corners), frame, window)
        return Crossings(found[:, :2], self._order[found[:, 2].astype(np.int64)], found[:, 3] > 0)


def _bundled(low: Floats, high: Floats) -> Floats:
    """(b, 2, 3) the box around each run of boxes."""
    starts = np.arange(0, len(low), BUNDLE)
    return np.stack([np.minimum.reduceat(low, starts), np.maximum.reduceat(high, starts)], axis=1)


def open_above(air: SegmentIndex, plane: Plane, raster: Raster, tops: Floats, slab: float, margin: float) -> Mask:
    """For each column of an upright face, whether one sees between its top (nan for none) and the floor above."""
    low = np.array([raster.origin[0], np.nanmin(tops)])
    high = np.array([raster.origin[0] + raster.cell * len(tops), min(np.nanmax(tops) + OVER_THE_TOP_M[1], slab)])
    flat = air.crossings(plane, low, high, margin).flat
    column = np.minimum(((flat[:, 0] - low[0]) / raster.cell).astype(int), len(tops) - 1)
    rise = flat[:, 1] - tops[column]
    over = column[(rise > OVER_THE_TOP_M[0]) & (rise < OVER_THE_TOP_M[1])]
    return np.bincount(over, minlength=len(tops)) > 0
