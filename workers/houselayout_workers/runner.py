"""Takes one queue's jobs, one at a time. The one place where a job's errors become its capture's state."""

import logging
import math
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from houselayout_shared.backends import lifecycle
from houselayout_shared.backends.queue import JobQueue
from houselayout_shared.backends.services import OUTAGES, Backends
from houselayout_shared.contracts.captures import Status
from houselayout_shared.contracts.errors import CaptureRejected, HouseLayoutError
from houselayout_shared.contracts.scene_graph import Notice
from houselayout_shared.logs import logging_job
from houselayout_workers.attempt import Attempt, OutOfGrace
from houselayout_workers.child import Child, StageCrashed
from houselayout_workers.jobs import JOBS
from houselayout_workers.leases import Lease, LeaseLost, claim, hand_back, record_break
from houselayout_workers.settings import WorkerSettings

logger = logging.getLogger(__name__)


class Runner:
    def __init__(self, settings: WorkerSettings, backends: Backends, queue: JobQueue, stage: Sequence[str]) -> None:
        self._settings = settings
        self._backends = backends
        self._queue = queue
        self._stage = stage
        self._stop_by = math.inf
        self._child = Child(stage, settings)

    def drain(self) -> None:
        """A message only says that there may be work, so one that is lost or repeated does no harm."""
        while lease := self._claim():
            with logging_job(lease.capture_id):
                logger.info("job started", extra={"queue": lease.queue, "attempt": lease.attempt})
                self._work_on(lease)

    def stop(self) -> None:
        """Takes no more jobs, and hands back the present one unless it ends within the grace."""
        self._stop_by = min(self._stop_by, time.monotonic() + self._settings.shutdown_grace_s)

    def close(self) -> None:
        self._child.close()

    def _claim(self) -> Lease | None:
        if self._stop_by < math.inf:
            return None
        if not self._child.alive:
            self._child.close()
            self._child = Child(self._stage, self._settings)
        with suppress(*OUTAGES):  # the sweeper wakes this worker again
            return claim(self._backends.database, self._queue, timedelta(seconds=self._settings.lease_s))
        return None

    def _work_on(self, lease: Lease) -> None:
        with Attempt(self._settings, self._backends, lease, lambda: self._stop_by) as attempt:
            try:
                try:
                    JOBS[lease.queue](attempt, self._child)
                finally:
                    self._child.close()
                logger.info("job done", extra={"queue": lease.queue, "seconds": round(attempt.seconds, 2)})
            except Exception as error:
                with suppress(LeaseLost, OutOfGrace):
                    self._settle(attempt, error)

    def _settle(self, attempt: Attempt, error: Exception) -> None:
        capture_id, queue = attempt.lease.capture_id, attempt.lease.queue
        if isinstance(error, LeaseLost):
            logger.info("job dropped: it was cancelled, deleted or given to another worker")
        elif isinstance(error, OutOfGrace):
            logger.info("job handed back, to shut down")
            attempt.write(lambda db: hand_back(db, capture_id, queue))
        elif isinstance(error, HouseLayoutError):
            status: Status = "rejected" if isinstance(error, CaptureRejected) else "failed"
            notice = Notice(code=error.code, message=error.message)
            logger.info("job ended", extra={"status": status, "code": error.code})
            attempt.write(lambda db: lifecycle.finish(db, capture_id, status, notice))
        else:
            cause = str(error) if isinstance(error, StageCrashed) else "the worker met an internal error"
            logger.error("job broke off", exc_info=error)
            attempt.write(lambda db: record_break(db, capture_id, queue, "crashes", self._settings.max_crashes, cause))
