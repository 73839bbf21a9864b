"""Watching, stopping, retrying and deleting captures."""

from contextlib import suppress
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field
from sqlalchemy import select

from houselayout_api.context import CaptureId, CaptureRow, TheCaller
from houselayout_api.intake import check_room_in_queue
from houselayout_api.problems import documented
from houselayout_api.records import as_capture, lock_capture, poll_capture, read_capture, read_captures, require_status
from houselayout_shared.backends import lifecycle
from houselayout_shared.backends.objects import StoreUnavailable
from houselayout_shared.backends.queue import JobQueue, wake_worker
from houselayout_shared.backends.tables import captures, organisations
from houselayout_shared.contracts.captures import ACTIVE, ENDED, Capture, CapturePage, Retry, Status
from houselayout_shared.contracts.errors import HouseLayoutError
from houselayout_shared.contracts.uploads import Reference

router = APIRouter(tags=["captures"])


class WebhookSecret(BaseModel):
    secret: str = Field(examples=["whsec_c2VjcmV0IG9mIHRoaXMgb3JnYW5pc2F0aW9u"])


@router.get("/captures/{id}", responses=documented(404))
async def get_capture(capture_id: CaptureId, response: Response, caller: TheCaller) -> Capture:
    """How far a capture has come. Once it has succeeded, the ETag is its revision."""
    row = await poll_capture(caller, capture_id)
    if row.status == "succeeded":
        response.headers["ETag"] = f'"{row.revision}"'
    return as_capture(row)


@router.get("/captures")
def list_captures(
    caller: TheCaller,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
    cursor: UUID | None = None,
    status: Status | None = None,
    reference: Reference | None = None,
) -> CapturePage:
    """Your organisation's captures."""
    rows = read_captures(caller, limit + 1, cursor, status, reference)
    items = [as_capture(row) for row in rows[:limit]]
    return CapturePage(items=items, next_cursor=items[-1].id if len(rows) > limit else None)


@router.post("/captures/{id}/cancel", responses=documented(404, 409))
def cancel_capture(capture_id: CaptureId, caller: TheCaller) -> Capture:
    """Stop the work. The files that were sent stay, so it can be retried."""
    with caller.backends.database.begin() as db:
        row = lock_capture(db, caller, capture_id)
        if row.status != "cancelled":
            require_status(row, *ACTIVE)
            lifecycle.finish(db, capture_id, "cancelled")
    return as_capture(read_capture(caller, capture_id))


@router.post("/captures/{id}/retry", status_code=202, responses=documented(400, 404, 409, 429))
def retry_capture(capture_id: CaptureId, caller: TheCaller, retry: Retry | None = None) -> Capture:
    """Work on an ended capture again, without sending it again. Steps that the options leave unchanged are reused."""
    with caller.backends.database.begin() as db:
        row = lock_capture(db, caller, capture_id)
        require_status(row, *ENDED)
        if row.queue is None:
            raise HouseLayoutError("upload_incomplete", "This capture was cancelled before all of it had been sent.")
        check_room_in_queue(db, caller)
        options = retry.options.model_dump(exclude_none=True) if retry and retry.options else row.options
        reusable = _has_reusable_work(row)
        reconstruction = row.reconstruction if reusable and options == row.options else None
        queue: JobQueue = "cpu" if reconstruction else "gpu"
        lifecycle.enqueue(
            db, capture_id, queue, options=options, reconstruction=reconstruction, kept=row.kept if reusable else None
        )
    wake_worker(caller.backends.queue, queue)
    return as_capture(read_capture(caller, capture_id))


@router.delete("/captures/{id}", status_code=204, responses=documented(404))
def delete_capture(capture_id: CaptureId, caller: TheCaller) -> None:
    """Stop the work, and remove the capture with every revision and stored object."""
    with caller.backends.database.begin() as db:
        lock_capture(db, caller, capture_id)
        lifecycle.remove(db, captures.c.id == capture_id)
    with suppress(StoreUnavailable):  # the sweeper tries until it has worked
        caller.backends.objects.remove_all(capture_id)


@router.get("/webhook-secret")
def get_webhook_secret(response: Response, caller: TheCaller) -> WebhookSecret:
    """The secret with which your organisation's webhooks are signed."""
    response.headers["Cache-Control"] = "no-store"
    with caller.backends.database.connect() as db:
        own = select(organisations.c.webhook_secret).where(organisations.c.name == caller.organisation)
        return WebhookSecret(secret=db.execute(own).scalar_one())


def _has_reusable_work(row: CaptureRow) -> bool:
    """Another version may not read it, and would want to do it better."""
    return row.made_by == lifecycle.VERSION and (row.error or {}).get("code") != "object_lost"
