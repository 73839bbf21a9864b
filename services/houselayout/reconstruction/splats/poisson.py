"""The Poisson surface of oriented points, in metres."""

import numpy as np
from scipy.spatial import cKDTree

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.open3d_loader import load_open3d
from houselayout.reconstruction.splats.parts import split

CELL_M = 0.04
MAX_TILE_M = 14.0
TILE_MARGIN_M = 0.5
TRIM_M = 0.04  # Poisson closes every hole, doors and windows too; only what lies this near a point is kept


def poisson_surface(points: Floats, normals: Floats) -> tuple[Floats, Ints]:
    """Vertices, and triangles that face as the normals do."""
    o3d, tree = load_open3d(), cKDTree(points)
    tiles = split(points, lambda tile: bool(np.ptp(tile, axis=0).max() < MAX_TILE_M))
    all_vertices: list[Floats] = []
    all_triangles = []
    for rows in tiles:
        low, high = points[rows].min(axis=0) - TILE_MARGIN_M, points[rows].max(axis=0) + TILE_MARGIN_M
        near = ((points > low) & (points < high)).all(axis=1)
        cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points[near].astype(float)))
        cloud.normals = o3d.utility.Vector3dVector(normals[near].astype(float))
        depth = max(int(np.ceil(np.log2((high - low).max() / CELL_M))), 5)
        # One thread gives the same surface every time.
        mesh, _ = o3d.geometry.TriangleMesh.create_from_point_cloud_poisson(cloud, depth=depth, n_threads=1)
        vertices, triangles = np.array(mesh.vertices), np.array(mesh.triangles)
        nearest = tree.query(vertices[triangles].mean(axis=1), distance_upper_bound=TRIM_M)[1]
        all_triangles.append(triangles[np.isin(nearest, rows)] + sum(map(len, all_vertices)))
        all_vertices.append(vertices)
    return np.concatenate(all_vertices), np.concatenate(all_triangles)
