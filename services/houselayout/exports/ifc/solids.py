"""The solids of a level: each wall once, whichever rooms it bounds; slabs; the air of rooms; stairs."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np
import shapely
from shapely import LineString

from houselayout.exports.ifc.writer import Prism, upright
from houselayout.exports.storeys import SLIVER_M, Storey, WallRun
from houselayout.geometry.planes import Plane
from houselayout.geometry.regions import Region, common, grown, minus, pieces, region_of, union, without_slivers
from houselayout.model.interior import Interior
from houselayout.model.stairways import steps_of
from houselayout_shared.contracts.scene_graph import Stair

DEFAULT_SLAB_M, MIN_SLAB_M = 0.2, 0.05
DEFAULT_HEADROOM_M = 2.5
STEP_IN_FLOOR_M = 0.02
MAX_JUNCTION_M2 = 0.5
STEP_DEPTH_M = 0.25


@dataclass
class WallSolid:
    key: str
    plan: Region
    run: WallRun | None  # None for masonry that no wall of the graph accounts for


def slab_underside(interior: Interior, storey: Storey) -> float:
    """The highest ceiling beneath the level."""
    top = storey.level.elevation
    beneath = [
        patch.height
        for patches in interior.ceilings.values()
        for patch in patches
        if top - 3 * DEFAULT_SLAB_M < patch.height < top - MIN_SLAB_M
    ]
    return max(beneath, default=top - DEFAULT_SLAB_M)


def slabs(interior: Interior, storey: Storey) -> list[Prism]:
    top, bottom = storey.level.elevation, slab_underside(interior, storey)
    floors = [(interior.footprints[room.id], interior.floor_heights[room.id]) for room in storey.rooms]
    stepped = [(plan, height) for plan, height in floors if abs(height - top) > STEP_IN_FLOOR_M]
    main = minus(storey.outside, union([storey.voids, *(plan for plan, _ in stepped)]))
    return [upright(main, bottom, top), *(upright(p, min(bottom, h - MIN_SLAB_M), h) for p, h in stepped)]


def air(interior: Interior, room: str, next_floor: float | None) -> list[Prism]:
    """From the footprint up to each ceiling, and under a void up to the next floor."""
    floor, left = interior.floor_heights[room], interior.footprints[room]
    prisms: list[Prism] = []
    for patch in interior.ceilings[room]:
        prisms.append((common(left, patch.region), floor, patch.plane))
        left = minus(left, patch.region)
    own = floor + (interior.headroom_range(room) or (0, DEFAULT_HEADROOM_M))[1]
    return [*prisms, upright(without_slivers(left, SLIVER_M / 10), floor, max(own, next_floor or own))]


def treads(stair: Stair, floor: float) -> list[Prism]:
    return [upright(step.region, max(floor, step.height - STEP_DEPTH_M), step.height) for step in steps_of(stair)]


def divide_masonry(storey: Storey) -> list[WallSolid]:
    """Each wall takes what lies behind its face, then each junction goes to the wall that it touches most."""
    solids: list[WallSolid] = []
    for run in sorted(storey.runs, key=lambda run: -len(run.faces)):
        plans = [solid.plan for solid in solids]
        earlier = union(compress(plans, shapely.intersects(run.body, plans)))
        plan = without_slivers(minus(common(run.body, storey.masonry), earlier), SLIVER_M)
        solids += [] if plan.is_empty else [WallSolid(run.wall.id, plan, run)]
    plans = [solid.plan for solid in solids]
    for piece in pieces(without_slivers(minus(storey.masonry, union(plans)), SLIVER_M / 10)):
        contact = shapely.area(shapely.intersection(grown(piece, SLIVER_M / 10), plans))
        if piece.area < MAX_JUNCTION_M2 and contact.any():
            nearest = solids[int(contact.argmax())]
            nearest.plan = union([nearest.plan, piece]).simplify(SLIVER_M / 100)
        elif piece.area > SLIVER_M:
            solids.append(WallSolid(f"infill-{len(solids)}", piece, None))
    return solids


def wall_prisms(
    interior: Interior, solid: WallSolid, storey: Storey, above: tuple[Region, float] | None
) -> list[Prism]:
    """Up to the slab above where there is one; else as high as the faces go, following a gable."""
    faces = solid.run.faces if solid.run else []
    elevation = storey.level.elevation
    floors = [interior.floor_heights[f.surface.room] for f in faces if f.surface.room in {r.id for r in storey.rooms}]
    base = min([elevation, *floors])
    if above and common(solid.plan, above[0]).area > solid.plan.area / 2:
        return [upright(solid.plan, base, above[1])]
    if solid.run is None:
        heights = [face.top for run in storey.runs for face in run.faces if run.body.dwithin(solid.plan, SLIVER_M)]
        return [upright(solid.plan, base, min(heights, default=elevation + DEFAULT_HEADROOM_M))]
    span, reach = solid.run.span, solid.plan.envelope.length
    tops = list(_top_edge(solid.run))
    if len(tops) == 1:
        return [(solid.plan, base, tops[0][1])]
    ends = [-reach, *(start for start, _ in tops[1:]), span.length + reach]
    return [
        (common(solid.plan, span.part(*stretch).band(-reach, reach)), base, top)
        for stretch, (_, top) in zip(pairwise(ends), tops, strict=True)
    ]


def _top_edge(run: WallRun) -> Iterator[tuple[float, Plane]]:
    """Where along the wall each straight stretch of its top starts, and that stretch."""
    span, highest = run.span, max(face.top for face in run.faces)
    outlines = [[(span.along(point), point[2]) for point in face.surface.outer] for face in run.faces]
    elevation = union(region_of(outline) for outline in outlines)
    stations = {
        round(s, 2) for outline in outlines for s, _ in outline if 5 * SLIVER_M < s < span.length - 5 * SLIVER_M
    }
    previous = None
    for start, end in pairwise([0.0, *sorted(stations), span.length]):
        probes = [(2 * start + end) / 3, (start + 2 * end) / 3]
        cuts = [elevation & LineString([(s, highest + 1), (s, elevation.bounds[1] - 1)]) for s in probes]
        first, second = (highest if any(cut.is_empty for cut in cuts) else cut.bounds[3] for cut in cuts)
        rise = (second - first) / (probes[1] - probes[0])
        top = Plane.through(np.append(span.at(probes[0]), first), np.append(-rise * np.array(span.direction), 1))
        if previous is None or any(
            abs(previous.height_at(xy) - top.height_at(xy)) > SLIVER_M for xy in map(span.at, probes)
        ):
            yield start, top
            previous = top
