"""What is written in each room."""

from houselayout.exports.areas.report import RoomFigures
from houselayout.exports.plan.fonts import text_width
from houselayout.exports.plan.lettering import Row
from houselayout.model.units import area_text, length_text
from houselayout_shared.contracts.scene_graph import PlanUnits

NAME_MM, AREA_MM, DETAIL_MM = 3.3, 2.8, 2.3
LEVEL_CEILING_M = 0.05
MIN_WRAPPED_WIDTH = 5.0  # font sizes
MAX_NAME_LINES = 4


def wordings(room: RoomFigures, units: PlanUnits) -> list[list[Row]]:
    """From the fullest to the shortest, which is the room's id in the schedule."""
    size = length_text(room.width, room.depth, units=units) + ("" if room.rectangular else " max")
    details: list[Row] = [(area_text(room.area, units), AREA_MM, False), (size, DETAIL_MM, False)]
    if room.headroom:
        lowest, highest = room.headroom
        heights = (highest,) if highest - lowest < LEVEL_CEILING_M else (lowest, highest)
        details.append(("H " + length_text(*heights, units=units, between=" to "), DETAIL_MM, False))
    names: list[list[Row]] = [[(line, NAME_MM, True) for line in lines] for lines in _wrappings(room.name)]
    short: list[Row] = [(room.id, NAME_MM, True)]
    full = [name + details[:count] for count in range(len(details), -1, -1) for name in names]
    return [*full, short + details[:1], short]


def _wrappings(name: str) -> list[list[str]]:
    """On one line, then on more. Scripts without spaces break between any two characters."""
    words = name.split()
    joiner = " "
    if len(words) == 1 and not name.isascii() and text_width(name) > 0.9 * len(name):
        words, joiner = list(name), ""
    found = [[name]]
    for count in range(2, min(len(words), MAX_NAME_LINES) + 1):
        limit, lines = max(1.15 * text_width(name, True) / count, MIN_WRAPPED_WIDTH), [words[0]]
        for word in words[1:]:
            longer = lines[-1] + joiner + word
            lines[-1:] = [longer] if text_width(longer, True) <= limit else [lines[-1], word]
        found += [lines] if lines not in found else []
    return found
