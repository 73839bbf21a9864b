"""Pairs the faces of neighbouring rooms into walls with a measured thickness."""

import numpy as np
import shapely

from houselayout.layout.extrusion import Face

THICKNESS_M = (0.02, 0.65)
OPPOSITE_COSINE = -0.985
MIN_SHARED_M2 = 0.3


def backing(face: Face, part: shapely.Polygon, faces: list[Face]) -> tuple[Face | None, float]:
    """The face that lies behind most of this part of a face, and how far behind."""
    found = [(other, gap) for other, gap, area in _behind(face, part, faces) if area > part.area / 2]
    return min(found, key=lambda f: f[1], default=(None, 0.0))


def pair_faces(faces: list[Face]) -> list[tuple[Face, Face, float, float]]:
    """Each pair, with the distance between them and the area that they share."""
    order = {face: k for k, face in enumerate(faces)}
    by_storey = {s: [f for f in faces if f.room.storey is s] for s in {face.room.storey for face in faces}}
    return [
        (face, other, gap, area)
        for face in faces
        for other, gap, area in _behind(face, face.shape, by_storey[face.room.storey])
        if order[face] < order[other] and area > MIN_SHARED_M2
    ]


def _behind(face: Face, part: shapely.Polygon, faces: list[Face]) -> list[tuple[Face, float, float]]:
    """Each opposite face close behind the part, with the distance and the area that they share."""
    opposite = np.array([other.plane.normal for other in faces]) @ face.plane.normal < OPPOSITE_COSINE
    found = []
    for other in (faces[k] for k in np.flatnonzero(opposite)):
        depths = -face.plane.distance(other.outline)
        if depths.max() < THICKNESS_M[0] or depths.min() > THICKNESS_M[1]:
            continue
        shared = shapely.Polygon(face.plane.flatten(other.outline)).buffer(0).intersection(part)
        if shared.area > 0:
            gap = -float(other.plane.distance(face.plane.lift(np.array(shared.centroid.coords[0]))))
            if THICKNESS_M[0] < gap < THICKNESS_M[1]:
                found.append((other, gap, shared.area))
    return found
