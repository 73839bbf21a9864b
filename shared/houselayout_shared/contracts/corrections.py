"""What a person may change in a layout. Lengths are in metres, points in the layout's x and y."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from houselayout_shared.contracts.scene_graph import Grade, PlanUnits, RoomType, Swing

MAX_CORRECTIONS = 100
MAX_NAME_CHARACTERS = 80
MAX_COORDINATE_M = 1e7

# Control characters and non-characters cannot be written to XML, DXF or Postgres.
Name = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True,
        min_length=1,
        max_length=MAX_NAME_CHARACTERS,
        pattern="^[^\\x00-\\x1f\\x7f-\\x9f\u2028\u2029\ufffe\uffff]*$",
    ),
]
Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE_M, le=MAX_COORDINATE_M)]
Point = tuple[Coordinate, Coordinate]


class Edit(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class RenameRoom(Edit):
    """Give a room a name."""

    op: Literal["rename_room"] = "rename_room"
    room: str
    name: Name | None = Field(description="Null goes back to the name of its type")


class RetypeRoom(Edit):
    """Say what a room is used for, which decides where the area standards count it."""

    op: Literal["retype_room"] = "retype_room"
    room: str
    type: RoomType


class MergeRooms(Edit):
    """Make one room of two neighbours, removing any wall between them."""

    op: Literal["merge_rooms"] = "merge_rooms"
    room: str = Field(description="Keeps its id, name and type")
    other: str


class SplitRoom(Edit):
    """Divide a room along a line, with a wall or with an opening."""

    op: Literal["split_room"] = "split_room"
    room: str
    start: Point
    end: Point = Field(description="The line from `start` to `end` is carried on to the walls")
    thickness: float = Field(0, ge=0, le=1, description="Of the new wall; 0 joins the two parts by an opening")


class MoveWall(Edit):
    """Shift a wall at right angles to itself, with its doors and windows."""

    op: Literal["move_wall"] = "move_wall"
    wall: str
    room: str = Field(description="A room beside the wall")
    distance: float = Field(ge=-10, le=10, description="Positive makes that room larger")


class AddDoor(Edit):
    """Put a door in a wall."""

    op: Literal["add_door"] = "add_door"
    wall: str
    at: Point = Field(description="The door's middle is the point of the wall nearest to this")
    width: float = Field(0.85, ge=0.3, le=10)
    height: float = Field(2.0, ge=0.5, le=10)
    swing: Swing | None = None


class AddWindow(Edit):
    """Put a window in a wall."""

    op: Literal["add_window"] = "add_window"
    wall: str
    at: Point = Field(description="The window's middle is the point of the wall nearest to this")
    width: float = Field(1.2, ge=0.1, le=30)
    height: float = Field(1.2, ge=0.1, le=10)
    sill: float = Field(0.9, ge=0, le=10, description="Above the floor")


class RemoveDoor(Edit):
    """Wall up a door."""

    op: Literal["remove_door"] = "remove_door"
    door: str


class RemoveWindow(Edit):
    """Wall up a window."""

    op: Literal["remove_window"] = "remove_window"
    window: str


class SetSwing(Edit):
    """Say which way a door opens."""

    op: Literal["set_swing"] = "set_swing"
    door: str
    swing: Swing | None


class SetLength(Edit):
    """Give one true length, which rescales the whole layout."""

    op: Literal["set_length"] = "set_length"
    shown: float = Field(ge=0.5, le=1000, description="A length as the layout has it now")
    true: float = Field(ge=0.5, le=1000, description="The same length as measured on site")


class SetWallThickness(Edit):
    """Give a wall's true thickness. An outer wall grows outwards, a partition equally on both sides."""

    op: Literal["set_wall_thickness"] = "set_wall_thickness"
    wall: str | None = Field(None, description="Null sets every outer wall")
    thickness: float = Field(ge=0.02, le=2)


class SetGrade(Edit):
    """Say whether a level is wholly above the ground."""

    op: Literal["set_grade"] = "set_grade"
    level: str
    grade: Grade


class RenameLevel(Edit):
    """Give a level a name."""

    op: Literal["rename_level"] = "rename_level"
    level: str
    name: Name | None


class SetTitle(Edit):
    """Give the plans a title, such as the address."""

    op: Literal["set_title"] = "set_title"
    title: Name | None


class SetPlanUnits(Edit):
    """Letter the plans in metres, or in feet and inches."""

    op: Literal["set_plan_units"] = "set_plan_units"
    units: PlanUnits


Correction = Annotated[
    RenameRoom
    | RetypeRoom
    | MergeRooms
    | SplitRoom
    | MoveWall
    | AddDoor
    | AddWindow
    | RemoveDoor
    | RemoveWindow
    | SetSwing
    | SetLength
    | SetWallThickness
    | SetGrade
    | RenameLevel
    | SetTitle
    | SetPlanUnits,
    Field(discriminator="op"),
]


class Corrections(Edit):
    """One revision: applied in order, all or none."""

    corrections: list[Correction] = Field(min_length=1, max_length=MAX_CORRECTIONS)
