"""Each level cut open: the scene graph has only the faces of walls, and plans, areas and IFC need their bodies."""

from dataclasses import dataclass
from functools import cached_property
from statistics import median

from shapely import LineString

from houselayout.geometry.regions import (
    Region,
    common,
    edges,
    lines,
    minus,
    region_of,
    union,
    without_gaps,
    without_holes,
    without_slivers,
)
from houselayout.geometry.spans import Span
from houselayout.model.interior import MAX_APERTURE_OFFSET_M, Face, Interior, sill_line
from houselayout_shared.contracts.scene_graph import Aperture, Level, Opening, Room, Wall

DEFAULT_OUTER_WALL_M = 0.3
MAX_PARTITION_M = 0.6  # rooms closer than this have solid wall between them, whether or not their faces were paired
MIN_RISE_M = 1.0  # a room from below whose ceiling is this far above a floor shows on that level as a void
MIN_STOREY_M = 2.0  # a room that is less far below is the other half of a split level
MAX_SHAFT_M2 = 1.0
MAX_PROBE_M = 2.5
ON_FACE_M = 0.05
SLIVER_M = 0.01
NOTCH_M = 0.3
STRAIGHT_M = 0.001


@dataclass(frozen=True)
class WallRun:
    """A wall along its first face. Its body lies to the right of `span`."""

    wall: Wall
    faces: list[Face]
    span: Span

    @cached_property
    def body(self) -> Region:
        return self.span.band(-self.wall.thickness, 0)


@dataclass(frozen=True)
class Gap:
    """Where a door, window or opening goes through a wall, whose faces lie `right` and `left` across the span."""

    aperture: Aperture
    span: Span
    right: float
    left: float

    @cached_property
    def cut(self) -> Region:
        return self.span.band(self.right - SLIVER_M, self.left + SLIVER_M)


@dataclass(frozen=True)
class Storey:
    level: Level
    rooms: list[Room]
    faces: list[Face]  # those that a cut through the level meets
    runs: list[WallRun]
    gaps: list[Gap]
    voids: Region
    air: Region  # rooms and voids
    inside: Region  # to the inside face of the outer walls
    outside: Region  # to their outside face
    masonry: Region  # whole: doors and windows are not cut out
    outer_walls: list[Wall]


def cut_storeys(interior: Interior) -> list[Storey]:
    return [_storey(interior, level) for level in interior.graph.levels]


def _storey(interior: Interior, level: Level) -> Storey:
    rooms = interior.rooms_on(level.id)
    ids = {room.id for room in rooms}
    floors = union(interior.footprints[room.id] for room in rooms)
    tall = _tall_rooms(interior, level, floors)
    faces = [face for room in rooms for face in interior.faces_of(room.id) if interior.is_standing(face)]
    faces += [face for room in tall for face in interior.faces_of(room) if face.top > level.elevation + MIN_RISE_M / 2]
    runs = _runs(interior.graph.walls, {face.surface.id: face for face in faces})
    voids = union([*tall.values(), *(region_of(v.outline) for v in interior.graph.voids if v.level == level.id)])
    air = union([voids, floors])
    partitions = [run.body for run in runs if len(run.faces) == 2 and run.wall.thickness > MAX_PARTITION_M]
    inside = without_gaps(union([air, *partitions]), MAX_PARTITION_M)
    inside = without_holes(inside, MAX_SHAFT_M2).simplify(STRAIGHT_M)
    outside, outer_walls = _wrap(inside, [run for run in runs if len(run.faces) == 1])
    masonry = without_slivers(minus(outside, air), SLIVER_M)
    gaps = [_gap(aperture, masonry) for aperture in interior.apertures if _is_on(aperture, ids)]
    return Storey(level, rooms, faces, runs, gaps, voids, air, inside, outside, masonry, outer_walls)


def _is_on(aperture: Aperture, rooms: set[str]) -> bool:
    """An opening between split levels shows on both."""
    return aperture.rooms[0] in rooms or (isinstance(aperture, Opening) and aperture.rooms[-1] in rooms)


def _tall_rooms(interior: Interior, level: Level, floors: Region) -> dict[str, Region]:
    """The parts of lower rooms that rise through this level, by room."""
    found = {}
    for room in (
        room for room in interior.graph.rooms if interior.floor_heights[room.id] < level.elevation - MIN_STOREY_M
    ):
        high = [p for p in interior.ceilings[room.id] if max(p.plane.heights(p.region)) > level.elevation + MIN_RISE_M]
        if high:
            found[room.id] = without_slivers(minus(union(patch.region for patch in high), floors), NOTCH_M)
    return found


def _runs(walls: list[Wall], on_level: dict[str, Face]) -> list[WallRun]:
    runs = []
    for wall in walls:
        faces = [on_level[surface] for surface in wall.surfaces if surface in on_level]
        if not faces:
            continue
        low, high = faces[0].span.overlap(faces[-1].span)
        if high - low > SLIVER_M:
            runs.append(WallRun(wall, faces, faces[0].span.part(low, high)))
    return runs


def _wrap(inside: Region, runs: list[WallRun]) -> tuple[Region, list[Wall]]:
    """The region with its outer walls round it, and which walls those are."""
    border = edges(inside)
    backing = [[run for run in runs if edge.shared_length(run.span, ON_FACE_M) > ON_FACE_M] for edge in border]
    outer = {run.wall.id: run for found in backing for run in found}
    usual = median([run.wall.thickness for run in outer.values()] or [DEFAULT_OUTER_WALL_M])
    depths = [min((run.wall.thickness for run in found), default=usual) for found in backing]
    bodies = [edge.band(-depth, SLIVER_M / 10) for edge, depth in zip(border, depths, strict=True)]
    ending = {edge.end: (edge, depth) for edge, depth in zip(border, depths, strict=True)}
    corners = [_corner(*ending[edge.start], edge, depth) for edge, depth in zip(border, depths, strict=True)]
    whole = union([inside, *bodies, *corners, *(run.body for run in outer.values())])
    outside = without_holes(without_gaps(whole, NOTCH_M), MAX_SHAFT_M2).simplify(STRAIGHT_M)
    return outside, [run.wall for run in outer.values()]


def _corner(before: Span, before_depth: float, after: Span, after_depth: float) -> Region:
    """The mitre where two outer walls meet at an outside corner."""
    reach = 2 * max(before_depth, after_depth)
    onward = before.part(before.length - SLIVER_M, before.length + reach).band(-before_depth, 0)
    backward = after.part(-reach, SLIVER_M).band(-after_depth, 0)
    return common(onward, backward)


def _gap(aperture: Aperture, masonry: Region) -> Gap:
    """Probes across the wall at three places, since a partition may join it at one."""
    span = sill_line(aperture)
    reach = ON_FACE_M if isinstance(aperture, Opening) else MAX_APERTURE_OFFSET_M / 2
    crossings = []
    for share in (0.2, 0.5, 0.8):
        probe = LineString([span.at(share * span.length, side * MAX_PROBE_M) for side in (-1, 1)])
        solid = [sorted((span.across(line[0]), span.across(line[-1]))) for line in lines(probe & masonry)]
        near = [(right, left) for right, left in solid if right < reach and left > -reach]
        crossings.append(min(near, key=lambda found: max(found[0], -found[1]), default=(0.0, 0.0)))
    right, left = sorted(crossings, key=lambda found: found[1] - found[0])[1]
    return Gap(aperture, span, right, left)
