"""Takes a capture in. Both ways of uploading are these steps; all state is in Postgres, so any gateway can do each."""

import hashlib
import json
import logging
import secrets
import time
from datetime import timedelta
from uuid import UUID

from sqlalchemy import Connection, func, select, update
from sqlalchemy.dialects.postgresql import insert

from houselayout_api.context import Caller
from houselayout_api.manifest import Manifest
from houselayout_api.records import lock_capture, require_status
from houselayout_shared.backends import lifecycle
from houselayout_shared.backends.inputs import chunk_hashes
from houselayout_shared.backends.queue import wake_worker
from houselayout_shared.backends.tables import captures, chunks, manifests, organisations
from houselayout_shared.contracts.errors import HouseLayoutError, InvalidRequest
from houselayout_shared.contracts.uploads import Order, chunk_count
from houselayout_shared.webhook_targets import allowed_url

logger = logging.getLogger(__name__)


def check_order(caller: Caller, order: Order) -> None:
    if order.webhook_url is not None:
        allowed_url(order.webhook_url, caller.settings.webhook_hosts)


def check_room_in_queue(db: Connection, caller: Caller) -> None:
    active = select(func.count()).where(
        captures.c.organisation == caller.organisation, captures.c.finished_at.is_(None)
    )
    limit = caller.settings.max_active_captures
    if db.execute(active).scalar_one() >= limit:
        raise HouseLayoutError(
            "too_many_captures", f"Your organisation has {limit:,} unfinished captures. Wait for some, or cancel some."
        )


def open_capture(db: Connection, caller: Caller, idempotency_key: str | None, quiet_for: timedelta) -> UUID:
    """The row comes before any object, so that the sweeper can find whatever a broken upload leaves."""
    if _used_before(db, caller, idempotency_key) is None:
        check_room_in_queue(db, caller)
    capture_id = _time_ordered_id()
    db.execute(
        insert(captures).values(
            id=capture_id,
            organisation=caller.organisation,
            status="uploading",
            stage="uploading",
            expires_at=func.now() + quiet_for,
        )
    )
    return capture_id


def describe_capture(
    db: Connection, caller: Caller, capture_id: UUID, order: Order, manifest: Manifest, idempotency_key: str | None
) -> UUID:
    """Returns the capture to go on with: this one, or the one that the same request made before."""
    files = [file.model_dump() for file in manifest.files]
    values = order.model_dump(include=set(Order.model_fields), exclude_none=True)
    hashes = chunk_hashes(db, capture_id)
    fingerprint = hashlib.sha256(json.dumps([values, files, hashes], sort_keys=True).encode()).hexdigest()
    if idempotency_key is not None:
        # Two tries of one request can arrive together.
        own = select(organisations).where(organisations.c.name == caller.organisation)
        db.execute(own.with_for_update(key_share=True))
    if earlier := _used_before(db, caller, idempotency_key):
        earlier_id, earlier_fingerprint = earlier
        if earlier_fingerprint != fingerprint:
            raise InvalidRequest("idempotency_key_reused", "This Idempotency-Key was used for a different request.")
        lifecycle.remove(db, captures.c.id == capture_id)
        return earlier_id
    require_status(lock_capture(db, caller, capture_id), "uploading")
    values |= {"input_bytes": manifest.total_bytes, "idempotency_key": idempotency_key, "fingerprint": fingerprint}
    db.execute(update(captures).where(captures.c.id == capture_id).values(values))
    db.execute(insert(manifests).values(capture_id=capture_id, files=files))
    return capture_id


def store_chunk(caller: Caller, capture_id: UUID, number: int, data: bytes, quiet_for: timedelta) -> None:
    """The object is written first, so a chunk that is recorded is there."""
    sha256 = caller.backends.objects.put(capture_id, data)
    with caller.backends.database.begin() as db:
        require_status(lock_capture(db, caller, capture_id), "uploading")
        db.execute(
            insert(chunks)
            .values(capture_id=capture_id, number=number, sha256=sha256)
            .on_conflict_do_update(index_elements=chunks.primary_key.columns, set_={"sha256": sha256})
        )
        db.execute(update(captures).where(captures.c.id == capture_id).values(expires_at=func.now() + quiet_for))


def missing_chunks(db: Connection, capture_id: UUID, total_bytes: int) -> list[int]:
    stored = set(db.scalars(select(chunks.c.number).where(chunks.c.capture_id == capture_id)))
    return [number for number in range(chunk_count(total_bytes)) if number not in stored]


def announce(caller: Caller, capture_id: UUID) -> None:
    """Comes after the commit that queued the capture."""
    logger.info("capture accepted", extra={"job_id": capture_id, "organisation": caller.organisation})
    wake_worker(caller.backends.queue, "gpu")


def _used_before(db: Connection, caller: Caller, idempotency_key: str | None) -> tuple[UUID, str] | None:
    if idempotency_key is None:
        return None
    same_key = (captures.c.organisation == caller.organisation, captures.c.idempotency_key == idempotency_key)
    row = db.execute(select(captures.c.id, captures.c.fingerprint).where(*same_key)).one_or_none()
    return None if row is None else (row.id, row.fingerprint)


def _time_ordered_id() -> UUID:
    """A version 7 UUID (RFC 9562), with the fraction of the millisecond after the version."""
    milliseconds, nanoseconds = divmod(time.time_ns(), 10**6)
    fraction = nanoseconds * 2**12 // 10**6
    return UUID(int=milliseconds << 80 | 7 << 76 | fraction << 64 | 2 << 62 | secrets.randbits(62))
