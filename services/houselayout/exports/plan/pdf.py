"""Pages as one PDF, true to scale when printed at their own size."""

import math

from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from houselayout.exports.plan.fonts import font_for
from houselayout.exports.plan.marks import DASH_MM, Line, Shape, Text
from houselayout.exports.plan.paper import Page


def pages_pdf(pages: list[Page], title: str) -> bytes:
    canvas = Canvas("", invariant=True)
    canvas.setTitle(title)
    canvas.setCreator("houselayout")
    for page in pages:
        canvas.setPageSize((page.width * mm, page.height * mm))
        canvas.scale(mm, mm)
        for stroke in page.strokes:
            canvas.saveState()
            if isinstance(stroke, Text):
                _write(canvas, stroke)
            else:
                _draw(canvas, stroke)
            canvas.restoreState()
        canvas.showPage()
    return bytes(canvas.getpdfdata())


def _write(canvas: Canvas, text: Text) -> None:
    canvas.translate(*text.baseline.start)
    canvas.rotate(math.degrees(text.angle))
    canvas.setFillColor(text.layer.value.stroke)
    canvas.setFont(font_for(text.text, text.bold), text.size)
    canvas.drawString(0, 0, text.text)


def _draw(canvas: Canvas, stroke: Shape | Line) -> None:
    pen, path = stroke.layer.value, canvas.beginPath()
    for points in stroke.rings if isinstance(stroke, Shape) else [stroke.points]:
        path.moveTo(*points[0])
        for point in points[1:]:
            path.lineTo(*point)
        if isinstance(stroke, Shape):
            path.close()
    fill = (stroke.fill or pen.fill) if isinstance(stroke, Shape) else None
    if fill:
        canvas.setFillColor(fill)
    if pen.stroke:
        canvas.setStrokeColor(pen.stroke)
        canvas.setLineWidth(pen.width_mm)
    if pen.dashed:
        canvas.setDash(list(DASH_MM))
    canvas.drawPath(path, stroke=bool(pen.stroke), fill=bool(fill))
