"""`areas.json`: every figure that the plans, the schedule and the review page show."""

from houselayout.exports.areas.ansi import ansi_z765
from houselayout.exports.areas.rics import rics_gia
from houselayout.exports.areas.room_sizes import room_size
from houselayout.exports.areas.woflv import woflv
from houselayout.exports.areas.working import Working, open_air
from houselayout.exports.storeys import Storey
from houselayout.geometry.regions import Region, common, region_of
from houselayout.model.interior import Interior
from houselayout.model.names import level_names, room_names
from houselayout_shared.contracts.scene_graph import Frozen, Room, RoomType

MIN_OPEN_ABOVE_M2 = 1.0  # less is the eye of a stair


class RoomFigures(Frozen):
    id: str
    level: str
    name: str
    type: RoomType
    area: float
    width: float
    depth: float
    rectangular: bool  # if not, the width and depth are the greatest
    perimeter: float
    headroom: tuple[float, float] | None  # least and greatest; null where the room has no ceiling but a stairwell


class LevelFigures(Frozen):
    id: str
    name: str
    area: float


class AreaReport(Frozen):
    net_area: float
    levels: list[LevelFigures]
    rooms: list[RoomFigures]
    standards: list[Working]


def measure_areas(interior: Interior, storeys: list[Storey]) -> AreaReport:
    graph, names = interior.graph, room_names(interior.graph)
    air = {storey.level.id: open_air(interior, storey) for storey in storeys}
    return AreaReport(
        net_area=sum(room.floor_area for room in graph.rooms),
        levels=[
            LevelFigures(id=level, name=name, area=sum(room.floor_area for room in interior.rooms_on(level)))
            for level, name in level_names(graph).items()
        ],
        rooms=[_figures(interior, room, names[room.id], air) for storey in storeys for room in storey.rooms],
        standards=[ansi_z765(interior, storeys), woflv(interior), rics_gia(interior, storeys)],
    )


def _figures(interior: Interior, room: Room, name: str, air: dict[str, Region]) -> RoomFigures:
    footprint = interior.footprints[room.id]
    width, depth, rectangular = room_size(footprint)
    return RoomFigures(
        id=room.id,
        level=room.level,
        name=name,
        type=room.type,
        area=room.floor_area,
        width=width,
        depth=depth,
        rectangular=rectangular,
        perimeter=footprint.length,
        headroom=_headroom(interior, room.id, air),
    )


def _headroom(interior: Interior, room: str, air: dict[str, Region]) -> tuple[float, float] | None:
    """Beside a gallery it reaches the ceiling of the room above. Over a stair it does not count."""
    heights = list(interior.headroom_range(room) or ())
    for void in (void for void in interior.graph.voids if void.rooms[0] == room):
        above = common(region_of(void.outline), air[void.level])
        for patch in interior.ceilings[void.rooms[1]]:
            if (part := common(patch.region, above)).area > MIN_OPEN_ABOVE_M2:
                heights += [height - interior.floor_heights[room] for height in patch.plane.heights(part)]
    return (min(heights), max(heights)) if heights else None
