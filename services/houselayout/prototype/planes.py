"""The building's planes: superpoints that share one are merged, fitted robustly, and squared up within the noise."""

from dataclasses import dataclass

import numpy as np

from houselayout.geometry.arrays import Floats, extent
from houselayout.geometry.planes import UP, Plane, fit_plane, off_square
from houselayout.geometry.raster import groups
from houselayout.geometry.regions import heading
from houselayout.geometry.spans import Span
from houselayout.model.prototype import Kind
from houselayout.model.skeleton import Label, Skeleton

KINDS: dict[Kind, Label] = {"wall": Label.WALL, "floor": Label.FLOOR, "ceiling": Label.CEILING}
MERGE_COSINE = 0.97  # 14 degrees; the distances decide for all but small patches
SAME_PLANE_M = 0.008
SAME_PLANE_REACH_M = 3.0
TOUCHING_PLANE_M = 0.06  # pictures, panels and the bow of a real wall
TOUCHING_REACH_M = 0.08
SNAP_M = 0.008  # how far squaring up may move a plane's ends, beyond the noise
SNAP_RAD = np.radians(15)
SMALL_M2 = 1.5
SMALL_SNAP_SIGMAS = 6.0  # a scrap of wall, or a curtain, tells little about its direction
LEVEL_CEILING_COSINE = np.cos(np.radians(2))
FIT_POINTS = 4000
MIN_PLANE_M2 = 0.08


@dataclass(frozen=True)
class Support:
    """A plane and the points on it."""

    kind: Kind
    plane: Plane
    points: Floats


def find_planes(skeleton: Skeleton) -> tuple[list[Support], float]:
    """The planes, and the main direction of the walls."""
    found = []
    for kind, label in KINDS.items():
        chosen = skeleton.labels == label
        points, normals = skeleton.points[chosen], skeleton.normals[chosen]
        members = sorted(groups(skeleton.superpoints[chosen]).values(), key=len, reverse=True)
        patches = [Support(kind, _fit(kind, points[m], normals[m[0]]), points[m]) for m in members if len(m) > 5]
        found += _merge(patches, skeleton.noise)
    found = [s for s in found if len(s.points) * skeleton.spacing**2 > MIN_PLANE_M2]
    areas = [len(s.points) * skeleton.spacing**2 for s in found]
    turn = heading([_foot(s) for s, area in zip(found, areas, strict=True) if s.kind == "wall" and area > SMALL_M2])
    slack = [SNAP_M + 2 * skeleton.noise + (area < SMALL_M2) * SMALL_SNAP_SIGMAS * skeleton.noise for area in areas]
    return [Support(s.kind, _square_up(s, turn, most), s.points) for s, most in zip(found, slack, strict=True)], turn


def _sample(points: Floats, count: int = FIT_POINTS) -> Floats:
    return points[:: len(points) // count + 1].astype(float)


def _fit(kind: Kind, points: Floats, towards: Floats) -> Plane:
    points = _sample(points)
    centre, normal = points.mean(axis=0), fit_plane(points, towards).normal
    if kind == "wall":
        return Plane.through(centre, normal * [1, 1, 0])
    if kind == "floor" or normal[2] < -LEVEL_CEILING_COSINE:
        return Plane.through(centre, UP * np.sign(normal[2]))
    return Plane.through(centre, normal)


def _merge(patches: list[Support], noise: float) -> list[Support]:
    """Each patch, from the largest down, joins the plane that explains its points best, or starts one."""
    same, touching = max(SAME_PLANE_M, 2 * noise), max(TOUCHING_PLANE_M, 3 * noise)
    merged: list[list[Support]] = []
    boxes: list[list[Floats]] = []
    planes = np.zeros((len(patches), 4))
    for patch in patches:
        points = _sample(patch.points, 200)
        alike = np.flatnonzero(planes[: len(merged), :3] @ patch.plane.normal > MERGE_COSINE)
        flat = points - np.outer(patch.plane.distance(points), patch.plane.normal)
        errors = np.sqrt(np.mean((flat @ planes[alike, :3].T - planes[alike, 3]) ** 2, axis=0))
        for k in np.argsort(errors)[: np.count_nonzero(errors < touching)]:
            box, others = _box(merged[alike[k]][0].plane, patch.points), np.array(boxes[alike[k]])
            gap = np.maximum(others[:, 0] - box[1], box[0] - others[:, 1]).max(axis=1).min()
            if gap < (SAME_PLANE_REACH_M if errors[k] < same else TOUCHING_REACH_M + 4 * noise):
                merged[alike[k]].append(patch)
                boxes[alike[k]].append(box)
                break
        else:
            planes[len(merged)] = [*patch.plane.normal, patch.plane.offset]
            merged.append([patch])
            boxes.append([_box(patch.plane, patch.points)])
    return [_refit(group, same) for group in merged]


def _box(plane: Plane, points: Floats) -> Floats:
    return extent(plane.flatten(points))


def _refit(group: list[Support], tolerance: float) -> Support:
    points = np.concatenate([patch.points for patch in group])
    kind, plane, sample = group[0].kind, group[0].plane, _sample(points)
    for _ in range(3):
        inliers = sample[np.abs(plane.distance(sample)) < 1.5 * tolerance]
        if len(inliers) > 10:
            plane = _fit(kind, inliers, plane.normal)
    return Support(kind, plane, points)


def _foot(wall: Support) -> Span:
    start, end = wall.plane.lift(_box(wall.plane, _sample(wall.points)))[:, :2].tolist()
    return Span(tuple(start), tuple(end))


def _square_up(support: Support, turn: float, slack: float) -> Plane:
    """Turns a wall or a slope onto the building's main directions where its own points cannot tell the difference."""
    plane = support.plane
    level = float(np.hypot(*plane.normal[:2]))
    if level == 0:
        return plane
    points = _sample(support.points)
    off = off_square(plane.azimuth, turn)
    half_length = np.ptp(plane.flatten(points)[:, 0]) / 2
    if abs(off) > SNAP_RAD or abs(off) * half_length * level > slack:
        return plane
    angle = plane.azimuth - off
    centre = plane.lift(plane.flatten(points).mean(axis=0))
    return Plane.through(centre, np.array([level * np.cos(angle), level * np.sin(angle), plane.normal[2]]))
