"""The changes of state that the gateway and the workers share. Each runs inside its caller's transaction."""

import json
import uuid
from collections.abc import Sequence
from datetime import timedelta
from importlib.metadata import version
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from houselayout_shared.backends.queue import JobQueue
from houselayout_shared.backends.tables import captures, outbox, removals
from houselayout_shared.backends.tallies import count_event
from houselayout_shared.contracts.captures import Status
from houselayout_shared.contracts.scene_graph import Notice

VERSION = version("houselayout")
# The share of a capture's progress that each job takes up.
PROGRESS_SPANS: dict[JobQueue, tuple[float, float]] = {"gpu": (0.0, 0.85), "cpu": (0.85, 1.0)}
WAITING_STAGES: dict[JobQueue, str] = {"gpu": "waiting to reconstruct", "cpu": "waiting to lay out"}
# A write that was under way when its capture was deleted can land after the first removal.
SECOND_REMOVAL_AFTER = timedelta(hours=1)


def waiting_on(queue: JobQueue) -> dict[str, Any]:
    """The column values of a capture that waits for a worker."""
    return {
        "status": "queued",
        "queue": queue,
        "stage": WAITING_STAGES[queue],
        "progress": PROGRESS_SPANS[queue][0],
        "expires_at": None,
    }


def enqueue(db: Connection, capture_id: UUID, queue: JobQueue, **also: Any) -> None:
    fresh = {"crashes": 0, "lost_leases": 0, "error": None, "queued_at": func.now(), "finished_at": None}
    db.execute(update(captures).where(captures.c.id == capture_id).values(**waiting_on(queue), **fresh, **also))


def finish(db: Connection, capture_id: UUID, status: Status, error: Notice | None = None) -> None:
    """Ends a capture whose row the caller has locked. The webhook and the count commit with it, so both happen once."""
    values = {
        "status": status,
        "stage": None,
        "progress": 1.0 if status == "succeeded" else captures.c.progress,
        "error": error and error.model_dump(),
        "expires_at": None,
        "finished_at": func.now(),
    }
    row = db.execute(update(captures).where(captures.c.id == capture_id).values(values).returning(captures)).one()
    count_event(db, "outcomes", status)
    if row.webhook_url:
        data = {"id": str(row.id), "status": status, "reference": row.reference, "error": row.error}
        body = json.dumps({"type": f"capture.{status}", "timestamp": row.finished_at.isoformat(), "data": data})
        db.execute(
            insert(outbox).values(
                id=uuid.uuid4(), capture_id=row.id, organisation=row.organisation, url=row.webhook_url, body=body
            )
        )


def remove(db: Connection, *conditions: ColumnElement[bool]) -> Sequence[UUID]:
    """Deletes captures with all their rows, and leaves word for the sweeper to remove their objects."""
    removed = db.scalars(delete(captures).where(*conditions).returning(captures.c.id)).all()
    if removed:
        now = db.execute(select(func.now())).scalar_one()
        times = (now, now + SECOND_REMOVAL_AFTER)
        db.execute(insert(removals), [{"capture_id": each, "due_at": due} for each in removed for due in times])
        db.execute(delete(outbox).where(outbox.c.capture_id.in_(removed)))
    return removed
