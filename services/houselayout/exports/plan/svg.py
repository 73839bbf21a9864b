"""A page as SVG. It says where layout coordinates lie on it, so that a viewer can put the scan beneath."""

import math
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, tostring

from houselayout.exports.plan.marks import DASH_MM, Line, Shape, Stroke, Text
from houselayout.exports.plan.paper import Page
from houselayout.geometry.spans import XY, Span

FONTS = "Helvetica, Arial, 'Liberation Sans', sans-serif"


def page_svg(page: Page, layout_axis: Span) -> bytes:
    """`layout_axis` runs from layout (0, 0) to layout (1, 0), on the paper."""
    (x, y), (far_x, far_y) = layout_axis.start, layout_axis.end
    matrix = (far_x - x, y - far_y, y - far_y, x - far_x, x, page.height - y)
    size = {
        "width": f"{page.width:g}mm",
        "height": f"{page.height:g}mm",
        "viewBox": f"0 0 {page.width:g} {page.height:g}",
    }
    root = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", **size, "font-family": FONTS})
    root.set("data-page-from-layout", " ".join(f"{value:.9g}" for value in matrix))
    SubElement(root, "title").text = page.title
    SubElement(root, "rect", width="100%", height="100%", fill="#ffffff")
    for layer, strokes in groupby(page.strokes, key=lambda stroke: stroke.layer):
        pen = layer.value
        style = {"fill": pen.fill or "none", "stroke": pen.stroke or "none", "stroke-width": f"{pen.width_mm:g}"}
        style |= {"stroke-dasharray": " ".join(map(str, DASH_MM))} if pen.dashed else {}
        group = SubElement(root, "g", {"class": layer.name.lower(), "fill-rule": "evenodd", **style})
        group.extend(_element(stroke, page.height) for stroke in strokes)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))


def _element(stroke: Stroke, height: float) -> Element:
    def path(points: list[XY]) -> str:
        return "M" + "L".join(f"{x:.3f} {height - y:.3f}" for x, y in points)

    match stroke:
        case Line():
            return Element("path", d=path(stroke.points), fill="none")
        case Shape():
            extras = {name: value for name, value in (("fill", stroke.fill), ("data-id", stroke.element)) if value}
            return Element("path", extras, d="".join(path(ring) + "Z" for ring in stroke.rings))
        case Text():
            return _text(stroke, height)


def _text(text: Text, height: float) -> Element:
    x, y = text.baseline.start
    element = Element("text", x=f"{x:.2f}", y=f"{height - y:.2f}", stroke="none", fill=text.layer.value.stroke or "")
    # A fixed length keeps labels apart whichever font the viewer has.
    element.attrib |= {
        "font-size": f"{text.size:.2f}",
        "textLength": f"{text.width:.2f}",
        "lengthAdjust": "spacingAndGlyphs",
    }
    if text.bold:
        element.set("font-weight", "bold")
    if abs(text.angle) > 1e-4:
        element.set("transform", f"rotate({-math.degrees(text.angle):.2f} {x:.2f} {height - y:.2f})")
    element.text = text.text
    return element
