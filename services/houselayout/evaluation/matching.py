"""The paper's F1 scores: entities are paired once, by the Hungarian method on their distances."""

from collections.abc import Callable
from itertools import permutations

import numpy as np
from scipy.optimize import linear_sum_assignment

from houselayout.evaluation.entities import Entity
from houselayout.geometry.arrays import Floats
from houselayout.geometry.tracing import Tracer

THRESHOLDS_M = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)
Distances = Callable[[list[Entity], list[Entity]], Floats]
_CORNER_ORDERS = np.array(list(permutations(range(4))))


def f1_scores(truth: list[Entity], predicted: list[Entity], distances: Distances) -> Floats:
    """One for each threshold. A pair is a hit when it is strictly nearer than that."""
    if not truth or not predicted:
        return np.full(len(THRESHOLDS_M), float(not truth and not predicted))
    matrix = distances(truth, predicted)
    paired = matrix[linear_sum_assignment(matrix)]
    return np.asarray(2 * (paired[:, None] < THRESHOLDS_M).sum(axis=0) / (len(truth) + len(predicted)))


def hausdorff_distances(first: list[Entity], second: list[Entity]) -> Floats:
    """(m, n) equation 6: how far a vertex of either lies from the other's surface, at most."""
    return np.maximum(_reach(first, second), _reach(second, first).T)


def corner_distances(first: list[Entity], second: list[Entity]) -> Floats:
    """(m, n) the largest gap between corners, paired for the least total. Hausdorff's where either has not four."""
    square = [np.array([len(entity.vertices) == 4 for entity in side]) for side in (first, second)]
    matrix = np.zeros((len(first), len(second))) if all(map(np.all, square)) else hausdorff_distances(first, second)
    others = np.array([second[i].vertices for i in np.flatnonzero(square[1])]).reshape(-1, 4, 3)[:, _CORNER_ORDERS]
    for row in np.flatnonzero(square[0]):
        gaps = np.linalg.norm(others - first[row].vertices, axis=3)
        matrix[row, square[1]] = gaps[np.arange(len(gaps)), gaps.sum(axis=2).argmin(axis=1)].max(axis=1)
    return matrix


def _reach(sources: list[Entity], targets: list[Entity]) -> Floats:
    vertices = np.concatenate([source.vertices for source in sources])
    owners = np.repeat(np.arange(len(sources)), [len(source.vertices) for source in sources])
    matrix = np.zeros((len(targets), len(sources)))
    for row, target in zip(matrix, targets, strict=True):
        origin = target.vertices[0]
        np.maximum.at(row, owners, Tracer(target.triangles - origin).distances(vertices - origin))
    return matrix.T
