"""What a caller may say about a capture. None of it is required."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Units = Literal["m", "cm", "mm", "ft", "in"]
UpAxis = Literal["x", "y", "z", "-x", "-y", "-z"]


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    camera_height: float | None = Field(None, ge=0.2, le=4, description="Usual height of the camera above the floor, m")
    ceiling_height: float | None = Field(None, ge=1.5, le=20, description="Floor to ceiling in most rooms, m")
    units: Units | None = Field(None, description="Length unit of the capture's coordinates")
    up: UpAxis | None = Field(None, description="Axis of the capture's coordinates that points up")
