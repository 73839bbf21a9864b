"""Gives a wall that was seen from one side only a second face, so that it can still part two rooms."""

from dataclasses import replace

import numpy as np
import shapely

from houselayout.geometry.arrays import Floats, Ints, Mask
from houselayout.geometry.planes import Plane
from houselayout.geometry.raster import runs
from houselayout.layout.wall_lines import STEP_M, WallLine
from houselayout.layout.walls import OPPOSITE_COSINE, THICKNESS_M

ASSUMED_THICKNESS_M = {False: 0.06, True: 0.1}  # a doubtful face gets so little that it stays only between two rooms
SURE_M = (1.5, 2.1)  # length and height
COINCIDENT_M = (-0.08, 0.035)  # drift can push a thin wall's faces into, or through, each other
MIN_LENGTH_M = 0.8
MIN_TRUST = 0.5
BACK_TRUST = 0.9
THICKEST_INNER_M = 0.45
FAR_FACE_REACH_M = 2.0


def with_back_faces(lines: list[WallLine]) -> list[WallLine]:
    lines = sorted(lines, key=lambda line: -line.wall.seen.area)
    facing_away = _facing_away(lines)
    kept: list[WallLine] = []
    for line, rows in zip(lines, facing_away, strict=True):
        larger = [kept[row] for row in rows if row < len(kept)]
        kept.append(replace(line, trust=line.trust * ~_opposed(line, larger, *COINCIDENT_M)))
    backs = []
    for line, rows in zip(kept, facing_away, strict=True):
        others = [kept[row] for row in rows]
        lone = (line.trust > MIN_TRUST) & ~_opposed(line, others, COINCIDENT_M[1], THICKNESS_M[1])
        for start, end in runs(lone):
            feet = line.at(line.along[start:end])[::-1]
            plane = _far_face(feet, others)
            if plane is None and lone.sum() * STEP_M > MIN_LENGTH_M:
                thickness = ASSUMED_THICKNESS_M[bool((line.heights[lone] > SURE_M[1]).sum() * STEP_M > SURE_M[0])]
                plane = Plane(-line.wall.plane.normal, thickness - line.wall.plane.offset)
            if plane is not None:
                wall, trust = replace(line.wall, plane=plane), np.full(len(feet), BACK_TRUST)
                backs.append(replace(line, wall=wall, along=feet @ plane.axes[0, :2], trust=trust, assumed=True))
    return kept + backs


def _facing_away(lines: list[WallLine]) -> list[Ints]:
    """For each line, those nearby that face the other way."""
    feet = shapely.linestrings(np.reshape([line.at(line.along[[0, -1]]) for line in lines], (-1, 2, 2)))
    tree, normals = shapely.STRtree(feet), np.array([line.wall.plane.normal for line in lines])
    near = (np.sort(tree.query(foot, "dwithin", FAR_FACE_REACH_M + THICKNESS_M[1])) for foot in feet)
    return [rows[normals[rows] @ normal < OPPOSITE_COSINE] for rows, normal in zip(near, normals, strict=True)]


def _far_face(feet: Floats, others: list[WallLine]) -> Plane | None:
    """The wall's other face, where that was seen further along."""
    found = []
    for other in others:
        plane = other.wall.plane
        depth = plane.offset - feet.mean(axis=0) @ plane.normal[:2]
        if COINCIDENT_M[1] < depth < THICKEST_INNER_M:
            along = feet[[0, -1]] @ plane.axes[0, :2]
            near = (other.along > along.min() - FAR_FACE_REACH_M) & (other.along < along.max() + FAR_FACE_REACH_M)
            found.append((other.trust[near].sum() * STEP_M, plane))
    length, best = max(found, key=lambda f: f[0], default=(0.0, None))
    return best if length > MIN_LENGTH_M / 2 else None


def _opposed(line: WallLine, others: list[WallLine], nearest: float, furthest: float) -> Mask:
    """Where one of the others lies at such a depth behind."""
    feet, opposed = line.at(line.along), np.zeros(len(line.along), bool)
    for other in others:
        plane = other.wall.plane
        depth = plane.offset - feet @ plane.normal[:2]
        trust = np.interp(feet @ plane.axes[0, :2], other.along, other.trust, left=0, right=0)
        opposed |= (depth > nearest) & (depth < furthest) & (trust > MIN_TRUST)
    return opposed
