"""Joins a room's surfaces that touch in one plane."""

import numpy as np

from houselayout.corrections.lookup import changed
from houselayout.corrections.rewiring import Successor
from houselayout.corrections.sections import BESIDE_M, TOUCH_M
from houselayout.geometry.planes import Plane, area_vector
from houselayout.geometry.regions import common, pieces, rings, union, without_gaps
from houselayout.model.interior import MIN_SURFACE_M2
from houselayout_shared.contracts.scene_graph import Surface


def fused(surfaces: list[Surface]) -> list[Successor]:
    """An inferred surface stays apart from a seen one. A patch, which has no id yet, joins the largest."""
    areas = [float(np.linalg.norm(area_vector(surface.outer))) for surface in surfaces]
    groups: list[tuple[Plane, list[Surface]]] = []
    for area, surface in sorted(zip(areas, surfaces, strict=True), key=lambda pair: (not pair[1].id, -pair[0])):
        if area > MIN_SURFACE_M2:
            home = next((members for plane, members in groups if _belongs(surface, plane, members[0])), None)
            if home is None:
                groups.append((Plane.of(surface.outer), [surface]))
            else:
                home.append(surface)
    return [successor for plane, members in groups for successor in _joined(plane, members)]


def _belongs(surface: Surface, plane: Plane, first: Surface) -> bool:
    alike = surface.kind == first.kind != "reveal" and (
        not surface.id or bool(surface.observed) == bool(first.observed)
    )
    if not alike or area_vector(surface.outer) @ plane.normal <= 0:
        return False
    return bool(np.abs(plane.distance(surface.outer)).max() < TOUCH_M / 5)


def _joined(plane: Plane, members: list[Surface]) -> list[Successor]:
    if len(members) == 1:
        return [(members[0], {members[0].id})]
    regions, joined = [plane.region(member.outer, member.holes) for member in members], []
    for piece in pieces(without_gaps(union(regions), TOUCH_M / 2).simplify(BESIDE_M)):
        inside = [(m, r.area) for m, r in zip(members, regions, strict=True) if common(r, piece).area > r.area / 2]
        if inside:
            observed = sum(member.observed * area for member, area in inside) / sum(area for _, area in inside)
            outer, *holes = ([tuple(point) for point in plane.lift(ring).tolist()] for ring in rings(piece))
            surface = changed(inside[0][0], outer=outer, holes=holes, observed=min(observed, 1.0))
            joined.append((surface, {member.id for member, _ in inside}))
    return joined
