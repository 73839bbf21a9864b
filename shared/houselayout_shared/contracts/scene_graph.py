"""`layout.json`: rooms are the nodes; doors, openings, voids and stairs are the edges. Metres, Z up, right-handed."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue

Point2 = tuple[float, float]
Point3 = tuple[float, float, float]
Corners = tuple[Point3, Point3, Point3, Point3]
Row = tuple[float, float, float, float]
Matrix4 = tuple[Row, Row, Row, Row]

SurfaceKind = Literal["wall", "floor", "ceiling", "reveal"]
ScaleSource = Literal["sensor", "reference", "model", "assumed"]
Grade = Literal["above", "below"]
PlanUnits = Literal["metric", "imperial"]
RoomType = Literal[
    "unknown",
    "living_room",
    "kitchen",
    "dining_room",
    "bedroom",
    "bathroom",
    "office",
    "hall",
    "stairwell",
    "storage",
    "utility",
    "boiler_room",
    "cellar",
    "garage",
    "unfinished",
]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Scale(Frozen):
    source: ScaleSource
    uncertainty: float = Field(description="90% bound on the error of lengths, as a fraction")
    correction: float = Field(1.0, description="Factor from mesh.ply and cameras.json to this layout, after rescaling")


class Level(Frozen):
    id: str
    elevation: float = Field(description="Height of the level's main floor")
    name: str | None = Field(None, description="Given by a person; null until then")
    grade: Grade | None = Field(None, description="`below` if any part is below the ground; null until supplied")


class Footprint(Frozen):
    outer: list[Point2] = Field(description="Counter-clockwise from above; the first point is not repeated")
    holes: list[list[Point2]] = []


class Room(Frozen):
    id: str
    level: str
    type: RoomType = "unknown"
    name: str | None = Field(None, description="Given by a person; null until then")
    floor_area: float = Field(description="Net area of the footprint, m2")
    footprint: Footprint = Field(description="The floor, between the inside faces of the walls, without voids")


class Surface(Frozen):
    """A planar face seen from a room. A wall face is whole: doors and windows are not cut out of it."""

    id: str
    room: str
    kind: SurfaceKind
    outer: list[Point3] = Field(description="Counter-clockwise seen from the room; the first point is not repeated")
    holes: list[list[Point3]] = []
    observed: float = Field(ge=0, le=1, description="Share of the face that the capture saw; 0 where it is inferred")


class Wall(Frozen):
    id: str
    surfaces: list[str] = Field(min_length=1, max_length=2, description="A long face may back onto several walls")
    thickness: float
    thickness_source: Literal["measured", "assumed", "supplied"]


class Aperture(Frozen):
    """An upright rectangle: half-way through its wall where both faces are known, else on the room's face."""

    id: str
    corners: Corners = Field(description="Bottom start, bottom end, top end, top start")
    rooms: list[str] = Field(min_length=1, max_length=2)


class Swing(Frozen):
    hinge: Literal["start", "end"] = Field(description="The bottom corner at which the leaf hangs")
    into: str | None = Field(description="The room that the leaf opens into; null for outdoors")


class Door(Aperture):
    swing: Swing | None = None


class Window(Aperture):
    pass


class Opening(Aperture):
    """Where two rooms meet with no wall. No wall surface stands there."""


class Void(Frozen):
    """A hole in a level's floor: a stairwell, or the air beside a gallery.

    The slab's exposed edge belongs to the room below, and all above the outline to the room above.
    """

    id: str
    level: str = Field(description="The level whose floor is missing")
    rooms: tuple[str, str] = Field(description="The room below and the room above")
    outline: list[Point3] = Field(description="At the upper floor's height, counter-clockwise from above")


class Stair(Frozen):
    id: str
    levels: tuple[str, str] = Field(description="Lower, then upper")
    rooms: list[str] = Field(description="The room at its foot, then the room at its head")
    polygons: list[list[Point3]] = Field(description="Treads and landings, going up; counter-clockwise from above")


class Notice(Frozen):
    code: str
    message: str


class Provenance(Frozen):
    version: str
    parameters: dict[str, JsonValue] = {}
    engines: dict[str, str] = Field({}, description="Which engine did each step")
    seconds: dict[str, float] = Field({}, description="Time taken by each stage")


class SceneGraph(Frozen):
    schema_version: Literal[1] = 1
    layout_from_capture: Matrix4 = Field(description="Row-major, from the capture's own coordinates and units")
    scale: Scale
    levels: list[Level] = Field(description="From the lowest up")
    rooms: list[Room]
    surfaces: list[Surface]
    walls: list[Wall] = []
    doors: list[Door] = []
    windows: list[Window] = []
    openings: list[Opening] = []
    voids: list[Void] = []
    stairs: list[Stair] = []
    warnings: list[Notice] = []
    provenance: Provenance
    title: str | None = Field(None, description="Printed on the plans, such as the address")
    plan_units: PlanUnits = Field("metric", description="Of the text on the plans; this file is always in metres")
