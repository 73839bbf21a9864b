"""Rays and distances against triangles, in single precision: keep coordinates near the origin."""

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.open3d_loader import load_open3d


class Tracer:
    def __init__(self, triangles: Floats) -> None:
        """`triangles` is (t, 3, 3), with t > 0."""
        self._tensor = load_open3d().core.Tensor.from_numpy
        self._scene = load_open3d().t.geometry.RaycastingScene()
        corners = triangles.reshape(-1, 3).astype(np.float32)
        self._scene.add_triangles(corners, np.arange(len(corners), dtype=np.uint32).reshape(-1, 3))

    def first_hits(self, origins: Floats, directions: Floats) -> tuple[Floats, Ints]:
        """For each ray (n, 3), how far it goes in its direction's lengths, and the triangle it meets; else inf, -1."""
        rays = np.empty((len(directions), 6), np.float32)
        rays[:, :3], rays[:, 3:] = origins, directions
        hits = self._scene.cast_rays(self._tensor(rays))
        return hits["t_hit"].numpy(), hits["primitive_ids"].numpy().view(np.int32)

    def distances(self, points: Floats) -> Floats:
        """(n,) from each point to the nearest triangle."""
        return np.asarray(self._scene.compute_distance(self._tensor(np.ascontiguousarray(points, np.float32))).numpy())
