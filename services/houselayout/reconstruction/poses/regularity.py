"""Links that come from how buildings are made and filmed. They hold where no loop does, as up a single stair.

Walls share their directions throughout, and a camera is carried at about one height above every floor.
"""

import numpy as np

from houselayout.geometry.arrays import Floats, Mask
from houselayout.reconstruction.poses.floors import downward, floor_below
from houselayout.reconstruction.poses.lines import Lines, turn_onto
from houselayout.reconstruction.poses.pose_graph import Links, PoseGraph
from houselayout.reconstruction.poses.sparse import SparseModel

UNKNOWN = 1e3
HEADING_SIGMAS = np.array([[np.radians(1.5), UNKNOWN, UNKNOWN]])
HEIGHT_SIGMAS = np.array([[UNKNOWN, UNKNOWN, 0.08]])
MIN_ALIGNED_SHARE = 0.45
MIN_HOLDING_LINES = 4.0


def regular_links(
    model: SparseModel, distances: Floats, graph: PoseGraph, lines: Lines, axes: Floats, main: Mask
) -> Links:
    """Between the pieces in `main`. `distances` has one for each observation, in its picture's depth of scene."""
    down, normals, seen = downward(graph.rotations[main], axes), lines.in_world(graph.rotations), model.tracks
    rays = model.rays(seen.picture, seen.xy)
    offsets = np.einsum("oij,oj->oi", graph.rotations[seen.picture], rays / np.linalg.norm(rays, axis=1)[:, None])
    offsets *= (distances * graph.depths[seen.picture])[:, None]
    square = graph.copy()
    headed: list[tuple[float, int]] = []
    floored: list[tuple[float, int]] = []
    for piece in np.unique(model.piece[main & (model.piece >= 0)]):
        members, own = np.flatnonzero(model.piece == piece), model.piece[lines.picture] == piece
        middle = int(members[len(members) // 2])
        turn, share, holding = turn_onto(axes, normals[own], lines.weights[own])
        if share < MIN_ALIGNED_SHARE or holding < MIN_HOLDING_LINES:
            turn = np.eye(3)
        else:
            square.rotations[middle] = turn @ graph.rotations[middle]
            headed.append((holding, middle))
        height, support = floor_below(offsets[model.piece[seen.picture] == piece] @ turn.T @ down)
        if support:
            square.depths[middle] /= height
            floored.append((support, middle))
    return Links.joined(
        [*_to_the_surest(square, headed, HEADING_SIGMAS), *_to_the_surest(square, floored, HEIGHT_SIGMAS)]
    )


def _to_the_surest(graph: PoseGraph, found: list[tuple[float, int]], sigmas: Floats) -> list[Links]:
    pictures = [picture for _, picture in sorted(found, reverse=True)]
    return [graph.links(np.array([[pictures[0], other]]), sigmas) for other in pictures[1:]]
