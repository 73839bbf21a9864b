"""`areas.csv`: one table of rooms, doors, windows and the working of each area standard."""

import csv
import io
from collections.abc import Iterator

from houselayout.exports.areas.report import AreaReport
from houselayout.model.interior import Interior, height_range, sill_line
from houselayout.model.units import SQUARE_FOOT_M2

COLUMNS = (
    *("kind", "id", "level", "name", "type", "area_m2", "area_sqft", "width_m", "depth_m", "perimeter_m"),
    *("height_m", "min_height_m", "sill_m", "rooms", "standard", "note"),
)
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

Row = dict[str, str | float | None]


def schedule_csv(interior: Interior, report: AreaReport) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS)
    writer.writeheader()
    for row in (*_rooms(report), *_apertures(interior), *_standards(report)):
        if isinstance(area := row.get("area_m2"), float):
            row["area_sqft"] = area / SQUARE_FOOT_M2
        writer.writerow({column: _cell(value) for column, value in row.items()})
    return text.getvalue().encode("utf-8-sig")  # Excel reads UTF-8 only after a byte order mark


def _cell(value: str | float | None) -> str | float | None:
    if isinstance(value, str):
        return f"'{value}" if value.lstrip(" ").startswith(FORMULA_STARTS) else value
    return value if value is None else round(value, 4) + 0.0


def _rooms(report: AreaReport) -> Iterator[Row]:
    for room in report.rooms:
        lowest, highest = room.headroom or (None, None)
        yield {
            "kind": "room",
            "id": room.id,
            "level": room.level,
            "name": room.name,
            "type": room.type,
            "area_m2": room.area,
            "width_m": room.width,
            "depth_m": room.depth,
            "perimeter_m": room.perimeter,
            "height_m": highest,
            "min_height_m": lowest,
            "note": None if room.rectangular else "Not a rectangle: greatest width and depth",
        }
    for level in report.levels:
        yield {"kind": "level", "id": level.id, "level": level.id, "name": level.name, "area_m2": level.area}
    yield {"kind": "total", "name": "Net room area", "area_m2": report.net_area}


def _apertures(interior: Interior) -> Iterator[Row]:
    for aperture in interior.apertures:
        (bottom, top), width, room = height_range(aperture), sill_line(aperture).length, aperture.rooms[0]
        yield {
            "kind": type(aperture).__name__.lower(),
            "id": aperture.id,
            "level": interior.rooms[room].level,
            "area_m2": width * (top - bottom),
            "width_m": width,
            "height_m": top - bottom,
            "sill_m": bottom - interior.floor_heights[room],
            "rooms": " ".join(aperture.rooms),
        }


def _standards(report: AreaReport) -> Iterator[Row]:
    for working in report.standards:
        standard: Row = {"standard": working.standard}
        for kind, entries in (("working", working.entries), ("apart", working.apart)):
            for entry in entries:
                yield standard | {
                    "kind": kind,
                    "level": entry.level,
                    "rooms": entry.room,
                    "name": entry.text,
                    "area_m2": entry.area,
                }
        for given in working.inputs:
            yield standard | {"kind": "input", "name": given.text, "note": "Assumed" if given.assumed else None}
        note = f"Calculated following {working.standard}"
        yield standard | {"kind": "total", "name": working.measure, "area_m2": working.total, "note": note}
