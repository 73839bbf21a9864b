"""A worker's hold on a job. Every write is fenced on the attempt number, so a late worker changes nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, Engine, and_, func, select, update
from sqlalchemy.dialects.postgresql import insert

from houselayout_shared.backends import lifecycle
from houselayout_shared.backends.objects import StoredFiles
from houselayout_shared.backends.queue import JobQueue
from houselayout_shared.backends.tables import captures, turns
from houselayout_shared.backends.tallies import count_event
from houselayout_shared.contracts.scene_graph import Notice


class LeaseLost(Exception):
    """The capture was cancelled or deleted, or has gone to another worker."""


@dataclass(frozen=True)
class Lease:
    capture_id: UUID
    queue: JobQueue
    attempt: int
    options: dict[str, Any]
    reconstruction: StoredFiles
    kept: StoredFiles

    @property
    def held(self) -> ColumnElement[bool]:
        return and_(
            captures.c.id == self.capture_id, captures.c.attempt == self.attempt, captures.c.status == "running"
        )


def claim(database: Engine, queue: JobQueue, length: timedelta) -> Lease | None:
    """The oldest job of the organisation that was served longest ago, so that no backlog starves another."""
    own_turn = and_(turns.c.organisation == captures.c.organisation, turns.c.queue == queue)
    next_in_turn = (
        select(captures.c.id)
        .outerjoin(turns, own_turn)
        .where(captures.c.finished_at.is_(None), captures.c.status == "queued", captures.c.queue == queue)
        .order_by(turns.c.served_at.nulls_first(), captures.c.queued_at)
        .limit(1)
        .with_for_update(of=captures, skip_locked=True)
    )
    with database.begin() as db:
        row = db.execute(
            update(captures)
            .where(captures.c.id == next_in_turn.scalar_subquery())
            .values(status="running", stage="fetching", attempt=captures.c.attempt + 1, expires_at=func.now() + length)
            .returning(captures)
        ).one_or_none()
        if row is None:
            return None
        db.execute(
            insert(turns)
            .values(organisation=row.organisation, queue=queue, served_at=func.now())
            .on_conflict_do_update(index_elements=turns.primary_key.columns, set_={"served_at": func.now()})
        )
    return Lease(row.id, queue, row.attempt, row.options, row.reconstruction or {}, row.kept or {})


def renew(database: Engine, lease: Lease, length: timedelta, stage: str, progress: float) -> bool:
    renewal = update(captures).where(lease.held).values(expires_at=func.now() + length, stage=stage, progress=progress)
    with database.begin() as db:
        return db.execute(renewal).rowcount == 1


@contextmanager
def fenced(database: Engine, lease: Lease) -> Iterator[Connection]:
    """A transaction during which the lease cannot be taken away."""
    with database.begin() as db:
        if db.scalar(select(captures.c.id).where(lease.held).with_for_update()) is None:
            raise LeaseLost
        yield db


def hand_back(db: Connection, capture_id: UUID, queue: JobQueue) -> None:
    """The job keeps its place in the queue."""
    db.execute(update(captures).where(captures.c.id == capture_id).values(lifecycle.waiting_on(queue)))


def record_break(
    db: Connection, capture_id: UUID, queue: JobQueue, kind: Literal["crashes", "lost_leases"], limit: int, cause: str
) -> None:
    """Queues the job again, until it has broken off `limit` times in this way."""
    counted = update(captures).where(captures.c.id == capture_id).values({kind: captures.c[kind] + 1})
    times = db.execute(counted.returning(captures.c[kind])).scalar_one()
    count_event(db, kind, queue)
    if times < limit:
        hand_back(db, capture_id, queue)
        return
    message = f"{times} attempts broke off; in the last, {cause}. The fault is ours. The capture can be retried."
    lifecycle.finish(db, capture_id, "failed", Notice(code="crashed", message=message))
