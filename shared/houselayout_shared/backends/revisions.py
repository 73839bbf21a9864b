"""A capture's layouts. Each is kept as it was made; a change is a new one."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from sqlalchemy import Connection, func, insert, select, update

from houselayout_shared.backends.objects import StoredFiles
from houselayout_shared.backends.tables import captures, revisions
from houselayout_shared.contracts.captures import Origin
from houselayout_shared.contracts.errors import HouseLayoutError


class StaleRevision(HouseLayoutError):
    def __init__(self) -> None:
        super().__init__("stale_revision", "The layout has changed since that revision. Fetch it, then try again.")


def lock_latest(db: Connection, capture_id: UUID, expected: int) -> None:
    """Holds the capture at this revision until the transaction ends."""
    unchanged = (captures.c.id == capture_id, captures.c.revision == expected, captures.c.status == "succeeded")
    if db.scalar(select(captures.c.id).where(*unchanged).with_for_update()) is None:
        raise StaleRevision


def add_revision(
    db: Connection,
    capture_id: UUID,
    origin: Origin,
    graph: dict[str, Any],
    files: StoredFiles,
    corrections: Sequence[dict[str, Any]] = (),
) -> int:
    number: int = db.execute(
        update(captures)
        .where(captures.c.id == capture_id)
        .values(revision=func.coalesce(captures.c.revision, 0) + 1)
        .returning(captures.c.revision)
    ).scalar_one()
    db.execute(
        insert(revisions).values(
            capture_id=capture_id,
            number=number,
            origin=origin,
            corrections=list(corrections),
            graph=graph,
            warnings=graph["warnings"],
            files=files,
        )
    )
    return number
