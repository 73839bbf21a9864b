"""Lengths and areas as text."""

from houselayout_shared.contracts.scene_graph import PlanUnits

FOOT_M = 0.3048
INCH_M = FOOT_M / 12
SQUARE_FOOT_M2 = FOOT_M**2


def length_figure(metres: float, units: PlanUnits) -> str:
    """As on a dimension line: `3.05` or `10'-0"`."""
    if units == "metric":
        return f"{metres:.2f}"
    feet, inches = divmod(round(metres / INCH_M), 12)
    return f"{feet}'-{inches}\""


def length_text(*metres: float, units: PlanUnits, between: str = " \N{MULTIPLICATION SIGN} ") -> str:
    figures = between.join(length_figure(length, units) for length in metres)
    return f"{figures} m" if units == "metric" else figures


def area_text(square_metres: float, units: PlanUnits) -> str:
    return f"{square_metres:,.2f} m²" if units == "metric" else f"{round(square_metres / SQUARE_FOOT_M2):,} sq ft"
