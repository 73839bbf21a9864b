"""RoomFormer's floor plans, extruded. RoomFormer saves only pictures, so its variables are read from JSON."""

from itertools import pairwise
from typing import Literal, Self

import numpy as np
import shapely
from pydantic import model_validator

from houselayout.evaluation.entities import Layout, cornered, floor_and_ceiling, polygons, upright
from houselayout.geometry.spans import XY, Span
from houselayout_shared.contracts.scene_graph import Frozen, Point2, Point3

DOOR, WINDOW = 16, 17
HEIGHTS_M = {DOOR: (0.0, 2.1), WINDOW: (0.9, 2.1)}  # above the floor; a plan does not give them


class RoomFormerFile(Frozen):
    room_polys: list[list[Point2]]  # pixels of the density image
    window_doors: tuple[tuple[Point2, Point2], ...] = ()
    window_doors_types: tuple[Literal[16, 17], ...] = ()
    min_coords: Point2 | Point3  # where the image lies, m
    max_coords: Point2 | Point3
    image_res: tuple[int, int] = (256, 256)
    floor_z: float
    ceiling_z: float

    @model_validator(mode="after")
    def _types_match(self) -> Self:
        if len(self.window_doors) != len(self.window_doors_types):
            raise ValueError("window_doors and window_doors_types differ in length")
        return self

    def layout(self) -> Layout:
        parts = []
        for ring in ([self._metres(pixel) for pixel in room] for room in self.room_polys if len(room) > 2):
            walls = (upright(Span(*ends), self.floor_z, self.ceiling_z) for ends in pairwise([*ring, ring[0]]))
            parts += [Layout(polygons(walls)), floor_and_ceiling(shapely.Polygon(ring), self.floor_z, self.ceiling_z)]
        for ends, kind in zip(self.window_doors, self.window_doors_types, strict=True):
            bottom, top = (self.floor_z + height for height in HEIGHTS_M[kind])
            found = [cornered(upright(Span(*map(self._metres, ends)), bottom, top))]
            parts.append(Layout(doors=found) if kind == DOOR else Layout(windows=found))
        return Layout.merged(parts)

    def _metres(self, pixel: Point2) -> XY:
        low, high = np.array(self.min_coords[:2]), np.array(self.max_coords[:2])
        x, y = low + (high - low) * pixel / self.image_res
        return x, y
