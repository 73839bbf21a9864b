"""Tracks of SIFT features. Unlike flow's corners, they are recognised when the camera comes back."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from houselayout.geometry.arrays import Floats, Ints
from houselayout.reconstruction.poses.features import Features
from houselayout.reconstruction.poses.sparse import SparseModel, Tracks

Matches = dict[tuple[int, int], Ints]  # two pictures -> (m, 2) rows of their features


def tracks_of(features: Sequence[Features], matches: Matches) -> tuple[Tracks, Ints]:
    """Matches chained into tracks, and each observation's row among its picture's features."""
    starts = np.cumsum([0, *(len(each.xy) for each in features)])
    ends = np.concatenate([np.zeros((0, 2), int), *(rows + starts[list(pair)] for pair, rows in matches.items())])
    nodes, edges = np.unique(ends, return_inverse=True)
    graph = sparse.coo_array((np.ones(len(ends), bool), tuple(edges.reshape(-1, 2).T)), shape=(len(nodes),) * 2)
    picture = np.searchsorted(starts, nodes, side="right") - 1
    xy = np.concatenate([each.xy for each in features])[nodes]
    return Tracks(picture, connected_components(graph, directed=False)[1].astype(int), xy), nodes - starts[picture]


def epipolar_errors(model: SparseModel, first: int, second: int, here: Floats, there: Floats) -> Floats:
    """(m,) how far, in pixels, matches are from what the two poses allow."""
    one, other = (
        model.bearings(Tracks(np.full(len(xy), picture), np.zeros(len(xy), int), xy))
        for picture, xy in ((first, here), (second, there))
    )
    baseline = model.centres[second] - model.centres[first]
    normals = np.cross(baseline, one)
    spread = np.linalg.norm(normals, axis=1) + np.linalg.norm(np.cross(baseline, other), axis=1) + 1e-12
    return np.asarray(2 * np.abs((normals * other).sum(1)) / spread * model.lenses[model.lens_of[first], 0])
