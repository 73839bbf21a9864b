"""The rectangles in a wall map that are holes in the wall, and not the shadows of furniture."""

from dataclasses import dataclass

import numpy as np
import shapely

from houselayout.geometry.arrays import Floats, Mask
from houselayout.geometry.raster import components, runs
from houselayout.layout.extrusion import Face
from houselayout.layout.wall_maps import WallMap

MIN_SIDE_M = 0.3
THINNEST_M = 0.16
EVIDENCE_GAP_M = 0.12
MAX_GROWTH_M = 0.35  # from the evidence to the wall's edge, past a frame or a shadow
SOLID_SHARE = 0.5
MAX_SOLID_SHARE = 0.3
LINING_M = 0.07
LINING_COSINE = 0.8
LINED_POINTS = 30
RIM_M = 0.08
LINED_M = 0.03  # m2 of lining for each metre of width and height
BARE_HOLE_M = 0.5  # the least side of a hole that only its shape speaks for
BARE_RIM_SHARE = 0.85

Box = tuple[int, int, int, int]  # first and end column, first and end row


@dataclass(frozen=True, eq=False)
class Hole:
    face: Face
    left: float
    right: float
    bottom: float
    top: float
    passed: float = 0.0  # the share that sightlines went right through
    filled: float = 0.0  # the share that a leaf, a blind or a niche's back fills
    rim: float = 0.0  # the share of its sides and head along which there is wall or lining
    lined: bool = False
    depth: float = 0.0  # how far back its lining was seen, m

    @property
    def shape(self) -> shapely.Polygon:
        return shapely.box(self.left, self.bottom, self.right, self.top)


def find_holes(wall: WallMap, sharp: bool, viewpoints_known: bool) -> list[Hole]:
    """`sharp` scans miss no plain wall, so in them a clean, empty rectangle is glass."""
    raster = wall.raster
    evidence = (wall.passed | raster.mark(wall.recess[:, :2])) & ~wall.solid
    linings = raster.mark(wall.recess[wall.recess_normals.any(axis=1), :2])
    count, regions = components(raster.open(~wall.solid & wall.within, THINNEST_M / 2 - raster.cell / 2))
    boxes: list[Box] = []
    for region in (regions == k for k in range(1, count + 1)):
        own = evidence & raster.grow(region, raster.cell)
        lining = linings & raster.grow(region, 2 * raster.cell)
        if not viewpoints_known and lining.sum() > LINED_POINTS and _is_window_sized(wall, _bounds(lining)):
            # Inferred sightlines also pass through holes in the scan, so they count only within the lining.
            a, b, _, _ = _bounds(lining)
            own[:a], own[b:] = False, False
            own[a:b] |= lining[a:b] & ~wall.solid[a:b]
        if own.sum() * raster.cell**2 > MIN_SIDE_M**2 / 8:
            boxes += [_grown(wall, box) for box in _boxes(wall, own, _bounds(own))]
        elif sharp and _is_clean_rectangle(wall, region):
            boxes.append(_bounds(region))
    return [_measure(wall, box) for box in dict.fromkeys(boxes) if _is_hole(wall, box)]


def _bounds(mask: Mask) -> Box:
    columns, rows = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return int(columns[0]), int(columns[-1]) + 1, int(rows[0]), int(rows[-1]) + 1


def _boxes(wall: WallMap, evidence: Mask, box: Box) -> list[Box]:
    """Splits the evidence wherever a strip of wall runs across it, as between two windows that one shadow joins."""
    a, b, c, d = box
    for axis in (0, 1):
        solid, seen = (mask[a:b, c:d].mean(axis=1 - axis) for mask in (wall.solid, evidence))
        parts = runs(~((solid > SOLID_SHARE) | ((solid > 0.2) & (solid > 10 * seen))))
        if parts != [(0, len(solid))]:
            found = []
            for start, end in parts:
                window = np.s_[a + start : a + end, c:d] if axis == 0 else np.s_[a:b, c + start : c + end]
                part = np.zeros_like(evidence)
                part[window] = evidence[window]
                found += _boxes(wall, part, _bounds(part)) if part.sum() > 5 else []
            return found
    return [box]


def _grown(wall: WallMap, box: Box) -> Box:
    """Each side moved out to where the wall, or the face, ends, if that is near."""
    stop, limit = wall.solid | ~wall.within, round(MAX_GROWTH_M / wall.raster.cell)
    a, b, c, d = box

    def steps(shares: Floats) -> int:
        reached = np.flatnonzero(shares[: limit + 1] > SOLID_SHARE / 2)
        return int(reached[0]) if len(reached) else 0

    across, up = stop[:, c:d].mean(axis=1), stop[a:b].mean(axis=0)
    return a - steps(across[:a][::-1]), b + steps(across[b:]), c - steps(up[:c][::-1]), d + steps(up[d:])


def _is_window_sized(wall: WallMap, box: Box) -> bool:
    a, b, c, d = box
    return min(b - a, d - c) * wall.raster.cell > MIN_SIDE_M


def _is_hole(wall: WallMap, box: Box) -> bool:
    a, b, c, d = box
    return bool(_is_window_sized(wall, box) and wall.solid[a:b, c:d].mean() < MAX_SOLID_SHARE)


def _is_clean_rectangle(wall: WallMap, region: Mask) -> bool:
    a, b, c, d = _bounds(region)
    rim = wall.raster.grow(region, 2 * wall.raster.cell) & ~region
    return bool(
        min(b - a, d - c) * wall.raster.cell > BARE_HOLE_M
        and region[a:b, c:d].mean() > BARE_RIM_SHARE
        and wall.solid[rim].mean() > BARE_RIM_SHARE
        and wall.hidden[region].mean() < MAX_SOLID_SHARE
    )


def _measure(wall: WallMap, box: Box) -> Hole:
    raster, (a, b, c, d) = wall.raster, box
    low, high = raster.origin + raster.cell * np.array([[a, c], [b, d]])
    inside = ((wall.recess[:, :2] > low - LINING_M) & (wall.recess[:, :2] < high + LINING_M)).all(axis=1)
    points, normals = wall.recess[inside], wall.recess_normals[inside]
    flat = points[normals.any(axis=1), :2]
    for axis in (0, 1):
        # A curtain's shadow widens the hole, but not its lining.
        if len(flat) > LINED_POINTS:
            first, last = np.quantile(flat[:, axis], [0.005, 0.995])
            for side, edge, sign in ((low, first, 1), (high, last, -1)):
                at_edge = (sign * normals[:, axis] > LINING_COSINE) & (np.abs(points[:, axis] - edge) < LINING_M)
                if at_edge.sum() > LINED_POINTS / 2 and last - first > MIN_SIDE_M:
                    side[axis] = edge
        # A lining gives its side to millimetres, where the map gives it to a cell.
        for side, sign in ((low, 1), (high, -1)):
            lining = (sign * normals[:, axis] > LINING_COSINE) & (np.abs(points[:, axis] - side[axis]) < LINING_M)
            if lining.sum() > 10:
                side[axis] = np.median(points[lining, axis])
    left, bottom, right, top = wall.face.shape.bounds
    sill = (normals[:, 1] > LINING_COSINE) & (np.abs(points[:, 1] - low[1]) < LINING_M)
    below = wall.solid[a:b, :c].mean(axis=0) > SOLID_SHARE / 2
    hidden_depth = (c - (np.flatnonzero(below)[-1] + 1 if below.any() else 0)) * raster.cell
    if sill.sum() < 10 and hidden_depth > MAX_GROWTH_M and wall.hidden[a:b, max(c - 5, 0) : c].mean() > SOLID_SHARE:
        # The sill is somewhere behind the furniture.
        low[1] -= (low[1] - max(low[1] - hidden_depth, bottom)) / 2
    back = raster.close(raster.mark(points[normals[:, 2] > LINING_COSINE, :2]), raster.cell)
    edged = raster.grow(wall.solid | raster.mark(flat), RIM_M)
    rim = np.concatenate([edged[a, c:d], edged[b - 1, c:d], edged[a:b, d - 1]])
    lining_depths = points[np.abs(normals[:, :2]).max(axis=1, initial=0) > LINING_COSINE, 2]
    return Hole(
        face=wall.face,
        left=max(float(low[0]), left),
        right=min(float(high[0]), right),
        bottom=max(float(low[1]), bottom),
        top=min(float(high[1]), top),
        passed=float((raster.close(wall.passed, EVIDENCE_GAP_M) & ~back)[a:b, c:d].mean()),
        filled=float(back[a:b, c:d].mean()),
        rim=float(rim.mean()),
        lined=len(flat) * raster.cell**2 > LINED_M * (high - low).sum(),
        depth=float(np.quantile(lining_depths, 0.98)) if len(lining_depths) > 10 else 0.0,
    )
