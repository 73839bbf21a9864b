"""A storey's plan: cut it into cells along its walls, and choose the inside ones by a graph cut."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from houselayout.geometry.arrays import Floats, Mask
from houselayout.geometry.cells import Cells
from houselayout.geometry.cuts import minimum_cut
from houselayout.geometry.regions import Region, edges, pieces, union, without_gaps, without_slivers
from houselayout.geometry.spans import Span
from houselayout.layout.back_faces import with_back_faces
from houselayout.layout.evidence import inside_evidence
from houselayout.layout.site import Site
from houselayout.layout.storeys import SAME_HEIGHT_M, Storey
from houselayout.layout.wall_context import facing_a_room, in_context
from houselayout.layout.wall_lines import STEP_M, WallLine, barriers, find_wall_lines
from houselayout.model.skeleton import Label

# The cut's costs are in m2 of evidence, so a cost for each metre of border is in metres.
UNSEEN_AREA_COST = 0.15
SEEN_SAVING = 0.95
IN_LINE_SAVING = 0.4  # an unseen wall is likelier where it continues a seen one
CRACK_M = 0.25  # a narrower passage is where two walls just fail to meet
THINNEST_STUB_M = 0.07  # a thinner wall with one room on both sides is a railing, a curtain or a door leaf
UNSEEN_WALL_COST_M = 0.4
IN_FRONT_GAIN_M = 0.5
BEHIND_COST_M = 0.3
LINE_REACH_M = 2.5  # how far a wall's line runs on past its ends
WALL_END_M = 0.6
ON_LINE_M = 2e-4
MIN_HEADROOM_M = 0.5
ROOFED_SHARE = 0.5


@dataclass(frozen=True)
class FloorPlan:
    spaces: list[shapely.Polygon]
    lines: list[WallLine]
    walls: Mask
    ceiling: Floats  # its height at each raster cell, or nan
    looked_up: bool  # whether the scan has most of the ceilings

    @cached_property
    def roofed(self) -> Mask:
        return np.isfinite(self.ceiling)

    @cached_property
    def beams(self) -> shapely.STRtree:
        """Points under all that only hangs from the ceiling."""
        feet = [line.at(line.along[line.beam]) for line in self.lines]
        return shapely.STRtree(shapely.points(np.concatenate([np.zeros((0, 2)), *feet])))

    def seen_length(self, edge: Span) -> float:
        through = np.flatnonzero(np.abs(self._planes @ (*edge.start, -1)) < ON_LINE_M)
        return float(_trusted_lengths(np.array([[edge.start, edge.end]]), [self.lines[k] for k in through])[0, 1])

    @cached_property
    def _planes(self) -> Floats:
        return np.reshape([(*line.wall.plane.normal[:2], line.wall.plane.offset) for line in self.lines], (-1, 3))


def find_floor_plan(site: Site, storey: Storey, rising: Region, treads: Region) -> FloorPlan:
    """`rising` is where the air of the storey below comes up through this one's floor."""
    raster, ceiling = site.raster, _ceiling_heights(site, storey)
    roofed, known = np.isfinite(ceiling), raster.fill(without_gaps(union([rising, treads]), CRACK_M))
    looked_up = bool((roofed & storey.floored).sum() > ROOFED_SHARE * storey.floored.sum())
    indoors = raster.close(roofed | known if looked_up else storey.floored, CRACK_M)
    floor_points, ceiling_points = (_points_in_plan(site, storey, label) for label in (Label.FLOOR, Label.CEILING))
    open_air = ceiling_points | raster.fill(without_gaps(treads, CRACK_M / 2))
    lines = in_context(site, find_wall_lines(site, storey, ceiling), indoors, floor_points, open_air)
    walls = barriers(site, lines)
    inside = known | inside_evidence(site, storey, ceiling, walls, known if looked_up else None)

    lines = [facing_a_room(site, line, inside) for line in lines]
    spaces = _cut(site, inside, with_back_faces(lines), [np.array([e.start, e.end]) for e in edges(rising)])
    spaces = [part for space in spaces for part in pieces(without_slivers(space, CRACK_M))]
    spaces = [pieces(without_gaps(space, THINNEST_STUB_M))[0] for space in spaces]
    return FloorPlan(spaces, lines, walls, ceiling, looked_up)


def _cut(site: Site, inside: Mask, lines: list[WallLine], other_cuts: list[Floats]) -> list[shapely.Polygon]:
    raster = site.raster
    costs = np.stack([inside.ravel(), UNSEEN_AREA_COST * ~inside.ravel()], axis=1)
    cuts = [cut for line in lines for cut in _cuts(line)] + other_cuts
    cells = Cells.fitted(shapely.box(*raster.origin, *raster.end), cuts, raster, costs, site.turn)
    surely, maybe, in_line = _trusted_lengths(cells.edges, lines).T
    shared, lengths = cells.right >= 0, cells.lengths
    gain = cells.integrate(costs, raster) @ np.array([1.0, -1.0])
    np.add.at(gain, cells.left, IN_FRONT_GAIN_M * surely - UNSEEN_WALL_COST_M * lengths * ~shared)
    np.add.at(gain, cells.right[shared], -BEHIND_COST_M * surely[shared])
    border = (
        UNSEEN_WALL_COST_M * np.maximum(lengths - SEEN_SAVING * maybe, 0) * (1 - IN_LINE_SAVING * in_line / lengths)
    )
    return cells.join(np.flatnonzero(minimum_cut(gain, cells.left[shared], cells.right[shared], border[shared])))


def _trusted_lengths(borders: Floats, lines: list[WallLine]) -> Floats:
    """How much of each edge (e, 2, 2) is a wall that faces the edge's left."""
    trusted, starts = np.zeros((len(borders), 3)), borders[:, 0].T.copy()
    for line in lines:
        plane = line.wall.plane
        on = np.flatnonzero(np.abs(plane.normal[:2] @ starts - plane.offset) < ON_LINE_M)
        on = on[np.abs(borders[on, 1] @ plane.normal[:2] - plane.offset) < ON_LINE_M]
        if not len(on):
            continue
        start, end = (borders[on] @ plane.axes[0, :2]).T
        trusted[on] = np.maximum(trusted[on], line.trusted_lengths(start, end) * (end < start)[:, None])
    return trusted


def _cuts(line: WallLine) -> list[Floats]:
    """The wall's line, and a short one across each end, where a free-standing wall stops."""
    stretches = line.stretches(line.trust > 0)
    if not stretches:
        return []
    if line.assumed:
        return [line.at(np.array([start - WALL_END_M, end + WALL_END_M])) for start, end in stretches]
    reach = min(LINE_REACH_M, 0.5 + 2 * line.trust.sum() * STEP_M)
    cuts = [line.at(np.array([stretches[0][0] - reach, stretches[-1][1] + reach]))]
    for start, end in stretches:
        if end - start > WALL_END_M / 3:
            at = np.array([start, end])
            cuts += list(np.stack([line.at(at, 0.01), line.at(at, -WALL_END_M)], axis=1))
    return cuts


def _points_in_plan(site: Site, storey: Storey, label: Label) -> Mask:
    """Unlike the polygons, the points do not close over a thin wall."""
    points = site.skeleton.labelled(label)
    pixels, z = site.raster.index(points[:, :2])[0], points[:, 2] + SAME_HEIGHT_M
    own = (z > storey.base.take(pixels)) & (z < storey.top.take(pixels))
    return site.raster.mark(points[own, :2])


def _ceiling_heights(site: Site, storey: Storey) -> Floats:
    heights = np.full(site.raster.shape, np.nan)
    for ceiling in site.prototype.of("ceiling"):
        pixels, z = site.covered[ceiling]
        headroom = 0.0 if ceiling.plane.normal[2] > -1 else MIN_HEADROOM_M
        own = (z > storey.base.flat[pixels] + headroom) & (z < storey.top.flat[pixels])
        heights.flat[pixels[own]] = np.fmin(heights.flat[pixels[own]], z[own])
    return heights
