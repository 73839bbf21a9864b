"""Sending a capture: in one request, or resumably as open, add chunks, commit."""

from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Header, Path, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from houselayout_api import intake
from houselayout_api.context import Caller, CaptureId, CaptureRow, TheCaller, no_such
from houselayout_api.form import CaptureForm
from houselayout_api.manifest import Manifest
from houselayout_api.openapi import BINARY_BODY, FORM_BODY
from houselayout_api.problems import documented
from houselayout_api.records import as_capture, lock_capture, poll_capture, read_capture, require_status
from houselayout_shared.backends import lifecycle
from houselayout_shared.backends.services import OUTAGES
from houselayout_shared.backends.tables import captures
from houselayout_shared.contracts.captures import Capture
from houselayout_shared.contracts.errors import HouseLayoutError, InvalidRequest
from houselayout_shared.contracts.uploads import (
    CHUNK_BYTES,
    NewUpload,
    Order,
    Upload,
    chunk_count,
    chunk_digest,
    chunk_size,
)

# A single request cannot be resumed, so what it leaves when its gateway dies need not be kept long.
ONE_SHOT_QUIET_FOR = timedelta(hours=1)

IdempotencyKey = Annotated[
    str | None,
    Header(min_length=1, max_length=255, description="The same request with the same key gives the same capture"),
]

router = APIRouter(tags=["uploads"])


@router.post("/captures", status_code=202, openapi_extra=FORM_BODY, responses=documented(400, 409, 413, 415, 429))
async def create_capture(
    request: Request, response: Response, caller: TheCaller, idempotency_key: IdempotencyKey = None
) -> Capture:
    """Send a whole capture in one request. It is stored before the answer, and is then worked on."""
    manifest = Manifest(caller.settings)
    form = CaptureForm(request.headers.get("content-type", ""), manifest, partial(intake.check_order, caller))
    capture_id = await run_in_threadpool(_open_one_shot, caller, idempotency_key)
    try:
        await _store_form(request, caller, capture_id, form)
        accepted = await run_in_threadpool(_accept, caller, capture_id, form.order, manifest, idempotency_key)
    except Exception:
        await run_in_threadpool(_discard, caller, capture_id)
        raise
    response.headers["Location"] = f"/v1/captures/{accepted}"
    return as_capture(await poll_capture(caller, accepted))


@router.post("/uploads", status_code=201, responses=documented(400, 413, 429))
def open_upload(
    upload: NewUpload, response: Response, caller: TheCaller, idempotency_key: IdempotencyKey = None
) -> Upload:
    """Name a capture's files. Their bytes, joined in this order, are then sent as numbered chunks."""
    intake.check_order(caller, upload)
    manifest = Manifest(caller.settings)
    for file in upload.files:
        manifest.add_file(file.path)
        manifest.add_bytes(file.size)
    with caller.backends.database.begin() as db:
        capture_id = intake.open_capture(db, caller, idempotency_key, _quiet_for(caller))
        capture_id = intake.describe_capture(db, caller, capture_id, upload, manifest, idempotency_key)
    response.headers["Location"] = f"/v1/uploads/{capture_id}"
    return get_upload(capture_id, caller)


@router.get("/uploads/{id}", responses=documented(404))
def get_upload(capture_id: CaptureId, caller: TheCaller) -> Upload:
    """Which chunks are still to send."""
    row = _resumable(read_capture(caller, capture_id))
    with caller.backends.database.connect() as db:
        missing = intake.missing_chunks(db, capture_id, row.input_bytes)
    return Upload(id=capture_id, status=row.status, chunk_bytes=CHUNK_BYTES, missing=missing)


@router.put(
    "/uploads/{id}/chunks/{number}",
    status_code=204,
    openapi_extra=BINARY_BODY,
    responses=documented(400, 404, 409, 413),
)
async def put_chunk(
    capture_id: CaptureId,
    number: Annotated[int, Path(ge=0)],
    request: Request,
    caller: TheCaller,
    content_digest: Annotated[str | None, Header(description="RFC 9530: `sha-256=:BASE64:`")] = None,
) -> None:
    """Send one chunk. Chunks may come in any order, at once, more than once, and through any gateway."""
    row = _resumable(await poll_capture(caller, capture_id))
    require_status(row, "uploading")
    if number >= chunk_count(row.input_bytes):
        raise no_such("chunk")
    try:
        data = await request.body()
    except ClientDisconnect as error:
        raise _interrupted() from error
    if len(data) != (expected := chunk_size(number, row.input_bytes)):
        raise InvalidRequest("wrong_chunk_size", f"Chunk {number} must have {expected:,} bytes, not {len(data):,}.")
    if content_digest and await run_in_threadpool(chunk_digest, data) not in content_digest:
        raise InvalidRequest("wrong_digest", "The chunk does not match a sha-256 in its Content-Digest. Send it again.")
    await run_in_threadpool(intake.store_chunk, caller, capture_id, number, data, _quiet_for(caller))


@router.post("/uploads/{id}/commit", status_code=202, responses=documented(404, 409))
def commit_upload(capture_id: CaptureId, response: Response, caller: TheCaller) -> Capture:
    """Start the work once every chunk is in. Committing again changes nothing."""
    with caller.backends.database.begin() as db:
        row = _resumable(lock_capture(db, caller, capture_id))
        if row.queue is None:
            require_status(row, "uploading")
            if missing := intake.missing_chunks(db, capture_id, row.input_bytes):
                raise HouseLayoutError("upload_incomplete", f"Chunks missing: {len(missing)}, from {missing[0]} on.")
            lifecycle.enqueue(db, capture_id, "gpu")
    if row.queue is None:
        intake.announce(caller, capture_id)
    response.headers["Location"] = f"/v1/captures/{capture_id}"
    return as_capture(read_capture(caller, capture_id))


def _open_one_shot(caller: Caller, idempotency_key: str | None) -> UUID:
    with caller.backends.database.begin() as db:
        return intake.open_capture(db, caller, idempotency_key, ONE_SHOT_QUIET_FOR)


async def _store_form(request: Request, caller: Caller, capture_id: UUID, form: CaptureForm) -> None:
    number = 0
    try:
        async for data in request.stream():
            # The stream ends with an empty block.
            for chunk in form.feed(data) if data else form.finish():
                await run_in_threadpool(intake.store_chunk, caller, capture_id, number, chunk, ONE_SHOT_QUIET_FOR)
                number += 1
    except ClientDisconnect as error:
        raise _interrupted() from error


def _accept(caller: Caller, capture_id: UUID, order: Order, manifest: Manifest, idempotency_key: str | None) -> UUID:
    with caller.backends.database.begin() as db:
        if (earlier := intake.describe_capture(db, caller, capture_id, order, manifest, idempotency_key)) != capture_id:
            return earlier
        lifecycle.enqueue(db, capture_id, "gpu")
    intake.announce(caller, capture_id)
    return capture_id


def _discard(caller: Caller, capture_id: UUID) -> None:
    """If Postgres is away, the sweeper does this later."""
    with suppress(*OUTAGES), caller.backends.database.begin() as db:
        lifecycle.remove(db, captures.c.id == capture_id, captures.c.queue.is_(None))


def _resumable(row: CaptureRow) -> CaptureRow:
    if row.input_bytes is None:
        raise no_such("resumable upload")
    return row


def _quiet_for(caller: Caller) -> timedelta:
    return timedelta(days=caller.settings.upload_expiry_days)


def _interrupted() -> HouseLayoutError:
    return HouseLayoutError("upload_interrupted", "The connection closed before the body was whole.")
