"""Corrects wall lines by what is around them: beams and fitted units are no walls, and a doorway is one."""

from dataclasses import replace

import numpy as np

from houselayout.geometry.arrays import Mask
from houselayout.geometry.raster import runs
from houselayout.layout.site import Site
from houselayout.layout.wall_lines import DOORWAY_M, FAINT_TRUST, STEP_M, WAIST_M, WallLine, barriers

WIDEST_DOOR_M = 2.3
HIGHEST_LINTEL_M = 2.35
BEHIND_M = (0.45, 0.7, 1.2)
HELD_COLUMNS = 5
MIN_SPAN_M = 0.25
IN_FRONT_M = (0.15, 0.5, 0.85, 1.2)
SQUEEZE_M = 0.7  # a gap this narrow is open only if floor is seen to run through it
LINTEL_M = 0.36  # a wide door has more wall than this over it
BAY_M = (0.25, 0.9)
NEXT_WALL_M = (0.25, 1.2)  # a beam hides the ceiling between itself and a wall this near
DOORWAY_TRUST = 0.6
OVER_DOOR_M = (2.15, 2.55)
ANCHOR_M = 0.6
UNIT_DEPTH_M = (0.3, 0.9)
OVER_UNITS_M = (1.7, 2.1)
UNIT_LENGTH_M = 1.2
UNIT_END_COLUMNS = 12
WORKTOP_M = (0.95, 1.45)


def in_context(site: Site, lines: list[WallLine], indoors: Mask, floored: Mask, open_air: Mask) -> list[WallLine]:
    """`indoors` is where a room is known to be, and `open_air` where no wall can run: under a ceiling, over a stair."""
    standing = site.raster.grow(barriers(site, lines), STEP_M)
    lines = [_without_units(site, _without_beams(site, line, standing, indoors, floored)) for line in lines]
    # Twice, since in a corner that was not seen each wall must reach the other.
    for _ in range(2):
        standing = site.raster.grow(barriers(site, lines), STEP_M)
        lines = [_bridge_doorways(site, line, standing, open_air, floored) for line in lines]
    return lines


def facing_a_room(site: Site, line: WallLine, inside: Mask) -> WallLine:
    """A wall with no floor, ceiling or air anywhere in front of it is a reflection, or stands in the garden."""
    faced = np.logical_or.reduce([site.raster.read(inside, line.at(line.along, out)) for out in IN_FRONT_M])
    return replace(line, trust=line.trust * (np.convolve(faced, np.ones(2 * UNIT_END_COLUMNS + 1), "same") > 0))


def _without_beams(site: Site, line: WallLine, standing: Mask, indoors: Mask, floored: Mask) -> WallLine:
    """Of what hangs from the ceiling with air below and room behind, only the lintel of a door is wall."""
    if not line.beam.any():
        return line
    raster, beam = site.raster, np.zeros_like(line.beam)
    room_behind = np.logical_or.reduce([raster.read(indoors, line.at(line.along, -depth)) for depth in BEHIND_M])
    wall_behind = [raster.read(standing, line.at(line.along, -depth)) for depth in np.arange(*NEXT_WALL_M, STEP_M)]
    floor_under = raster.read(floored, line.at(line.along, -STEP_M))
    high = line.undersides > HIGHEST_LINTEL_M
    room_behind |= floor_under & np.logical_or.reduce(wall_behind)
    held = ((line.trust > FAINT_TRUST) & ~line.beam) | raster.read(standing, line.at(line.along, NEXT_WALL_M[0]))
    # A wardrobe may hide the rest of a wall, so the air or the floor below must be seen.
    passed = floor_under | _crossed(site, line, (WAIST_M[0], OVER_DOOR_M[0]), (0, np.inf))
    passed = np.convolve(passed, np.ones(5), "same") > 1
    for a, b in runs(line.beam):
        widest = max((end - start for start, end in runs(passed[a:b])), default=0) * STEP_M
        if widest > MIN_SPAN_M and room_behind[a:b].mean() > 0.5:
            spans = held[max(a - HELD_COLUMNS, 0) : a + 1].any() and held[b - 1 : b + HELD_COLUMNS].any()
            shallow = widest > DOORWAY_M and np.median(line.heights[a:b][passed[a:b]]) < LINTEL_M
            beam[a:b] = shallow or widest > WIDEST_DOOR_M or high[a:b][passed[a:b]].mean() > 0.5 or not spans
    return replace(line, trust=line.trust * ~beam, beam=beam)


def _without_units(site: Site, line: WallLine) -> WallLine:
    """The fronts of fitted units may reach the ceiling, but over the worktop one sees a long, low niche in them."""
    if line.trust.sum() * STEP_M < UNIT_LENGTH_M:
        return line
    niche, high = (_crossed(site, line, band, UNIT_DEPTH_M) for band in (WORKTOP_M, OVER_UNITS_M))
    through = _crossed(site, line, WORKTOP_M, (UNIT_DEPTH_M[1] + 0.5, np.inf))
    trust = line.trust.copy()
    for a, b in runs(np.convolve(niche, np.ones(5), "same") > 0):
        if (b - a) * STEP_M > UNIT_LENGTH_M and (high | through)[a:b].mean() < 0.25:
            trust[max(a - UNIT_END_COLUMNS, 0) : b + UNIT_END_COLUMNS] = 0
    return replace(line, trust=trust)


def _crossed(site: Site, line: WallLine, heights: tuple[float, float], depths: tuple[float, float]) -> Mask:
    """The columns that sightlines enter between two heights above the floor, to end at such a depth behind."""
    start = line.along[0] - STEP_M / 2
    low, high = np.array([[start, line.base + heights[0]], [line.along[-1], line.base + heights[1]]])
    found = site.skeleton.air.crossings(line.wall.plane, low, high, site.margin)
    depth = -line.wall.plane.distance(site.skeleton.sightlines.ends[found.segments])
    columns = ((found.flat[(depth > depths[0]) & (depth < depths[1]), 0] - start) / STEP_M).astype(int)
    return np.bincount(columns, minlength=len(line.along)) > 0


def _is_open_overhead(site: Site, line: WallLine, first: int, end: int) -> bool:
    """Sightlines pass where a door's lintel would be."""
    crossed = _crossed(site, line, OVER_DOOR_M, (-np.inf, np.inf))[first:end]
    return bool(np.logical_or.reduceat(crossed, np.arange(0, end - first, 3)).mean() > 0.3)


def _is_bay(site: Site, line: WallLine, first: int, end: int) -> bool:
    """Between two piers one sees a wall close behind; through a doorway one sees far."""
    near, far = (_crossed(site, line, WAIST_M, depths)[first:end].mean() for depths in (BAY_M, (BAY_M[1], np.inf)))
    return bool(near > 0.5 and far < near / 2)


def _bridge_doorways(site: Site, line: WallLine, standing: Mask, open_air: Mask, floored: Mask) -> WallLine:
    """Carries a wall over a door's width to the next wall, unless the gap was seen to be open up to the ceiling."""
    own = line.trust > FAINT_TRUST
    walled = own | site.raster.read(standing, line.at(line.along, 2 * STEP_M))
    walled |= site.raster.read(standing, line.at(line.along)) & (np.convolve(own, np.ones(7), "same") == 0)
    spanned = np.logical_and(*(site.raster.read(open_air, line.at(line.along, side)) for side in (STEP_M, -STEP_M)))
    trust, anchor = line.trust.copy(), round(ANCHOR_M / STEP_M)
    for a, b in runs(~walled):
        bounded = a > 0 and b < len(own) and (b - a) * STEP_M < DOORWAY_M and not line.beam[a:b].any()
        anchored = max(own[max(a - anchor, 0) : a].sum(), own[b : b + anchor].sum()) >= 0.75 * anchor
        shut = (b - a) * STEP_M < SQUEEZE_M and not site.raster.read(floored, line.at(line.along[a:b], -STEP_M)).any()
        if bounded and anchored and (shut or spanned[a:b].mean() < 0.3):
            seen_open = site.skeleton.viewpoints_known and (
                _is_open_overhead(site, line, a, b) or _is_bay(site, line, a, b)
            )
            trust[a:b] = np.maximum(trust[a:b], DOORWAY_TRUST * (not seen_open))
    return replace(line, trust=trust)
