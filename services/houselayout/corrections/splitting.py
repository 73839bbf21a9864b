"""Divides a room along a line, with a new wall or with an opening."""

from collections.abc import Iterator
from itertools import pairwise

import shapely
from shapely import Point

from houselayout.corrections import sections
from houselayout.corrections.checks import MIN_ROOM_M2
from houselayout.corrections.lookup import changed, find, fresh_ids, refusal, replaced
from houselayout.corrections.rewiring import Successor, reassigned, with_surfaces
from houselayout.corrections.sections import BESIDE_M, TOUCH_M
from houselayout.geometry.planes import Plane
from houselayout.geometry.regions import Region, common, edges, lines, minus, pieces, region_of, union
from houselayout.geometry.spans import Span
from houselayout.model.interior import MAX_APERTURE_OFFSET_M, Face, Interior, sill_line
from houselayout.model.stairways import covered_by, steps_of
from houselayout_shared.contracts.corrections import SplitRoom
from houselayout_shared.contracts.scene_graph import Door, Opening, SceneGraph, Surface, Wall

HAIRLINE_M = 4e-5  # the width of a cut that leaves no wall
MIN_LINE_M = 0.05

Parts = dict[str, Region]  # each new room's airspace, by id


def split_room(graph: SceneGraph, edit: SplitRoom) -> SceneGraph:
    interior, room = Interior(graph), find(graph.rooms, edit.room, "room")
    line, air = Span(edit.start, edit.end), interior.airspaces[room.id]
    chords = _chords(line, air) if line.length > MIN_LINE_M else []
    half = max(edit.thickness, HAIRLINE_M) / 2
    knife = _knife(chords, half, air)
    halves = pieces(minus(air, knife))
    floors = [pieces(common(part, interior.footprints[room.id])) for part in halves]
    if len(halves) != 2 or any(len(floor) != 1 or floor[0].area < MIN_ROOM_M2 for floor in floors):
        raise refusal(f"The line must cut room {room.id} into two parts, each of at least {MIN_ROOM_M2} m2.")
    _check_clear(interior, room.id, knife)
    other = changed(room, id=next(fresh_ids(graph, graph.rooms, "r")), name=None, type="unknown")
    parts = {room.id: halves[0], other.id: halves[1]}
    kept, added = (sections.with_footprint(one, floor[0]) for one, floor in zip((room, other), floors, strict=True))
    result = with_surfaces(graph, {room.id}, list(_divided(interior, room.id, parts, knife)))
    result = reassigned(result, room.id, _owners(interior, room.id, parts))
    doors = [_with_both_sides(door, parts) for door in result.doors]
    result = changed(result, rooms=[*replaced(graph.rooms, kept), added], doors=doors)
    for chord in chords:
        result = _join(result, interior, room.id, parts, chord, half)
    return result


def _chords(line: Span, air: Region) -> list[Span]:
    """The stretches of the endless line, from wall to wall, that the given part of it touches."""
    centre, reach = line.along(air.centroid.coords[0]), air.envelope.length
    found = [
        sorted((line.along(p[0]), line.along(p[-1])))
        for p in lines(air & line.part(centre - reach, centre + reach).line)
    ]
    return [line.part(low, high) for low, high in found if min(high, line.length) - max(low, 0) > TOUCH_M]


def _knife(chords: list[Span], half: float, air: Region) -> Region:
    """Each chord's band, carried on so that it meets a slanting wall with its whole width."""
    bands = [(chord, chord.band(-half, half, extend=TOUCH_M + 4 * half)) for chord in chords]
    return union(
        piece
        for chord, band in bands
        for piece in pieces(common(band, air.buffer(BESIDE_M, join_style="mitre")))
        if piece.intersects(Point(chord.middle))
    )


def _check_clear(interior: Interior, room: str, knife: Region) -> None:
    graph, obstacles = interior.graph, {}
    for aperture in (aperture for aperture in interior.apertures if room in aperture.rooms):
        sill = sill_line(aperture)
        depth = min(interior.airspaces[room].distance(Point(sill.middle)), MAX_APERTURE_OFFSET_M) + TOUCH_M
        obstacles[f"{type(aperture).__name__.lower()} {aperture.id}"] = sill.band(-depth, depth, -TOUCH_M)
    for void in (void for void in graph.voids if room in void.rooms):
        obstacles[f"void {void.id}"] = region_of(void.outline).buffer(-TOUCH_M)
    for stair in (stair for stair in graph.stairs if stair.rooms[:1] == [room]):
        obstacles[f"stair {stair.id}"] = covered_by(steps_of(stair)).buffer(-TOUCH_M)
    for name, shape in obstacles.items():
        if shape.intersects(knife):
            raise refusal(f"The line runs into {name}. Move it to one side.")


def _nearest(parts: Parts, shape: Region) -> str:
    return min(parts, key=lambda room: parts[room].distance(shape))


def _owners(interior: Interior, room: str, parts: Parts) -> dict[str, str]:
    places = {aperture.id: Point(sill_line(aperture).middle) for aperture in interior.apertures}
    places |= {void.id: region_of(void.outline).representative_point() for void in interior.graph.voids}
    for stair in interior.graph.stairs:
        places[stair.id] = Point(steps_of(stair)[0 if stair.rooms[:1] == [room] else -1].centre)
    return {identifier: _nearest(parts, place) for identifier, place in places.items()}


def _with_both_sides(door: Door, parts: Parts) -> Door:
    """A door in a wall that stopped short had one room on both sides, and may now join the two parts."""
    if len(door.rooms) == 1 or not parts.keys() >= set(door.rooms):
        return door
    sill = sill_line(door)
    sides = (Point(sill.at(sill.length / 2, side * MAX_APERTURE_OFFSET_M / 2)) for side in (-1, 1))
    return changed(door, rooms=[_nearest(parts, side) for side in sides])


def _divided(interior: Interior, room: str, parts: Parts, knife: Region) -> Iterator[Successor]:
    for surface in interior.surfaces[room]:
        if surface.id in interior.faces:
            made = list(_divided_face(interior.faces[surface.id], parts, knife))
        elif surface.kind != "reveal" and (region := region_of(surface.outer, surface.holes)).intersects(knife):
            made = [
                new
                for piece in pieces(minus(region, knife))
                for owner in [_nearest(parts, piece.representative_point())]
                for new in sections.lying_surfaces(changed(surface, room=owner), Plane.of(surface.outer), piece)
            ]
        else:
            made = [changed(surface, room=_nearest(parts, shapely.multipoints(surface.outer).centroid))]
        yield from ((new, {surface.id}) for new in made)


def _divided_face(face: Face, parts: Parts, knife: Region) -> Iterator[Surface]:
    span = face.span
    cuts = sorted(station for stretch in sections.stretches(span, knife, 0.0) for station in stretch)
    for low, high in list(pairwise([0.0, *cuts, span.length]))[::2]:
        like = changed(face.surface, room=_nearest(parts, Point(span.at((low + high) / 2, TOUCH_M))))
        if not cuts:
            yield like
        elif high - low > TOUCH_M:
            yield from sections.upright_surfaces(
                like, span, common(sections.elevation(face), sections.between(low, high))
            )


def _join(graph: SceneGraph, before: Interior, room: str, parts: Parts, chord: Span, half: float) -> SceneGraph:
    overhead, floor = sections.covers(before, room), before.floor_heights[room]
    if half < TOUCH_M:
        heights = [z for _, z in shapely.get_coordinates(sections.section(chord, overhead, floor)).tolist()]
        top = min((z for z in heights if z > floor + TOUCH_M), default=floor + TOUCH_M)
        corners = ((*chord.start, floor), (*chord.end, floor), (*chord.end, top), (*chord.start, top))
        facing = _nearest(parts, Point(chord.at(chord.length / 2, -TOUCH_M)))
        rooms = sorted(parts, key=lambda part: part != facing)
        opening = Opening(id=next(fresh_ids(graph, graph.openings, "opening")), corners=corners, rooms=rooms)
        return changed(graph, openings=[*graph.openings, opening])
    ids, faces = fresh_ids(graph, graph.surfaces, "s"), []
    for owner, part in parts.items():
        span = max(edges(part), key=lambda edge: chord.shared_length(edge, half + BESIDE_M))
        like = Surface(id="", room=owner, kind="wall", outer=[], observed=0)
        made = sections.upright_surfaces(like, span, sections.section(span, overhead, floor))
        if len(made) != 1:
            raise refusal("The room has no ceiling along part of the line, so a wall cannot be built there.")
        faces.append(changed(made[0], id=next(ids)))
    identity = next(fresh_ids(graph, graph.walls, "wall"))
    wall = Wall(id=identity, surfaces=[face.id for face in faces], thickness=2 * half, thickness_source="supplied")
    return changed(graph, surfaces=graph.surfaces + faces, walls=[*graph.walls, wall])
