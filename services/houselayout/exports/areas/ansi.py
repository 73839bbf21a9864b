"""ANSI Z765: finished area, to the outside face of the outer walls."""

from collections.abc import Iterator

import shapely

from houselayout.exports.areas.working import (
    Entry,
    Input,
    Working,
    room_use_inputs,
    stairs_down_from,
    stairs_up_from,
)
from houselayout.exports.storeys import DEFAULT_OUTER_WALL_M, MAX_PARTITION_M, SLIVER_M, Storey
from houselayout.geometry.regions import Region, common, edges, grown, lines, minus, union, without_slivers
from houselayout.model.interior import Interior
from houselayout.model.names import level_names
from houselayout.model.units import FOOT_M, length_text
from houselayout_shared.contracts.scene_graph import PlanUnits

FULL_HEADROOM_M = 7 * FOOT_M
MIN_HEADROOM_M = 5 * FOOT_M
NOT_FINISHED = {"garage": "Garage", "unfinished": "Unfinished", "cellar": "Unfinished", "boiler_room": "Unfinished"}
VOIDS = "Voids, but for the stairs that descend through them"
TOO_LOW = "Rooms with under half their area at 7 ft"
UNDER_SLOPES = "Ceiling below 5 ft"


def ansi_z765(interior: Interior, storeys: list[Storey]) -> Working:
    entries: list[Entry] = []
    apart: list[Entry] = []
    inputs: list[Input] = []
    names = level_names(interior.graph)
    for storey in storeys:
        level = storey.level
        working = [Entry(level=level.id, text=text, area=area) for text, area in _working(interior, storey)]
        entries += working
        apart += [e.model_copy(update={"area": -e.area}) for e in working if e.text in NOT_FINISHED.values()]
        if level.grade == "below":
            finished = sum(entry.area for entry in working)
            entries.append(Entry(level=level.id, text="Below grade", area=-finished))
            apart.append(Entry(level=level.id, text="Finished, below grade", area=finished))
        inputs.append(Input(text=f"{names[level.id]} is {level.grade or 'above'} grade", assumed=not level.grade))
    inputs += [*_thickness_inputs(storeys, interior.graph.plan_units), *room_use_inputs(interior)]
    return Working.of("ANSI Z765", "Finished area above grade", entries, apart, inputs)


def _working(interior: Interior, storey: Storey) -> Iterator[tuple[str, float]]:
    yield "To the outside face of the outer walls", storey.outside.area
    left_out = union([])
    for text, region in _uncounted(interior, storey).items():
        so_far = union([left_out, _with_its_walls(union([common(left_out, storey.air), region]), storey)])
        yield text, left_out.area - so_far.area
        left_out = so_far


def _uncounted(interior: Interior, storey: Storey) -> dict[str, Region]:
    found: dict[str, list[Region]] = {text: [] for text in (*NOT_FINISHED.values(), TOO_LOW, UNDER_SLOPES)}
    under_stairs = stairs_up_from(interior, storey)  # counts at any height
    for room in storey.rooms:
        floor = interior.footprints[room.id]
        low, short = (minus(interior.lower_than(room.id, h), under_stairs) for h in (MIN_HEADROOM_M, FULL_HEADROOM_M))
        if room.type in NOT_FINISHED:
            found[NOT_FINISHED[room.type]].append(floor)
        elif floor.area - short.area < (floor.area - low.area) / 2:
            found[TOO_LOW].append(floor)
        elif not low.is_empty:
            found[UNDER_SLOPES].append(low)
    voids = without_slivers(minus(storey.voids, stairs_down_from(interior, storey)), SLIVER_M)
    regions = {VOIDS: voids} | {text: union(parts) for text, parts in found.items()}
    return {text: region for text, region in regions.items() if not region.is_empty}


def _with_its_walls(region: Region, storey: Storey) -> Region:
    """A wall that also bounds counted floor stays counted, to its far face."""
    reach = max([MAX_PARTITION_M, *(wall.thickness + SLIVER_M for wall in storey.outer_walls)])
    behind, around = _walls_behind(region, storey, reach)
    kept_behind, kept_around = _walls_behind(minus(storey.air, grown(region, SLIVER_M / 100)), storey, reach)
    return union([region, minus(behind, kept_behind), minus(around, kept_around)])


def _walls_behind(region: Region, storey: Storey, reach: float) -> tuple[Region, Region]:
    """The masonry straight behind the region's edges, and the same with its corners."""
    near_wall = grown(storey.masonry, SLIVER_M / 10)
    shared = shapely.intersection([edge.line for edge in edges(region)], near_wall)
    long = [part for part in shapely.get_parts(shared) if part.length > SLIVER_M]
    behind = union(grown(part, reach) for part in long)
    around = union(grown(shapely.LineString(line), reach) for line in lines(shapely.GeometryCollection(long)))
    return common(behind, storey.masonry), common(around, storey.masonry)


def _thickness_inputs(storeys: list[Storey], units: PlanUnits) -> Iterator[Input]:
    walls = [wall for storey in storeys for wall in storey.outer_walls]
    found = [(wall.thickness_source, round(wall.thickness, 2)) for wall in walls] or [("assumed", DEFAULT_OUTER_WALL_M)]
    for source in sorted({source for source, _ in found}):
        depths = [depth for other, depth in found if other == source]
        text = length_text(*sorted({min(depths), max(depths)}), units=units, between=" to ")
        yield Input(
            text=f"Outer walls of {text}" + ("" if source == "assumed" else f", {source}"), assumed=source == "assumed"
        )
