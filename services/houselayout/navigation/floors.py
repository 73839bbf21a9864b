"""Where one can walk in a room, and the straight lines between points there."""

import numpy as np
import shapely
from shapely import Point

from houselayout.geometry.regions import Region, grown, minus, pieces, union
from houselayout.geometry.spans import XY
from houselayout.model.interior import Interior
from houselayout.model.stairways import covered_by, steps_of

CLEARANCES_M = (0.25, 0.12, 0.03)  # from walls; the first that leaves the room in one piece is used
MIN_HEADROOM_M = 1.9  # to pass under a stair
MIN_KEPT_SHARE = 0.97
ROUNDING_M = 0.02


class Floor:
    def __init__(self, interior: Interior, room: str) -> None:
        self.height = interior.floor_heights[room]
        steps = [step for stair in interior.graph.stairs for step in steps_of(stair)]
        in_the_way = covered_by([step for step in steps if 0.05 < step.height - self.height < MIN_HEADROOM_M])
        self._free = _walkable(interior.footprints[room], in_the_way)
        self._roomy = grown(self._free, ROUNDING_M / 10)
        shapely.prepare(self._roomy)
        self.middle = self.nearest(shapely.maximum_inscribed_circle(self._free, ROUNDING_M).coords[0])
        centroid = self._free.centroid
        if self._free.contains(centroid):
            self.middle = centroid.coords[0]
        self.corners: list[XY] = list(dict.fromkeys(map(tuple, shapely.get_coordinates(self._free).tolist())))

    def nearest(self, point: XY) -> XY:
        x, y = shapely.shortest_line(self._free, Point(point)).coords[0]
        return x, y

    def in_sight(self, point: XY, others: list[XY]) -> list[XY]:
        ends = np.array(others)
        clear = shapely.covers(
            self._roomy, shapely.linestrings(np.stack([np.broadcast_to(point, ends.shape), ends], 1))
        )
        return [other for other, seen in zip(others, clear, strict=True) if seen]


def _walkable(footprint: Region, stairs: Region) -> Region:
    for obstacles in (stairs, union([])):
        for clearance in CLEARANCES_M:
            parts = pieces(grown(minus(footprint, obstacles), -clearance).simplify(ROUNDING_M))
            if parts and parts[0].area >= MIN_KEPT_SHARE * sum(part.area for part in parts):
                return parts[0]
    return footprint.convex_hull if footprint.area == 0 else pieces(footprint)[0]
