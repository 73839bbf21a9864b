"""Reads captures for a caller. Every route finds its capture here, so none can see another organisation's."""

from uuid import UUID

from sqlalchemy import Connection, and_, any_, bindparam, select

from houselayout_api.context import Caller, CaptureRow, no_such
from houselayout_shared.backends.tables import captures, revisions
from houselayout_shared.contracts.captures import Capture, Status
from houselayout_shared.contracts.errors import HouseLayoutError

_LATEST = and_(revisions.c.capture_id == captures.c.id, revisions.c.number == captures.c.revision)
_ALL = select(captures, revisions.c.warnings, revisions.c.files).select_from(captures.outerjoin(revisions, _LATEST))
_SOME = _ALL.where(captures.c.id == any_(bindparam("ids")))


def captures_by_id(db: Connection, ids: list[UUID]) -> dict[UUID, CaptureRow]:
    return {row.id: row for row in db.execute(_SOME, {"ids": ids})}


async def poll_capture(caller: Caller, capture_id: UUID) -> CaptureRow:
    return _owned(await caller.polls.get(capture_id), caller)


def read_capture(caller: Caller, capture_id: UUID) -> CaptureRow:
    with caller.backends.database.connect() as db:
        return _owned(captures_by_id(db, [capture_id]).get(capture_id), caller)


def lock_capture(db: Connection, caller: Caller, capture_id: UUID) -> CaptureRow:
    owned = select(captures).where(captures.c.id == capture_id, captures.c.organisation == caller.organisation)
    return _owned(db.execute(owned.with_for_update()).one_or_none(), caller)


def read_captures(
    caller: Caller, limit: int, before: UUID | None, status: Status | None, reference: str | None
) -> list[CaptureRow]:
    query = _ALL.where(captures.c.organisation == caller.organisation).order_by(captures.c.id.desc()).limit(limit)
    if before:
        query = query.where(captures.c.id < before)
    if status:
        query = query.where(captures.c.status == status)
    if reference:
        query = query.where(captures.c.reference == reference)
    with caller.backends.database.connect() as db:
        return list(db.execute(query))


def require_status(row: CaptureRow, *allowed: Status) -> None:
    if row.status not in allowed:
        raise HouseLayoutError("wrong_status", f"The capture's status is {row.status}, not {' or '.join(allowed)}.")


def as_capture(row: CaptureRow) -> Capture:
    """A capture that is being retried shows no results, so that old ones are not taken for new."""
    done = row.status == "succeeded"
    results = {"warnings": row.warnings if done else [], "files": sorted(row.files) if done else []}
    return Capture.model_validate({**row._asdict(), **results})


def _owned(row: CaptureRow | None, caller: Caller) -> CaptureRow:
    if row is None or row.organisation != caller.organisation:
        raise no_such("capture")
    return row
