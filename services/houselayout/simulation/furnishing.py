"""Putting things in a room, such that one can still walk between its doors and stairs."""

import numpy as np
import shapely
from numpy.random import Generator
from shapely import Polygon

from houselayout.geometry.regions import edges, pieces
from houselayout.geometry.spans import XY, Span
from houselayout.simulation.fabric import leaf_of
from houselayout.simulation.furniture import AGAINST_WALLS, FREE_STANDING, Maker, cartons
from houselayout.simulation.plan import TOUCHING_M, Gap, Plan, Unbuildable
from houselayout.simulation.scenery import Extent, Label, Workshop

BODY_RADIUS_M = 0.2
TRIES = 12
MIN_PILLARED_ROOM_M2 = 14.0


class Furnisher:
    """One room. `free` is the floor on which nothing stands yet."""

    def __init__(self, shop: Workshop, plan: Plan, room: str, rng: Generator) -> None:
        self.shop, self.plan, self.room, self.rng = shop, plan, room, rng
        self.floor, self.space = plan.floor(room), plan.spaces[room]
        self.windows = [window for window in plan.windows if room in window.rooms]
        doors = [door for door in plan.doors if room in door.rooms]
        leaves = [leaf_of(door).band(-0.03, 0.03) for door in doors if door.angle and door.rooms[0] == room]
        self.free = plan.walkable(room) - shapely.union_all(leaves)
        joined = [s.outline for s in plan.spaces.values() if s is not self.space and s.level == self.space.level]
        open_sides = self.space.outline.exterior & shapely.union_all(joined).buffer(100 * TOUCHING_M)
        steps = [_doorstep(door, room) for door in doors if door.angle]
        self.entries = shapely.points(np.reshape([*steps, *plan.landings(room)], (-1, 2)))
        swept = [door.strip.band(-door.depth - 0.8, 0.95, 0.08) for door in doors]
        self.keep_clear = shapely.union_all([*swept, *shapely.buffer(self.entries, 0.5), open_sides.buffer(0.6)])
        self.walls = [strip for strip in edges(self.space.outline) if strip.length > 0.6]
        self.hung: shapely.Geometry = shapely.union_all([w.strip.band(-0.1, 0.25, 0.1) for w in self.windows])
        if not self._passable(self.free):
            raise Unbuildable

    def furnish(self) -> None:
        features = self.plan.design.features
        if "pillars" in features and self.space.outline.area > MIN_PILLARED_ROOM_M2:
            self._pillar(self.rng.random() < 0.5)
        if "mirrors" in features and self.rng.random() < 0.5:
            self._hang(
                Label.MIRROR, self.rng.uniform(0.6, 1.4), (self.rng.uniform(0.15, 1.0), self.rng.uniform(1.8, 2.05))
            )
        if not self.plan.design.furnished:
            return
        for window in self.windows:
            self._dress(window)
        for maker in AGAINST_WALLS[self.space.type]:
            self._stand(maker, against_wall=True)
        for maker in FREE_STANDING.get(self.space.type, []):
            self._stand(maker, against_wall=False)
        for _ in range(int(self.space.outline.area / 2.5) if "clutter" in features else 0):
            self._stand(cartons, against_wall=self.rng.random() < 0.7)
        for _ in range(self.rng.integers(1, 4)):
            self._hang(Label.PAINTING, self.rng.uniform(0.4, 1.1), (1.25, self.rng.uniform(1.65, 2.0)))
        self._lamp()

    def _stand(self, maker: Maker, against_wall: bool) -> None:
        for _ in range(TRIES):
            boxes = maker(self.rng)
            width, depth, height = np.array([box[1:] for box in boxes]).max(axis=(0, 2))
            back = self._spot(width, self.rng.uniform(0.01, 0.05) if against_wall else self.rng.uniform(0.7, 1.8))
            zone = back.band(0, depth)
            hides = height > 0.95 and self.hung.intersects(zone)
            if not hides and self._claim(zone, height):
                for label, x, y, z in boxes:
                    self.shop.box(label, back, x, y, (self.floor + z[0], self.floor + z[1]))
                if height > 1.2:
                    self.hung |= zone
                return

    def _pillar(self, round_: bool) -> None:
        side = self.rng.uniform(0.2, 0.35)
        for _ in range(TRIES):
            zone = self._spot(side, self.rng.uniform(1.0, 2.2)).band(0, side)
            if self.space.outline.contains(zone.buffer(0.8)) and self._claim(zone, 2.0):
                top = max(
                    c.top(shapely.get_coordinates(zone)).max()
                    for c in self.plan.cells
                    if c.owner == self.room and c.outline.intersects(zone)
                )
                self.shop.prism(Label.COLUMN, zone.centroid.buffer(side / 2, 3) if round_ else zone, (self.floor, top))
                return

    def _hang(self, label: Label, width: float, height: Extent) -> None:
        for _ in range(TRIES):
            wall = self._spot(width, 0.002)
            zone = wall.band(0, 0.2)
            if not self.hung.intersects(zone) and self._fits(zone, height[1], self.plan.walkable(self.room)):
                self.shop.box(label, wall, (0, width), (0, 0.02), (self.floor + height[0], self.floor + height[1]))
                self.hung |= wall.band(0, 0.7)
                return

    def _dress(self, window: Gap) -> None:
        wall, width = window.strip, window.strip.length
        if window.bottom - self.floor > 0.7 and self.rng.random() < 0.6:
            self.shop.box(
                Label.RADIATOR, wall, (0.1, width - 0.1), (0.04, 0.13), (self.floor + 0.15, self.floor + 0.65)
            )
        if self.rng.random() < 0.35 and self._fits(wall.band(0.01, 0.2, 0.3), window.top - self.floor + 0.1, self.free):
            for start in (-0.28, width - 0.12):
                folds = [wall.at(start + 0.05 * i, 0.15 + 0.06 * (i % 2)) for i in range(9)]
                cloth = shapely.LineString(folds).buffer(0.003, cap_style="flat", join_style="mitre")
                self.shop.prism(Label.CURTAIN, cloth, (self.floor + 0.03, window.top + 0.1))
            self.free -= wall.band(0, 0.25, 0.3)

    def _lamp(self) -> None:
        centre = self.plan.footprint(self.room).representative_point()
        shade = centre.buffer(0.18, 2)
        height = self.plan.headroom(self.room, shade)
        if height > 2.3 and not any(self.room in well.rooms for well in self.plan.wells):
            self.shop.prism(Label.LAMP, shade, (self.floor + height - 0.14, self.floor + height))

    def _spot(self, width: float, inward: float) -> Span:
        wall = self.walls[self.rng.integers(len(self.walls))]
        slack = wall.length - width
        along = self.rng.choice([0.02, slack - 0.02, slack * self.rng.random()])  # often in a corner
        return Span(wall.at(along, inward), wall.at(along + width, inward))

    def _fits(self, zone: Polygon, height: float, floor: shapely.Geometry) -> bool:
        clear = floor.contains(zone) and not self.keep_clear.intersects(zone)
        return bool(clear and self.plan.headroom(self.room, zone) > height + 0.03)

    def _claim(self, zone: Polygon, height: float) -> bool:
        if not self._fits(zone, height, self.free) or not self._passable(self.free - zone):
            return False
        self.free -= zone
        return True

    def _passable(self, free: shapely.Geometry) -> bool:
        """Whether one stretch of floor, wide enough for a person, holds most of the room and all its entries."""
        stretches = pieces(free.buffer(-BODY_RADIUS_M - 0.06, 2))
        main = max(stretches, key=lambda stretch: stretch.area, default=Polygon())
        roomy = main.area > max(0.3, 0.8 * sum(stretch.area for stretch in stretches))
        return bool(roomy and shapely.dwithin(main, self.entries, 0.1).all())


def _doorstep(door: Gap, room: str) -> XY:
    return door.strip.at(door.strip.length / 2, 0.35 if room == door.rooms[0] else -door.depth - 0.35)
