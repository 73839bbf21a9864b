"""From floor plans to rooms: each with one floor, joined to those below it by voids."""

from dataclasses import replace

import numpy as np
import shapely

from houselayout.geometry.regions import Region, common, grown, minus, pieces, union, without_slivers
from houselayout.geometry.spans import Span
from houselayout.layout.bottlenecks import split_at_bottlenecks
from houselayout.layout.floor_plan import FloorPlan, find_floor_plan
from houselayout.layout.outlines import straighten, without_blind_tabs
from houselayout.layout.partition import faces_between, partition
from houselayout.layout.pillars import find_pillars
from houselayout.layout.site import Site
from houselayout.layout.spaces import Space
from houselayout.layout.stairs import Steps
from houselayout.layout.storeys import SAME_LEVEL_M, Floor, Storey
from houselayout.layout.voids import find_tall_part
from houselayout.layout.wall_lines import DOORWAY_M
from houselayout.model.parameters import Parameters

MIN_JOG_M = 0.06
JOG_SIGMAS = 5.0
MIN_ROOM_M2 = 0.6
MIN_ROOM_WIDTH_M = 0.5
LEDGE_M = 0.2  # a rim of floor this narrow, around a void, is where two scans of one wall differ
MIN_VOID_M2 = 0.3
MIN_FLOORED_SHARE = 0.05
OPEN_AIR = (0.15, 0.5)  # with less ceiling and wall than these shares, in a building with ceilings: a terrace


def find_rooms(site: Site, storeys: list[Storey], stairs: list[Steps], parameters: Parameters) -> list[Space]:
    rooms: list[Space] = []
    rising: dict[Space, Region] = {}
    for storey in storeys:
        open_below, treads = union(rising.values()), union(_treads_from(storey, stairs))
        plan = find_floor_plan(site, storey, open_below, treads)
        wells = union([open_below, treads])
        own = []
        for outline in plan.spaces:
            outline = without_blind_tabs(outline, plan.seen_length, wells)
            outline = straighten(outline, max(MIN_JOG_M, JOG_SIGMAS * site.skeleton.noise), plan.seen_length)
            for air in _without_ledges(outline, open_below):
                if _is_room(site, storey, plan, air, open_below):
                    own += _rooms_in(site, storey, plan, air, open_below, parameters)
        for room in own:
            if pillars := find_pillars(site, room, plan.ceiling, wells):
                room.air = pieces(minus(room.air, union(pillars)))[0]
            room.voids = [
                (below, void)
                for below, tall in rising.items()
                for void in pieces(without_slivers(common(room.air, tall), MIN_JOG_M))
                if void.area > MIN_VOID_M2
            ]
            room.tall = find_tall_part(site, room, stairs)
        rising = _still_rising(site, storey, rising, union(room.air for room in own), stairs) | {r: r.tall for r in own}
        rising = {room: tall for room, tall in rising.items() if not tall.is_empty}
        rooms += [room for room in own if room.floor]
    return rooms


def _still_rising(
    site: Site, storey: Storey, rising: dict[Space, Region], taken: Region, stairs: list[Steps]
) -> dict[Space, Region]:
    """Of the air that no room of this storey looks into, what goes on up through the next floor too."""
    return {
        room: union(
            find_tall_part(site, replace(room, storey=storey, air=shaft), stairs)
            for shaft in pieces(without_slivers(minus(tall, taken), LEDGE_M))
        )
        for room, tall in rising.items()
    }


def _treads_from(storey: Storey, stairs: list[Steps]) -> list[shapely.Polygon]:
    own = [s for s in stairs if any(abs(s.bottom - floor.height) < SAME_LEVEL_M for floor in storey.floors)]
    return [tread for steps in own for _, tread in steps.treads]


def _without_ledges(air: shapely.Polygon, open_below: Region) -> list[shapely.Polygon]:
    if not air.intersects(open_below):
        return [air]
    floor = minus(air, open_below)
    ledges = [p for p in pieces(minus(floor, without_slivers(floor, LEDGE_M))) if p.dwithin(open_below, 1e-3)]
    rim = air.exterior.buffer(1e-3)
    kept = minus(air, union(p for p in ledges if p.exterior.intersection(rim).length > p.length / 3))
    return [piece.simplify(1e-4) for piece in pieces(without_slivers(kept, 1e-3))]


def _is_room(site: Site, storey: Storey, plan: FloorPlan, air: shapely.Polygon, open_below: Region) -> bool:
    floor = minus(air, open_below)
    if floor.area < MIN_ROOM_M2 or grown(floor, -MIN_ROOM_WIDTH_M / 2).is_empty:
        return False
    pixels = site.raster.cells_in(floor)
    if storey.floored.flat[pixels].mean() < MIN_FLOORED_SHARE:
        return False
    roofed = plan.roofed.flat[pixels].mean()
    return not (plan.looked_up and roofed < OPEN_AIR[0] and _walled_share(site, plan, air) < OPEN_AIR[1])


def _walled_share(site: Site, plan: FloorPlan, air: shapely.Polygon) -> float:
    walls = site.raster.grow(plan.walls, 2 * site.raster.cell)
    return float(site.raster.read(walls, shapely.get_coordinates(air.exterior.segmentize(0.1))).mean())


def _rooms_in(
    site: Site, storey: Storey, plan: FloorPlan, air: shapely.Polygon, open_below: Region, parameters: Parameters
) -> list[Space]:
    def seen_open(neck: Span) -> bool:
        points = np.array([neck.at(share * neck.length) for share in np.linspace(0.2, 0.8, 7)])
        return bool(site.raster.read(storey.seen | plan.roofed, points).any()) or neck.length > DOORWAY_M

    rooms = []
    for floor, part in _by_floor(site, storey, air):
        parts = split_at_bottlenecks(part, plan.beams, open_below, seen_open) if parameters.segment_rooms else [part]
        height = max(floor.polygons, key=lambda polygon: common(polygon.seen, part).area).plane.offset
        rooms += [Space(storey, floor.elevation, height, piece) for piece in parts]
    return rooms


def _by_floor(site: Site, storey: Storey, air: shapely.Polygon) -> list[tuple[Floor, shapely.Polygon]]:
    pixels = site.raster.cells_in(air)
    seen = {
        f: sum(site.seen_floors[p].flat[pixels].sum() for p in f.polygons) * site.raster.cell**2 for f in storey.floors
    }
    floors = sorted(storey.floors, key=lambda floor: -floor.plan.flat[pixels].sum())
    floors = [floors[0], *(f for f in floors[1:] if seen[f] > MIN_ROOM_M2)]
    if len(floors) == 1:
        return [(floors[0], air)]
    heights = np.array([floor.height for floor in floors])
    lines = faces_between(site, air, heights.min(), heights.max())
    return [(floors[k], part) for k, part in partition(site, air, [floor.plan for floor in floors], lines)]
