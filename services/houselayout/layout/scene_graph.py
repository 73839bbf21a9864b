"""The building in the contract's terms, with short ids in reading order."""

from collections import Counter
from itertools import count

import numpy as np
import shapely

from houselayout.geometry.arrays import Floats
from houselayout.geometry.regions import rings
from houselayout.layout.apertures import Aperture
from houselayout.layout.building import Building
from houselayout.layout.extrusion import Face, Gap
from houselayout.layout.room_types import room_type
from houselayout.layout.site import Site
from houselayout.layout.spaces import Space
from houselayout.layout.surfaces import reveals
from houselayout.layout.swings import find_swing
from houselayout.layout.walls import pair_faces
from houselayout_shared.contracts import scene_graph as graph

DECIMALS = 5
USUAL_OUTER_WALL_M = 0.3
MIN_OUTER_WALL_M = 0.2
OUTER_SHARE = 0.3  # of a face, backing onto no room
PARTIAL_M = 1.5  # of a room's outline along which no wall was seen
MIN_OPENING_M = 0.05
PILLAR_M = 0.7


def describe(site: Site, building: Building, provenance: graph.Provenance) -> graph.SceneGraph:
    skeleton = site.skeleton
    levels = {z: f"L{k}" for k, z in enumerate(sorted({room.elevation for room in building.rooms}))}
    ordered = sorted(building.rooms, key=lambda r: (r.elevation, -round(r.air.centroid.y), r.air.centroid.x))
    rooms = {room: f"R{k}" for k, room in enumerate(ordered, 1)}
    faces = {face: f"S{k}" for k, face in enumerate(sorted(building.observed, key=lambda f: ordered.index(f.room)), 1)}
    apertures = sorted(building.apertures, key=lambda a: (ordered.index(a.rooms[0]), *a.corners(0)[0].round(1)))
    doors, windows = ([a for a in apertures if a.kind == kind] for kind in ("door", "window"))
    gaps = [gap for gap in building.gaps if np.ptp(np.reshape(gap.shape.bounds, (2, 2)), axis=0).min() > MIN_OPENING_M]
    ways = Counter([room for door in doors for room in door.rooms] + [room for gap in gaps for room in gap.rooms])
    lit = Counter(room for window in windows for room in window.rooms)
    voids = [(room, below, void) for room in ordered for below, void in room.voids]
    numbers = count(len(faces) + 1)

    return graph.SceneGraph(
        layout_from_capture=skeleton.layout_from_capture.tolist(),
        scale=skeleton.scale,
        levels=[graph.Level(id=id_, elevation=round(z, DECIMALS)) for z, id_ in levels.items()],
        rooms=[
            _room(room, id_, levels, room_type(room, skeleton.sightings, building.stairs, ways[room], lit[room]))
            for room, id_ in rooms.items()
        ],
        surfaces=[_surface(face, id_, rooms[face.room], building.observed[face]) for face, id_ in faces.items()]
        + [
            graph.Surface(id=f"S{next(numbers)}", room=rooms[room], kind="reveal", outer=_points(ring), observed=seen)
            for aperture in apertures
            for seen in [float(aperture.hole.lined)]
            for room, ring in reveals(aperture)
        ],
        walls=_walls({face: id_ for face, id_ in faces.items() if face.kind == "wall"}, apertures, building.observed),
        doors=[_door(site, door, f"D{k}", rooms) for k, door in enumerate(doors, 1)],
        windows=[
            graph.Window(id=f"W{k}", corners=_corners(window), rooms=[rooms[room] for room in window.rooms])
            for k, window in enumerate(windows, 1)
        ],
        openings=[_opening(gap, f"O{k}", rooms) for k, gap in enumerate(gaps, 1)],
        voids=[
            graph.Void(
                id=f"V{k}",
                level=levels[room.elevation],
                rooms=(rooms[below], rooms[room]),
                outline=_points(np.array([(x, y, room.height) for x, y in rings(void)[0]])),
            )
            for k, (room, below, void) in enumerate(voids, 1)
        ],
        stairs=[
            graph.Stair(
                id=f"ST{k}",
                levels=(levels[stair.foot.elevation], levels[stair.head.elevation]),
                rooms=[rooms[stair.foot], rooms[stair.head]],
                polygons=[_points(polygon) for polygon in stair.polygons],
            )
            for k, stair in enumerate(building.stairs, 1)
        ],
        warnings=[*skeleton.warnings, *_partial(building, rooms)],
        provenance=provenance,
    )


def _points(points: Floats) -> list[graph.Point3]:
    return [(x, y, z) for x, y, z in (np.round(points, DECIMALS) + 0.0).tolist()]


def _rectangle(points: Floats) -> graph.Corners:
    a, b, c, d = _points(points)
    return a, b, c, d


def _corners(aperture: Aperture) -> graph.Corners:
    return _rectangle(aperture.corners(aperture.thickness / 2))


def _room(room: Space, id_: str, levels: dict[float, str], kind: graph.RoomType) -> graph.Room:
    floor = shapely.transform(room.floor[0], lambda xy: np.round(xy, DECIMALS))
    outer, *holes = rings(floor)
    footprint = graph.Footprint(outer=outer, holes=holes)
    return graph.Room(
        id=id_, level=levels[room.elevation], type=kind, floor_area=round(floor.area, 4), footprint=footprint
    )


def _surface(face: Face, id_: str, room: str, observed: float) -> graph.Surface:
    outer, *holes = (_points(face.plane.lift(np.array(ring))) for ring in rings(face.shape))
    return graph.Surface(id=id_, room=room, kind=face.kind, outer=outer, holes=holes, observed=round(observed, 2))


def _walls(faces: dict[Face, str], apertures: list[Aperture], observed: dict[Face, float]) -> list[graph.Wall]:
    pairs = pair_faces(list(faces))
    backed = Counter[Face]()
    for first, second, _, area in pairs:
        backed.update(dict.fromkeys((first, second), round(100 * area)))
    # Indoors one sees an outer wall's thickness only in part, at its windows.
    depths = [a.hole.depth for a in apertures if a.kind == "window" and a.far_face is None and a.hole.depth]
    outer = round(max(float(np.median(depths)), MIN_OUTER_WALL_M), 2) if depths else USUAL_OUTER_WALL_M
    walls = [([faces[a], faces[b]], round(gap, 4), min(observed[a], observed[b]) > 0) for a, b, gap, _ in pairs]
    walls += [([id_], outer, False) for f, id_ in faces.items() if backed[f] < 100 * (1 - OUTER_SHARE) * f.shape.area]
    return [
        graph.Wall(id=f"WL{k}", surfaces=ids, thickness=gap, thickness_source="measured" if measured else "assumed")
        for k, (ids, gap, measured) in enumerate(walls, 1)
    ]


def _door(site: Site, door: Aperture, id_: str, rooms: dict[Space, str]) -> graph.Door:
    found = find_swing(site, door)
    swing = graph.Swing(hinge=found[0], into=rooms[found[1]] if found[1] else None) if found else None
    return graph.Door(id=id_, corners=_corners(door), rooms=[rooms[room] for room in door.rooms], swing=swing)


def _opening(gap: Gap, id_: str, rooms: dict[Space, str]) -> graph.Opening:
    left, bottom, right, top = gap.shape.bounds
    corners = gap.plane.lift(np.array([[left, bottom], [right, bottom], [right, top], [left, top]]))
    return graph.Opening(id=id_, corners=_rectangle(corners), rooms=[rooms[room] for room in gap.rooms])


def _is_gap(face: Face, building: Building) -> bool:
    """An unseen stretch in the middle of a seen wall, as behind a wardrobe, leaves no doubt about the room."""
    seen = [
        f.shape.centroid.x
        for f, share in building.observed.items()
        if share and (f.room, f.plane) == (face.room, face.plane)
    ]
    return bool(seen) and min(seen) < face.shape.centroid.x < max(seen)


def _partial(building: Building, rooms: dict[Space, str]) -> list[graph.Notice]:
    unseen = dict.fromkeys(rooms, 0.0)
    for face, share in building.observed.items():
        left, bottom, right, top = face.shape.bounds
        if (
            face.kind == "wall"
            and share == 0
            and min(top - bottom, right - left) > PILLAR_M
            and not _is_gap(face, building)
        ):
            unseen[face.room] += right - left
    names = ", ".join(rooms[room] for room, length in unseen.items() if length > PARTIAL_M)
    message = (
        f"The capture runs out in {names}. Walls that were not seen are drawn apart, and the areas that they bound "
        "are not measurements. Capture those rooms again, turning to face every wall."
    )
    return [graph.Notice(code="partial", message=message)] if names else []
