"""Superpoints as things to reason about: each with its points, plane and size."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from houselayout.geometry.arrays import Floats, Ints
from houselayout.geometry.planes import Plane, fit_plane
from houselayout.geometry.raster import groups

LEVEL_COSINE = 0.985  # 10 degrees
UPRIGHT_SINE = 0.15


@dataclass(frozen=True, eq=False)
class Patch:
    id: int
    members: Ints
    points: Floats
    plane: Plane
    area: float  # m2

    @cached_property
    def centre(self) -> Floats:
        return np.asarray(self.points.mean(axis=0, dtype=float))

    @cached_property
    def flat(self) -> Floats:
        return self.plane.flatten(self.points)

    @cached_property
    def bottom(self) -> float:
        return float(self.points[:, 2].min())

    @cached_property
    def top(self) -> float:
        return float(self.points[:, 2].max())

    @property
    def height(self) -> float:
        return float(self.centre[2])

    @property
    def faces_up(self) -> bool:
        return bool(self.plane.normal[2] > LEVEL_COSINE)

    @property
    def upright(self) -> bool:
        return bool(abs(self.plane.normal[2]) < UPRIGHT_SINE)

    def sample(self, count: int) -> Floats:
        return self.points[:: len(self.points) // count + 1]

    def flipped(self) -> "Patch":
        return Patch(self.id, self.members, self.points, Plane(-self.plane.normal, -self.plane.offset), self.area)


def make_patches(points: Floats, normals: Floats, superpoints: Ints, spacing: float) -> list[Patch]:
    patches = []
    for id_, members in groups(superpoints).items():
        own = points[members]
        plane = fit_plane(own[:: len(own) // 5000 + 1], normals[members[0]])
        patches.append(Patch(id_, members, own, plane, len(members) * spacing**2))
    return patches
