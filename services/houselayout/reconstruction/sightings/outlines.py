"""Doors and windows in a wall's elevation, by their edges. Depth misses both flush doors and bright glass."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations

import cv2
import numpy as np
from scipy.ndimage import maximum_filter1d

from houselayout.geometry.arrays import Floats, Ints, Mask
from houselayout.geometry.threads import in_threads
from houselayout.reconstruction.poses.posed import Shot
from houselayout.reconstruction.samples import Samples
from houselayout.reconstruction.sightings.elevations import CELL_M, Elevation, elevation_of, find_walls
from houselayout.reconstruction.stereo.agreement import DepthMap
from houselayout.reconstruction.stereo.eyes import undistorted

PICTURE_SIDE_PX = 640
CACHED_PICTURES = 300
MIN_STEP = 7.0  # in colour, from 0 to 255, across an edge
DOOR_WIDTH_M = (0.58, 1.3)
DOOR_HEIGHT_M = (1.8, 2.4)  # wide enough for a rough scale
JAMB_M = (0.1, 1.7, 0.5)  # its foot and its top, and the top of its lowest part
ARCHITRAVE_M = 0.14
RUN_ON_M = 0.3
BUSY_STEP = 30.0
MAX_BUSY_SHARE = 0.3
MIN_EDGE_SHARE = 0.75
MIN_SEEN_SHARE = 0.6
GLARE = 225.0
GLARE_RATIO = 1.35  # to the wall around it
GLAZING_BAR_M = 0.24
MIN_WINDOW_M = 0.45
MIN_SILL_M = 0.35
MIN_GLASS_SHARE = 0.5
FRAME_M = 0.25
MIN_LIGHT_RATIO = 1.0  # to the wall; a darker patch is a niche, or a gap between cupboards

Box = tuple[int, int, int, int]  # left, right, bottom and top, in cells


def find_outlines(
    samples: Samples, up: Floats, shots: Sequence[Shot], maps: Sequence[DepthMap], metres_per_unit: float
) -> Floats:
    """(f, 4, 3) bottom left, bottom right, top right, top left. There is one shot for each map."""
    centres = np.array([shot.camera.pose[:3, 3] for shot in shots])
    picture = lru_cache(CACHED_PICTURES)(lambda row: undistorted(shots[row], PICTURE_SIDE_PX))
    outlines = []
    for elevation in in_threads(
        lambda wall: elevation_of(wall, maps, centres, picture, metres_per_unit),
        find_walls(samples, up, metres_per_unit),
    ):
        for left, right, bottom, top in (*doors_in(elevation), *windows_in(elevation)):
            outlines.append(
                elevation.wall.at(np.array([bottom, bottom, top, top]), np.array([left, right, right, left]))
            )
    return np.reshape(outlines, (-1, 4, 3))


def doors_in(elevation: Elevation) -> list[Box]:
    """Two jambs that rise from the floor and end at a head."""
    upright, level = _steps(elevation)
    whole, feet = (_edge_share(upright[_cells(JAMB_M[0]) : _cells(top)], 0) for top in JAMB_M[1:])
    jambs = whole * (maximum_filter1d(feet, 3) > MIN_EDGE_SHARE)
    heights = np.arange(_cells(DOOR_HEIGHT_M[0]), _cells(DOOR_HEIGHT_M[1]))
    found = []
    for left, right in combinations(_peaks(jambs).tolist(), 2):
        if DOOR_WIDTH_M[0] < (right - left) * CELL_M < DOOR_WIDTH_M[1]:
            heads = _edge_share(level[heights, left + 2 : right - 2], 1)
            boxes = ((heads[row], (left, right, 0, int(heights[row]))) for row in _peaks(heads))
            found += [(jambs[left] + jambs[right] + head, box) for head, box in boxes if _is_door(box, upright, level)]
    doors: list[Box] = []
    for _, box in sorted(found, reverse=True):
        if all(min(box[1], other[1]) < max(box[0], other[0]) - 2 for other in doors):
            doors.append(box)
    return doors


def _is_door(box: Box, upright: Floats, level: Floats) -> bool:
    """Its edges stop at its corners, unlike those of panelling or of a row of wardrobes; and it is no bookcase."""
    left, right, _, top = box
    gap, reach = _cells(ARCHITRAVE_M), _cells(RUN_ON_M)
    below, above = (
        _edge_share(upright[rows][:, [left, right]], 0).min()
        for rows in np.s_[top - reach : top, top + gap : top + gap + reach]
    )
    beside = (
        level[top : top + 1, max(start, 0) : max(start + reach, 1)] for start in (left - gap - reach, right + gap)
    )
    runs_on = above > MIN_EDGE_SHARE / 2 or all(
        part.size and _edge_share(part, 1)[0] > MIN_EDGE_SHARE for part in beside
    )
    leaf = np.s_[gap : top - gap, left + gap : right - gap]
    busy = (np.linalg.norm(np.nan_to_num([upright[leaf], level[leaf]]), axis=3) > BUSY_STEP).any(0).mean()
    return bool(below > MIN_EDGE_SHARE / 2 and not runs_on and busy < MAX_BUSY_SHARE)


def windows_in(elevation: Elevation) -> Iterator[Box]:
    """Patches that glare or that stereo saw through, out to the straight edges of their frames."""
    if not elevation.seen.any():
        return
    light = elevation.colours.max(2)
    glare = light > max(GLARE, GLARE_RATIO * float(np.median(light[elevation.seen])))
    glass = _morphed(_morphed(elevation.behind | glare, cv2.MORPH_OPEN, 0.06), cv2.MORPH_CLOSE, GLAZING_BAR_M)
    glass = _morphed(glass, cv2.MORPH_OPEN, MIN_WINDOW_M / 2)
    upright, level = _steps(elevation)
    for left, bottom, width, height, area in cv2.connectedComponentsWithStats(glass.view(np.uint8))[2][1:].tolist():
        rows, columns = slice(bottom, bottom + height), slice(left, left + width)
        if (
            min(width, height) < _cells(MIN_WINDOW_M)
            or bottom < _cells(MIN_SILL_M)
            or area < MIN_GLASS_SHARE * width * height
        ):
            continue
        sides, ends = _edge_share(upright[rows], 0), _edge_share(level[:, columns], 1)
        starts = (left, columns.stop, bottom, rows.stop)
        edges = [_frame_edge(*each) for each in zip((sides, sides, ends, ends), starts, (-1, 1, -1, 1), strict=True)]
        if (
            edges.count(None) <= 1
            and np.median(light[rows, columns]) > np.median(light[elevation.seen]) * MIN_LIGHT_RATIO
        ):
            left, right, bottom, top = (
                start if edge is None else edge for edge, start in zip(edges, starts, strict=True)
            )
            yield left, right, bottom, top


def _steps(elevation: Elevation) -> tuple[Floats, Floats]:
    """The change of colour across upright and across level edges; NaN where the wall was not seen."""
    colours = np.where(elevation.seen[..., None], elevation.colours, np.nan)
    return 2 * np.gradient(colours, axis=1), 2 * np.gradient(colours, axis=0)


def _edge_share(steps: Floats, axis: int) -> Floats:
    """For each line along the axis, the share of it that is one edge. The joints in brickwork change their sign."""
    seen = np.isfinite(steps[..., 0])
    steps = np.nan_to_num(steps)
    usual = steps.sum(axis, keepdims=True)
    strength = (steps * usual).sum(2) / (np.linalg.norm(usual, axis=2) + 1e-6)
    share = (strength > MIN_STEP).sum(axis) / np.maximum(seen.sum(axis), 1)
    return np.asarray((share + strength.mean(axis) / 1000) * (seen.mean(axis) > MIN_SEEN_SHARE))


def _peaks(shares: Floats) -> Ints:
    padded = np.pad(shares, 1)
    return np.flatnonzero((shares > MIN_EDGE_SHARE) & (shares >= padded[:-2]) & (shares > padded[2:]))


def _frame_edge(shares: Floats, start: int, outward: int) -> int | None:
    """The outermost edge within a frame's width."""
    edges = [int(edge) for edge in _peaks(shares) if -5 <= (edge - start) * outward <= _cells(FRAME_M)]
    return max(edges, key=lambda edge: edge * outward, default=None)


def _morphed(mask: Mask, operation: int, size_m: float) -> Mask:
    return np.asarray(
        cv2.morphologyEx(mask.view(np.uint8), operation, np.ones((_cells(size_m) | 1,) * 2, np.uint8)) > 0
    )


def _cells(metres: float) -> int:
    return round(metres / CELL_M)
