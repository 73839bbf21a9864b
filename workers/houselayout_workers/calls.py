"""The short queue: corrections, routes and questions, in a worker that stays warm while the gateway waits."""

import json
import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from pydantic import JsonValue
from sqlalchemy import select

from houselayout.corrections.applying import apply
from houselayout.navigation.chat import ChatModel
from houselayout.navigation.questions import answer
from houselayout.navigation.routing import find_route
from houselayout.pipeline.export import export
from houselayout_shared.backends.objects import StoredFiles
from houselayout_shared.backends.queue import Call, Reply
from houselayout_shared.backends.revisions import add_revision, lock_latest
from houselayout_shared.backends.services import OUTAGES, Backends
from houselayout_shared.backends.tables import revisions
from houselayout_shared.backends.tallies import count_stage_seconds
from houselayout_shared.contracts.corrections import Corrections
from houselayout_shared.contracts.errors import HouseLayoutError
from houselayout_shared.contracts.scene_graph import Notice, SceneGraph
from houselayout_shared.logs import logging_job
from houselayout_workers.scratch import scratch_folder
from houselayout_workers.settings import WorkerSettings

REPLY_KEPT_S = 60

logger = logging.getLogger(__name__)
# Threads are for waiting on the chat model. The export libraries keep global state.
_exporting = threading.Lock()


def serve_call(settings: WorkerSettings, backends: Backends, message: str) -> None:
    call = Call.model_validate_json(message)
    with logging_job(call.capture_id):
        try:
            reply = Reply(result=_carry_out(settings, backends, call))
        except HouseLayoutError as error:
            reply = Reply(error=Notice(code=error.code, message=error.message))
        except OUTAGES:
            reply = Reply(error=Notice(code="unavailable", message="The worker cannot reach its storage. Try again."))
        except Exception:
            logger.exception("a call failed", extra={"call": call.name})
            reply = Reply(error=Notice(code="internal_error", message="Something went wrong on our side."))
    with backends.redis.pipeline() as together:
        together.rpush(call.reply_to, reply.model_dump_json())
        together.expire(call.reply_to, REPLY_KEPT_S)
        together.execute()


def _carry_out(settings: WorkerSettings, backends: Backends, call: Call) -> JsonValue:
    asked_for = select(revisions.c.graph, revisions.c.files).filter_by(capture_id=call.capture_id, number=call.revision)
    with backends.database.connect() as db:
        revision = db.execute(asked_for).one_or_none()
    if revision is None:
        raise HouseLayoutError("not_found", "No such capture.")
    graph = SceneGraph.model_validate(revision.graph)
    if call.name == "route":
        return find_route(graph, str(call.arguments["start"]), str(call.arguments["goal"])).model_dump(mode="json")
    if call.name == "answer":
        return answer(graph, str(call.arguments["question"]), ChatModel.from_environment()).model_dump(mode="json")
    return _correct(settings, backends, call, graph, revision.files)


def _correct(settings: WorkerSettings, backends: Backends, call: Call, graph: SceneGraph, before: StoredFiles) -> int:
    started = time.monotonic()
    corrections = Corrections.model_validate(call.arguments).corrections
    corrected = apply(graph, corrections)
    with scratch_folder(settings.scratch_dir) as folder, ThreadPoolExecutor() as pool:
        with _exporting:
            export(corrected, folder)
        paths = sorted(folder.iterdir())
        stored = pool.map(partial(backends.objects.put_file, call.capture_id), paths)
        files = before | {path.name: file for path, file in zip(paths, stored, strict=True)}
        document = json.loads((folder / "layout.json").read_bytes())
    edits = [correction.model_dump(mode="json") for correction in corrections]
    with backends.database.begin() as db:
        lock_latest(db, call.capture_id, call.revision)
        count_stage_seconds(db, "correct", time.monotonic() - started)
        return add_revision(db, call.capture_id, "correction", document, files, edits)
