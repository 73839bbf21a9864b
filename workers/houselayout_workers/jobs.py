"""The two jobs: fetch the inputs, run the stage, store the outputs, and only then move the capture on."""

import json
from collections.abc import Callable

from sqlalchemy import Connection, update

from houselayout_shared.backends import lifecycle
from houselayout_shared.backends.queue import JobQueue, wake_worker
from houselayout_shared.backends.revisions import add_revision
from houselayout_shared.backends.tables import captures
from houselayout_shared.backends.tallies import count_stage_seconds
from houselayout_shared.contracts.errors import CaptureRejected
from houselayout_workers.attempt import Attempt
from houselayout_workers.child import Child, StageCrashed
from houselayout_workers.stages.protocol import INPUTS, KEPT, OUTPUTS, SKELETON
from houselayout_workers.transfers import fetch_files, fetch_inputs, store_folder


def reconstruct(attempt: Attempt, child: Child) -> None:
    capture_id = attempt.lease.capture_id
    fetch_inputs(attempt, child.folder / INPUTS)
    fetch_files(attempt, attempt.lease.kept, child.folder / KEPT)
    try:
        child.run(attempt)
    except (CaptureRejected, StageCrashed):
        _store_kept(attempt, child)  # the next try may well get further, and need not find the poses again
        raise
    attempt.report("storing", 1)
    _store_kept(attempt, child)
    outputs = store_folder(attempt, child.folder / OUTPUTS)

    def hand_over(db: Connection) -> None:
        lifecycle.enqueue(db, capture_id, "cpu", reconstruction=outputs, made_by=lifecycle.VERSION)
        count_stage_seconds(db, "reconstruct", attempt.seconds)

    attempt.write(hand_over)
    wake_worker(attempt.backends.queue, "cpu")


def lay_out(attempt: Attempt, child: Child) -> None:
    capture_id = attempt.lease.capture_id
    scan_files = dict(attempt.lease.reconstruction)
    fetch_files(attempt, {SKELETON: scan_files.pop(SKELETON)}, child.folder / INPUTS)
    child.run(attempt)
    attempt.report("storing", 1)
    graph = json.loads((child.folder / OUTPUTS / "layout.json").read_bytes())
    files = scan_files | store_folder(attempt, child.folder / OUTPUTS)

    def succeed(db: Connection) -> None:
        add_revision(db, capture_id, "pipeline", graph, files)
        lifecycle.finish(db, capture_id, "succeeded")
        count_stage_seconds(db, "lay_out", attempt.seconds)

    attempt.write(succeed)


def _store_kept(attempt: Attempt, child: Child) -> None:
    if kept := store_folder(attempt, child.folder / KEPT):
        record = update(captures).where(attempt.lease.held).values(kept=kept, made_by=lifecycle.VERSION)
        attempt.write(lambda db: db.execute(record))


JOBS: dict[JobQueue, Callable[[Attempt, Child], None]] = {"gpu": reconstruct, "cpu": lay_out}
