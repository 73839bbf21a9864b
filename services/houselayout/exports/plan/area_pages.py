"""The pages after the plans: the room schedule, and the working of each area standard."""

from collections.abc import Iterator
from dataclasses import dataclass

from houselayout.exports.areas.report import AreaReport
from houselayout.exports.areas.working import Entry, Working
from houselayout.exports.plan.fonts import shortened
from houselayout.exports.plan.marks import Layer, Line, Stroke, Text
from houselayout.exports.plan.paper import SCALES, SIZES_MM, Page
from houselayout.exports.plan.sheets import cautions
from houselayout.model.units import area_text, length_text
from houselayout_shared.contracts.scene_graph import PlanUnits, SceneGraph

MARGIN_MM = 18.0
ROW_MM, TEXT_MM, HEADING_MM = 4.8, 2.9, 4.0
COLUMNS_MM = (0.0, 24.0, 80.0)  # where the cells start; the area ends at the right margin
AREA_COLUMN_MM = 26.0
ROWS_WITH_HEADING = 4


@dataclass(frozen=True)
class _Row:
    cells: tuple[str, ...]
    area: float | None = None
    style: str = "plain"  # or "total", or "heading"


def area_pages(graph: SceneGraph, report: AreaReport) -> list[Page]:
    units = graph.plan_units
    height, width = SIZES_MM[next(iter(SCALES[units]))]
    rows = [*_summary(report), *_rooms(report, units)]
    rows += [row for working in report.standards for row in _working(working, report)]
    pages: list[Page] = []
    y = 0.0
    for row in rows:
        heading = row.style == "heading"
        if y < MARGIN_MM + ROW_MM * (2 + ROWS_WITH_HEADING * heading):
            pages.append(Page(width, height, "Areas", list(_letterhead(graph, width, height))))
            y = height - MARGIN_MM - 10
        y -= ROW_MM * (2.2 if heading else 1)
        pages[-1].strokes.extend(_letter(row, y, width - MARGIN_MM, units))
        y -= 1.5 * heading
    return pages


def _letterhead(graph: SceneGraph, width: float, height: float) -> Iterator[Stroke]:
    top, room = height - MARGIN_MM, width - 2 * MARGIN_MM
    yield Text(Layer.NAME, "Floor areas", (MARGIN_MM, top), 6, bold=True, anchor=0)
    if graph.title:
        yield Text(Layer.NOTE, shortened(graph.title, room / 3.2), (MARGIN_MM, top - 7), 3.2, anchor=0)
    for index, note in enumerate(("Calculated following each standard's rules; not certified.", cautions(graph))):
        yield Text(Layer.NOTE, note, (MARGIN_MM, MARGIN_MM - 3.2 * index), 2.3, anchor=0)


def _letter(row: _Row, y: float, right: float, units: PlanUnits) -> Iterator[Stroke]:
    size, bold = HEADING_MM if row.style == "heading" else TEXT_MM, row.style != "plain"
    starts = [MARGIN_MM + start for start in COLUMNS_MM[: len(row.cells)]]
    ends = [*starts[1:], right - AREA_COLUMN_MM * (row.area is not None)]
    for cell, start, end in zip(row.cells, starts, ends, strict=True):
        if cell:
            yield Text(
                Layer.NAME, shortened(cell, (end - start - 2) / size, bold), (start, y), size, bold=bold, anchor=0
            )
    if row.area is not None:
        yield Text(Layer.NAME, area_text(row.area, units), (right, y), size, bold=bold, anchor=1)
    if bold:
        layer, rule = (Layer.FRAME, y - 3) if row.style == "heading" else (Layer.NOTE, y + ROW_MM / 2)
        yield Line(layer, [(MARGIN_MM, rule), (right, rule)])


def _summary(report: AreaReport) -> Iterator[_Row]:
    yield _Row(("Summary",), style="heading")
    yield _Row(("Net", "Rooms, between the inside faces of their walls"), report.net_area)
    for working in report.standards:
        assumed = ", with assumed inputs" if any(given.assumed for given in working.inputs) else ""
        yield _Row((working.standard, working.measure + assumed), working.total)


def _rooms(report: AreaReport, units: PlanUnits) -> Iterator[_Row]:
    yield _Row(("Rooms",), style="heading")
    for level in report.levels:
        for room in (room for room in report.rooms if room.level == level.id):
            size = length_text(room.width, room.depth, units=units) + ("" if room.rectangular else " max")
            yield _Row((room.id, room.name, size), room.area)
        yield _Row((level.name,), level.area, "total")


def _working(working: Working, report: AreaReport) -> Iterator[_Row]:
    levels, rooms = {level.id: level.name for level in report.levels}, {room.id: room.name for room in report.rooms}

    def row(entry: Entry) -> _Row:
        return _Row((levels[entry.level], *([rooms[entry.room]] if entry.room else []), entry.text), entry.area)

    yield _Row((f"Calculated following {working.standard}",), style="heading")
    yield from map(row, working.entries)
    yield _Row((working.measure,), working.total, "total")
    for entry in working.apart:
        yield row(entry.model_copy(update={"text": f"Reported apart: {entry.text[0].lower()}{entry.text[1:]}"}))
    for given in working.inputs:
        yield _Row(("ASSUMED" if given.assumed else "Input", given.text))
