"""A scene graph's elements as shapes in plan, looked up by id."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np

from houselayout.geometry.planes import Plane, area_vector
from houselayout.geometry.regions import Region, common, region_of, union
from houselayout.geometry.spans import Span
from houselayout_shared.contracts.scene_graph import Aperture, Room, SceneGraph, Surface, SurfaceKind

MIN_SURFACE_M2 = 1e-5
MAX_FOOT_ABOVE_FLOOR_M = 0.4  # a wall face that starts higher is a ceiling's step, a lintel or a slab's edge
MAX_APERTURE_OFFSET_M = 0.6
MIN_APERTURE_OVERLAP_M = 0.02
HEIGHT_TOLERANCE_M = 1e-6


@dataclass(frozen=True)
class Face:
    """A wall surface seen from above, with its room on the left."""

    surface: Surface
    span: Span
    bottom: float
    top: float

    def holds(self, aperture: Aperture) -> bool:
        """Whether the door or window goes through this face."""
        low, high = height_range(aperture)
        beside = self.span.shared_length(sill_line(aperture), MAX_APERTURE_OFFSET_M) > MIN_APERTURE_OVERLAP_M
        in_front = self.span.across(sill_line(aperture).middle) > MAX_APERTURE_OFFSET_M / 4
        return beside and not in_front and low < self.top and high > self.bottom


@dataclass(frozen=True)
class Patch:
    """A floor or ceiling seen from above."""

    surface: Surface
    region: Region
    plane: Plane

    @property
    def height(self) -> float:
        """The mean of its corners."""
        return fmean(point[2] for point in self.surface.outer)


def sill_line(aperture: Aperture) -> Span:
    return Span(aperture.corners[0][:2], aperture.corners[1][:2])


def height_range(aperture: Aperture) -> tuple[float, float]:
    heights = [corner[2] for corner in aperture.corners]
    return min(heights), max(heights)


def face_of(surface: Surface) -> Face | None:
    nx, ny, _ = area_vector(surface.outer).tolist()
    if np.hypot(nx, ny) < MIN_SURFACE_M2:
        return None
    x, y, _ = surface.outer[0]
    axis = Span((x, y), (x + ny, y - nx))
    stations, heights = [axis.along(point) for point in surface.outer], [point[2] for point in surface.outer]
    return Face(surface, axis.part(min(stations), max(stations)), min(heights), max(heights))


class Interior:
    def __init__(self, graph: SceneGraph) -> None:
        self.graph = graph
        self.rooms = {room.id: room for room in graph.rooms}
        self.levels = {level.id: level for level in graph.levels}
        self.surfaces: dict[str, list[Surface]] = defaultdict(list)
        for surface in graph.surfaces:
            self.surfaces[surface.room].append(surface)

    @property
    def apertures(self) -> list[Aperture]:
        return [*self.graph.doors, *self.graph.windows, *self.graph.openings]

    @cached_property
    def footprints(self) -> dict[str, Region]:
        return {room.id: region_of(room.footprint.outer, room.footprint.holes) for room in self.graph.rooms}

    @cached_property
    def airspaces(self) -> dict[str, Region]:
        """Each room's footprint with the voids that it looks down into."""
        spaces = dict(self.footprints)
        for void in self.graph.voids:
            spaces[void.rooms[1]] = union([spaces[void.rooms[1]], region_of(void.outline)])
        return spaces

    @cached_property
    def faces(self) -> dict[str, Face]:
        """By surface id."""
        found = (face_of(surface) for surface in self.graph.surfaces if surface.kind == "wall")
        return {face.surface.id: face for face in found if face}

    @cached_property
    def ceilings(self) -> dict[str, list[Patch]]:
        return {room: self._patches(room, "ceiling") for room in self.rooms}

    @cached_property
    def floor_heights(self) -> dict[str, float]:
        heights = {}
        for room in self.graph.rooms:
            main = max(self._patches(room.id, "floor"), key=lambda patch: patch.region.area, default=None)
            heights[room.id] = main.height if main else self.levels[room.level].elevation
        return heights

    def rooms_on(self, level: str) -> list[Room]:
        return [room for room in self.graph.rooms if room.level == level]

    def faces_of(self, room: str) -> list[Face]:
        return [self.faces[surface.id] for surface in self.surfaces[room] if surface.id in self.faces]

    def is_standing(self, face: Face) -> bool:
        return face.bottom < self.floor_heights[face.surface.room] + MAX_FOOT_ABOVE_FLOOR_M

    def lower_than(self, room: str, headroom: float) -> Region:
        """The part of the room's floor with less headroom than this. Under a void there is always enough."""
        limit = self.floor_heights[room] + headroom - HEIGHT_TOLERANCE_M
        low = union(patch.plane.lower_than(limit, patch.region) for patch in self.ceilings[room])
        return low if low.is_empty else common(low, self.footprints[room])

    def headroom_range(self, room: str) -> tuple[float, float] | None:
        heights = [height for patch in self.ceilings[room] for height in patch.plane.heights(patch.region)]
        floor = self.floor_heights[room]
        return (max(min(heights) - floor, 0.0), max(heights) - floor) if heights else None

    def _patches(self, room: str, kind: SurfaceKind) -> list[Patch]:
        shapes = [(s, region_of(s.outer, s.holes)) for s in self.surfaces[room] if s.kind == kind]
        return [Patch(s, shape, Plane.of(s.outer)) for s, shape in shapes if shape.area > MIN_SURFACE_M2]
