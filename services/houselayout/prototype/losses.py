"""The paper's four losses and their descent, on the CPU or CUDA. Needs only torch and numpy, and takes plain arrays.

Each loss is local, so who pulls on whom is looked up beforehand and held for a round of steps.
"""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

STEPS = 12
FIRST_STEP_M, LAST_STEP_M = 0.025, 0.002
SMOOTH_M = 0.003  # below this a distance is squared, so that vertices come to rest

Array = NDArray[Any]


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


def descend(problem: Problem, weights: Weights) -> tuple[Array, list[float]]:
    """The vertices after a round of steps, and the loss before each."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    arrays = {field.name: getattr(problem, field.name) for field in fields(problem)}
    t = {
        k: torch.as_tensor(a, dtype=torch.float64 if a.dtype.kind == "f" else None, device=device)
        for k, a in arrays.items()
    }
    vertices, history = t["vertices"], []
    for step in np.geomspace(FIRST_STEP_M, LAST_STEP_M, STEPS).tolist():
        vertices = vertices.detach().requires_grad_()
        start, end = vertices[t["edges"][:, 0]], vertices[t["edges"][:, 1]]
        outward = torch.nn.functional.normalize(torch.linalg.cross(end - start, t["edge_normals"]), dim=1)
        borders = torch.cat([outward, (outward * start).sum(dim=1, keepdim=True)], dim=1)
        loss = (
            weights.prox * _loss_prox(t["surface_points"], borders[t["surface_edge"]])
            + weights.empty * _loss_empty(t["air_points"], borders[t["air_edge"]])
            + weights.connect * _loss_connect(vertices[t["drawn"]], t["drawn_to"])
            + weights.simple * _loss_simple(start, end, t["unshared"])
        )
        gradient = torch.einsum("vij,vj->vi", t["freedom"], torch.autograd.grad(loss, vertices)[0])
        # Vertices with few points and with thousands must both arrive, so the step's length is capped, not scaled.
        vertices = vertices - step * gradient / gradient.norm(dim=1, keepdim=True).clamp(min=1.0)
        history.append(loss.item())
    return vertices.detach().cpu().numpy(), history


def _beyond(points: torch.Tensor, planes: torch.Tensor) -> torch.Tensor:
    return (points * planes[:, :3]).sum(dim=1) - planes[:, 3]


def _total(distances: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.smooth_l1_loss(distances, torch.zeros_like(distances), reduction="sum", beta=SMOOTH_M)


def _loss_prox(points: torch.Tensor, borders: torch.Tensor) -> torch.Tensor:
    """Equation 2: how far the skeleton's points lie outside their polygon."""
    return _total(_beyond(points, borders).relu())


def _loss_empty(crossings: torch.Tensor, borders: torch.Tensor) -> torch.Tensor:
    """Equation 3: how far inside a polygon sightlines pass through it."""
    return _total((-_beyond(crossings, borders)).relu())


def _loss_connect(vertices: torch.Tensor, planes: torch.Tensor) -> torch.Tensor:
    """Equation 4: the gaps between vertices and the polygons next to them."""
    return _total(_beyond(vertices, planes))


def _loss_simple(start: torch.Tensor, end: torch.Tensor, unshared: torch.Tensor) -> torch.Tensor:
    """Equation 5: the length of the edges that only one polygon has."""
    return _total((end - start).norm(dim=1) * unshared)
