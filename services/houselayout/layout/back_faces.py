"""Gives a wall that was seen from one side only a second face, so that it can still part two rooms."""

from dataclasses import replace

import numpy as np

from houselayout.geometry.arrays import Floats, Mask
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
    kept: list[WallLine] = []
    for line in sorted(lines, key=lambda line: -line.wall.seen.area):
        kept.append(replace(line, trust=line.trust * ~_opposed(line, kept, *COINCIDENT_M)))
    backs = []
    for line in kept:
        lone = (line.trust > MIN_TRUST) & ~_opposed(line, kept, COINCIDENT_M[1], THICKNESS_M[1])
        for start, end in runs(lone):
            feet = line.at(line.along[start:end])[::-1]
            plane = _far_face(line, feet, kept)
            if plane is None and lone.sum() * STEP_M > MIN_LENGTH_M:
                thickness = ASSUMED_THICKNESS_M[bool((line.heights[lone] > SURE_M[1]).sum() * STEP_M > SURE_M[0])]
                plane = Plane(-line.wall.plane.normal, thickness - line.wall.plane.offset)
            if plane is not None:
                wall, trust = replace(line.wall, plane=plane), np.full(len(feet), BACK_TRUST)
                backs.append(replace(line, wall=wall, along=feet @ plane.axes[0, :2], trust=trust, assumed=True))
    return kept + backs


def _far_face(line: WallLine, feet: Floats, others: list[WallLine]) -> Plane | None:
    """The wall's other face, where that was seen further along."""
    found = []
    for other in others:
        plane = other.wall.plane
        depth = plane.offset - feet.mean(axis=0) @ plane.normal[:2]
        if plane.normal @ line.wall.plane.normal < OPPOSITE_COSINE and COINCIDENT_M[1] < depth < THICKEST_INNER_M:
            along = feet[[0, -1]] @ plane.axes[0, :2]
            near = (other.along > along.min() - FAR_FACE_REACH_M) & (other.along < along.max() + FAR_FACE_REACH_M)
            found.append((other.trust[near].sum() * STEP_M, plane))
    length, best = max(found, key=lambda f: f[0], default=(0.0, None))
    return best if length > MIN_LENGTH_M / 2 else None


def _opposed(line: WallLine, others: list[WallLine], nearest: float, furthest: float) -> Mask:
    """Where another wall faces the other way, at such a depth behind."""
    feet, opposed = line.at(line.along), np.zeros(len(line.along), bool)
    for other in others:
        plane = other.wall.plane
        if plane.normal @ line.wall.plane.normal < OPPOSITE_COSINE:
            depth = plane.offset - feet @ plane.normal[:2]
            trust = np.interp(feet @ plane.axes[0, :2], other.along, other.trust, left=0, right=0)
            opposed |= (depth > nearest) & (depth < furthest) & (trust > MIN_TRUST)
    return opposed
