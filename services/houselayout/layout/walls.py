"""Pairs the faces of neighbouring rooms into walls with a measured thickness."""

import numpy as np
import shapely

from houselayout.layout.extrusion import Face

THICKNESS_M = (0.02, 0.65)
OPPOSITE_COSINE = -0.985
MIN_SHARED_M2 = 0.3


class Backs:
    """Finds the faces that lie back to back with a face."""

    def __init__(self, faces: list[Face]) -> None:
        self._faces = faces
        self._normals = np.array([face.plane.normal for face in faces])
        self._plans = shapely.STRtree([shapely.LineString(face.outline[:, :2]) for face in faces])

    def behind_most_of(self, face: Face, part: shapely.Polygon) -> tuple[Face | None, float]:
        """The nearest such face, and how far behind it lies."""
        found = [(other, gap) for other, gap, area in self.behind(face, part) if area > part.area / 2]
        return min(found, key=lambda f: f[1], default=(None, 0.0))

    def behind(self, face: Face, part: shapely.Polygon) -> list[tuple[Face, float, float]]:
        """Each opposite face close behind the part, with the distance and the area that they share."""
        near = np.sort(self._plans.query(face.plane.in_plan(part.exterior), "dwithin", THICKNESS_M[1]))
        found = []
        for other in (self._faces[k] for k in near[self._normals[near] @ face.plane.normal < OPPOSITE_COSINE]):
            shared = shapely.Polygon(face.plane.flatten(other.outline)).buffer(0).intersection(part)
            if shared.area > 0:
                gap = -float(other.plane.distance(face.plane.lift(shared.centroid.coords)[0]))
                if THICKNESS_M[0] < gap < THICKNESS_M[1]:
                    found.append((other, gap, shared.area))
        return found


def pair_faces(faces: list[Face]) -> list[tuple[Face, Face, float, float]]:
    """Each pair on one storey, with the distance between them and the area that they share."""
    order, backs = {face: k for k, face in enumerate(faces)}, Backs(faces)
    return [
        (face, other, gap, area)
        for face in faces
        for other, gap, area in backs.behind(face, face.shape)
        if order[face] < order[other] and area > MIN_SHARED_M2 and other.room.storey is face.room.storey
    ]
