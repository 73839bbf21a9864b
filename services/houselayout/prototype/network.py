"""Polygons as vertices and edges, in which polygons that meet share vertices."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely
from scipy.spatial import cKDTree

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.regions import pieces, union
from houselayout.model.prototype import Polygon

MERGE_M = 0.04
PARALLEL_COSINE = 0.95  # vertices of nearly parallel polygons are never merged
MIN_VOLUME = 0.1  # that the normals at a shared vertex span, so that their planes meet nearby
MIN_PIECE_M2 = 0.01


@dataclass(frozen=True)
class Network:
    polygons: list[Polygon]
    vertices: Floats  # (v, 3)
    freedom: Floats  # (v, 3, 3) projects onto the planes that each vertex lies on: up to three
    corners: Ints  # (c,) the vertex at each coordinate of each polygon's shape, closing coordinates included
    owners: Ints  # (c,) the polygon of each
    starts: Ints  # (e,) the corners at which an edge starts

    @classmethod
    def of(cls, polygons: list[Polygon]) -> "Network":
        shapes = [shapely.orient_polygons(polygon.shape) for polygon in polygons]
        polygons = [replace(polygon, shape=shape) for polygon, shape in zip(polygons, shapes, strict=True)]
        flat, owners = shapely.get_coordinates(shapes, return_index=True)
        ring = shapely.get_coordinates(shapely.get_rings(shapely.get_parts(shapes)), return_index=True)[1]
        planes = np.array([[*p.plane.normal, p.plane.offset] for p in polygons])[owners]
        axes = np.array([p.plane.axes for p in polygons])[owners]
        points = np.einsum("ck,ckj->cj", flat, axes) + planes[:, :3] * planes[:, 3:]
        opening, closing = np.diff(ring, prepend=-1) != 0, np.diff(ring, append=-1) != 0
        vertices, freedom, merged = _merge(points[~closing], planes[~closing])
        corners = np.empty(len(points), int)
        corners[~closing] = merged
        corners[closing] = corners[opening]
        return cls(polygons, vertices, freedom, corners, owners, np.flatnonzero(~closing))

    @cached_property
    def edges(self) -> Ints:
        return np.stack([self.corners[self.starts], self.corners[self.starts + 1]], axis=1)

    @cached_property
    def planes(self) -> Floats:
        return np.array([[*polygon.plane.normal, polygon.plane.offset] for polygon in self.polygons])

    def moved(self, vertices: Floats) -> list[Polygon]:
        """The polygons on new vertices: simplified by Ramer-Douglas-Peucker, and merged where pieces now touch."""
        axes = np.array([polygon.plane.axes for polygon in self.polygons])[self.owners]
        flat = np.einsum("cj,ckj->ck", vertices[self.corners], axes)
        shapes = shapely.set_coordinates(np.array([polygon.shape for polygon in self.polygons]), flat)
        shapes = shapely.simplify(shapely.make_valid(shapes, method="structure"), MERGE_M / 2)
        kept = [union(piece for piece in pieces(shape) if piece.area > MIN_PIECE_M2) for shape in shapes]
        return [p if shape.is_empty else replace(p, shape=shape) for p, shape in zip(self.polygons, kept, strict=True)]


def _merge(points: Floats, planes: Floats) -> tuple[Floats, Floats, Ints]:
    """Joins close corners of different planes, nearest first, into a vertex that lies on all their planes."""
    pairs = cKDTree(points).query_pairs(MERGE_M, output_type="ndarray")
    pairs = pairs[np.abs((planes[pairs[:, 0], :3] * planes[pairs[:, 1], :3]).sum(axis=1)) < PARALLEL_COSINE]
    lead, normals = np.arange(len(points)), np.zeros((len(points), 3, 4))
    normals[:, 0], counts = planes, np.ones(len(points), int)
    for first, second in pairs[np.argsort(np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1))]:
        first, second = sorted((lead[first], lead[second]), key=lambda k: -counts[k])
        if first == second or counts[second] > 1 or counts[first] == 3:
            continue
        if counts[first] == 1 or abs(np.linalg.det([*normals[first, :2, :3], planes[second, :3]])) > MIN_VOLUME:
            normals[first, counts[first]], lead[second] = planes[second], first
            counts[first] += 1
    leads, merged = np.unique(lead, return_inverse=True)
    points, normals, offsets = points[leads], normals[leads, :, :3], normals[leads, :, 3]
    inverse = np.linalg.pinv(normals)
    errors = offsets - np.einsum("vij,vj->vi", normals, points)
    return points + np.einsum("vij,vj->vi", inverse, errors), np.eye(3) - inverse @ normals, merged
