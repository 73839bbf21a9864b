"""The working of an area figure: lines that add up to it, and the inputs behind them."""

from collections.abc import Iterable

from houselayout.exports.storeys import Storey
from houselayout.geometry.regions import Region, minus, union, without_slivers
from houselayout.model.interior import Interior
from houselayout.model.stairways import covered_by, steps_of
from houselayout_shared.contracts.scene_graph import Frozen

MIN_ENTRY_M2 = 0.0005
MIN_VOID_WIDTH_M = 0.7


class Entry(Frozen):
    level: str
    room: str | None = None
    text: str
    area: float  # m2; negative for a deduction


class Input(Frozen):
    text: str
    assumed: bool


class Working(Frozen):
    standard: str
    measure: str
    total: float
    entries: list[Entry]  # these add up to the total
    apart: list[Entry]  # reported, and not in the total
    inputs: list[Input]

    @classmethod
    def of(
        cls, standard: str, measure: str, entries: list[Entry], apart: Iterable[Entry], inputs: Iterable[Input]
    ) -> "Working":
        return cls(
            standard=standard,
            measure=measure,
            total=sum(entry.area for entry in entries),
            entries=[entry for entry in entries if abs(entry.area) > MIN_ENTRY_M2],
            apart=[entry for entry in apart if entry.area > MIN_ENTRY_M2],
            inputs=list(inputs),
        )


def stairs_up_from(interior: Interior, storey: Storey) -> Region:
    return union(covered_by(steps_of(s)) for s in interior.graph.stairs if s.levels[0] == storey.level.id)


def stairs_down_from(interior: Interior, storey: Storey) -> Region:
    return union(covered_by(steps_of(s)) for s in interior.graph.stairs if s.levels[1] == storey.level.id)


def open_air(interior: Interior, storey: Storey) -> Region:
    """The level's voids, without the stairs in them and the gaps beside those."""
    return without_slivers(minus(storey.voids, stairs_down_from(interior, storey)), MIN_VOID_WIDTH_M)


def room_use_inputs(interior: Interior) -> list[Input]:
    count = sum(room.type == "unknown" for room in interior.graph.rooms)
    text = f"Rooms of unknown type ({count}) are finished living space"
    return [Input(text=text, assumed=True)] if count else []
