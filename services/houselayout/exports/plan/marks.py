"""The description of a drawing: marks on named layers. SVG, PDF and DXF are three ways to write it down."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum

from shapely import Polygon

from houselayout.exports.plan.fonts import text_width
from houselayout.geometry.spans import XY, Span

INK, GREY, PALE, AMBER = "#20262e", "#5b6570", "#9aa3ad", "#b4650a"
CAP_HEIGHT = 0.72  # of the font size
DASH_MM = (1.2, 0.7)
ARC_STEP_RAD = math.radians(5)
TICK_SIZES = 0.3  # a dimension's ticks and gaps, in sizes of its text


@dataclass(frozen=True)
class Pen:
    cad_name: str
    stroke: str | None = INK
    width_mm: float = 0.18
    fill: str | None = None
    dashed: bool = False


class Layer(Enum):
    """In drawing order. The CAD names follow the AIA layer guidelines."""

    ROOM = Pen("A-AREA", None, fill="#f7f5f0")
    LOW_AREA = Pen("A-CLNG-LOWA", None, fill="#dfe1e3")
    HEADROOM = Pen("A-CLNG-HEAD", GREY, 0.15, dashed=True)
    VOID = Pen("A-FLOR-OTLN", INK, 0.25, "#ffffff")
    OVERHEAD = Pen("A-FLOR-OVHD", PALE, 0.15, dashed=True)
    STAIR = Pen("A-FLOR-STRS", GREY, 0.15, "#ffffff")
    ARROW = Pen("A-FLOR-STRS-DIRN", INK, 0.18, INK)
    THRESHOLD = Pen("A-DOOR-THLD", None, fill="#f7f5f0")
    OPENING = Pen("A-WALL-OPNG", PALE, 0.15, dashed=True)
    INFERRED = Pen("A-WALL-INFR", AMBER, 0.2, "#fbe3c0", dashed=True)
    WALL = Pen("A-WALL", INK, 0.1, INK)
    WINDOW = Pen("A-GLAZ", INK, 0.15, "#e6f1fa")
    DOOR = Pen("A-DOOR", INK, 0.18, "#ffffff")
    SHUT_DOOR = Pen("A-DOOR-SHUT", "#8a5a2b", 0.1, "#b98a56")
    SWING = Pen("A-DOOR-SWNG", GREY, 0.12)
    DIMENSION = Pen("A-ANNO-DIMS", GREY, 0.13)
    NAME = Pen("A-AREA-IDEN", INK)
    NOTE = Pen("A-ANNO-NOTE", GREY, 0.13)
    TAG = Pen("A-ANNO-TAGS", GREY)
    FRAME = Pen("A-ANNO-TTLB", INK, 0.25)


@dataclass(frozen=True)
class Shape:
    layer: Layer
    rings: list[list[XY]]  # the outline, then holes
    fill: str | None = None  # in place of the layer's
    element: str | None = None  # the id of what it shows


@dataclass(frozen=True)
class Line:
    layer: Layer
    points: list[XY]


@dataclass(frozen=True)
class Text:
    layer: Layer
    text: str
    at: XY  # half-way up the capitals
    size: float
    angle: float = 0.0  # radians
    bold: bool = False
    anchor: float = 0.5  # how much of the text lies before `at`: 0, 0.5 or 1

    @property
    def width(self) -> float:
        return text_width(self.text, self.bold) * self.size

    @property
    def baseline(self) -> Span:
        axis = Span(self.at, (self.at[0] + math.cos(self.angle), self.at[1] + math.sin(self.angle)))
        return axis.part(-self.anchor * self.width, (1 - self.anchor) * self.width, -CAP_HEIGHT * self.size / 2)

    @property
    def box(self) -> Polygon:
        return self.baseline.band(-0.2 * self.size, 0.85 * self.size)


@dataclass(frozen=True)
class Arc:
    layer: Layer
    centre: XY
    radius: float
    start: float  # radians
    sweep: float

    def points(self) -> list[XY]:
        count, (x, y) = math.ceil(abs(self.sweep) / ARC_STEP_RAD), self.centre
        angles = [self.start + self.sweep * step / count for step in range(count + 1)]
        return [(x + self.radius * math.cos(angle), y + self.radius * math.sin(angle)) for angle in angles]

    def parts(self) -> list[Line | Text]:
        return [Line(self.layer, self.points())]


@dataclass(frozen=True)
class Dimension:
    span: Span  # the dimension line
    text: str
    size: float
    reach: tuple[float, float]  # from each end, leftwards, to what it measures
    lined: bool = True  # if not, paper shows only the figure, beside the wall that it measures
    layer: Layer = Layer.DIMENSION

    @property
    def label(self) -> Text:
        upright = readable(self.span)
        lift = (CAP_HEIGHT / 2 + TICK_SIZES) * self.size if self.lined else 0.0
        return Text(self.layer, self.text, upright.at(upright.length / 2, lift), self.size, upright.angle)

    def parts(self) -> list[Line | Text]:
        span, tick = self.span, TICK_SIZES * self.size
        strokes = [[span.start, span.end]]
        for end, reach in zip((0, span.length), self.reach, strict=True):
            strokes.append([span.at(end - tick, -tick), span.at(end + tick, tick)])
            strokes.append([span.at(end, -2 * tick), span.at(end, max(reach - 2 * tick, 2 * tick))])
        return [*(Line(self.layer, stroke) for stroke in strokes if self.lined), self.label]


Stroke = Shape | Line | Text
Mark = Stroke | Arc | Dimension


def readable(span: Span) -> Span:
    """The same segment, running so that text along it reads from the bottom or from the right."""
    return span if -math.radians(88) < span.angle <= math.radians(92) else Span(span.end, span.start)


def strokes_of(marks: list[Mark]) -> list[Stroke]:
    """With arcs and dimensions taken apart."""
    return [part for mark in marks for part in (mark.parts() if isinstance(mark, Arc | Dimension) else [mark])]


def placed(mark: Mark, move: Callable[[XY], XY]) -> Mark:
    """The mark after a move that may turn and scale it."""
    unit = Span(move((0, 0)), move((1, 0)))
    match mark:
        case Shape():
            return replace(mark, rings=[list(map(move, ring)) for ring in mark.rings])
        case Line():
            return replace(mark, points=list(map(move, mark.points)))
        case Text():
            return replace(mark, at=move(mark.at), size=mark.size * unit.length, angle=mark.angle + unit.angle)
        case Arc():
            radius, start = mark.radius * unit.length, mark.start + unit.angle
            return replace(mark, centre=move(mark.centre), radius=radius, start=start)
        case Dimension():
            span, (first, second) = Span(move(mark.span.start), move(mark.span.end)), mark.reach
            return replace(
                mark, span=span, size=mark.size * unit.length, reach=(first * unit.length, second * unit.length)
            )
