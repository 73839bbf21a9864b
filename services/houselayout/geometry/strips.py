"""Points that can be looked up by a box."""

import numpy as np

from houselayout.geometry.arrays import Floats, Ints

STRIP_M, STRIP_LENGTH_M = 1.0, 1e5


class PointIndex:
    """The points in strips across x, each sorted by y."""

    def __init__(self, points: Floats) -> None:
        x, y, z = points.T
        keys = np.floor(x / STRIP_M).astype(float) * STRIP_LENGTH_M + y
        self._order = np.argsort(keys)
        self._keys, self._x, self._z = keys[self._order], x[self._order], z[self._order]

    def within(self, low: Floats, high: Floats) -> Ints:
        strips = np.arange(np.floor(low[0] / STRIP_M), np.floor(high[0] / STRIP_M) + 1) * STRIP_LENGTH_M
        found = []
        for start, stop in np.searchsorted(self._keys, strips[:, None] + [low[1], high[1]]):
            x, z = self._x[start:stop], self._z[start:stop]
            found.append(self._order[start:stop][(z > low[2]) & (z < high[2]) & (x > low[0]) & (x < high[0])])
        return np.concatenate(found)
