"""Doors and windows: holes in wall faces, told apart by their sills and joined through their walls."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import shapely

from houselayout.geometry.arrays import Floats
from houselayout.layout.extrusion import Face
from houselayout.layout.holes import Hole
from houselayout.layout.site import Site
from houselayout.layout.spaces import Space
from houselayout.layout.walls import THICKNESS_M, Backs

MAX_THRESHOLD_M = 0.07
MAX_HIDDEN_THRESHOLD_M = 0.45  # of a way between two rooms, whose foot may be out of sight
DOOR_HEIGHT_M = (1.6, 3.0)
DOOR_WIDTH_M = (0.5, 2.4)
MAX_GARAGE_DOOR_M = 5.5
SHUT_SHARE = 0.5
OPEN_SHARE = 0.2
MIRROR_M = 0.2
LINED_RIM_SHARE = 0.55
RIM_SHARE = 0.8
LOWEST_HEAD_M = 1.1
USUAL_DOOR_HEIGHT_M = 2.05
LINTEL_M = 0.04


@dataclass(frozen=True, eq=False)
class Aperture:
    kind: Literal["door", "window"]
    hole: Hole
    far_face: Face | None
    thickness: float  # of the wall between the two faces; 0 with one

    @property
    def rooms(self) -> list[Space]:
        return [self.hole.face.room] + ([self.far_face.room] if self.far_face else [])

    def corners(self, depth: float) -> Floats:
        """(4, 3) at some depth behind the first room's face."""
        hole, plane = self.hole, self.hole.face.plane
        flat = np.array(
            [[hole.left, hole.bottom], [hole.right, hole.bottom], [hole.right, hole.top], [hole.left, hole.top]]
        )
        return plane.lift(flat) - depth * plane.normal

    def shape_on(self, face: Face) -> shapely.Polygon:
        return shapely.Polygon(face.plane.flatten(self.corners(0))).envelope


def find_apertures(site: Site, holes: list[Hole], faces: list[Face], rooms: list[Space]) -> list[Aperture]:
    found: list[Aperture] = []
    backs = Backs(faces)
    for hole in sorted(holes, key=lambda h: (-round(h.passed + h.filled + h.lined, 1), -h.shape.area)):
        if _is_mirror(site, hole) or any(_is_same(hole, other) for other in found):
            continue
        far_face, thickness = backs.behind_most_of(hole.face, hole.shape)
        if far_face is None and (_has_room_behind(hole, rooms) or _shows_its_own_room(site, hole)):
            continue
        both_sides = far_face is not None and any(_faces_it(other, hole) for other in holes if other.face is far_face)
        kind = _kind(site, hole, far_face is not None, both_sides)
        in_stub = far_face is not None and far_face.room is hole.face.room
        if kind and not (in_stub and (kind == "window" or not both_sides or not hole.lined)):
            found.append(Aperture(kind, _as_door(hole) if kind == "door" else hole, far_face, thickness))
    return found


def _kind(site: Site, hole: Hole, inner: bool, both_sides: bool) -> Literal["door", "window"] | None:
    sill, width = hole.bottom - hole.face.room.height, hole.right - hole.left
    shut, see_through = hole.filled > SHUT_SHARE, hole.passed > OPEN_SHARE
    low_enough = MAX_HIDDEN_THRESHOLD_M if inner or shut else MAX_THRESHOLD_M + 2 * site.skeleton.noise
    widest = MAX_GARAGE_DOOR_M if shut else DOOR_WIDTH_M[1]
    if sill < low_enough and hole.top - hole.face.room.height > DOOR_HEIGHT_M[0] and DOOR_WIDTH_M[0] < width < widest:
        found = see_through or (both_sides if inner else shut or hole.lined)
        return "door" if found and hole.rim > LINED_RIM_SHARE else None
    if inner:
        return "window" if both_sides and see_through and hole.lined else None
    if (shut or hole.top - hole.face.room.height < LOWEST_HEAD_M) and sill < MAX_HIDDEN_THRESHOLD_M:
        return None
    if hole.lined:
        return "window" if hole.rim > LINED_RIM_SHARE else None
    bare = not hole.passed and sill > MAX_HIDDEN_THRESHOLD_M
    looked_through = site.skeleton.viewpoints_known and hole.passed > SHUT_SHARE
    return "window" if (bare or looked_through) and hole.rim > RIM_SHARE else None


def _has_room_behind(hole: Hole, rooms: list[Space]) -> bool:
    plane, middle = hole.face.plane, np.array(hole.shape.centroid.coords[0])
    behind = shapely.LineString(plane.lift(middle)[:2] - np.outer(THICKNESS_M, plane.normal[:2]))
    return any(room.storey is hole.face.room.storey and room.air.intersects(behind) for room in rooms)


def _shows_its_own_room(site: Site, hole: Hole) -> bool:
    """A wall as far behind the hole as the room is deep is that room's own, in a mirror."""
    plane, room = hole.face.plane, hole.face.room
    middle = plane.lift(np.array(hole.shape.centroid.coords[0]))[:2]
    across = shapely.LineString(middle + np.outer([0.01, room.air.length], plane.normal[:2])).intersection(room.air)
    depth = min(shapely.get_parts(across), key=shapely.Point(middle).distance, default=across).length
    ghost = middle - depth * plane.normal[:2]
    view = hole.shape.buffer(depth / 2)
    return hole.bottom > room.height + MAX_THRESHOLD_M and any(
        wall.plane.normal @ plane.normal > 0.99
        and abs(wall.plane.distance(np.append(ghost, 0))) < MIRROR_M < depth - THICKNESS_M[1]
        and wall.seen.intersection(view).area > hole.shape.area / 4
        and wall.seen.intersection(view).bounds[3] > hole.top
        for wall in site.walls_near(shapely.Point(ghost), depth + hole.right - hole.left)
    )


def _as_door(hole: Hole) -> Hole:
    floor, ceiling = hole.face.room.height, hole.face.shape.bounds[3]
    unseen_head = hole.top - floor > DOOR_HEIGHT_M[1] or (hole.top > ceiling - LINTEL_M and not hole.lined)
    return replace(hole, bottom=floor, top=min(floor + USUAL_DOOR_HEIGHT_M, ceiling) if unseen_head else hole.top)


def _faces_it(other: Hole, hole: Hole) -> bool:
    flat = hole.face.plane.flatten(other.face.plane.lift(shapely.get_coordinates(other.shape)))
    return bool(
        shapely.Polygon(flat).envelope.intersection(hole.shape).area > 0.3 * min(hole.shape.area, other.shape.area)
    )


def _is_same(hole: Hole, other: Aperture) -> bool:
    return hole.face in (other.hole.face, other.far_face) and _faces_it(other.hole, hole)


def _is_mirror(site: Site, hole: Hole) -> bool:
    plane = hole.face.plane
    return any(
        np.abs(plane.distance(mirror)).max() < MIRROR_M
        and shapely.Polygon(plane.flatten(mirror)).intersection(hole.shape).area > 0.3 * hole.shape.area
        for mirror in site.skeleton.mirrors
    )
