"""The drawing of each level, in metres, turned so that the main walls run along the page."""

import math
from dataclasses import dataclass

import shapely

from houselayout.exports.areas.report import AreaReport
from houselayout.exports.plan import dimensions, fabric, heights
from houselayout.exports.plan.labels import wordings
from houselayout.exports.plan.lettering import Lettering
from houselayout.exports.plan.marks import Arc, Layer, Line, Mark
from houselayout.exports.plan.paper import Paper, choose_paper
from houselayout.exports.storeys import Storey, cut_storeys
from houselayout.geometry.regions import Region, edges, heading, region_of, union
from houselayout.geometry.spans import Span
from houselayout.model.interior import Interior
from houselayout.model.reshaping import moved_graph

SQUARE_ENOUGH_RAD = math.radians(0.1)
DRAWING_ORDER = {layer: index for index, layer in enumerate(Layer)}


@dataclass(frozen=True)
class Drawings:
    levels: dict[str, list[Mark]]
    axis: Span  # the drawings' x axis, in layout coordinates
    bounds: tuple[float, float, float, float]  # west, south, east and north, of all levels
    paper: Paper


def draw_levels(interior: Interior, storeys: list[Storey], report: AreaReport) -> Drawings:
    turn = heading([edge for storey in storeys for edge in edges(storey.inside)])
    axis = Span((0, 0), (1, 0))
    if abs(turn) > SQUARE_ENOUGH_RAD:
        axis = Span((0, 0), (math.cos(turn), math.sin(turn)))
        interior = Interior(moved_graph(interior.graph, lambda p: (axis.along(p), axis.across(p), p[2])))
        storeys = cut_storeys(interior)
    apertures = [list(fabric.apertures(interior, storey)) for storey in storeys]
    extents = [union([storey.outside, *_swings(marks)]) for storey, marks in zip(storeys, apertures, strict=True)]
    whole = union(extents)
    west, south, east, north = (0, 0, 1, 1) if whole.is_empty else whole.bounds
    paper = choose_paper(east - west, north - south, interior.graph.plan_units)
    levels = {
        storey.level.id: _draw(interior, storey, report, marks, extent, paper.mm)
        for storey, marks, extent in zip(storeys, apertures, extents, strict=True)
    }
    return Drawings(levels, axis, (west, south, east, north), paper)


def _draw(
    interior: Interior, storey: Storey, report: AreaReport, apertures: list[Mark], extent: Region, mm: float
) -> list[Mark]:
    units, lettering = interior.graph.plan_units, Lettering(mm, storey.masonry)
    for swing in _swings(apertures):
        lettering.keep_clear(swing)
    marks = [*fabric.floors(storey), *fabric.walls(storey), *apertures]
    marks += heights.stairs(interior, storey, lettering)
    marks += heights.voids(interior, storey, lettering)
    marks += heights.headroom(interior, storey, lettering)
    for mark in marks:
        if isinstance(mark, Line) and mark.layer is Layer.OVERHEAD:
            lettering.prefer_clear(shapely.LineString(mark.points))
    rooms = [room for room in report.rooms if room.level == storey.level.id]
    for room in rooms:
        marks += lettering.block(interior.footprints[room.id], wordings(room, units), needed=True)
    for room in (room for room in rooms if not room.rectangular):
        marks += dimensions.along_walls(interior.footprints[room.id], units, lettering)
    marks += dimensions.around(interior, storey, extent, mm)
    return sorted(marks, key=lambda mark: DRAWING_ORDER[mark.layer])


def _swings(marks: list[Mark]) -> list[Region]:
    return [region_of([mark.centre, *mark.points()]) for mark in marks if isinstance(mark, Arc)]
