"""The files that a surveyor hands over, by name."""

from collections.abc import Iterator

from houselayout.exports.areas.report import measure_areas
from houselayout.exports.ifc.project import layout_ifc
from houselayout.exports.plan.documents import plan_documents
from houselayout.exports.plan.drawing import draw_levels
from houselayout.exports.plan.dxf import plan_dxf
from houselayout.exports.schedule import schedule_csv
from houselayout.exports.storeys import cut_storeys
from houselayout.model.interior import Interior


def deliverables(interior: Interior) -> Iterator[tuple[str, bytes]]:
    storeys = cut_storeys(interior)
    report = measure_areas(interior, storeys)
    yield "areas.json", report.model_dump_json().encode()
    yield "areas.csv", schedule_csv(interior, report)
    drawings = draw_levels(interior, storeys, report)
    yield from plan_documents(interior.graph, drawings, report)
    yield "plan.dxf", plan_dxf(drawings, report, interior.graph.plan_units)
    yield "layout.ifc", layout_ifc(interior, storeys, report)
