"""A large building, cut into parts that fit in memory."""

from collections.abc import Callable

import numpy as np

from houselayout.geometry.arrays import Floats, Ints


def split(points: Floats, fits: Callable[[Floats], bool]) -> list[Ints]:
    """Rows of the points, halved across their longest side until each part fits."""
    if len(points) < 2 or fits(points):
        return [np.arange(len(points))]
    order = np.argsort(points[:, np.ptp(points, axis=0).argmax()], kind="stable")
    return [np.sort(half[part]) for half in np.array_split(order, 2) for part in split(points[half], fits)]
