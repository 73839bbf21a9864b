"""The sheet and the scale. Paper is measured in millimetres from its bottom left corner."""

import math
from dataclasses import dataclass

from houselayout.exports.plan.marks import Stroke
from houselayout_shared.contracts.scene_graph import PlanUnits

MARGIN_MM = 10.0
TITLE_BLOCK_MM = 24.0
LOW_SIDE_MM, HIGH_SIDE_MM = 11.0, 17.0  # for one row of dimensions, and for two
SIZES_MM = {
    "A4": (297.0, 210.0),
    "A3": (420.0, 297.0),
    "A2": (594.0, 420.0),
    "A1": (841.0, 594.0),
    "Letter": (279.4, 215.9),
    "Tabloid": (431.8, 279.4),
    "ANSI C": (558.8, 431.8),
    "ANSI D": (863.6, 558.8),
}
# A sheet grows before its scale gets too small to letter a bathroom.
SCALES: dict[PlanUnits, dict[str, tuple[int, ...]]] = {
    "metric": {"A4": (25, 50, 75, 100), "A3": (100, 125), "A2": (100, 125, 150), "A1": (150, 200)},
    "imperial": {"Letter": (24, 48, 64, 96), "Tabloid": (96, 128), "ANSI C": (96, 128), "ANSI D": (128, 192)},
}
INCHES_TO_A_FOOT = {24: "1/2", 48: "1/4", 64: "3/16", 96: "1/8", 128: "3/32", 192: "1/16"}


@dataclass(frozen=True)
class Paper:
    name: str
    width: float
    height: float
    scale: int

    @property
    def mm(self) -> float:
        """Metres of building to a millimetre of paper."""
        return self.scale / 1000

    @property
    def window(self) -> tuple[float, float, float, float]:
        """Left, bottom, right and top of the space for the building itself."""
        left, bottom = MARGIN_MM + HIGH_SIDE_MM, MARGIN_MM + TITLE_BLOCK_MM + LOW_SIDE_MM
        return left, bottom, self.width - MARGIN_MM - LOW_SIDE_MM, self.height - MARGIN_MM - HIGH_SIDE_MM

    @property
    def scale_text(self) -> str:
        inches = INCHES_TO_A_FOOT.get(self.scale)
        return (f'{inches}" = 1\'-0"' if inches else f"1:{self.scale}") + f" on {self.name}"

    def least_scale(self, width: float, depth: float) -> float:
        left, bottom, right, top = self.window
        return 1000 * max(width / (right - left), depth / (top - bottom))


@dataclass(frozen=True)
class Page:
    width: float
    height: float
    title: str
    strokes: list[Stroke]


def choose_paper(width: float, depth: float, units: PlanUnits) -> Paper:
    """The first sheet and scale that hold a building of this size, in metres."""
    for name, scales in SCALES[units].items():
        long, short = SIZES_MM[name]
        sheets = [Paper(name, *size, scale) for scale in scales for size in ((long, short), (short, long))]
        if fitting := [sheet for sheet in sheets if sheet.least_scale(width, depth) <= sheet.scale]:
            return fitting[0]
    largest = min(sheets, key=lambda sheet: sheet.least_scale(width, depth))
    return Paper(name, largest.width, largest.height, 50 * math.ceil(largest.least_scale(width, depth) / 50))
