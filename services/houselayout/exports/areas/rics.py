"""RICS gross internal area: to the inside face of the outer walls, with partitions and stairwells."""

from houselayout.exports.areas.working import Entry, Working, stairs_down_from
from houselayout.exports.storeys import Storey
from houselayout.geometry.regions import common, pieces
from houselayout.model.interior import Interior

MIN_STAIRWELL_SHARE = 0.5  # of an opening in the floor; with less stair in it, the rest is a void


def rics_gia(interior: Interior, storeys: list[Storey]) -> Working:
    entries = []
    for storey in storeys:
        rooms = sum(room.floor_area for room in storey.rooms)
        working = {
            "Rooms": rooms,
            "Partitions, pillars and shafts": storey.inside.area - storey.voids.area - rooms,
            "Stairwells": _stairwells(interior, storey),
        }
        entries += [Entry(level=storey.level.id, text=text, area=area) for text, area in working.items()]
    voids = [Entry(level=s.level.id, text="Voids", area=s.voids.area - _stairwells(interior, s)) for s in storeys]
    return Working.of("RICS GIA", "Gross internal area", entries, voids, [])


def _stairwells(interior: Interior, storey: Storey) -> float:
    stairs = stairs_down_from(interior, storey)
    total = 0.0
    for opening in pieces(storey.voids):
        well = common(common(stairs, opening).convex_hull, opening).area
        total += opening.area if well >= MIN_STAIRWELL_SHARE * opening.area else well
    return total
