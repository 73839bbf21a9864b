"""Moves the polygons' outlines to cover the skeleton, leave the air empty, meet each other and stay simple."""

import numpy as np
import shapely
from scipy.spatial import cKDTree

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.crossings import SegmentIndex
from houselayout.geometry.raster import Raster, ranges
from houselayout.model.parameters import Parameters
from houselayout.model.prototype import Polygon
from houselayout.prototype.losses import Problem, Weights, descend
from houselayout.prototype.network import PARALLEL_COSINE, Network
from houselayout.prototype.planes import Support

ROUNDS = 3
CUT_OFF_M = 0.1  # nothing pulls on an edge from further away
CONNECT_M = 0.14  # normals blur near a corner, so both outlines stop short of it
BORDER_CELL_M = 0.07
EDGE_SAMPLE_M = 0.1
APART = 1e3  # m; in searches, a fourth coordinate keeps polygons apart by this
WEIGHTS = Weights(prox=0.5, empty=0.2, connect=6.0, simple=0.5)


def optimise(
    polygons: list[Polygon], supports: list[Support], air: SegmentIndex, margin: float, parameters: Parameters
) -> list[Polygon]:
    weights = Weights(
        prox=WEIGHTS.prox * parameters.loss_prox,
        empty=WEIGHTS.empty * parameters.loss_empty,
        connect=WEIGHTS.connect * parameters.loss_connect,
        simple=WEIGHTS.simple * parameters.loss_simple,
    )
    surface, crossings = _near_borders(supports, air, margin)
    for _ in range(ROUNDS):
        network = Network.of(polygons)
        polygons = network.moved(descend(pose_problem(network, surface, crossings), weights)[0])
    return polygons


def pose_problem(network: Network, surface: Floats, crossings: Floats) -> Problem:
    """Points are (n, 4): a position and a polygon's index."""
    owners = network.owners[network.starts]
    ends = network.vertices[network.edges]
    counts = (np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1) / EDGE_SAMPLE_M).astype(int) + 1
    edge = np.repeat(np.arange(len(ends)), counts)
    share = (ranges(0 * counts, counts) + 0.5) / counts[edge]
    samples = ends[edge, 0] + share[:, None] * (ends[edge, 1] - ends[edge, 0])
    tree = cKDTree(np.c_[samples, APART * owners[edge]], balanced_tree=False)

    def nearest_edges(points: Floats) -> tuple[Floats, Ints]:
        nearest = tree.query(points * [1, 1, 1, APART], distance_upper_bound=CUT_OFF_M)[1]
        return points[nearest < len(edge), :3], edge[nearest[nearest < len(edge)]]

    _, same, uses = np.unique(np.sort(network.edges, axis=1) @ [len(edge), 1], return_inverse=True, return_counts=True)
    drawn, towards = _neighbours(network)
    return Problem(
        network.vertices,
        network.freedom,
        network.edges,
        network.planes[owners, :3],
        (uses[same] == 1).astype(float),
        *nearest_edges(surface),
        *nearest_edges(crossings),
        drawn,
        network.planes[towards],
    )


def _near_borders(supports: list[Support], air: SegmentIndex, margin: float) -> tuple[Floats, Floats]:
    """One skeleton point, and one sightline crossing, for each small cell along each polygon's border."""
    surface: list[Floats] = []
    crossings: list[Floats] = []
    for k, support in enumerate(supports):
        flat = support.plane.flatten(support.points)
        raster = Raster.around(flat, BORDER_CELL_M, 2 * CUT_OFF_M)
        covered = raster.close(raster.mark(flat), raster.cell)
        rim = raster.grow(covered, CUT_OFF_M) & ~raster.shrink(covered, raster.cell)
        crossed = air.crossings(support.plane, raster.origin, raster.end, margin).flat
        for found, points in ((surface, flat), (crossings, crossed)):
            points = points[raster.read(rim, points)]
            points = points[np.unique(raster.index(points)[0], return_index=True)[1]]
            found.append(np.c_[support.plane.lift(points), np.full(len(points), k)])
    return np.concatenate(surface), np.concatenate(crossings)


def _neighbours(network: Network) -> tuple[Ints, Ints]:
    """Pairs of a vertex and a polygon close to it, on a plane that the vertex is free to move towards."""
    vertices = network.vertices
    order = np.argsort(vertices[:, 0])
    xs = vertices[order, 0]
    found = []
    for k, polygon in enumerate(network.polygons):
        plane, span = polygon.plane, vertices[network.corners[network.owners == k], 0]
        near = order[np.searchsorted(xs, span.min() - CONNECT_M) : np.searchsorted(xs, span.max() + CONNECT_M)]
        near = near[np.abs(plane.distance(vertices[near])) < CONNECT_M]
        near = near[np.linalg.norm(network.freedom[near] @ plane.normal, axis=1) ** 2 > 1 - PARALLEL_COSINE**2]
        near = near[shapely.dwithin(polygon.shape, shapely.points(plane.flatten(vertices[near])), CONNECT_M)]
        found.append(np.c_[near, np.full(len(near), k), np.abs(plane.distance(vertices[near]))])
    pairs = np.concatenate(found)
    pairs = pairs[np.argsort(pairs[:, 2], kind="stable"), :2].astype(int)
    # Of the planes that lie in one direction from a vertex, such as a wall's two faces, only the nearest draws it.
    direction = np.abs(network.planes[pairs[:, 1], :3]).argmax(axis=1)
    pairs = pairs[np.unique(3 * pairs[:, 0] + direction, return_index=True)[1]]
    return pairs[:, 0], pairs[:, 1]
