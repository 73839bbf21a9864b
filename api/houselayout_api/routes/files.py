"""Result files, and the files that were sent."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any
from uuid import UUID

from fastapi import APIRouter, Path, Query, Request, Response
from sqlalchemy import select

from houselayout_api.context import Caller, CaptureId, TheCaller, no_such
from houselayout_api.downloads import BINARY, MEDIA_TYPES, download, media_type_of
from houselayout_api.problems import documented
from houselayout_api.records import read_capture, require_status
from houselayout_api.routes.revisions import MAX_REVISION
from houselayout_shared.backends.inputs import chunk_hashes, input_files
from houselayout_shared.backends.tables import revisions
from houselayout_shared.contracts.errors import HouseLayoutError
from houselayout_shared.contracts.uploads import CHUNK_BYTES, InputList

_CONTENT: dict[str, Any] = {media_type.partition(";")[0]: {} for media_type in (*MEDIA_TYPES.values(), BINARY)}
RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {"description": "The file", "content": _CONTENT},
    206: {"description": "The bytes that `Range` asked for", "content": _CONTENT},
    304: {"description": "`If-None-Match` holds the present ETag"},
    **documented(404, 409, 416),
}

router = APIRouter(tags=["files"])


@router.head("/captures/{id}/files/{name}", include_in_schema=False)
@router.get("/captures/{id}/files/{name}", response_class=Response, responses=RESPONSES)
def get_file(
    capture_id: CaptureId,
    name: Annotated[str, Path(examples=["layout.json", "layout.glb", "plan.pdf"])],
    request: Request,
    caller: TheCaller,
    revision: Annotated[int | None, Query(ge=1, le=MAX_REVISION, description="The latest if left out")] = None,
) -> Response:
    """One result file. The ETag is its revision."""
    row = read_capture(caller, capture_id)
    if revision is None:
        require_status(row, "succeeded")
        revision, files = row.revision, row.files
    else:
        with caller.backends.database.connect() as db:
            files = db.scalar(select(revisions.c.files).filter_by(capture_id=capture_id, number=revision))
    if files is None:
        raise no_such("revision")
    if name not in files:
        raise HouseLayoutError("not_found", f"No such file. There are {', '.join(sorted(files))}.")
    read = partial(caller.backends.objects.read, capture_id, files[name]["sha256"])
    return download(request, name, media_type_of(name), files[name]["size"], f'"{revision}"', read)


@router.get("/captures/{id}/inputs/{path:path}", response_class=Response, responses=RESPONSES)
def get_input(capture_id: CaptureId, path: str, request: Request, caller: TheCaller) -> Response:
    """A file as it was sent, whatever became of the capture."""
    offset = 0
    for file in list_inputs(capture_id, caller).items:
        if file.path == path:
            read = partial(_read_stream, caller, capture_id, offset)
            return download(request, path, BINARY, file.size, f'"{capture_id}"', read)
        offset += file.size
    raise no_such("file")


@router.get("/captures/{id}/inputs", responses=documented(404, 409))
def list_inputs(capture_id: CaptureId, caller: TheCaller) -> InputList:
    """The files that were sent."""
    if read_capture(caller, capture_id).queue is None:
        raise HouseLayoutError("upload_incomplete", "Not all of this capture has been sent.")
    with caller.backends.database.connect() as db:
        return InputList(items=input_files(db, capture_id))


def _read_stream(caller: Caller, capture_id: UUID, offset: int, start: int, length: int) -> Iterator[bytes]:
    with caller.backends.database.connect() as db:
        hashes = chunk_hashes(db, capture_id)
    position, end = offset + start, offset + start + length
    while position < end:
        number, within = divmod(position, CHUNK_BYTES)
        count = min(CHUNK_BYTES - within, end - position)
        yield from caller.backends.objects.read(capture_id, hashes[number], within, count)
        position += count
