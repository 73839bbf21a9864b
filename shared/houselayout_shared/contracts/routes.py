"""Ways through a building."""

from pydantic import Field

from houselayout_shared.contracts.scene_graph import Frozen, Point3


class Route(Frozen):
    rooms: list[str] = Field(description="The rooms passed, from the first to the last")
    through: list[str] = Field(description="The door, opening or stair between each room and the next")
    waypoints: list[Point3] = Field(description="On the floor, in layout coordinates")
    length: float = Field(description="Along the waypoints, m")
    steps: list[str] = Field(description="Turn-by-turn directions")


class Question(Frozen):
    question: str = Field(min_length=1, max_length=1000)


class Answer(Frozen):
    answer: str
    route: Route | None = Field(None, description="Where the question asks the way; always one that the graph allows")
    corrected: bool = Field(False, description="The model's own route was impossible, and was replaced")
