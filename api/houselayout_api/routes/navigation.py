"""Ways through a capture's latest layout."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Body, Query

from houselayout_api.calls import call_worker
from houselayout_api.context import Caller, CaptureId, TheCaller
from houselayout_api.problems import documented
from houselayout_api.records import poll_capture, require_status
from houselayout_shared.contracts.routes import Answer, Question, Route

ROOM = "A room's id, name or type"

router = APIRouter(tags=["navigation"])


@router.get("/captures/{id}/route", responses=documented(404, 409, 504))
async def get_route(
    capture_id: CaptureId,
    start: Annotated[str, Query(alias="from", max_length=200, description=ROOM, examples=["room-1"])],
    goal: Annotated[str, Query(alias="to", max_length=200, description=ROOM, examples=["kitchen"])],
    caller: TheCaller,
) -> Route:
    """The shortest way between two rooms, through doors and stairs."""
    revision = await _latest_revision(caller, capture_id)
    return Route.model_validate(await call_worker(caller, "route", capture_id, revision, start=start, goal=goal))


@router.post("/captures/{id}/questions", responses=documented(400, 404, 409, 502, 504))
async def ask_question(
    capture_id: CaptureId,
    asked: Annotated[Question, Body(examples=[{"question": "How do I get from the kitchen to the bathroom?"}])],
    caller: TheCaller,
) -> Answer:
    """Ask the operator's chat model about the building. A route in its answer is checked against the layout."""
    revision = await _latest_revision(caller, capture_id)
    return Answer.model_validate(await call_worker(caller, "answer", capture_id, revision, question=asked.question))


async def _latest_revision(caller: Caller, capture_id: UUID) -> int:
    row = await poll_capture(caller, capture_id)
    require_status(row, "succeeded")
    return int(row.revision)
