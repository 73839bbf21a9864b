"""A level's drawing on its sheet, with the title block, the legend and the scale bar."""

from collections.abc import Iterator

from houselayout.exports.areas.report import AreaReport, LevelFigures
from houselayout.exports.plan.drawing import Drawings
from houselayout.exports.plan.fonts import shortened
from houselayout.exports.plan.heights import HEADROOM_LINES
from houselayout.exports.plan.marks import INK, Layer, Line, Mark, Shape, Text, placed, strokes_of
from houselayout.exports.plan.paper import MARGIN_MM, TITLE_BLOCK_MM, Page, Paper
from houselayout.geometry.spans import XY
from houselayout.model.units import FOOT_M, area_text
from houselayout_shared.contracts.scene_graph import PlanUnits, SceneGraph

SMALL_MM = 2.1
MAX_BAR_MM = 52.0
BAR_STEPS = 4
FIGURES_MM = 58.0  # width of the title block's right-hand part


def on_paper(drawings: Drawings, point: XY) -> XY:
    left, bottom, right, top = drawings.paper.window
    (west, south, east, north), mm = drawings.bounds, drawings.paper.mm
    x, y = (west + east) / 2, (south + north) / 2
    return (left + right) / 2 + (point[0] - x) / mm, (bottom + top) / 2 + (point[1] - y) / mm


def level_page(graph: SceneGraph, drawings: Drawings, report: AreaReport, level: LevelFigures) -> Page:
    paper, drawn = drawings.paper, [mark for mark in drawings.levels[level.id] if mark.layer is not Layer.TAG]
    marks = [placed(mark, lambda point: on_paper(drawings, point)) for mark in drawn]
    marks += _title_block(graph, paper, report, level)
    marks += _legend({mark.layer for mark in drawn}, graph.plan_units)
    marks += _scale_bar(paper, graph.plan_units)
    return Page(paper.width, paper.height, level.name, strokes_of(marks))


def cautions(graph: SceneGraph) -> str:
    """What a reader must know before relying on a figure."""
    source = {
        "sensor": "Measured from a scan",
        "reference": "Scaled from a known length",
        "model": "SCALE ESTIMATED from the pictures",
        "assumed": "SCALE ASSUMED",
    }[graph.scale.source]
    partial = any(notice.code == "partial" for notice in graph.warnings)
    text = f"{source}, scale within {100 * graph.scale.uncertainty:.2g}%."
    return text + (" PARTIAL: the capture does not cover the whole building." if partial else "")


def _conventions(graph: SceneGraph) -> str:
    lettered = "Metres" if graph.plan_units == "metric" else "Feet and inches"
    assumed = any(wall.thickness_source == "assumed" and len(wall.surfaces) == 1 for wall in graph.walls)
    return (
        f"{lettered}, between the inside faces of rooms. H is ceiling height."
        + assumed * " Some wall thicknesses are assumed."
    )


def _title_block(graph: SceneGraph, paper: Paper, report: AreaReport, level: LevelFigures) -> Iterator[Mark]:
    left, right, top = MARGIN_MM, paper.width - MARGIN_MM, MARGIN_MM + TITLE_BLOCK_MM
    units, room = graph.plan_units, right - left - FIGURES_MM
    yield Line(Layer.FRAME, [(left, top - 1), (right, top - 1)])
    yield Text(Layer.NAME, shortened(level.name, room / 5, True), (left, top - 6), 5, bold=True, anchor=0)
    yield Text(Layer.NOTE, shortened(graph.title or "Floor plan", room / 3.2), (left, top - 11.8), 3.2, anchor=0)
    for row, note in enumerate((cautions(graph), _conventions(graph))):
        yield Text(Layer.NOTE, note, (left, MARGIN_MM + 2 - 3 * row), SMALL_MM, anchor=0)
    yield Text(Layer.NAME, area_text(level.area, units), (right, top - 6), 5, bold=True, anchor=1)
    whole = f", of {area_text(report.net_area, units)} in all" if len(report.levels) > 1 else ""
    yield Text(Layer.NOTE, f"Net room area{whole}", (right, top - 11), 2.4, anchor=1)


def _legend(layers: set[Layer], units: PlanUnits) -> Iterator[Mark]:
    meanings = {
        Layer.INFERRED: "Wall inferred, not seen",
        Layer.LOW_AREA: f"Headroom below {next(iter(HEADROOM_LINES[units]))}",
        Layer.SHUT_DOOR: "Door, swing not seen",
        Layer.OVERHEAD: "Overhead",
    }
    x, y = MARGIN_MM, MARGIN_MM + 6.5
    for layer in (layer for layer in meanings if layer in layers):
        text = Text(Layer.NOTE, meanings[layer], (x + 7.5, y), SMALL_MM, anchor=0)
        height = 0.6 if layer is Layer.SHUT_DOOR else 2.0
        yield from (Shape(layer, [_box(x, y - height / 2, 6, height)]), text)
        x += text.width + 12


def _scale_bar(paper: Paper, units: PlanUnits) -> Iterator[Mark]:
    unit, word = (1.0, "m") if units == "metric" else (FOOT_M, "ft")
    steps = [base * 10.0**power for power in range(-1, 6) for base in (1, 2, 2.5, 5)]
    step = max(step for step in steps if BAR_STEPS * step * unit / paper.mm <= MAX_BAR_MM)
    width, y = step * unit / paper.mm, MARGIN_MM + 4.5
    left = paper.width - MARGIN_MM - BAR_STEPS * width
    for index in range(BAR_STEPS):
        yield Shape(Layer.DOOR, [_box(left + index * width, y, width, 1.1)], None if index % 2 else INK)
        yield Text(Layer.NOTE, f"{index * step:g}", (left + index * width, y + 3), SMALL_MM)
    yield Text(Layer.NOTE, f"{BAR_STEPS * step:g} {word}", (paper.width - MARGIN_MM, y + 3), SMALL_MM, anchor=1)
    yield Text(Layer.NAME, paper.scale_text, (paper.width - MARGIN_MM, y - 2.6), 2.4, anchor=1)


def _box(x: float, y: float, width: float, height: float) -> list[XY]:
    return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
