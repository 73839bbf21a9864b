"""A storey's plan: cut it into cells along its walls, and choose the inside ones by a graph cut."""

from dataclasses import dataclass

import numpy as np
import shapely

from houselayout.geometry.arrays import Floats, Mask
from houselayout.geometry.cells import Cells
from houselayout.geometry.cuts import minimum_cut
from houselayout.geometry.raster import components
from houselayout.geometry.regions import Region, edges, pieces, union, without_gaps, without_slivers
from houselayout.geometry.spans import Span
from houselayout.layout.back_faces import with_back_faces
from houselayout.layout.site import Site
from houselayout.layout.storeys import Storey
from houselayout.layout.wall_lines import STEP_M, WallLine, barriers, find_wall_lines
from houselayout.model.skeleton import Label

# The cut's costs are in m2 of evidence, so a cost for each metre of border is in metres.
UNSEEN_AREA_COST = 0.15
IN_LINE_SAVING = 0.4  # an unseen wall is likelier where it continues a seen one
SEEN_SHARE = 0.1
BEYOND_SEEN_M = 0.4  # in a scan that has its floors and ceilings, air with neither is outdoors
CRACK_M = 0.25  # a narrower passage is where two walls just fail to meet
THINNEST_STUB_M = 0.07  # a thinner wall with one room on both sides is a railing, a curtain or a door leaf
UNSEEN_WALL_COST_M = 0.4
IN_FRONT_GAIN_M = 0.5
BEHIND_COST_M = 0.3
LINE_REACH_M = 2.5  # how far a wall's line runs on past its ends
WALL_END_M = 0.6
ON_LINE_M = 2e-4
SIGHTLINES = 40_000
MIN_HEADROOM_M = 0.5
ROOFED_SHARE = 0.5


@dataclass(frozen=True)
class FloorPlan:
    spaces: list[shapely.Polygon]
    lines: list[WallLine]
    walls: Mask
    roofed: Mask
    looked_up: bool  # whether the scan has most of the ceilings

    def seen_length(self, edge: Span) -> float:
        return float(_trusted_lengths(np.array([[edge.start, edge.end]]), self.lines)[0, 1])


def find_floor_plan(site: Site, storey: Storey, rising: Region, treads: Region) -> FloorPlan:
    """`rising` is where the air of the storey below comes up through this one's floor."""
    raster = site.raster
    floored = np.logical_or.reduce([floor.plan for floor in storey.floors])
    ceiling = _ceiling_heights(site, storey)
    roofed, void = np.isfinite(ceiling), raster.fill(union([rising, treads]))
    looked_up = bool((roofed & floored).sum() > ROOFED_SHARE * floored.sum())
    lines = find_wall_lines(
        site,
        storey,
        ceiling,
        raster.fill(without_gaps(treads, CRACK_M / 2)),
        raster.close(roofed | void if looked_up else floored, 0.2),
    )
    walls = barriers(site, lines)
    seen = storey.seen | roofed
    # Floor under objects, and air, count only on the near side of a wall: past a window lies the garden.
    reached = components((seen | floored | _seen_air(site, storey, walls)) & ~raster.grow(walls, raster.cell))[1]
    backed = np.bincount(reached.ravel(), seen.ravel()) > SEEN_SHARE * np.bincount(reached.ravel())
    inside = seen | void | raster.grow(backed[reached] & (reached > 0), raster.cell)
    if looked_up:
        # Far from a scanner, a ceiling's points are too sparse to make a patch.
        points = site.skeleton.points
        sparse = raster.mark(points[np.abs(points[:, 2] - np.nanmedian(ceiling)) < site.margin, :2])
        inside &= raster.close(raster.grow(seen | void | sparse, BEYOND_SEEN_M), 2 * BEYOND_SEEN_M)
    costs = np.stack([inside.ravel(), UNSEEN_AREA_COST * ~inside.ravel()], axis=1)

    faces = with_back_faces(lines)
    cuts = [cut for line in faces for cut in _cuts(line)] + [np.array([e.start, e.end]) for e in edges(rising)]
    cells = Cells.fitted(shapely.box(*raster.origin, *raster.end), cuts, raster, costs, site.turn)
    trusted, maybe, in_line = _trusted_lengths(cells.edges, faces).T
    gain = cells.integrate(costs, raster) @ np.array([1.0, -1.0])
    shared = cells.right >= 0
    np.add.at(gain, cells.left, IN_FRONT_GAIN_M * trusted - UNSEEN_WALL_COST_M * cells.lengths * ~shared)
    np.add.at(gain, cells.right[shared], -BEHIND_COST_M * trusted[shared])
    border = (
        UNSEEN_WALL_COST_M
        * np.maximum(cells.lengths - 0.95 * maybe, 0)
        * (1 - IN_LINE_SAVING * in_line / cells.lengths)
    )
    chosen = minimum_cut(gain, cells.left[shared], cells.right[shared], border[shared])
    spaces = [part for space in cells.join(np.flatnonzero(chosen)) for part in pieces(without_slivers(space, CRACK_M))]
    spaces = [pieces(without_gaps(space, THINNEST_STUB_M))[0] for space in spaces]
    return FloorPlan(spaces, lines, walls, roofed, looked_up)


def _trusted_lengths(borders: Floats, lines: list[WallLine]) -> Floats:
    """How much of each edge (e, 2, 2) is a wall that faces the edge's left."""
    trusted = np.zeros((len(borders), 3))
    for line in lines:
        plane = line.wall.plane
        on = np.flatnonzero(np.abs(borders @ plane.normal[:2] - plane.offset).max(axis=1) < ON_LINE_M)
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


def _ceiling_heights(site: Site, storey: Storey) -> Floats:
    heights = np.full(site.raster.shape, np.nan)
    for ceiling in site.prototype.of("ceiling"):
        pixels, z = site.covered[ceiling]
        headroom = 0.0 if ceiling.plane.normal[2] > -1 else MIN_HEADROOM_M
        own = (z > storey.base.flat[pixels] + headroom) & (z < storey.top.flat[pixels])
        heights.flat[pixels[own]] = np.fmin(heights.flat[pixels[own]], z[own])
    return heights


def _seen_air(site: Site, storey: Storey, walls: Mask) -> Mask:
    """Where sightlines ran at a person's height, each as far as the first wall: past a window lies the garden."""
    raster, sightlines = site.raster, site.skeleton.sightlines
    eye = sightlines.origins[:, 2] - storey.base.flat[raster.index(sightlines.origins[:, :2])[0]]
    own = np.flatnonzero((eye > 0.2) & (eye < 2.3))
    own = np.random.default_rng(0).permutation(own)[:SIGHTLINES]
    at, ends = sightlines.origins[own].astype(float), sightlines.ends[own]
    lengths = np.linalg.norm((ends - at)[:, :2], axis=1)
    step = (ends - at) * (raster.cell / np.maximum(lengths, 1e-6))[:, None]
    left = (lengths - site.margin) // raster.cell
    stops, count = raster.grow(walls, raster.cell), np.zeros(raster.shape, np.int32)
    while len(at):
        pixels, on_grid = raster.index(at[:, :2])
        height = at[:, 2] - storey.base.flat[pixels]
        going = on_grid & (left > 0) & ~stops.flat[pixels] & (height > 0)
        count.flat[pixels[going & (at[:, 2] < storey.top.flat[pixels])]] += 1
        at, step, left = at[going] + step[going], step[going], left[going] - 1
    outdoors = raster.grow(raster.mark(site.skeleton.points[site.skeleton.labels == Label.OUTDOOR, :2]), 0.2)
    return (count > 1) & ~(outdoors & ~np.logical_or.reduce([floor.plan for floor in storey.floors]))
