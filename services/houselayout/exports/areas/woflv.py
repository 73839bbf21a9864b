"""WoFlV (Wohnflächenverordnung): living area between the inside faces, weighted by headroom."""

from collections.abc import Iterator

from shapely import Polygon

from houselayout.exports.areas.working import Entry, Working, room_use_inputs
from houselayout.geometry.regions import Region, common, minus, union
from houselayout.model.interior import Interior
from houselayout.model.stairways import SAME_STEP_M, covered_by, steps_of
from houselayout_shared.contracts.scene_graph import Room

FULL_HEADROOM_M = 2.0
HALF_HEADROOM_M = 1.0
MAX_COUNTED_RISERS = 3
MAX_COUNTED_PILLAR_M2 = 0.1
NOT_LIVING_SPACE = ("cellar", "boiler_room", "garage", "unfinished")


def woflv(interior: Interior) -> Working:
    entries: list[Entry] = []
    apart: list[Entry] = []
    stairs = {level: _stairs_on(interior, level) for level in interior.levels}
    for room in (room for level in interior.levels for room in interior.rooms_on(level)):
        if room.type in NOT_LIVING_SPACE:
            apart.append(Entry(level=room.level, room=room.id, text="Not living space", area=room.floor_area))
        else:
            working = _working(interior, room, common(stairs[room.level], interior.footprints[room.id]))
            entries += [Entry(level=room.level, room=room.id, text=text, area=area) for text, area in working]
    return Working.of("WoFlV", "Living area (Wohnfläche)", entries, apart, room_use_inputs(interior))


def _working(interior: Interior, room: Room, stairs: Region) -> Iterator[tuple[str, float]]:
    low, short = (minus(interior.lower_than(room.id, h), stairs).area for h in (HALF_HEADROOM_M, FULL_HEADROOM_M))
    pillars = [Polygon(hole).area for hole in room.footprint.holes if len(hole) > 2]
    yield "Between the inside faces", room.floor_area
    yield "Pillars of up to 0.1 m²", sum(area for area in pillars if area <= MAX_COUNTED_PILLAR_M2)
    yield "Stairs of over three risers, with landings", -stairs.area
    yield "Headroom below 1 m", -low
    yield "Half of the headroom from 1 to 2 m", -(short - low) / 2


def _stairs_on(interior: Interior, level: str) -> Region:
    """Steps that stand on this level's floor. Where a stair runs on beneath it, the floor above is real floor."""
    covered = []
    for stair in interior.graph.stairs:
        foot, head = (interior.levels[end].elevation for end in stair.levels)
        steps = steps_of(stair)
        between = [step for step in steps if foot + SAME_STEP_M < step.height < head - SAME_STEP_M]
        if len(between) + 1 > MAX_COUNTED_RISERS and level in stair.levels:
            floor = interior.levels[level].elevation
            on_floor = [step for step in steps if step.height > floor - SAME_STEP_M]
            covered.append(covered_by(on_floor))
    return union(covered)
