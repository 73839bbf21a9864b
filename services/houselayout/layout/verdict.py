"""Whether the rooms that were found are real, and how whole they are."""

import numpy as np
import shapely

from houselayout.layout.evidence import EYE_HEIGHT_M
from houselayout.layout.extrusion import Face
from houselayout.layout.site import Site
from houselayout.layout.spaces import Space
from houselayout.model.rejections import no_room

SURE_WALL_SHARE = 0.6  # a room that nobody entered, and that has no way in, needs this much of its walls seen
GLIMPSED_WALL_SHARE = 0.15
SEEN_SIDE_M2 = 1.0
SAME_SIDE_COSINE = np.cos(np.radians(45))


def ghost_rooms(site: Site, rooms: list[Space], observed: dict[Face, float], links: list[list[Space]]) -> set[Space]:
    """Rooms that nobody could have entered: seen in a mirror, or made of furniture or the garden."""
    share = {room: _wall_share(room, observed) for room in rooms}
    real = {room for room in rooms if share[room] > SURE_WALL_SHARE or _was_entered(site, room)}
    real |= set(sorted(rooms, key=lambda room: -room.air.area * share[room])[:1])
    links = links + [[room, below] for room in rooms for below, _ in room.voids]
    open_to = {room for link in links if len(link) == 2 and link[0].air.dwithin(link[1].air, 1e-2) for room in link}
    plausible = {room for room in rooms if share[room] > GLIMPSED_WALL_SHARE and _sides(room, observed) > 1} | open_to
    while reached := {room for link in links if real & set(link) for room in link} & plausible - real:
        real |= reached
    return set(rooms) - real


def check_enclosed(rooms: list[Space], observed: dict[Face, float]) -> None:
    if not any(_sides(room, observed) >= 3 for room in rooms):
        raise no_room("No room has walls seen on three sides")


def _sides(room: Space, observed: dict[Face, float]) -> int:
    walls = [
        (f.plane.normal, seen * f.shape.area) for f, seen in observed.items() if f.room is room and f.kind == "wall"
    ]
    count = 0
    while walls:
        normal = max(walls, key=lambda wall: wall[1])[0]
        count += sum(area for other, area in walls if other @ normal > SAME_SIDE_COSINE) > SEEN_SIDE_M2
        walls = [wall for wall in walls if wall[0] @ normal <= SAME_SIDE_COSINE]
    return count


def _wall_share(room: Space, observed: dict[Face, float]) -> float:
    walls = [(face.shape.area, share) for face, share in observed.items() if face.room is room and face.kind == "wall"]
    return sum(area * share for area, share in walls) / max(sum(area for area, _ in walls), 1e-9)


def _was_entered(site: Site, room: Space) -> bool:
    origins = site.skeleton.sightlines.origins
    origins = origins[:: len(origins) // 20_000 + 1]
    eye = origins[:, 2] - room.height
    origins = origins[(eye > EYE_HEIGHT_M[0]) & (eye < EYE_HEIGHT_M[1])]
    return site.skeleton.viewpoints_known and bool(shapely.contains_xy(room.air, *origins[:, :2].T).any())
