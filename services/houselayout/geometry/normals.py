"""A small plane at each point of a cloud, from its neighbours."""

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.kernels.normals import choose_normals, fit_planes
from houselayout.geometry.threads import in_slices

MIN_ALIKE_COSINE = 0.8


def local_planes(points: Floats, neighbours: Ints, tolerance: float) -> Floats:
    """(n, 5) float32: a unit normal of either sign, the point's height above the plane, and the mean squared residual.

    Neighbours further than `tolerance` from the point's own surface count little, so a door's far face is left out.
    """
    points = np.ascontiguousarray(points, np.float32)
    planes = np.empty((len(points), 5), np.float32)
    in_slices(lambda start, stop: fit_planes(points, neighbours, tolerance**-2, planes, start, stop), len(points))
    return planes


def sharp_normals(points: Floats, neighbours: Ints, planes: Floats) -> Floats:
    """(n, 3) for each point, the normal of the nearby plane that suits it best, so that edges are not rounded."""
    points = np.ascontiguousarray(points, np.float32)
    normals = np.empty_like(points)
    in_slices(lambda start, stop: choose_normals(points, neighbours, planes, normals, start, stop), len(points))
    return normals


def alike_neighbours(normals: Floats, neighbours: Ints) -> Ints:
    """The table with -1 in place of the neighbours that face another way."""
    alike = neighbours.copy()

    def drop(start: int, stop: int) -> None:
        cosines = np.einsum("nkd,nd->nk", np.take(normals, neighbours[start:stop], axis=0), normals[start:stop])
        alike[start:stop][cosines < MIN_ALIKE_COSINE] = -1

    in_slices(drop, len(normals))
    return alike


def neighbourhood_sums(values: Floats, neighbours: Ints) -> Floats:
    """(n, d) each point's values plus those of its neighbours."""
    padded = np.concatenate([values, np.zeros_like(values[:1])])  # what -1 picks
    sums = values.copy()
    for column in neighbours.T:
        sums += np.take(padded, column, axis=0)
    return sums
