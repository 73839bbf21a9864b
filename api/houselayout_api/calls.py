"""Has the warm worker do a short piece of geometry, and waits for its answer without holding a thread."""

import secrets
from typing import Any
from uuid import UUID

from pydantic import JsonValue
from starlette.concurrency import run_in_threadpool

from houselayout_api.context import Gateway
from houselayout_shared.backends.queue import CALL_TASK, QUICK_QUEUE, Call, CallName, Reply
from houselayout_shared.contracts.errors import HouseLayoutError


async def call_worker(gateway: Gateway, name: CallName, capture_id: UUID, revision: int, **arguments: Any) -> JsonValue:
    timeout_s = gateway.settings.call_timeout_s
    reply_to = f"reply:{secrets.token_hex(16)}"
    call = Call(name=name, capture_id=capture_id, revision=revision, arguments=arguments, reply_to=reply_to)
    await run_in_threadpool(
        gateway.backends.queue.send_task, CALL_TASK, [call.model_dump_json()], queue=QUICK_QUEUE, expires=timeout_s
    )
    popped = await gateway.replies.blpop([reply_to], timeout_s)
    if popped is None:
        raise HouseLayoutError(
            "no_answer", f"No worker answered in {timeout_s:g} s. Check the capture's revision before trying again."
        )
    reply = Reply.model_validate_json(popped[1])
    if reply.error:
        raise HouseLayoutError(reply.error.code, reply.error.message)
    return reply.result
