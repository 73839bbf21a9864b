"""How a capture travels: its files one after another as a single stream, cut into chunks of one size."""

import base64
import hashlib
from typing import Annotated
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from houselayout_shared.contracts.captures import Status
from houselayout_shared.contracts.options import Options

CHUNK_BYTES = 8 * 2**20

Reference = Annotated[str, StringConstraints(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")]


class InputFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    path: str = Field(description="Relative, with `/` between folders")
    size: int = Field(ge=0, description="In bytes")


class InputList(BaseModel):
    items: list[InputFile]


class Order(BaseModel):
    """What a caller says about a capture, beside its files."""

    model_config = ConfigDict(extra="forbid")

    options: Options = Options()
    reference: Reference | None = Field(None, description="Your own label, by which the list can be filtered")
    webhook_url: str | None = Field(None, max_length=2000, description="Is told when the capture ends")


class NewUpload(Order):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"files": [{"path": "walk.mp4", "size": 734003200}], "options": {"camera_height": 1.6}}]
        }
    )

    files: list[InputFile] = Field(min_length=1, description="In the order in which their bytes are sent")


class Upload(BaseModel):
    id: UUID = Field(description="Also the id of the capture")
    status: Status
    chunk_bytes: int = Field(description="The size of every chunk but the last")
    missing: list[int] = Field(description="Chunks still to send, numbered from 0")


def chunk_count(total_bytes: int) -> int:
    return -(-total_bytes // CHUNK_BYTES)


def chunk_size(number: int, total_bytes: int) -> int:
    return min(CHUNK_BYTES, total_bytes - number * CHUNK_BYTES)


def chunk_digest(data: bytes) -> str:
    """The value of a Content-Digest header (RFC 9530)."""
    return f"sha-256=:{base64.b64encode(hashlib.sha256(data).digest()).decode()}:"
