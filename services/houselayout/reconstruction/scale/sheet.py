"""The printed marker: one ArUco square of a known size, on A4 or Letter paper."""

from pathlib import Path

import cv2
import numpy as np
from reportlab.lib import pagesizes
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from houselayout.geometry.arrays import Pixels

DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_1000)  # large cells, to be read from a distance
MARKER_ID = 731  # far from the low numbers that other people's markers use
CELLS = 6
SIDE_MM = 168
PAPERS = {"a4": pagesizes.A4, "letter": pagesizes.LETTER}
INSTRUCTIONS = (
    f"Print at 100%, not 'fit to page'. The black square must measure {SIDE_MM} mm ({SIDE_MM / 25.4:.2f} in) each way.",
    "Lay the sheet flat on the floor and leave it there. Film it from 1 to 2 m while walking past.",
)


def pattern(cell_px: int) -> Pixels:
    return np.asarray(cv2.aruco.generateImageMarker(DICTIONARY, MARKER_ID, CELLS * cell_px), np.uint8)


def sheet_image() -> Pixels:
    """The A4 page in grey, at a pixel for each half millimetre."""
    margins = [(side - SIDE_MM,) * 2 for side in (297, 210)]
    return np.pad(pattern(2 * SIDE_MM // CELLS), margins, constant_values=255)


def write_sheet(path: Path, paper: str) -> None:
    width, height = PAPERS[paper]
    canvas = Canvas(str(path), pagesize=(width, height), invariant=True)
    canvas.setTitle("houselayout scale marker")
    canvas.setViewerPreference("PrintScaling", "None")
    cell, left, top = SIDE_MM * mm / CELLS, (width - SIDE_MM * mm) / 2, (height + SIDE_MM * mm) / 2
    cells = canvas.beginPath()  # one path, so that no hairlines show between cells
    for row, column in np.argwhere(pattern(1) == 0).tolist():
        cells.rect(left + column * cell, top - (row + 1) * cell, cell, cell)
    canvas.drawPath(cells, stroke=0, fill=1)
    canvas.setFont("Helvetica", 9)
    for line, text in enumerate(INSTRUCTIONS):
        canvas.drawCentredString(width / 2, (20 - 5 * line) * mm, text)
    canvas.save()
