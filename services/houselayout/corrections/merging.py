"""Makes one room of two, taking out any wall between them."""

from collections.abc import Iterator
from dataclasses import dataclass

from shapely import Polygon

from houselayout.corrections import sections
from houselayout.corrections.apertures import without_apertures
from houselayout.corrections.fusing import fused
from houselayout.corrections.lookup import Identified, changed, find, refusal, replaced
from houselayout.corrections.rewiring import reassigned, with_surfaces
from houselayout.corrections.sections import BESIDE_M, TOUCH_M, Cover
from houselayout.geometry.planes import Plane
from houselayout.geometry.regions import Region, common, edges, minus, pieces, region_of, union, without_gaps
from houselayout.geometry.spans import Span
from houselayout.model.interior import Interior
from houselayout_shared.contracts.corrections import MergeRooms
from houselayout_shared.contracts.scene_graph import SceneGraph, Surface, SurfaceKind

MAX_WALL_M = 0.7
MIN_SHARED_M = 0.1
MAX_FLOOR_STEP_M = 0.05


@dataclass(frozen=True)
class Seam:
    """Two stretches of outline that face each other. Each has its own room on the left."""

    near: Span
    far: Span

    @property
    def bridge(self) -> Region:
        return region_of([self.near.end, self.near.start, self.far.end, self.far.start])


def merge_rooms(graph: SceneGraph, edit: MergeRooms) -> SceneGraph:
    room, other = find(graph.rooms, edit.room, "room"), find(graph.rooms, edit.other, "room")
    graph = without_apertures(graph, [a for a in Interior(graph).apertures if set(a.rooms) == {room.id, other.id}])
    interior = Interior(graph)
    seams = list(_seams(interior, room.id, other.id)) if room.level == other.level and room != other else []
    floor = _merged_floor(interior.footprints[room.id], interior.footprints[other.id], seams)
    if not seams or len(pieces(floor)) != 1:
        raise refusal(f"Rooms {room.id} and {other.id} are not two neighbours on one level.")
    if (step := abs(interior.floor_heights[room.id] - interior.floor_heights[other.id])) > MAX_FLOOR_STEP_M:
        raise refusal(f"The floors of rooms {room.id} and {other.id} are {step:.2f} m apart in height.")
    bridge = minus(floor, union([interior.footprints[room.id], interior.footprints[other.id]]))
    surfaces = list(_opened(interior, (room.id, other.id), seams, bridge))
    surfaces += _patches(interior, room.id, other.id, seams, floor, bridge)
    graph = with_surfaces(graph, {room.id, other.id}, fused([changed(one, room=room.id) for one in surfaces]))
    links: tuple[Identified, ...] = (*interior.apertures, *graph.voids, *graph.stairs)
    graph = reassigned(graph, other.id, {link.id: room.id for link in links})
    rooms = replaced(graph.rooms, sections.with_footprint(room, pieces(floor)[0]))
    return changed(graph, rooms=[one for one in rooms if one.id != other.id])


def _seams(interior: Interior, room: str, other: str) -> Iterator[Seam]:
    taken = union(interior.airspaces[one.id] for one in interior.rooms_on(interior.rooms[room].level))
    for near in edges(interior.footprints[room].simplify(BESIDE_M)):
        for far in edges(interior.footprints[other].simplify(BESIDE_M)):
            facing = near.cosine(far) < 0 and far.across(near.at(sum(near.overlap(far)) / 2)) < TOUCH_M
            if facing and near.shared_length(far, MAX_WALL_M) > MIN_SHARED_M:
                seam = Seam(near.part(*near.overlap(far)), far.part(*far.overlap(near)))
                if common(seam.bridge, taken).area < TOUCH_M * seam.near.length:
                    yield seam


def _merged_floor(first: Region, second: Region, seams: list[Seam]) -> Region:
    """Where the shared wall turns a corner, that corner goes too. Pillars stay."""
    joined = without_gaps(union([first, second, *(seam.bridge for seam in seams)]), TOUCH_M)
    holes = [Polygon(ring) for piece in pieces(joined) for ring in piece.interiors]
    corners = [
        hole for hole in holes if hole.area < MAX_WALL_M**2 and any(hole.dwithin(s.bridge, TOUCH_M) for s in seams)
    ]
    return union([joined, *corners]).simplify(BESIDE_M / 10)


def _opened(interior: Interior, rooms: tuple[str, str], seams: list[Seam], bridge: Region) -> Iterator[Surface]:
    """The rooms' surfaces, less the faces and free ends of the wall that goes."""
    sides = [side for seam in seams for side in (seam.near, seam.far)]
    for surface in (surface for room in rooms for surface in interior.surfaces[room]):
        face = interior.faces.get(surface.id)
        gone = [face.span.overlap(side) for side in sides if face and face.span.shared_length(side, TOUCH_M) > TOUCH_M]
        gone += sections.stretches(face.span, bridge, -BESIDE_M) if face else []
        if face and gone:
            left = minus(sections.elevation(face), union(sections.between(*stretch) for stretch in gone))
            yield from sections.upright_surfaces(surface, face.span, left)
        else:
            yield surface


def _patches(
    interior: Interior, room: str, other: str, seams: list[Seam], floor: Region, bridge: Region
) -> Iterator[Surface]:
    """Floor, ceiling and wall ends where the wall stood, and a step where the two ceilings differ."""

    def unseen(kind: SurfaceKind) -> Surface:
        return Surface(id="", room=room, kind=kind, outer=[], observed=0)

    height = interior.floor_heights[room]
    near, far = sections.covers(interior, room), sections.covers(interior, other)
    roof = list(_carried_over(near, seams, bridge))
    yield from sections.lying_surfaces(unseen("floor"), Plane.level(height), bridge)
    for region, slope in roof:
        yield from sections.lying_surfaces(unseen("ceiling"), slope, region)
    for edge in edges(floor):
        yield from sections.upright_surfaces(unseen("wall"), edge, sections.section(edge, roof, height))
    inner = [edge for region, _ in roof for edge in edges(region)]
    for span in [seam.far for seam in seams] + [edge for edge in inner if not _on_a_side(edge, seams)]:
        yield from _step(unseen("wall"), span, near + roof + far, height)


def _step(like: Surface, span: Span, overhead: list[Cover], floor: float) -> Iterator[Surface]:
    """Between the ceilings on the span's two sides, facing the higher."""
    for way in (span, Span(span.end, span.start)):
        left, right = (sections.section(way, overhead, floor, side * BESIDE_M) for side in (1, -1))
        if not right.is_empty:
            yield from sections.upright_surfaces(like, way, minus(left, right))


def _on_a_side(edge: Span, seams: list[Seam]) -> bool:
    return any(edge.shared_length(side, TOUCH_M) > TOUCH_M for seam in seams for side in (seam.near, seam.far))


def _carried_over(overhead: list[Cover], seams: list[Seam], bridge: Region) -> Iterator[Cover]:
    """Each ceiling runs straight on across the bridge. Corners take the nearest."""
    for seam in seams:
        for region, slope in overhead:
            for stretch in sections.stretches(seam.near, region):
                part = common(seam.near.part(*stretch).band(-MAX_WALL_M, TOUCH_M), common(bridge, seam.bridge))
                bridge = minus(bridge, part)
                yield part, slope
    for corner in pieces(bridge) if overhead else []:
        yield corner, min(overhead, key=lambda cover: cover[0].distance(corner))[1]
