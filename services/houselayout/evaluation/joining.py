"""Joining polygons that touch in one plane, so that it does not matter where a method cuts a wall or an open plan."""

import numpy as np
import shapely

from houselayout.evaluation.entities import Entity
from houselayout.geometry.facets import Facet, fused

COPLANAR_M = 0.025
PARALLEL_COSINE = 0.999
CRACK_M = 0.02


def joined(entities: list[Entity]) -> list[Entity]:
    waiting = sorted(entities, key=lambda entity: -entity.area)
    planes = [_plane_of(entity) for entity in waiting]
    normals = np.array([plane.normal for plane in planes])
    free = np.ones(len(waiting), bool)
    whole = []
    for largest, plane in enumerate(planes):
        if not free[largest]:
            continue
        group = [
            index
            for index in np.flatnonzero(free & (np.abs(normals @ plane.normal) > PARALLEL_COSINE))
            if index == largest or np.abs(waiting[index].vertices @ plane.normal - plane.offset).max() < COPLANAR_M
        ]
        free[group] = False
        corners = np.concatenate([waiting[index].triangles for index in group])
        flat = shapely.polygons(plane.plane.flatten(corners))
        whole += [Entity.of([piece]) for piece in plane.pieces(fused(flat, CRACK_M))]
    return whole


def _plane_of(entity: Entity) -> Facet:
    return Facet.of(entity.triangles[np.linalg.norm(entity.area_vectors, axis=1).argmax()])
