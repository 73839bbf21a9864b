"""Surfaces from regions, and back. A wall's elevation has the distance along its span as x and the height as y."""

from collections.abc import Iterator

from shapely import LineString, Polygon, box

from houselayout.corrections.lookup import changed
from houselayout.geometry.planes import Plane
from houselayout.geometry.regions import Region, common, lines, pieces, region_of, rings, union, without_slivers
from houselayout.geometry.spans import Span
from houselayout.model.interior import Face, Interior
from houselayout_shared.contracts.scene_graph import Footprint, Point3, Room, Surface

TOUCH_M = 0.005
BESIDE_M = 0.0005
SKY_M = 1e4

Cover = tuple[Region, Plane]


def elevation(face: Face) -> Region:
    outer, *holes = ([(face.span.along(p), p[2]) for p in ring] for ring in (face.surface.outer, *face.surface.holes))
    return region_of(outer, holes)


def between(low: float, high: float) -> Region:
    """All of an elevation between two stations."""
    return box(low, -SKY_M, high, SKY_M)


def upright_surfaces(like: Surface, span: Span, region: Region) -> list[Surface]:
    """Facing the span's left."""
    return [
        _shaped(like, [[(*span.at(along), z) for along, z in reversed(ring)] for ring in rings(piece)])
        for piece in _solid_pieces(region)
    ]


def lying_surfaces(like: Surface, slope: Plane, region: Region) -> list[Surface]:
    way = -1 if like.kind == "ceiling" else 1
    return [
        _shaped(like, [[slope.over(point) for point in ring[::way]] for ring in rings(piece)])
        for piece in _solid_pieces(region)
    ]


def with_footprint(room: Room, floor: Polygon) -> Room:
    floor = pieces(floor.simplify(BESIDE_M / 10))[0]
    outer, *holes = rings(floor)
    return changed(room, footprint=Footprint(outer=outer, holes=holes), floor_area=floor.area)


def covers(interior: Interior, room: str) -> list[Cover]:
    """What ends the room's air overhead: its ceilings, and the voids where the room above takes over."""
    voids = [void for void in interior.graph.voids if void.rooms[0] == room]
    return [(patch.region, patch.plane) for patch in interior.ceilings[room]] + [
        (region_of(void.outline), Plane.level(void.outline[0][2])) for void in voids
    ]


def stretches(span: Span, region: Region, across: float = BESIDE_M) -> Iterator[tuple[float, float]]:
    """The parts of the span that have the region just to their left."""
    for line in lines(region & LineString([span.at(0, across), span.at(span.length, across)])):
        low, high = sorted((span.along(line[0]), span.along(line[-1])))
        yield 0.0 if low < TOUCH_M else low, span.length if high > span.length - TOUCH_M else high


def section(span: Span, overhead: list[Cover], floor: float, across: float = BESIDE_M) -> Region:
    """The elevation of the air just to the left of the span."""
    return union(
        region_of([(low, floor), (high, floor), *((s, max(slope.over(span.at(s))[2], floor)) for s in (high, low))])
        for region, slope in overhead
        for low, high in stretches(span, region, across)
    )


def _solid_pieces(region: Region) -> list[Polygon]:
    solid = without_slivers(region, BESIDE_M * 4)
    kept = [piece for piece in pieces(region) if common(piece, solid).area > 0]
    return [part for piece in kept for part in pieces(piece.simplify(BESIDE_M / 10))]


def _shaped(like: Surface, loops: list[list[Point3]]) -> Surface:
    return changed(like, outer=loops[0], holes=loops[1:])
