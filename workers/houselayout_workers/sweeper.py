"""Mends what crashes leave behind. Every worker sweeps; row locks keep them out of each other's way."""

import logging
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, Select, delete, exists, func, select

from houselayout_shared.backends import lifecycle
from houselayout_shared.backends.queue import JOB_QUEUES, wake_worker
from houselayout_shared.backends.services import Backends
from houselayout_shared.backends.tables import captures, removals
from houselayout_workers.leases import record_break
from houselayout_workers.settings import WorkerSettings

BATCH = 100
UNFINISHED = captures.c.finished_at.is_(None)

logger = logging.getLogger(__name__)


def sweep(settings: WorkerSettings, backends: Backends) -> None:
    requeue_expired_leases(settings, backends)
    delete_expired_captures(settings, backends)
    wake_for_waiting_jobs(backends)


def requeue_expired_leases(settings: WorkerSettings, backends: Backends) -> None:
    # Nobody could renew while Postgres was away, so workers get the length of a lease to come back.
    settled = func.pg_postmaster_start_time() < func.now() - timedelta(seconds=settings.lease_s)
    expired = _free_rows(UNFINISHED, captures.c.status == "running", captures.c.expires_at < func.now(), settled)
    with backends.database.begin() as db:
        for row in db.execute(expired.add_columns(captures.c.queue)).all():
            logger.warning("a lease expired", extra={"job_id": row.id})
            record_break(db, row.id, row.queue, "lost_leases", settings.max_lost_leases, "its worker stopped")


def delete_expired_captures(settings: WorkerSettings, backends: Backends) -> None:
    expired = [_free_rows(UNFINISHED, captures.c.status == "uploading", captures.c.expires_at < func.now())]
    if settings.retention_days is not None:
        expired.append(_free_rows(captures.c.finished_at < func.now() - timedelta(days=settings.retention_days)))
    with backends.database.begin() as db:
        for rows in expired:
            for capture_id in lifecycle.remove(db, captures.c.id.in_(rows)):
                logger.info("an expired capture was deleted", extra={"job_id": capture_id})


def wake_for_waiting_jobs(backends: Backends) -> None:
    for queue in JOB_QUEUES:
        with backends.database.connect() as db:
            waiting = db.scalar(
                select(exists().where(UNFINISHED, captures.c.status == "queued", captures.c.queue == queue))
            )
        if waiting and not backends.redis.llen(queue):
            wake_worker(backends.queue, queue)


def remove_deleted_objects(backends: Backends) -> None:
    due = select(removals).where(removals.c.due_at <= func.now()).limit(1).with_for_update(skip_locked=True)
    while True:
        with backends.database.begin() as db:
            removal = db.execute(due).one_or_none()
            if removal is None:
                return
            backends.objects.remove_all(removal.capture_id)
            db.execute(delete(removals).where(removals.c.id == removal.id))


def _free_rows(*conditions: ColumnElement[bool]) -> Select[Any]:
    return select(captures.c.id).where(*conditions).limit(BATCH).with_for_update(skip_locked=True).correlate(None)
