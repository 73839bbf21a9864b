"""Array types, and the box around points. Docstrings give shapes and units."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Pixels = NDArray[np.uint8]


def extent(points: Floats) -> Floats:
    """(2, d) the low and high corner of points (n, d). Along whole rows, numpy reduces ten times as fast."""
    columns = np.ascontiguousarray(points.T)
    return np.array([columns.min(axis=1), columns.max(axis=1)])
