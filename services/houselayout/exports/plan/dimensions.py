"""Dimension lines: a chain of room widths on each side, the overall size, and the walls of odd-shaped rooms."""

from collections.abc import Iterator

import shapely
from shapely import LineString, Point

from houselayout.exports.plan.lettering import Lettering
from houselayout.exports.plan.marks import Dimension
from houselayout.exports.storeys import ON_FACE_M, Storey
from houselayout.geometry.regions import Region, edges
from houselayout.geometry.spans import Span
from houselayout.model.interior import Interior
from houselayout.model.units import length_figure
from houselayout_shared.contracts.scene_graph import PlanUnits

FIGURE_MM, WALL_FIGURE_MM = 2.3, 1.9
CHAIN_MM, OVERALL_MM = 7.0, 13.5  # from the building
MIN_MEASURED_WALL_MM = 12.0
MIN_FIGURE_ROOM = 1.15  # a dimension's length over its figure's


def around(interior: Interior, storey: Storey, extent: Region, mm: float) -> Iterator[Dimension]:
    """`extent` is all that is drawn, doors that open outwards included."""
    units = interior.graph.plan_units
    for side in edges(extent.envelope):
        stretches = [(low, high, CHAIN_MM) for low, high in _room_widths(interior, storey, side)]
        if side.left[0] - side.left[1] > 0:  # the west and north sides
            stations = [side.along(point) for point in shapely.get_coordinates(storey.outside).tolist()]
            stretches.append((min(stations), max(stations), OVERALL_MM))
        for low, high, distance in stretches:
            line = side.part(low, high, -distance * mm)
            reach = _reach(line, ON_FACE_M, storey), _reach(line, line.length - ON_FACE_M, storey)
            dimension = Dimension(line, length_figure(high - low, units), FIGURE_MM * mm, reach)
            if dimension.label.width * MIN_FIGURE_ROOM < high - low:
                yield dimension


def _reach(line: Span, along: float, storey: Storey) -> float:
    """How far a witness line runs before it meets the building."""
    start = line.at(along)
    met = storey.outside & LineString([start, line.at(along, storey.outside.envelope.length)])
    return 0.0 if met.is_empty else float(met.distance(Point(start)))


def _room_widths(interior: Interior, storey: Storey, side: Span) -> list[tuple[float, float]]:
    """Each room's stretch of outer wall that looks toward this side. Where two overlap, the longer stays."""
    found: list[tuple[float, float]] = []
    shapely.prepare(storey.air)
    for room in storey.rooms:
        facing = [e for e in edges(interior.airspaces[room.id]) if e.is_parallel(side) and e.cosine(side) > 0]
        exposed = [edge for edge in facing if _looks_out(edge, side, storey)]
        joined: list[Span] = []
        for edge in sorted(exposed, key=lambda edge: side.along(edge.start)):
            continues = joined and abs(side.along(edge.start) - side.along(joined[-1].end)) < ON_FACE_M
            joined[len(joined) - bool(continues) :] = [Span(joined[-1].start, edge.end) if continues else edge]
        found += [(side.along(span.start), side.along(span.end)) for span in joined]
    kept: list[tuple[float, float]] = []
    for low, high in sorted(found, key=lambda stretch: stretch[0] - stretch[1]):
        if all(min(high, end) - max(low, start) < ON_FACE_M for start, end in kept):
            kept.append((low, high))
    return kept


def _looks_out(edge: Span, side: Span, storey: Storey) -> bool:
    eye = edge.at(edge.length / 2, -ON_FACE_M)
    on_outer_wall = not storey.inside.intersects(Point(eye))
    return on_outer_wall and not storey.air.intersects(LineString([eye, side.at(side.along(eye))]))


def along_walls(footprint: Region, units: PlanUnits, lettering: Lettering) -> Iterator[Dimension]:
    size = WALL_FIGURE_MM * lettering.mm
    for edge in edges(footprint.simplify(ON_FACE_M / 5)):
        dimension = Dimension(
            edge.part(0, edge.length, size), length_figure(edge.length, units), size, (-size, -size), lined=False
        )
        if edge.length > MIN_MEASURED_WALL_MM * lettering.mm and _is_clear(dimension, footprint, lettering):
            yield dimension


def _is_clear(dimension: Dimension, footprint: Region, lettering: Lettering) -> bool:
    return footprint.contains(dimension.label.box) and bool(lettering.first_clear([dimension.label]))
