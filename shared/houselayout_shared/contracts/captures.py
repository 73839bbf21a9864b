"""What the HTTP API says about a capture and its revisions."""

from typing import Literal
from uuid import UUID

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from houselayout_shared.contracts.corrections import Correction
from houselayout_shared.contracts.options import Options
from houselayout_shared.contracts.scene_graph import Notice

Status = Literal["uploading", "queued", "running", "succeeded", "rejected", "failed", "cancelled"]
ACTIVE: tuple[Status, ...] = ("uploading", "queued", "running")
ENDED: tuple[Status, ...] = ("succeeded", "rejected", "failed", "cancelled")

Origin = Literal["pipeline", "correction", "restore"]


class Capture(BaseModel):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "id": "019b7f60-5c1e-7a42-8f0d-3c9a1e27b654",
                    "status": "succeeded",
                    "stage": None,
                    "progress": 1.0,
                    "reference": "job 2041",
                    "options": {"camera_height": 1.6},
                    "warnings": [],
                    "error": None,
                    "files": ["layout.glb", "layout.json", "mesh.ply", "plan.pdf"],
                    "revision": 1,
                    "created_at": "2027-01-04T09:30:00Z",
                    "finished_at": "2027-01-04T09:34:10Z",
                }
            ]
        }
    )

    id: UUID
    status: Status
    stage: str | None = Field(description="What is being done or waited for; null once it has ended")
    progress: float = Field(ge=0, le=1)
    reference: str | None = Field(description="The caller's own label")
    options: Options
    warnings: list[Notice]
    error: Notice | None = Field(description="Why it was rejected or failed")
    files: list[str] = Field(description="Names of the result files, once it has succeeded")
    revision: int | None = Field(description="Number of the latest layout")
    created_at: AwareDatetime
    finished_at: AwareDatetime | None


class CapturePage(BaseModel):
    items: list[Capture] = Field(description="Newest first")
    next_cursor: UUID | None = Field(description="Pass as `cursor` for the next page; null on the last")


class Retry(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"options": {"camera_height": 1.6}}]})

    options: Options | None = Field(None, description="Replaces the capture's options; left out, they stay")


class Revision(BaseModel):
    number: int
    origin: Origin
    corrections: list[Correction] = Field(description="What was changed in the revision before")
    files: list[str]
    created_at: AwareDatetime


class RevisionList(BaseModel):
    items: list[Revision] = Field(description="Oldest first")


class Problem(BaseModel):
    """RFC 9457."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"status": 404, "title": "Not Found", "code": "not_found", "detail": "No such capture."}]
        }
    )

    status: int
    title: str
    code: str = Field(description="Stable; for programs")
    detail: str = Field(description="For people")
