"""`plan.dxf`: the levels side by side in model space, in metres. The lowest is at the layout's own coordinates."""

import io
import math
from functools import partial

from ezdxf import units
from ezdxf.document import Drawing
from ezdxf.enums import TextEntityAlignment
from ezdxf.filemanagement import new
from ezdxf.layouts.layout import Modelspace
from shapely import LinearRing, is_ccw

from houselayout.exports.areas.report import AreaReport, LevelFigures, RoomFigures
from houselayout.exports.plan.dimensions import FIGURE_MM
from houselayout.exports.plan.drawing import Drawings
from houselayout.exports.plan.marks import (
    CAP_HEIGHT,
    DASH_MM,
    Arc,
    Dimension,
    Layer,
    Line,
    Mark,
    Shape,
    Text,
    placed,
    readable,
)
from houselayout.geometry.spans import XY
from houselayout.model.units import area_text
from houselayout_shared.contracts.scene_graph import PlanUnits

APP = "HOUSELAYOUT"
HATCH_LAYER = "A-WALL-PATT"
LINEWEIGHTS = (13, 15, 18, 20, 25)  # the only thin ones that DXF knows, in hundredths of a millimetre
COLOURS = {
    Layer.ROOM: 3,
    Layer.INFERRED: 30,
    Layer.WINDOW: 4,
    Layer.DOOR: 32,
    Layer.SHUT_DOOR: 32,
    Layer.WALL: 7,
    Layer.NAME: 7,
}
GREY = 8
ALIGNMENTS = {0: TextEntityAlignment.MIDDLE_LEFT, 0.5: TextEntityAlignment.MIDDLE_CENTER}
CLEARANCE_MM = 25.0
CAPTION_MM = 3.0


def plan_dxf(drawings: Drawings, report: AreaReport, lettered: PlanUnits) -> bytes:
    mm = drawings.paper.mm
    document = _document(mm)
    space, rooms = document.modelspace(), {room.id: room for room in report.rooms}
    corners = [drawings.axis.at(x, y) for x in drawings.bounds[::2] for y in drawings.bounds[1::2]]
    (west, *_, east), (south, *_, north) = (sorted(values) for values in zip(*corners, strict=True))
    pitch = math.ceil(east - west + 2 * CLEARANCE_MM * mm)
    for index, level in enumerate(report.levels):
        for mark in drawings.levels[level.id]:
            _add(space, placed(mark, partial(_in_model_space, drawings, index * pitch)), rooms, lettered)
        for row, words in enumerate(_caption(level, report, lettered, index * pitch)):
            at = (west + index * pitch, south - (CLEARANCE_MM + 1.6 * CAPTION_MM * row) * mm)
            _add(space, Text(Layer.FRAME, words, at, CAPTION_MM * mm, anchor=0), rooms, lettered)
    width = pitch * len(report.levels)
    document.set_modelspace_vport(max(2 * (north - south), width / 1.4), ((west + east + width - pitch) / 2, south))
    text = io.StringIO()
    document.write(text)
    return document.encode(text.getvalue())


def _in_model_space(drawings: Drawings, shift: float, point: XY) -> XY:
    x, y = drawings.axis.at(*point)
    return x + shift, y


def _caption(level: LevelFigures, report: AreaReport, lettered: PlanUnits, shift: int) -> list[str]:
    rooms = [f"{r.id}   {r.name}   {area_text(r.area, lettered)}" for r in report.rooms if r.level == level.id]
    return [f"{level.name}   {area_text(level.area, lettered)}", f"Drawn {shift} m along x" if shift else "", *rooms]


def _document(mm: float) -> Drawing:
    document = new("R2013", units=units.M)
    document.appids.add(APP)
    dash, gap = (length * mm for length in DASH_MM)
    document.linetypes.add("DASHED", [dash + gap, dash, -gap])
    document.styles.get("Standard").dxf.font = "arial.ttf"
    document.layers.add(HATCH_LAYER, color=GREY)
    for layer in Layer:
        pen = layer.value
        weight = min(LINEWEIGHTS, key=lambda weight: abs(weight - 100 * pen.width_mm))
        linetype = "DASHED" if pen.dashed else "Continuous"
        document.layers.add(pen.cad_name, color=COLOURS.get(layer, GREY), linetype=linetype, lineweight=weight)
    sizes = {"dimtxt": FIGURE_MM * CAP_HEIGHT, "dimtsz": 0.7, "dimexe": 1.4, "dimexo": 1.0, "dimgap": 0.6}
    style = {"dimdec": 2, "dimzin": 0, "dimdsep": ord("."), "dimtad": 1, "dimlfac": 1, "dimtih": 0, "dimtoh": 0}
    document.dimstyles.new(APP, style | {name: size * mm for name, size in sizes.items()})
    return document


def _add(space: Modelspace, mark: Mark, rooms: dict[str, RoomFigures], lettered: PlanUnits) -> None:
    on_layer = {"layer": mark.layer.value.cad_name}
    match mark:
        case Shape(layer=Layer.ROOM, element=str(identifier)):
            outline, room = (
                space.add_lwpolyline(_keyholed(mark.rings), close=True, dxfattribs=on_layer),
                rooms[identifier],
            )
            outline.set_xdata(APP, [(1000, room.id), (1000, room.name), (1000, room.level), (1040, room.area)])
        case Shape():
            for ring in mark.rings:
                space.add_lwpolyline(ring, close=True, dxfattribs=on_layer)
            if mark.layer is Layer.WALL:
                hatch = space.add_hatch(color=256, dxfattribs={"layer": HATCH_LAYER})
                for index, ring in enumerate(mark.rings):
                    hatch.paths.add_polyline_path(ring, flags=int(index == 0))
        case Line():
            space.add_lwpolyline(mark.points, dxfattribs=on_layer)
        case Arc():
            start, end = sorted((math.degrees(mark.start), math.degrees(mark.start + mark.sweep)))
            space.add_arc(mark.centre, mark.radius, start, end, dxfattribs=on_layer)
        case Text() if mark.text:
            height, turn = mark.size * CAP_HEIGHT, math.degrees(mark.angle)
            text = space.add_text(_literal(mark.text), height=height, rotation=turn, dxfattribs=on_layer)
            text.set_placement(mark.at, align=ALIGNMENTS[mark.anchor])
        case Dimension():
            _add_dimension(space, mark, "<>" if lettered == "metric" else mark.text)


def _add_dimension(space: Modelspace, mark: Dimension, text: str) -> None:
    span, layer = mark.span, mark.layer.value.cad_name
    ends = [span.at(0, mark.reach[0]), span.at(span.length, mark.reach[1])]
    start, end = ends if readable(span) == span else ends[::-1]  # the figure stands left of the way they run
    angle = math.degrees(mark.label.angle)
    space.add_linear_dim(
        span.start, start, end, text=text, angle=angle, dimstyle=APP, dxfattribs={"layer": layer}
    ).render()


def _keyholed(rings: list[list[XY]]) -> list[XY]:
    """One polyline that goes out to each hole and back, so that CAD gives the net area for it."""
    outline, *holes = rings
    for hole in holes:
        hole = hole[::-1] if is_ccw(LinearRing(hole)) == is_ccw(LinearRing(rings[0])) else hole
        _, here, there = min((math.dist(p, q), i, j) for i, p in enumerate(outline) for j, q in enumerate(hole))
        outline = [*outline[: here + 1], *hole[there:], *hole[: there + 1], *outline[here:]]
    return outline


def _literal(text: str) -> str:
    """With DXF's control codes disarmed."""
    return text.replace("^", "^ ").replace("%%", "%%%%%%").replace("\\U+", "\\U+005CU+").replace("\\M+", "\\U+005CM+")
