"""Paper 4.4: levels, floor plans and rooms; extrusion to the ceilings; then doors, windows and stairs."""

from dataclasses import dataclass, replace

import numpy as np

from houselayout.geometry.threads import in_threads
from houselayout.layout.apertures import Aperture, find_apertures
from houselayout.layout.ceilings import assign_ceilings
from houselayout.layout.extrusion import Face, Gap, extrude
from houselayout.layout.glass_fronts import find_glass_fronts
from houselayout.layout.holes import Hole, find_holes
from houselayout.layout.rooms import find_rooms
from houselayout.layout.shut_doors import find_flush_doors, find_pictured
from houselayout.layout.site import Site
from houselayout.layout.spaces import Space
from houselayout.layout.stairs import Stair, Steps, find_steps, join_rooms, without_soffits
from houselayout.layout.storeys import find_storeys
from houselayout.layout.surfaces import observed_share, observed_walls
from houselayout.layout.verdict import check_enclosed, ghost_rooms
from houselayout.layout.wall_maps import WallMap, map_wall
from houselayout.layout.window_rays import with_voted_windows
from houselayout.layout.worktops import behind_clutter
from houselayout.model.parameters import Parameters
from houselayout.model.rejections import no_room

SHARP_NOISE_M = 0.012
MIN_WALL_HEIGHT_M = 0.9
SURE_RIM_SHARE = 0.7

Examined = dict[tuple[Space, bytes], tuple[WallMap, list[Hole]]]  # by a face's room and geometry


@dataclass(frozen=True)
class Building:
    rooms: list[Space]
    observed: dict[Face, float]  # every face, with the share of it that was seen
    apertures: list[Aperture]
    gaps: list[Gap]
    stairs: list[Stair]


def find_building(site: Site, parameters: Parameters) -> Building:
    steps = find_steps(site)
    site = behind_clutter(without_soffits(site, steps))
    rooms = find_rooms(site, find_storeys(site), steps, parameters)
    if not rooms:
        raise no_room("No floor in it has walls around it")
    for room in rooms:
        assign_ceilings(site, room, rooms)
    examined: Examined = {}
    building = _build(site, rooms, steps, examined)
    links = [a.rooms for a in building.apertures if a.kind == "door"] + [list(gap.rooms) for gap in building.gaps]
    links += [[stair.foot, stair.head] for stair in building.stairs]
    if ghosts := ghost_rooms(site, rooms, building.observed, links):
        rooms = [room for room in rooms if room not in ghosts]
        for room in rooms:
            if any(ghost.height > room.height and ghost.air.intersects(room.air) for ghost in ghosts):
                assign_ceilings(site, room, rooms)
        building = _build(site, rooms, steps, examined)
    check_enclosed(building.rooms, building.observed)
    return building


def _examine(site: Site, walls: list[Face], examined: Examined) -> tuple[list[WallMap], list[Hole]]:
    """Adds to what was examined before: when a room is dropped, most other faces come out as they were."""
    keys = {f: (f.room, np.append(f.plane.normal, f.plane.offset).tobytes() + f.shape.wkb) for f in walls}
    for wall in in_threads(lambda face: map_wall(site, face), [f for f in walls if keys[f] not in examined]):
        examined[keys[wall.face]] = wall, _holes(site, wall) if _is_full_wall(wall.face) else []
    maps = [replace(examined[key][0], face=face) for face, key in keys.items()]
    return maps, [replace(hole, face=face) for face, key in keys.items() for hole in examined[key][1]]


def _holes(site: Site, wall: WallMap) -> list[Hole]:
    """By the strength of their evidence; a weaker one counts only where there is no other."""
    holes = find_holes(wall, site.skeleton.noise < SHARP_NOISE_M, site.skeleton.viewpoints_known)
    framed = [hole for hole in holes if hole.lined and hole.rim > SURE_RIM_SHARE]
    for front in find_glass_fronts(site, wall):
        if not any(hole.left < front.right and front.left < hole.right for hole in framed):
            holes = [front, *(hole for hole in holes if not front.shape.intersects(hole.shape.centroid))]
    for hole in find_flush_doors(wall) + find_pictured(wall, site.skeleton.sightings.frames):
        if not any(other.rim > SURE_RIM_SHARE and other.shape.intersects(hole.shape.centroid) for other in holes):
            holes.append(hole)
    return holes


def _is_full_wall(face: Face) -> bool:
    """Not a slab's edge, or a step in the ceiling."""
    _, bottom, _, top = face.shape.bounds
    return bool(top - bottom > MIN_WALL_HEIGHT_M)


def _build(site: Site, rooms: list[Space], steps: list[Steps], examined: Examined) -> Building:
    faces, gaps = extrude(rooms)
    walls = [face for face in faces if face.kind == "wall"]
    maps, holes = _examine(site, walls, examined)
    apertures = with_voted_windows(find_apertures(site, holes, walls, rooms), walls, site.skeleton.sightings.votes)
    observed = {face: observed_share(site, face) for face in faces if face.kind != "wall"}
    for wall in maps:
        observed.update(observed_walls(wall, [a for a in apertures if wall.face in (a.hole.face, a.far_face)]))
    return Building(rooms, observed, apertures, gaps, join_rooms(steps, rooms))
