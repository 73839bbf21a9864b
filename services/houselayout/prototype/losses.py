"""The paper's four losses and their descent, in torch on any device, or in numpy. Imports nothing of ours.

Each loss is local, so who pulls on whom is looked up beforehand and held for a round of steps. The gradients are
written out, so that a CPU need not wait seconds for torch's import; a test holds them against autograd.
"""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

STEPS = 12
FIRST_STEP_M, LAST_STEP_M = 0.025, 0.002
SMOOTH_M = 0.003  # below this a distance is squared, so that vertices come to rest
TINY = 1e-12

Array = Any  # of numpy or of torch, as `xp` is
Loss = tuple[Array, Array]  # its value, and its gradient at each vertex (v, 3)


@dataclass(frozen=True)
class Problem:
    """Rows of `*_edge` index `edges`. Each edge has its polygon on the left, seen from its normal."""

    vertices: Array  # (v, 3)
    freedom: Array  # (v, 3, 3) projects a move onto all the planes that the vertex lies on
    edges: Array  # (e, 2)
    edge_normals: Array  # (e, 3) of the edge's plane
    unshared: Array  # (e,) 1 where no other polygon has the edge
    surface_points: Array  # (p, 3) skeleton points near an edge
    surface_edge: Array
    air_points: Array  # (a, 3) where sightlines cross a plane near an edge
    air_edge: Array
    drawn: Array  # (c,) vertices near another polygon
    drawn_to: Array  # (c, 4) that polygon's plane


@dataclass(frozen=True)
class Weights:
    prox: float  # for each point
    empty: float  # for each crossing
    connect: float  # for each vertex
    simple: float  # for each metre


def descend(problem: Problem, weights: Weights, device: str | None = None) -> tuple[Array, list[float]]:
    """The vertices after a round of steps, and the loss before each. In torch on `device`, or else in numpy."""
    xp = import_module("torch") if device else np
    problem = Problem(*(xp.asarray(array, device=device) for array in vars(problem).values()))
    vertices, history = problem.vertices, []
    for step in np.geomspace(FIRST_STEP_M, LAST_STEP_M, STEPS).tolist():
        loss, gradient = total_loss(xp, problem, weights, vertices)
        gradient = xp.einsum("vij,vj->vi", problem.freedom, gradient)
        # Vertices with few points and with thousands must both arrive, so the step's length is capped, not scaled.
        vertices = vertices - step * gradient / _lengths(xp, gradient).clip(min=1.0)
        history.append(float(loss))
    return np.array(vertices.tolist()), history


def total_loss(xp: ModuleType, problem: Problem, weights: Weights, vertices: Array) -> Loss:
    terms = [
        (weights.prox, _loss_prox(xp, problem, vertices)),
        (weights.empty, _loss_empty(xp, problem, vertices)),
        (weights.connect, _loss_connect(xp, problem, vertices)),
        (weights.simple, _loss_simple(xp, problem, vertices)),
    ]
    return sum(weight * loss for weight, (loss, _) in terms), sum(weight * slope for weight, (_, slope) in terms)


def _loss_prox(xp: ModuleType, problem: Problem, vertices: Array) -> Loss:
    """Equation 2: how far the skeleton's points lie outside their polygon."""
    return _beyond_edges(xp, problem, vertices, problem.surface_points, problem.surface_edge, side=1)


def _loss_empty(xp: ModuleType, problem: Problem, vertices: Array) -> Loss:
    """Equation 3: how far inside a polygon sightlines pass through it."""
    return _beyond_edges(xp, problem, vertices, problem.air_points, problem.air_edge, side=-1)


def _loss_connect(xp: ModuleType, problem: Problem, vertices: Array) -> Loss:
    """Equation 4: the gaps between vertices and the polygons next to them."""
    normals, offsets = problem.drawn_to[:, :3], problem.drawn_to[:, 3:]
    loss, slopes = _smooth_total(_dots(xp, vertices[problem.drawn], normals) - offsets)
    return loss, _sums(xp, slopes * normals, problem.drawn, len(vertices))


def _loss_simple(xp: ModuleType, problem: Problem, vertices: Array) -> Loss:
    """Equation 5: the length of the edges that only one polygon has."""
    along = vertices[problem.edges[:, 1]] - vertices[problem.edges[:, 0]]
    lengths = _lengths(xp, along)
    loss, slopes = _smooth_total(lengths * problem.unshared[:, None])
    stretch = slopes * along / lengths
    return loss, _at_vertices(xp, problem, -stretch, stretch)


def _beyond_edges(xp: ModuleType, problem: Problem, vertices: Array, points: Array, edge: Array, side: int) -> Loss:
    """How far points lie on one side of their edges: 1 is outside the polygon, and -1 inside."""
    start, end = vertices[problem.edges[:, 0]], vertices[problem.edges[:, 1]]
    across = side * xp.linalg.cross(end - start, problem.edge_normals)
    lengths = _lengths(xp, across)
    outward, offsets = across / lengths, points - start[edge]
    loss, slopes = _smooth_total(_dots(xp, offsets, outward[edge]).clip(min=0))
    # The points push an edge sideways, and turn it about its start.
    push, lever = _sums(xp, slopes, edge, len(start)) * outward, _sums(xp, slopes * offsets, edge, len(start))
    turn = side * xp.linalg.cross(problem.edge_normals, (lever - _dots(xp, lever, outward) * outward) / lengths)
    return loss, _at_vertices(xp, problem, -push - turn, turn)


def _smooth_total(distances: Array) -> tuple[Array, Array]:
    """The sum of smooth L1 distances, and the slope of each."""
    slopes = (distances / SMOOTH_M).clip(-1, 1)
    return (slopes * (distances - slopes * SMOOTH_M / 2)).sum(), slopes


def _at_vertices(xp: ModuleType, problem: Problem, at_starts: Array, at_ends: Array) -> Array:
    count = len(problem.vertices)
    return _sums(xp, at_starts, problem.edges[:, 0], count) + _sums(xp, at_ends, problem.edges[:, 1], count)


def _sums(xp: ModuleType, rows: Array, owners: Array, count: int) -> Array:
    """(count, d) the total of each owner's rows (n, d)."""
    sums = xp.stack([xp.bincount(owners, column, count) for column in rows.T], axis=1)
    return xp.asarray(sums, dtype=rows.dtype)  # of no rows, the sums are integers


def _dots(xp: ModuleType, first: Array, second: Array) -> Array:
    return xp.einsum("ij,ij->i", first, second)[:, None]


def _lengths(xp: ModuleType, vectors: Array) -> Array:
    """(n, 1), never quite 0."""
    return xp.sqrt(_dots(xp, vectors, vectors)).clip(min=TINY)
