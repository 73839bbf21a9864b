"""Corrections. Each makes a new revision, and only on top of the revision that its author saw."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Body, Header, Path, Response
from sqlalchemy import ColumnElement, select
from starlette.concurrency import run_in_threadpool

from houselayout_api.calls import call_worker
from houselayout_api.context import Caller, CaptureId, TheCaller, no_such
from houselayout_api.problems import documented
from houselayout_api.records import read_capture, require_status
from houselayout_shared.backends.revisions import StaleRevision, add_revision, lock_latest
from houselayout_shared.backends.tables import revisions
from houselayout_shared.contracts.captures import Revision, RevisionList
from houselayout_shared.contracts.corrections import Corrections
from houselayout_shared.contracts.errors import HouseLayoutError

MAX_REVISION = 2**31 - 1
EXAMPLE = {"corrections": [{"op": "rename_room", "room": "room-1", "name": "Kitchen"}]}

IfMatch = Annotated[str | None, Header(description="Required: the latest revision, in quotes", examples=['"1"'])]

router = APIRouter(tags=["corrections"])


@router.get("/captures/{id}/revisions", responses=documented(404))
def list_revisions(capture_id: CaptureId, caller: TheCaller) -> RevisionList:
    """Every layout that the capture has had. Their files stay, under `?revision=`."""
    read_capture(caller, capture_id)
    return RevisionList(items=_read_revisions(caller, capture_id))


@router.post("/captures/{id}/corrections", status_code=201, responses=documented(400, 404, 409, 412, 428, 504))
async def correct_capture(
    capture_id: CaptureId,
    edits: Annotated[Corrections, Body(examples=[EXAMPLE])],
    response: Response,
    caller: TheCaller,
    if_match: IfMatch = None,
) -> Revision:
    """Change the layout and make its files anew. An edit that would break the layout is refused with the reason."""
    latest = await run_in_threadpool(_matched_revision, caller, capture_id, if_match)
    number = await call_worker(caller, "correct", capture_id, latest, **edits.model_dump(mode="json"))
    return await run_in_threadpool(_created, caller, capture_id, int(str(number)), response)


@router.post("/captures/{id}/revisions/{number}/restore", status_code=201, responses=documented(404, 409, 412, 428))
def restore_revision(
    capture_id: CaptureId,
    number: Annotated[int, Path(ge=1, le=MAX_REVISION)],
    response: Response,
    caller: TheCaller,
    if_match: IfMatch = None,
) -> Revision:
    """Undo: make a new revision that equals an earlier one."""
    latest = _matched_revision(caller, capture_id, if_match)
    with caller.backends.database.begin() as db:
        lock_latest(db, capture_id, latest)
        earlier = db.execute(select(revisions).filter_by(capture_id=capture_id, number=number)).one_or_none()
        if earlier is None:
            raise no_such("revision")
        added = add_revision(db, capture_id, "restore", earlier.graph, earlier.files)
    return _created(caller, capture_id, added, response)


def _matched_revision(caller: Caller, capture_id: UUID, if_match: str | None) -> int:
    row = read_capture(caller, capture_id)
    require_status(row, "succeeded")
    if if_match is None or if_match == "*":
        raise HouseLayoutError(
            "if_match_required", f'Name the revision that you are changing, such as If-Match: "{row.revision}".'
        )
    # A proxy that compresses weakens ETags, and a shell drops quotes; the number is what counts.
    if str(row.revision) not in (tag.strip().removeprefix("W/").strip('"') for tag in if_match.split(",")):
        raise StaleRevision
    return int(row.revision)


def _created(caller: Caller, capture_id: UUID, number: int, response: Response) -> Revision:
    found = _read_revisions(caller, capture_id, revisions.c.number == number)
    if not found:
        raise no_such("capture")
    response.headers["ETag"] = f'"{number}"'
    response.headers["Location"] = f"/v1/captures/{capture_id}/files/layout.json?revision={number}"
    return found[0]


def _read_revisions(caller: Caller, capture_id: UUID, *conditions: ColumnElement[bool]) -> list[Revision]:
    query = select(*revisions.c[*Revision.model_fields]).where(revisions.c.capture_id == capture_id, *conditions)
    with caller.backends.database.connect() as db:
        rows = db.execute(query.order_by(revisions.c.number))
        return [Revision.model_validate({**row._asdict(), "files": sorted(row.files)}) for row in rows]
