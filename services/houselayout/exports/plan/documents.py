"""The plans on paper: an SVG for each level, and one PDF that adds the areas."""

from collections.abc import Iterator

from houselayout.exports.areas.report import AreaReport
from houselayout.exports.plan.area_pages import area_pages
from houselayout.exports.plan.drawing import Drawings
from houselayout.exports.plan.pdf import pages_pdf
from houselayout.exports.plan.sheets import level_page, on_paper
from houselayout.exports.plan.svg import page_svg
from houselayout.geometry.spans import Span
from houselayout_shared.contracts.scene_graph import SceneGraph


def plan_documents(graph: SceneGraph, drawings: Drawings, report: AreaReport) -> Iterator[tuple[str, bytes]]:
    pages = {level.id: level_page(graph, drawings, report, level) for level in report.levels}
    ends = [on_paper(drawings, (drawings.axis.along(end), drawings.axis.across(end))) for end in ((0, 0), (1, 0))]
    for level, page in pages.items():
        yield f"plan-{level}.svg", page_svg(page, Span(*ends))
    yield "plan.pdf", pages_pdf([*pages.values(), *area_pages(graph, report)], graph.title or "Floor plans")
