"""The building itself in plan: floors, walls, doors and windows."""

import math
from collections.abc import Iterator

from shapely import Point

from houselayout.exports.plan.marks import Arc, Layer, Line, Mark, Shape, Text, readable
from houselayout.exports.storeys import MAX_PARTITION_M, SLIVER_M, Gap, Storey
from houselayout.geometry.regions import Region, common, minus, pieces, rings, union, without_gaps, without_slivers
from houselayout.geometry.spans import Span
from houselayout.model.interior import Interior
from houselayout_shared.contracts.scene_graph import Door, Swing, Window

LEAF_M = 0.04
MAX_SINGLE_LEAF_M = 1.3
GLAZING_M = 0.05
TAG_M = 0.12
WARM, COOL, GREEN, STONE = "#faf1e1", "#e4f0f4", "#ebf2e4", "#ececea"
FLOOR_COLOURS = {
    **dict.fromkeys(("living_room", "dining_room", "kitchen"), WARM),
    **dict.fromkeys(("bathroom", "utility"), COOL),
    **dict.fromkeys(("bedroom", "office"), GREEN),
    **dict.fromkeys(("storage", "boiler_room", "cellar", "garage", "unfinished"), STONE),
}


def shapes(layer: Layer, region: Region) -> list[Mark]:
    return [Shape(layer, rings(piece)) for piece in pieces(region)]


def floors(storey: Storey) -> Iterator[Mark]:
    for room in storey.rooms:
        yield Shape(Layer.ROOM, [room.footprint.outer, *room.footprint.holes], FLOOR_COLOURS.get(room.type), room.id)


def walls(storey: Storey) -> Iterator[Mark]:
    """Solid where the capture saw either face or a person gave the wall, and pale elsewhere."""
    solid = without_slivers(minus(storey.masonry, union(gap.cut for gap in storey.gaps)), SLIVER_M)
    known = {face.surface.id for face in storey.faces if face.surface.observed > 0}
    vouched = [run for run in storey.runs if run.wall.thickness_source == "supplied" and len(run.faces) == 2]
    known |= {face.surface.id for run in vouched for face in run.faces}
    unseen = [face for face in storey.faces if face.surface.id not in known]
    inferred = union([])
    if unseen:
        reach = max([MAX_PARTITION_M, *(wall.thickness for wall in storey.outer_walls)])
        seen = union(face.span.band(-reach, 0) for face in storey.faces if face.surface.id in known)
        behind = union(face.span.band(-reach - SLIVER_M, SLIVER_M, extend=reach) for face in unseen)
        straight_behind = union(face.span.band(-reach, 0) for face in unseen)
        doubtful = pieces(without_slivers(common(minus(behind, without_gaps(seen, reach / 2)), solid), SLIVER_M))
        inferred = union(piece for piece in doubtful if common(piece, straight_behind).area > SLIVER_M**2)
    yield from shapes(Layer.INFERRED, inferred)
    yield from shapes(Layer.WALL, without_slivers(minus(solid, inferred), SLIVER_M))


def apertures(interior: Interior, storey: Storey) -> Iterator[Mark]:
    for gap in storey.gaps:
        span, middle = gap.span, (gap.right + gap.left) / 2
        if gap.left > gap.right and not isinstance(gap.aperture, Window):
            yield Shape(Layer.THRESHOLD, rings(span.band(gap.right, gap.left)))
        if isinstance(gap.aperture, Window):
            yield Shape(Layer.WINDOW, rings(span.band(gap.right, gap.left)), "#ffffff", gap.aperture.id)
            yield Shape(Layer.WINDOW, rings(span.band(middle - GLAZING_M / 2, middle + GLAZING_M / 2)))
        elif isinstance(gap.aperture, Door) and gap.aperture.swing:
            yield from _open_leaves(interior, gap, gap.aperture.swing)
        elif isinstance(gap.aperture, Door):
            # A swing that nobody saw is not made up: the leaf is drawn shut.
            yield Shape(
                Layer.SHUT_DOOR, rings(span.band(middle - LEAF_M / 2, middle + LEAF_M / 2)), None, gap.aperture.id
            )
        elif gap.left == gap.right:
            yield Line(Layer.OPENING, [span.at(0, middle), span.at(span.length, middle)])
        yield Text(Layer.TAG, gap.aperture.id, span.at(span.length / 2, gap.left + TAG_M), TAG_M, readable(span).angle)


def _open_leaves(interior: Interior, gap: Gap, swing: Swing) -> Iterator[Mark]:
    span = gap.span
    room = interior.airspaces[swing.into or gap.aperture.rooms[0]]
    to_right, to_left = (
        room.distance(Point(span.at(span.length / 2, side))) for side in (gap.right - LEAF_M, gap.left + LEAF_M)
    )
    leftward = (to_left < to_right) == (swing.into is not None)
    face, side = (gap.left, 1) if leftward else (gap.right, -1)
    hinges = ("start", "end") if span.length > MAX_SINGLE_LEAF_M else (swing.hinge,)
    width = span.length / len(hinges)
    for hinge in hinges:
        along, way = (0.0, 1) if hinge == "start" else (span.length, -1)
        leaf = Span(span.at(along, face), span.at(along, face + side * width))
        yield Shape(Layer.DOOR, rings(leaf.band(0, -side * way * LEAF_M)), None, gap.aperture.id)
        yield Arc(Layer.SWING, leaf.start, width, leaf.angle, -side * way * math.pi / 2)
